plugin_libcore_a_SOURCES += \
  plugin/transform/table.c
