plugin_bridge_so_SOURCES += \
  plugin/gcc/callees.cc plugin/gcc/callees.h \
  plugin/gcc/closures.cc plugin/gcc/closures.h \
  plugin/gcc/core.h \
  plugin/gcc/depend.cc plugin/gcc/depend.h \
  plugin/gcc/emit-op.cc \
  plugin/gcc/emit.cc plugin/gcc/emit.h \
  plugin/gcc/gcc-common.h \
  plugin/gcc/hints.cc plugin/gcc/hints.h \
  plugin/gcc/host.cc plugin/gcc/host.h \
  plugin/gcc/identity-source.cc plugin/gcc/identity-source.h \
  plugin/gcc/identity.cc plugin/gcc/identity.h \
  plugin/gcc/lift-allocation.cc \
  plugin/gcc/lift-branch.cc \
  plugin/gcc/lift-buffers.cc \
  plugin/gcc/lift-bypass.cc \
  plugin/gcc/lift-call.cc \
  plugin/gcc/lift-copy.cc \
  plugin/gcc/lift-exits.cc plugin/gcc/lift-exits.h \
  plugin/gcc/lift-flow.cc \
  plugin/gcc/lift-list.cc \
  plugin/gcc/lift-memory.cc \
  plugin/gcc/lift-onward.cc \
  plugin/gcc/lift-value.cc \
  plugin/gcc/lift.h \
  plugin/gcc/outline.cc plugin/gcc/outline.h \
  plugin/gcc/padding.cc plugin/gcc/padding.h \
  plugin/gcc/pass.cc plugin/gcc/pass.h \
  plugin/gcc/plugin.cc plugin/gcc/plugin.h \
  plugin/gcc/pragma-loops.cc \
  plugin/gcc/pragma-report.cc \
  plugin/gcc/pragma-source.h \
  plugin/gcc/pragma.cc plugin/gcc/pragma.h \
  plugin/gcc/profile-size.cc \
  plugin/gcc/profile.cc plugin/gcc/profile.h \
  plugin/gcc/reminder.cc plugin/gcc/reminder.h \
  plugin/gcc/scalars.cc plugin/gcc/scalars.h
