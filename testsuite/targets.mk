# The targets that docs/testing.md describes.
TEST_ENV = CMIC_BUILD='$(abs_builddir)' CMIC_GCC='$(TARGET_GCC)' CMIC_GXX='$(CXX)' \
  CMIC_GFORTRAN='$(GFORTRAN)'

EXTRA_DIST += .ci .clang-format .clang-tidy examples scripts \
  testsuite/run testsuite/env.sh testsuite/lib.sh testsuite/differential.sh \
  testsuite/expectations.txt testsuite/scenarios testsuite/traps testsuite/workloads \
  testsuite/unit/unit.h

.PHONY: test-programs lint check-random check-gcc check-sanitize bench bench-compile

test-programs: all $(check_PROGRAMS)

check-local: $(check_PROGRAMS)
	@$(TEST_ENV) $(srcdir)/testsuite/run $(SUITES)

FIRST = 1
COUNT = 20000
check-random: test-programs
	@$(TEST_ENV) $(srcdir)/testsuite/random $(FIRST) $(COUNT)

# Other people's headers count as system headers, which are not checked.
LINT_INCLUDES = $(GLIB_CFLAGS) $(SQLITE_CFLAGS) $(HWLOC_CFLAGS) $(JANSSON_CFLAGS) $(PAPI_CFLAGS)
lint: $(BUILT_SOURCES)
	@$(srcdir)/scripts/lint $(AM_CPPFLAGS) -I$(top_srcdir) $(GCC_CPPFLAGS) $(LINT_CPPFLAGS) \
	  $(LINT_INCLUDES:-I%=-isystem%)

clean-local:
	rm -rf testsuite/logs testsuite/scratch testsuite/work
