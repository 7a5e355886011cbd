# Every unit/NAME.c is a cmocka program and needs its two lines here. Scenarios need no listing.
UNIT_LIBS = $(CORE_LIBS) $(CMOCKA_LIBS)

check_PROGRAMS += testsuite/unit/arena
testsuite_unit_arena_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/params
testsuite_unit_params_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/recipe
testsuite_unit_recipe_LDADD = $(UNIT_LIBS)
check_PROGRAMS += testsuite/unit/settings
testsuite_unit_settings_LDADD = $(UNIT_LIBS)

include testsuite/generator/local.mk
include testsuite/targets.mk
