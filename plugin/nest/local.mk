plugin_libcore_a_SOURCES += \
  plugin/nest/affine.c plugin/nest/affine.h \
  plugin/nest/branch.c plugin/nest/branch.h \
  plugin/nest/capture.c plugin/nest/capture.h \
  plugin/nest/depend-describe.c \
  plugin/nest/depend.c plugin/nest/depend.h \
  plugin/nest/fold.c plugin/nest/fold.h \
  plugin/nest/footprint.c plugin/nest/footprint.h \
  plugin/nest/local.c plugin/nest/local.h \
  plugin/nest/memref.c plugin/nest/memref.h \
  plugin/nest/narrow.c plugin/nest/narrow.h \
  plugin/nest/nest.c plugin/nest/nest.h \
  plugin/nest/op.c plugin/nest/op.h \
  plugin/nest/parse.c \
  plugin/nest/patch.c plugin/nest/patch.h \
  plugin/nest/prefix.c plugin/nest/prefix.h \
  plugin/nest/print.c \
  plugin/nest/record.c plugin/nest/record.h \
  plugin/nest/reuse.c plugin/nest/reuse.h \
  plugin/nest/sections.c plugin/nest/sections.h \
  plugin/nest/separate.c \
  plugin/nest/shape.c plugin/nest/shape.h \
  plugin/nest/solver.c plugin/nest/solver.h \
  plugin/nest/statement.c plugin/nest/statement.h \
  plugin/nest/stop.c plugin/nest/stop.h \
  plugin/nest/text.h \
  plugin/nest/tree.c plugin/nest/tree.h \
  plugin/nest/usual.c \
  plugin/nest/variance.c \
  plugin/nest/vouch.c plugin/nest/vouch.h \
  plugin/nest/words.c plugin/nest/words.h
