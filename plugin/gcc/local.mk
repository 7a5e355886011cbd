plugin_bridge_so_SOURCES += \
  plugin/gcc/depend.cc plugin/gcc/depend.h \
  plugin/gcc/gcc-common.h \
  plugin/gcc/identity.cc plugin/gcc/identity.h \
  plugin/gcc/identity-source.cc plugin/gcc/identity-source.h \
  plugin/gcc/plugin.cc plugin/gcc/plugin.h

plugin_bridge_so_SOURCES += \
  plugin/gcc/pass.cc plugin/gcc/pass.h

plugin_bridge_so_SOURCES += \
  plugin/gcc/profile.cc plugin/gcc/profile.h
