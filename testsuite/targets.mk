# The targets that docs/testing.md describes.
TEST_ENV = CMIC_BUILD='$(abs_builddir)' CMIC_GCC='$(TARGET_GCC)' CMIC_GXX='$(CXX)' \
  CMIC_GFORTRAN='$(GFORTRAN)'

EXTRA_DIST += testsuite/run testsuite/env.sh testsuite/lib.sh testsuite/scenarios testsuite/unit/unit.h

check-local: $(check_PROGRAMS)
	@$(TEST_ENV) $(srcdir)/testsuite/run $(SUITES)

clean-local:
	rm -rf testsuite/logs testsuite/scratch
