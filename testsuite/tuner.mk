# The tests and measurements of codelets and of the search.
EXTRA_DIST += testsuite/codelets

check_PROGRAMS += testsuite/unit/filter
testsuite_unit_filter_CPPFLAGS = $(TUNER_CPPFLAGS)
testsuite_unit_filter_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
