check_PROGRAMS += testsuite/unit/pragma
testsuite_unit_pragma_LDADD = $(UNIT_LIBS)

EXTRA_DIST += testsuite/pragmas

.PHONY: check-fuzz
FUZZ_SECONDS = 1200
check-fuzz: all
	@$(TEST_ENV) $(srcdir)/testsuite/pragmas/fuzz $(FUZZ_SECONDS) $(AM_CPPFLAGS) $(CORE_LIBS)
