# Every unit/NAME.c is a cmocka program and needs its two lines here. Scenarios need no listing.
UNIT_LIBS = $(CORE_LIBS) $(CMOCKA_LIBS)

check_PROGRAMS += testsuite/unit/arena
testsuite_unit_arena_LDADD = $(UNIT_LIBS)

include testsuite/targets.mk
