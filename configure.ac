AC_PREREQ([2.69])
AC_INIT([cmic], [0.1])
AC_CONFIG_SRCDIR([plugin/loader.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects nostdinc -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_SUBST([ARFLAGS], [cr])
AC_PROG_CC
AC_PROG_CXX
AC_PROG_RANLIB
AC_PROG_LN_S
AM_PROG_AR

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--disable-werror], [do not treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra"
AS_IF([test "$enable_werror" != no], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

dnl CMIC_MISSING(LIST, DEBIAN-PACKAGE): everything missing is reported together, at the end.
AC_DEFUN([CMIC_MISSING], [$1="$$1 $2"])

dnl CMIC_LIBRARY(VARIABLE, MODULES, DEBIAN-PACKAGE): sets VARIABLE_CFLAGS and VARIABLE_LIBS.
AC_DEFUN([CMIC_LIBRARY], [PKG_CHECK_MODULES([$1], [$2], [], [CMIC_MISSING([missing], [$3])])])

missing=
missing_for_tests=

dnl CMIC_GCC(COMMAND, VARIABLE): sets GCC_VERSION, GCC_MACHINE and GCC_PLUGIN_DIR. VARIABLE is the
dnl one in which the user named the compiler.
AC_DEFUN([CMIC_GCC], [
  AC_MSG_CHECKING([which GCC $1 is])
  GCC_VERSION=`$1 -dumpfullversion 2>/dev/null`
  AS_CASE([$GCC_VERSION],
    [''], [AC_MSG_ERROR([$1 is not GCC: install it, or change $2])],
    [?.* | 10.*], [AC_MSG_ERROR([$1 is GCC $GCC_VERSION, and cmic needs 11 or later: change $2])])
  GCC_MACHINE=`$1 -dumpmachine`
  GCC_PLUGIN_DIR=`$1 -print-file-name=plugin`
  AC_MSG_RESULT([$GCC_VERSION for $GCC_MACHINE])
  AC_MSG_CHECKING([for its plugin headers])
  AS_IF([test -f "$GCC_PLUGIN_DIR/include/gcc-plugin.h"],
    [AC_MSG_RESULT([$GCC_PLUGIN_DIR/include])],
    [AC_MSG_RESULT([no])
     AS_CASE([$GCC_PLUGIN_DIR], [*/gcc-cross/*], [cross=-$GCC_MACHINE], [cross=])
     CMIC_MISSING([missing], [gcc-${GCC_VERSION%%.*}-plugin-dev$cross])])])

AC_ARG_VAR([TARGET_GCC], [the GCC that will load the plugin (default: CC)])
AC_ARG_VAR([OTHER_GCCS], [more compilers to serve, such as 'gcc-11 aarch64-linux-gnu-gcc'])
: "${TARGET_GCC:=$CC}"
served=" `$TARGET_GCC -dumpfullversion 2>/dev/null`-`$TARGET_GCC -dumpmachine 2>/dev/null` "
for other in $OTHER_GCCS; do
  CMIC_GCC([$other], [OTHER_GCCS])
  AS_CASE([$served], [*" $GCC_VERSION-$GCC_MACHINE "*], [continue])
  served="$served$GCC_VERSION-$GCC_MACHINE "
  OTHER_NAMES="$OTHER_NAMES $GCC_VERSION-$GCC_MACHINE"
  OTHER_PLUGIN_DIRS="$OTHER_PLUGIN_DIRS $GCC_PLUGIN_DIR"
done
AC_SUBST([OTHER_NAMES])
AC_SUBST([OTHER_PLUGIN_DIRS])
CMIC_GCC([$TARGET_GCC], [TARGET_GCC])
AC_SUBST([GCC_VERSION])
AC_SUBST([GCC_MACHINE])
AC_SUBST([GCC_PLUGIN_DIR])

AC_LANG_PUSH([C++])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <new>]])], [], [CMIC_MISSING([missing], [g++])])
AC_LANG_POP([C++])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install the Debian package pkgconf])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [CMIC_MISSING([missing], [pkgconf])])
CMIC_LIBRARY([ISL], [isl >= 0.24], [libisl-dev])
CMIC_LIBRARY([LIBCONFIG], [libconfig >= 1.5], [libconfig-dev])
CMIC_LIBRARY([PAPI], [papi], [libpapi-dev])
dnl The runtime opens PAPI only where there are counters, by the name that a link would record.
PKG_CHECK_VAR([PAPI_LIBDIR], [papi], [libdir])
papi_soname=`objdump -p "$PAPI_LIBDIR/libpapi.so" 2>/dev/null | sed -n 's/^ *SONAME *//p'`
AC_SUBST([PAPI_LIBRARY], ["$PAPI_LIBDIR/$papi_soname"])
CMIC_LIBRARY([GLIB], [glib-2.0 gio-2.0], [libglib2.0-dev])
CMIC_LIBRARY([SQLITE], [sqlite3], [libsqlite3-dev])
CMIC_LIBRARY([HWLOC], [hwloc], [libhwloc-dev])
CMIC_LIBRARY([JANSSON], [jansson], [libjansson-dev])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [CMIC_MISSING([missing_for_tests], [libcmocka-dev])])
AC_CHECK_PROGS([GFORTRAN], [gfortran-${GCC_VERSION%%.*} gfortran])
AS_IF([test -z "$GFORTRAN"], [CMIC_MISSING([missing_for_tests], [gfortran])])

AS_IF([test -n "$missing"],
  [AC_MSG_ERROR([some dependencies are missing. On Debian: apt-get install$missing$missing_for_tests])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test -n "$missing_for_tests"],
  [AC_MSG_WARN(['make check' needs more. On Debian: apt-get install$missing_for_tests])])
