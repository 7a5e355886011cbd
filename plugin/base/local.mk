plugin_libcore_a_SOURCES += \
  plugin/base/arena.c plugin/base/arena.h \
  plugin/base/number.h \
  plugin/base/table.c plugin/base/table.h
