# The tuner. All but main.c is a library, which the wrapper and the unit tests link too.
TUNER_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir) \
  $(GLIB_CFLAGS) $(SQLITE_CFLAGS) $(HWLOC_CFLAGS) $(JANSSON_CFLAGS) $(TUNER_DEFINES)
TUNER_DEFINES = -DCMIC_LIBDIR='"$(libdir)"' -DCMIC_GCC='"$(TARGET_GCC)"' \
  -DCMIC_GCC_VERSION='"$(GCC_VERSION)"'
LINT_CPPFLAGS = $(TUNER_DEFINES) $(RUNTIME_DEFINES)
TUNER_LIBS = tuner/libtuner.a runtime/libledger.a $(CORE_LIBS) \
  $(GLIB_LIBS) $(SQLITE_LIBS) $(HWLOC_LIBS) $(JANSSON_LIBS)

noinst_LIBRARIES += tuner/libtuner.a
tuner_libtuner_a_CPPFLAGS = $(TUNER_CPPFLAGS)
tuner_libtuner_a_SOURCES = \
  tuner/baseline.c tuner/baseline.h \
  tuner/budget.c tuner/budget.h \
  tuner/builder.c tuner/builder.h \
  tuner/cache.c tuner/cache.h \
  tuner/catalog.c tuner/catalog.h \
  tuner/census.c tuner/census.h \
  tuner/command.c tuner/command.h \
  tuner/confirm.c tuner/confirm.h \
  tuner/context.c tuner/context.h \
  tuner/diagnosis.c tuner/diagnosis.h \
  tuner/error.c tuner/error.h \
  tuner/estimate.c tuner/estimate.h \
  tuner/evidence.c tuner/evidence.h \
  tuner/files.c tuner/files.h \
  tuner/finding.c tuner/finding.h \
  tuner/finding-json.c \
  tuner/finding-table.c \
  tuner/hardware.c tuner/hardware.h \
  tuner/inject.c tuner/inject.h \
  tuner/json.c tuner/json.h \
  tuner/options.c tuner/options.h \
  tuner/outdate.c tuner/outdate.h \
  tuner/potram.c tuner/potram.h \
  tuner/probes.c tuner/probes.h \
  tuner/profile.c tuner/profile.h \
  tuner/program.c tuner/program.h \
  tuner/progress.c tuner/progress.h \
  tuner/race.c tuner/race.h \
  tuner/replay.c tuner/replay.h \
  tuner/result.c tuner/result.h \
  tuner/search.c tuner/search.h \
  tuner/session.h \
  tuner/simplex.c tuner/simplex.h \
  tuner/simulate.c tuner/simulate.h \
  tuner/statistics.c tuner/statistics.h \
  tuner/store.c tuner/store.h \
  tuner/targets.c tuner/targets.h \
  tuner/transcript.c tuner/transcript.h \
  tuner/trial.c tuner/trial.h \
  tuner/tune.c tuner/tune.h \
  tuner/workspace.c tuner/workspace.h \
  tuner/wrap.h

# What the probes measure must not depend on how cmic was built.
tuner/libtuner_a-probes.$(OBJEXT): override CFLAGS += -O3 -ffp-contract=fast -fno-sanitize=all

bin_PROGRAMS += bin/cmic-tuner
bin_cmic_tuner_SOURCES = tuner/main.c
bin_cmic_tuner_CPPFLAGS = $(TUNER_CPPFLAGS)
bin_cmic_tuner_LDADD = $(TUNER_LIBS)

private_PROGRAMS += lib/cmic/wrap
lib_cmic_wrap_SOURCES = tuner/wrap.c
lib_cmic_wrap_CPPFLAGS = $(TUNER_CPPFLAGS)
lib_cmic_wrap_LDADD = tuner/libtuner.a $(GLIB_LIBS)
