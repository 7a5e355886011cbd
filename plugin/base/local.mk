plugin_libcore_a_SOURCES += \
  plugin/base/arena.c plugin/base/arena.h
