# The tests and measurements of codelets and of the search.
EXTRA_DIST += testsuite/codelets

check_PROGRAMS += testsuite/unit/filter
testsuite_unit_filter_CPPFLAGS = $(TUNER_CPPFLAGS)
testsuite_unit_filter_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS += testsuite/unit/additive
testsuite_unit_additive_CPPFLAGS = $(TUNER_CPPFLAGS) $(NEST_FOLDER)
testsuite_unit_additive_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS += testsuite/unit/samples
testsuite_unit_samples_CPPFLAGS = $(TUNER_CPPFLAGS) $(NEST_FOLDER)
testsuite_unit_samples_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS += testsuite/unit/report
testsuite_unit_report_CPPFLAGS = $(TUNER_CPPFLAGS)
testsuite_unit_report_LDADD = $(TUNER_LIBS) $(CMOCKA_LIBS)

.PHONY: check-kills bench-no-gain bench-profile
bench-profile: all
	@$(TEST_ENV) $(srcdir)/testsuite/codelets/profile-overhead

bench-no-gain: all
	@$(TEST_ENV) $(srcdir)/testsuite/codelets/no-gain

check-kills: all
	@$(TEST_ENV) KILLS=20 CASES=kills $(srcdir)/testsuite/run tuner-interruptions
