check_PROGRAMS += testsuite/generator/generate
testsuite_generator_generate_SOURCES = \
  testsuite/generator/access.c testsuite/generator/access.h \
  testsuite/generator/expression.c testsuite/generator/expression.h \
  testsuite/generator/frame-c.c testsuite/generator/frame-fortran.c testsuite/generator/frame.h \
  testsuite/generator/generate.c \
  testsuite/generator/harness.h \
  testsuite/generator/loop.c testsuite/generator/loop.h \
  testsuite/generator/nest.c testsuite/generator/nest.h \
  testsuite/generator/program.c testsuite/generator/program.h
testsuite_generator_generate_LDADD = $(CORE_LIBS)
EXTRA_DIST += testsuite/generator/harness.c testsuite/random
