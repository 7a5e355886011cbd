# A copy of the plugin that prints and parses every nest, for scenarios/nest-text.sh.
check_PROGRAMS += testsuite/nests/cmic.so
testsuite_nests_cmic_so_SOURCES = testsuite/nests/reparse.c
testsuite_nests_cmic_so_CFLAGS = $(AM_CFLAGS) -fPIC
testsuite_nests_cmic_so_LINK = $(CXXLD) $(LDFLAGS) -shared -Wl,--wrap=decide -o $@
testsuite_nests_cmic_so_LDADD = $(plugin_bridge_so_OBJECTS) $(CORE_LIBS)
testsuite_nests_cmic_so_DEPENDENCIES = plugin/bridge.so

EXTRA_DIST += testsuite/nests testsuite/unit/nests.h
