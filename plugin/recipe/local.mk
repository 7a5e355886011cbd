plugin_libcore_a_SOURCES += \
  plugin/recipe/params.h \
  plugin/recipe/recipe.h \
  plugin/recipe/settings.h \
  plugin/recipe/verbs.h
