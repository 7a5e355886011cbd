# The core: all of the plugin that does not see GCC. The bridge, the tuner and the unit tests link
# it with CORE_LIBS. Its symbols are hidden, so that they cannot clash with the compiler's.
noinst_LIBRARIES += plugin/libcore.a
plugin_libcore_a_SOURCES =
plugin_libcore_a_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
CORE_LIBS = plugin/libcore.a $(ISL_LIBS) $(LIBCONFIG_LIBS) -lm

include plugin/base/local.mk
include plugin/lift/local.mk
include plugin/nest/local.mk
include plugin/recipe/local.mk
include plugin/transform/local.mk
include plugin/plan/local.mk
include plugin/kernel/local.mk

GCC_CPPFLAGS = -isystem $(GCC_PLUGIN_DIR)/include

noinst_PROGRAMS += plugin/bridge.so
plugin_bridge_so_SOURCES =
plugin_bridge_so_CPPFLAGS = $(AM_CPPFLAGS) $(GCC_CPPFLAGS)
plugin_bridge_so_CXXFLAGS = $(AM_CXXFLAGS) -fPIC -fvisibility=hidden -fno-rtti -fno-exceptions
plugin_bridge_so_LDFLAGS = -shared
plugin_bridge_so_LDADD = $(CORE_LIBS)
plugin_bridge_so_DEPENDENCIES = plugin/libcore.a

include plugin/gcc/local.mk

BRIDGE = lib/cmic/bridge-$(GCC_VERSION).so
private_DATA = $(BRIDGE)
CLEANFILES += $(BRIDGE)
$(BRIDGE): plugin/bridge.so
	$(AM_V_GEN)$(MKDIR_P) lib/cmic && $(INSTALL_DATA) plugin/bridge.so $@

loaderdir = $(libdir)
loader_PROGRAMS = lib/cmic.so
lib_cmic_so_SOURCES = plugin/loader.c
lib_cmic_so_CFLAGS = $(AM_CFLAGS) -fPIC
lib_cmic_so_LDFLAGS = -shared
lib_cmic_so_LDADD = -ldl

EXTRA_DIST += plugin/links.sh
LINK_FOLDERS = '$(DESTDIR)' '$(libdir)' '$(GCC_PLUGIN_DIR)'

install-data-hook:
	@$(SHELL) $(srcdir)/plugin/links.sh install $(LINK_FOLDERS)

uninstall-hook:
	@$(SHELL) $(srcdir)/plugin/links.sh uninstall $(LINK_FOLDERS)
	@test ! -d '$(DESTDIR)$(privatedir)' || rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(privatedir)'
