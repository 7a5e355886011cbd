# The targets that docs/testing.md describes.
TEST_ENV = CMIC_BUILD='$(abs_builddir)' CMIC_GCC='$(TARGET_GCC)' CMIC_GXX='$(CXX)' \
  CMIC_GFORTRAN='$(GFORTRAN)' OTHER_GCCS='$(OTHER_GCCS)'

EXTRA_DIST += .ci .clang-format .clang-tidy examples scripts \
  testsuite/run testsuite/env.sh testsuite/lib.sh testsuite/differential.sh \
  testsuite/expectations.txt testsuite/scenarios testsuite/traps testsuite/workloads \
  testsuite/unit/unit.h testsuite/bench testsuite/big-inputs.sh testsuite/gcc-tests \
  testsuite/.gitignore testsuite/sanitize testsuite/programs testsuite/shipping testsuite/avx512

.PHONY: test-programs lint check-random check-gcc check-compilers check-sanitize
.PHONY: check-avx512 check-shipping bench bench-mm bench-compile

# `all` runs a make of its own, which must not race with this one for the core.
test-programs: all
	@$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)

check-local: $(check_PROGRAMS)
	@$(TEST_ENV) $(srcdir)/testsuite/run $(SUITES)

FIRST = 1
COUNT = 20000
check-random: test-programs
	@$(TEST_ENV) $(srcdir)/testsuite/random $(FIRST) $(COUNT)

check-avx512: COUNT = 400
check-avx512: test-programs
	@$(TEST_ENV) $(srcdir)/testsuite/avx512 '$(KERNEL)' $(FIRST) $(COUNT)

check-compilers: plugin
	@$(if $(OTHER_GCCS),,$(error configure with OTHER_GCCS, as docs/testing.md shows))
	@$(TEST_ENV) EVERY_PROGRAM=1 TEST_TIMEOUT=7200 $(srcdir)/testsuite/run compilers

check-shipping: plugin dist
	@$(TEST_ENV) $(srcdir)/testsuite/shipping $(abs_builddir)/$(distdir).tar.gz

check-gcc: plugin
	@$(TEST_ENV) $(srcdir)/testsuite/gcc-tests $(FOLDERS)

check-sanitize: all
	@$(TEST_ENV) $(srcdir)/testsuite/sanitize $(SUITES)

bench: all
	@$(TEST_ENV) $(srcdir)/testsuite/bench/run

bench-mm: all
	@$(TEST_ENV) FOLDER=$(srcdir)/testsuite/bench/products CONTENDERS="$${CONTENDERS:-cmic}" \
	  $(srcdir)/testsuite/bench/run

bench-compile: all
	@$(TEST_ENV) $(srcdir)/testsuite/bench/compile-times

# Other people's headers count as system headers, which are not checked.
LINT_INCLUDES = $(GLIB_CFLAGS) $(SQLITE_CFLAGS) $(HWLOC_CFLAGS) $(JANSSON_CFLAGS) $(PAPI_CFLAGS)
lint: $(BUILT_SOURCES)
	@$(srcdir)/scripts/lint $(AM_CPPFLAGS) -I$(top_srcdir) $(GCC_CPPFLAGS) $(LINT_CPPFLAGS) $(NEST_FOLDER) \
	  $(LINT_INCLUDES:-I%=-isystem%)

clean-local:
	rm -rf testsuite/logs testsuite/scratch testsuite/work
