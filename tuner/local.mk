# The tuner. All but main.c is a library, which the wrapper and the unit tests link too.
TUNER_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir) \
  $(GLIB_CFLAGS) $(SQLITE_CFLAGS) $(HWLOC_CFLAGS) $(JANSSON_CFLAGS) $(TUNER_DEFINES)
TUNER_DEFINES = -DCMIC_LIBDIR='"$(libdir)"' -DCMIC_GCC='"$(TARGET_GCC)"' \
  -DCMIC_GCC_VERSION='"$(GCC_VERSION)"' -DCMIC_OTHER_GCCS='"$(OTHER_GCCS)"'
LINT_CPPFLAGS = $(TUNER_DEFINES) $(RUNTIME_DEFINES)
TUNER_LIBS = tuner/libtuner.a runtime/libledger.a $(CORE_LIBS) \
  $(GLIB_LIBS) $(SQLITE_LIBS) $(HWLOC_LIBS) $(JANSSON_LIBS)

noinst_LIBRARIES += tuner/libtuner.a
tuner_libtuner_a_CPPFLAGS = $(TUNER_CPPFLAGS)
tuner_libtuner_a_SOURCES = \
  tuner/advisor.c tuner/advisor.h \
  tuner/baseline.c tuner/baseline.h \
  tuner/bench.c tuner/bench.h \
  tuner/budget.c tuner/budget.h \
  tuner/builder.c tuner/builder.h \
  tuner/cache.c tuner/cache.h \
  tuner/call.c tuner/call.h \
  tuner/capture.c tuner/capture.h \
  tuner/catalog.c tuner/catalog.h \
  tuner/census.c tuner/census.h \
  tuner/codelet.h \
  tuner/command.c tuner/command.h \
  tuner/confirm.c tuner/confirm.h \
  tuner/contender.h \
  tuner/context.c tuner/context.h \
  tuner/diagnosis.c tuner/diagnosis.h \
  tuner/error.c tuner/error.h \
  tuner/estimate.c tuner/estimate.h \
  tuner/evidence.c tuner/evidence.h \
  tuner/explore.c tuner/explore.h \
  tuner/export.c tuner/export.h \
  tuner/export-source.c \
  tuner/files.c tuner/files.h \
  tuner/filter.c tuner/filter.h \
  tuner/finding.c tuner/finding.h \
  tuner/finding-json.c \
  tuner/finding-table.c \
  tuner/fit.c tuner/fit.h \
  tuner/hardware.c tuner/hardware.h \
  tuner/inject.c tuner/inject.h \
  tuner/json.c tuner/json.h \
  tuner/model.c tuner/model.h \
  tuner/options.c tuner/options.h \
  tuner/outdate.c tuner/outdate.h \
  tuner/potram.c tuner/potram.h \
  tuner/probes.c tuner/probes.h \
  tuner/profile.c tuner/profile.h \
  tuner/program.c tuner/program.h \
  tuner/progress.c tuner/progress.h \
  tuner/race.c tuner/race.h \
  tuner/replan.c tuner/replan.h \
  tuner/replay.c tuner/replay.h \
  tuner/result.c tuner/result.h \
  tuner/result-json.c \
  tuner/search.c tuner/search.h \
  tuner/search-default.c tuner/search-state.h \
  tuner/session.h \
  tuner/simplex.c tuner/simplex.h \
  tuner/simulate.c tuner/simulate.h \
  tuner/snapshot.c tuner/snapshot.h \
  tuner/space.c tuner/space.h \
  tuner/stash.c tuner/stash.h \
  tuner/statistics.c tuner/statistics.h \
  tuner/stopwatch.c tuner/stopwatch.h \
  tuner/store.c tuner/store.h \
  tuner/stubs.c tuner/stubs.h \
  tuner/surrogate.c tuner/surrogate.h \
  tuner/tally.c tuner/tally.h \
  tuner/targets.c tuner/targets.h \
  tuner/transcript.c tuner/transcript.h \
  tuner/trial.c tuner/trial.h \
  tuner/tune.c tuner/tune.h \
  tuner/vary.c tuner/vary.h \
  tuner/workspace.c tuner/workspace.h \
  tuner/wrap.h

# What the plugin does for the tuner.
plugin_bridge_so_SOURCES += plugin/gcc/codelet.cc plugin/gcc/codelet.h plugin/gcc/codelet-survey.cc
plugin_libcore_a_SOURCES += \
  plugin/kernel/anatomy.c plugin/kernel/anatomy.h \
  plugin/kernel/print.c plugin/kernel/print.h plugin/kernel/print-forms.c \
  plugin/kernel/stub.h

# What the probes measure must not depend on how cmic was built.
tuner/libtuner_a-probes.$(OBJEXT): override CFLAGS += -O3 -ffp-contract=fast -fno-sanitize=all

bin_PROGRAMS += bin/cmic-tuner
bin_cmic_tuner_SOURCES = tuner/main.c
bin_cmic_tuner_CPPFLAGS = $(TUNER_CPPFLAGS)
bin_cmic_tuner_LDADD = $(TUNER_LIBS)

private_PROGRAMS += lib/cmic/runner
lib_cmic_runner_SOURCES = tuner/runner.c tuner/runner.h tuner/runner-capture.c tuner/runner-time.c
lib_cmic_runner_CPPFLAGS = $(TUNER_CPPFLAGS)
lib_cmic_runner_LDADD = $(TUNER_LIBS) -ldl

private_PROGRAMS += lib/cmic/wrap
lib_cmic_wrap_SOURCES = tuner/wrap.c
lib_cmic_wrap_CPPFLAGS = $(TUNER_CPPFLAGS)
lib_cmic_wrap_LDADD = tuner/libtuner.a $(GLIB_LIBS)

include testsuite/tuner.mk
include tuner/report.mk
