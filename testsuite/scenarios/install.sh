#!/usr/bin/env bash
# Installing, finding the plugin by name, and compilers that have no bridge.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

GCC_PLUGIN_DIR=$("$GCC" -print-file-name=plugin)
GCC_NAME=$("$GCC" -dumpfullversion)-$("$GCC" -dumpmachine)

# make_target TARGET VARIABLE=VALUE...: its output is left in the file `said`.
make_target() {
  make -s -C "$BUILD" "$@" libdir="\$(prefix)/lib" bindir="\$(prefix)/bin" >said
}

# compile_loop ARGUMENT...
compile_loop() {
  echo 'void f(int n, double *a) { for (int i = 0; i < n; i++) a[i] += i; }' >m.c
  compile -O2 "$@" -c m.c 2>remarks
}

# assert_loads ARGUMENT...
assert_loads() {
  compile_loop -fopt-info-loop-optimized-missed "$@"
  assert_contains remarks 'cmic: m.c:f:1: '
}

test_system_wide_installation_is_found_by_name() {
  for prefix in /usr/local /usr; do
    make_target install DESTDIR="$PWD/root" prefix=$prefix
    make_target install DESTDIR="$PWD/root" prefix=$prefix
    assert_contains said '-fplugin=cmic.so'
    LD_LIBRARY_PATH=$PWD/root/usr/lib assert_loads -fplugin=cmic.so
    assert_loads -iplugindir="$PWD/root$GCC_PLUGIN_DIR" -fplugin=cmic
    make_target uninstall DESTDIR="$PWD/root" prefix=$prefix
    assert_equal '' "$(find root ! -type d -o -name cmic)"
  done
}

test_private_installation_stays_in_its_prefix() {
  make_target install DESTDIR="$PWD/root" prefix=/opt/cmic
  assert_contains said 'add /opt/cmic/lib to LD_LIBRARY_PATH'
  assert_equal opt "$(ls root)"
  mv root/opt/cmic 'moved here'
  assert_loads -fplugin="$PWD/moved here/lib/cmic.so"
  LD_LIBRARY_PATH="$PWD/moved here/lib" assert_loads -fplugin=cmic.so
}

test_another_installation_is_left_alone() {
  mkdir -p root/usr/lib
  echo packaged >root/usr/lib/cmic.so
  make_target install DESTDIR="$PWD/root" prefix=/usr/local
  assert_contains said '-fplugin=/usr/local/lib/cmic.so'
  make_target uninstall DESTDIR="$PWD/root" prefix=/usr/local
  assert_equal packaged "$(cat root/usr/lib/cmic.so)"
}

test_without_a_bridge_the_build_goes_on() {
  mkdir cmic
  cp "$PLUGIN" .
  touch cmic/bridge-4.9.2-vax-bsd.so
  compile_loop -fplugin=./cmic.so "$ARG-trace" -Werror
  assert_equal 1 "$(wc -l <remarks)"
  assert_matches remarks "this is GCC $GCC_NAME, .* GCC 4.9.2-vax-bsd only; .*OTHER_GCCS"
  compile -O2 -c m.c -o plain.o
  assert_same plain.o m.o
}

test_with_a_damaged_bridge_the_build_goes_on() {
  mkdir cmic
  cp "$PLUGIN" .
  touch "cmic/bridge-$GCC_NAME.so"
  compile_loop -fplugin=./cmic.so
  assert_matches remarks 'loops are not optimised: .*bridge-.*too short'
}

test_the_tarball_holds_every_file_of_the_clone() {
  [[ -e $SOURCE/.git ]] || skip 'the source is not a clone'
  make -s -C "$BUILD" distdir distdir="$PWD/dist" top_distdir="$PWD/dist"
  git -C "$SOURCE" ls-files | while read -r file; do
    [[ -e dist/$file ]] || echo "$file"
  done >missing
  assert_equal '' "$(cat missing)"
}

test_bridge_exports_nothing_of_the_core() {
  nm -D --defined-only "${PLUGIN%.so}"/bridge-*.so |
    awk '$2 ~ /^[TDBR]$/ && $3 !~ /^_(_bss_start|edata|end)$/ { print $3 }' >symbols
  assert_equal plugin_init "$(sort -u symbols)"
}

run_tests
