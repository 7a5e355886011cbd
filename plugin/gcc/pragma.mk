plugin_bridge_so_SOURCES += \
  plugin/gcc/pragma.cc plugin/gcc/pragma.h \
  plugin/gcc/pragma-loops.cc \
  plugin/gcc/pragma-report.cc \
  plugin/gcc/pragma-source.h
