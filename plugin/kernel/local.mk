plugin_libcore_a_SOURCES += \
  plugin/kernel/body.c \
  plugin/kernel/carry.c \
  plugin/kernel/cells.c \
  plugin/kernel/guard.c plugin/kernel/guard.h \
  plugin/kernel/index.c \
  plugin/kernel/inspect.c \
  plugin/kernel/interval.c \
  plugin/kernel/iterate.c \
  plugin/kernel/jump.c \
  plugin/kernel/kernel.c plugin/kernel/kernel.h \
  plugin/kernel/loops.c \
  plugin/kernel/lowering.h \
  plugin/kernel/memory.c \
  plugin/kernel/overlap.c \
  plugin/kernel/pack.c \
  plugin/kernel/prefetch.c \
  plugin/kernel/prefix.c \
  plugin/kernel/product.c \
  plugin/kernel/program.c plugin/kernel/program.h \
  plugin/kernel/promote.c \
  plugin/kernel/region.c plugin/kernel/region.h \
  plugin/kernel/samples.c \
  plugin/kernel/scan.c \
  plugin/kernel/scratch.c \
  plugin/kernel/shuffle.c plugin/kernel/shuffle.h \
  plugin/kernel/storage.c \
  plugin/kernel/transpose.c \
  plugin/kernel/turns.c
