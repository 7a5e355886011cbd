plugin_libcore_a_SOURCES +=
