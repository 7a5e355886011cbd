plugin_libcore_a_SOURCES += \
  plugin/plan/directions.c plugin/plan/directions.h \
  plugin/plan/follow.c plugin/plan/follow.h \
  plugin/plan/space.c plugin/plan/space.h
