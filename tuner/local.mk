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
  tuner/baseline.c tuner/baseline.h \
  tuner/confirm.c tuner/confirm.h \
  tuner/context.c tuner/context.h \
  tuner/explore.c tuner/explore.h \
  tuner/options.c tuner/options.h \
  tuner/race.c tuner/race.h \
  tuner/result-json.c \
  tuner/result.c tuner/result.h \
  tuner/session.h \
  tuner/store.c tuner/store.h \
  tuner/targets.c tuner/targets.h \
  tuner/trial.c tuner/trial.h \
  tuner/tune.c tuner/tune.h \
  tuner/workspace.c tuner/workspace.h \
  tuner/codelet/bench.c tuner/codelet/bench.h \
  tuner/codelet/call.c tuner/codelet/call.h \
  tuner/codelet/capture.c tuner/codelet/capture.h \
  tuner/codelet/codelet.h \
  tuner/codelet/contender.h \
  tuner/codelet/export-source.c \
  tuner/codelet/export.c tuner/codelet/export.h \
  tuner/codelet/filter.c tuner/codelet/filter.h \
  tuner/codelet/fit.c tuner/codelet/fit.h \
  tuner/codelet/model.c tuner/codelet/model.h \
  tuner/codelet/snapshot.c tuner/codelet/snapshot.h \
  tuner/codelet/stopwatch.c tuner/codelet/stopwatch.h \
  tuner/codelet/stubs.c tuner/codelet/stubs.h \
  tuner/codelet/tally.c tuner/codelet/tally.h \
  tuner/profile/cache.c tuner/profile/cache.h \
  tuner/profile/census.c tuner/profile/census.h \
  tuner/profile/diagnosis.c tuner/profile/diagnosis.h \
  tuner/profile/estimate.c tuner/profile/estimate.h \
  tuner/profile/finding-json.c \
  tuner/profile/finding-table.c \
  tuner/profile/finding.c tuner/profile/finding.h \
  tuner/profile/hardware.c tuner/profile/hardware.h \
  tuner/profile/potram.c tuner/profile/potram.h \
  tuner/profile/probes.c tuner/profile/probes.h \
  tuner/profile/profile.c tuner/profile/profile.h \
  tuner/profile/replay.c tuner/profile/replay.h \
  tuner/profile/simulate.c tuner/profile/simulate.h \
  tuner/program/builder.c tuner/program/builder.h \
  tuner/program/catalog.c tuner/program/catalog.h \
  tuner/program/evidence.c tuner/program/evidence.h \
  tuner/program/inject.c tuner/program/inject.h \
  tuner/program/outdate.c tuner/program/outdate.h \
  tuner/program/program.c tuner/program/program.h \
  tuner/program/stash.c tuner/program/stash.h \
  tuner/program/transcript.c tuner/program/transcript.h \
  tuner/program/wrap.h \
  tuner/report/report-after.c tuner/report/report-after.h \
  tuner/report/report-charts.c \
  tuner/report/report-html.c \
  tuner/report/report-nest.c \
  tuner/report/report-page.h \
  tuner/report/report-roofline.c \
  tuner/report/report.c tuner/report/report.h \
  tuner/search/advisor.c tuner/search/advisor.h \
  tuner/search/replan.c tuner/search/replan.h \
  tuner/search/search-default.c \
  tuner/search/search-state.h \
  tuner/search/search.c tuner/search/search.h \
  tuner/search/simplex.c tuner/search/simplex.h \
  tuner/search/space.c tuner/search/space.h \
  tuner/search/surrogate.c tuner/search/surrogate.h \
  tuner/search/vary.c tuner/search/vary.h \
  tuner/support/budget.c tuner/support/budget.h \
  tuner/support/command.c tuner/support/command.h \
  tuner/support/error.c tuner/support/error.h \
  tuner/support/files.c tuner/support/files.h \
  tuner/support/json.c tuner/support/json.h \
  tuner/support/progress.c tuner/support/progress.h \
  tuner/support/statistics.c tuner/support/statistics.h

# What the plugin does for the tuner.
plugin_bridge_so_SOURCES += plugin/gcc/codelet.cc plugin/gcc/codelet.h plugin/gcc/codelet-survey.cc
plugin_libcore_a_SOURCES += \
  plugin/kernel/anatomy.c plugin/kernel/anatomy.h \
  plugin/kernel/print.c plugin/kernel/print.h plugin/kernel/print-forms.c \
  plugin/kernel/stub.h

# What the probes measure must not depend on how cmic was built.
tuner/profile/libtuner_a-probes.$(OBJEXT): override CFLAGS += -O3 -ffp-contract=fast -fno-sanitize=all

bin_PROGRAMS += bin/cmic-tuner
bin_cmic_tuner_SOURCES = tuner/main.c
bin_cmic_tuner_CPPFLAGS = $(TUNER_CPPFLAGS)
bin_cmic_tuner_LDADD = $(TUNER_LIBS)

private_PROGRAMS += lib/cmic/runner
lib_cmic_runner_SOURCES = tuner/codelet/runner.c tuner/codelet/runner.h \
  tuner/codelet/runner-capture.c tuner/codelet/runner-time.c
lib_cmic_runner_CPPFLAGS = $(TUNER_CPPFLAGS)
lib_cmic_runner_LDADD = $(TUNER_LIBS) -ldl

private_PROGRAMS += lib/cmic/wrap
lib_cmic_wrap_SOURCES = tuner/program/wrap.c
lib_cmic_wrap_CPPFLAGS = $(TUNER_CPPFLAGS)
lib_cmic_wrap_LDADD = tuner/libtuner.a $(GLIB_LIBS)

include testsuite/tuner.mk
