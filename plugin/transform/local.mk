plugin_libcore_a_SOURCES += \
  plugin/transform/decompose.c \
  plugin/transform/distribute.c \
  plugin/transform/fork.c \
  plugin/transform/fuse.c \
  plugin/transform/handover.c \
  plugin/transform/interchange.c \
  plugin/transform/intrinsic.c \
  plugin/transform/jam.c \
  plugin/transform/lanes.c \
  plugin/transform/order.c \
  plugin/transform/pack.c \
  plugin/transform/pad.c \
  plugin/transform/peel.c \
  plugin/transform/prefetch.c \
  plugin/transform/privatize.c \
  plugin/transform/promote.c \
  plugin/transform/reverse.c \
  plugin/transform/skew.c \
  plugin/transform/speculate.c \
  plugin/transform/split.c \
  plugin/transform/table.c \
  plugin/transform/tile.c \
  plugin/transform/transform.h \
  plugin/transform/unroll.c \
  plugin/transform/unswitch.c
