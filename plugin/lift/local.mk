plugin_libcore_a_SOURCES += \
  plugin/lift/access.c \
  plugin/lift/arrays.c \
  plugin/lift/builder.h \
  plugin/lift/cells.c \
  plugin/lift/checks.c \
  plugin/lift/domains.c \
  plugin/lift/expect.c \
  plugin/lift/flat.c \
  plugin/lift/induction.c \
  plugin/lift/inline.c \
  plugin/lift/invariants.c \
  plugin/lift/lift.c plugin/lift/lift.h \
  plugin/lift/lifter.h \
  plugin/lift/math.c \
  plugin/lift/periods.c \
  plugin/lift/poly.c plugin/lift/poly.h \
  plugin/lift/pull.c \
  plugin/lift/reduce.c \
  plugin/lift/refine.c \
  plugin/lift/rows.c \
  plugin/lift/source.c plugin/lift/source.h \
  plugin/lift/statements.c \
  plugin/lift/stops.c \
  plugin/lift/stride.c \
  plugin/lift/subscripts.c \
  plugin/lift/sure.c \
  plugin/lift/temporary.c \
  plugin/lift/values.c
