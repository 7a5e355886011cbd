plugin_libcore_a_SOURCES += \
  plugin/plan/access.c \
  plugin/plan/band.c \
  plugin/plan/baseline.c plugin/plan/baseline.h \
  plugin/plan/blocks.c \
  plugin/plan/calibration.c plugin/plan/calibration.h \
  plugin/plan/compute.c \
  plugin/plan/cost.c plugin/plan/cost.h \
  plugin/plan/decide.c plugin/plan/decide.h \
  plugin/plan/demand.c plugin/plan/demand.h \
  plugin/plan/describe.c \
  plugin/plan/directions.c plugin/plan/directions.h \
  plugin/plan/follow.c plugin/plan/follow.h \
  plugin/plan/latency.c \
  plugin/plan/machine.c plugin/plan/machine.h \
  plugin/plan/parts.c plugin/plan/parts.h \
  plugin/plan/perfect.c \
  plugin/plan/planner.h \
  plugin/plan/private.c \
  plugin/plan/rewrite.c \
  plugin/plan/search.c \
  plugin/plan/short.c \
  plugin/plan/sizes.c plugin/plan/sizes.h \
  plugin/plan/space.c plugin/plan/space.h \
  plugin/plan/stalls.c \
  plugin/plan/steps.c \
  plugin/plan/stress.c plugin/plan/stress.h \
  plugin/plan/time.c \
  plugin/plan/traffic.c \
  plugin/plan/variant.c plugin/plan/variant.h
