plugin_libcore_a_SOURCES += \
  plugin/recipe/bind.c plugin/recipe/bind-sections.c \
  plugin/recipe/document.c plugin/recipe/document.h \
  plugin/recipe/file.c plugin/recipe/file.h \
  plugin/recipe/fortran.c \
  plugin/recipe/name.c plugin/recipe/name.h \
  plugin/recipe/params.c plugin/recipe/params-update.c plugin/recipe/params.h \
  plugin/recipe/parse.c \
  plugin/recipe/pragma.c plugin/recipe/pragma.h \
  plugin/recipe/range.c plugin/recipe/range.h \
  plugin/recipe/recipe.c plugin/recipe/recipe.h \
  plugin/recipe/request.c \
  plugin/recipe/scan.c plugin/recipe/scan.h \
  plugin/recipe/settings.c plugin/recipe/settings.h \
  plugin/recipe/text.c plugin/recipe/text.h \
  plugin/recipe/tokens.c plugin/recipe/tokens.h \
  plugin/recipe/verbs.c plugin/recipe/verbs.h

include plugin/plan/steer.mk
