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
# Loading the shared C++ library would add 7% to the time that GCC takes for a small file.
plugin_bridge_so_LDFLAGS = -shared -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL
plugin_bridge_so_LDADD = $(CORE_LIBS)
plugin_bridge_so_DEPENDENCIES = plugin/libcore.a

include plugin/gcc/local.mk

BRIDGE = lib/cmic/bridge-$(GCC_VERSION)-$(GCC_MACHINE).so
BRIDGES = $(BRIDGE) $(OTHER_NAMES:%=lib/cmic/bridge-%.so)
private_DATA = $(BRIDGES)
CLEANFILES += $(BRIDGES) plugin/gcc/for-*/*
$(BRIDGE): plugin/bridge.so
	$(AM_V_GEN)$(MKDIR_P) lib/cmic && $(INSTALL_DATA) plugin/bridge.so $@

# The hyphen hides the file from Automake, which cannot read its GNU make.
EXTRA_DIST += plugin/gcc/others.mk
-include $(srcdir)/plugin/gcc/others.mk

.PHONY: plugin
plugin: lib/cmic.so $(BRIDGES)

loaderdir = $(libdir)
loader_PROGRAMS = lib/cmic.so
lib_cmic_so_SOURCES = plugin/loader.c
lib_cmic_so_CFLAGS = $(AM_CFLAGS) -fPIC
lib_cmic_so_LDFLAGS = -shared
lib_cmic_so_LDADD = -ldl

EXTRA_DIST += plugin/links.sh
LINK_FOLDERS = '$(DESTDIR)' '$(libdir)' '$(GCC_PLUGIN_DIR)' $(OTHER_PLUGIN_DIRS)

install-data-hook:
	@$(SHELL) $(srcdir)/plugin/links.sh install $(LINK_FOLDERS)

uninstall-hook:
	@$(SHELL) $(srcdir)/plugin/links.sh uninstall $(LINK_FOLDERS)
	@for folder in '$(DESTDIR)$(privatedir)' '$(DESTDIR)$(manualdir)' '$(DESTDIR)$(docdir)'; do \
	  test ! -d "$$folder" || rmdir --ignore-fail-on-non-empty "$$folder"; \
	done
