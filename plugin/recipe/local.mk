plugin_libcore_a_SOURCES += \
  plugin/recipe/document.c plugin/recipe/document.h \
  plugin/recipe/file.c plugin/recipe/file.h \
  plugin/recipe/name.c plugin/recipe/name.h \
  plugin/recipe/params.c plugin/recipe/params-update.c plugin/recipe/params.h \
  plugin/recipe/recipe.c plugin/recipe/recipe.h \
  plugin/recipe/scan.c plugin/recipe/scan.h \
  plugin/recipe/settings.c plugin/recipe/settings.h \
  plugin/recipe/text.c plugin/recipe/text.h \
  plugin/recipe/verbs.h
