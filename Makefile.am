# One makefile for the whole tree: each folder adds to these lists in its local.mk.
# The build folder mirrors an installation: bin/cmic-tuner, lib/cmic.so, lib/cmic/<private files>.

# GCC's headers define the PACKAGE_ macros that configure would pass here.
DEFS =
AM_CPPFLAGS = -D_GNU_SOURCE -DCMIC_VERSION='"$(PACKAGE_VERSION)"' -I$(top_srcdir)/plugin \
  $(ISL_CFLAGS) $(LIBCONFIG_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNINGS)
AM_CXXFLAGS = -std=gnu++17 $(WARNINGS)
AM_MAKEFLAGS = --no-print-directory

# Shared objects are built as programs with -shared.
privatedir = $(libdir)/cmic
private_PROGRAMS =
bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .gitignore COPYING docs scripts/completion.bash \
  debian/changelog debian/control debian/copyright debian/rules debian/source/format

dist_man_MANS = man/cmic-tuner.1 man/cmic.7
dist_doc_DATA = NEWS README.md
manualdir = $(docdir)/docs
manual_DATA = $(wildcard $(srcdir)/docs/*.md)

completiondir = $(datadir)/bash-completion/completions
completion_DATA = completions/cmic-tuner
CLEANFILES += $(completion_DATA)
completions/cmic-tuner: scripts/completion.bash
	$(AM_V_GEN)$(MKDIR_P) completions && $(INSTALL_DATA) $< $@

include plugin/local.mk
include runtime/local.mk
include tuner/local.mk
include testsuite/local.mk
