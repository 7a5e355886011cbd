#!/usr/bin/env bash
# The plugin's arguments, and how builds notice that the parameter file changed.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

write_sources() {
  echo 'void f(int n, double *a) { for (int i = 0; i < n; i++) a[i] += i; }' | tee m.c >m.cc
  printf 'subroutine f(a)\nreal a(99)\na = a + 1\nend\n' >m.f90
  echo 'version = 1;' >p.cfg
}

# refused ARGUMENT MESSAGE
refused() {
  assert_fails cmic -O2 "$ARG-$1" -c m.c
  assert_contains output "$2"
  assert_lacks output 'internal compiler error'
  [[ ! -e m.o ]] || fail "$1 left an object behind"
}

test_bad_arguments_stop_the_build() {
  write_sources
  refused parms=p.cfg "did you mean 'params'"
  refused 'f.1.recipe=tiel(i,8)' "did you mean 'tile'"
  refused params=absent.cfg 'absent.cfg: cannot read the parameter file: No such file'
  refused params=. 'not a regular file'
  printf 'version = 1;\nnests = (\n  { nest = "m.c:f:1"; recipe = "jam(i)"; } );\n' >p.cfg
  refused params=p.cfg 'p.cfg:3: wrong number of arguments'
}

test_values_may_hold_equals_signs() {
  write_sources
  mv p.cfg 'n=1 m=2.cfg'
  cmic -O2 "$ARG-params=n=1 m=2.cfg" -MD -c m.c
  assert_contains m.d 'n=1\ m=2.cfg'
}

test_help_lists_the_arguments() {
  write_sources
  cmic -v --help -c m.c >help 2>&1
  assert_matches help '^ +params=FILE +take recipes'
}

test_make_rebuilds_when_the_file_changes() {
  write_sources
  for source in m.c m.cc m.f90; do
    flags=(-O2 -MD -MP "$ARG-params=p.cfg")
    [[ $source != *.f90 ]] || flags+=(-cpp)
    touch -d '1 hour ago' p.cfg
    cmic "${flags[@]}" -c $source
    printf 'include m.d\nm.o: ; @echo rebuilt\n' >Makefile
    assert_equal '' "$(make -s m.o)"
    touch -d '1 minute' p.cfg
    assert_equal rebuilt "$(make -s m.o 2>/dev/null)"
  done
}

test_dependency_only_runs_name_the_file() {
  write_sources
  assert_equal 'm.o: m.c p.cfg' "$(cmic -MM "$ARG-params=p.cfg" m.c)"
}

test_preprocessed_text_compiles_to_the_same_object() {
  write_sources
  cmic -O2 -g -gno-record-gcc-switches "$ARG-params=p.cfg" -c m.c -o direct.o
  cmic -O2 -g -gno-record-gcc-switches "$ARG-params=p.cfg" -Wall -Werror -save-temps -c m.c
  assert_same direct.o m.o
}

# cached_build: prints whether ccache ran the compiler.
cached_build() {
  ccache --zero-stats >/dev/null
  ccache "$GCC" -O2 -MD -fplugin="$PWD/lib/cmic.so" "$ARG-params=p.cfg" -c m.c
  ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { hits += $2 }
    END { print hits ? "cached" : "compiled" }'
}

# ccache_notices VARIABLE: the one that selects ccache's mode.
ccache_notices() {
  require ccache
  write_sources
  mkdir lib
  cp -r "$PLUGIN" "${PLUGIN%.so}" lib
  export CCACHE_DIR=$PWD/cache CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime "$1=1"
  assert_equal 'compiled cached' "$(cached_build) $(cached_build)"
  echo 'nests = ( { nest = "m.c:f:1"; recipe = "off"; } );' >>p.cfg
  assert_equal 'compiled cached' "$(cached_build) $(cached_build)"
  [[ $1 == CCACHE_DEPEND ]] && return
  echo 'another release' | tee -a lib/cmic/bridge-*.so >/dev/null
  assert_equal compiled "$(cached_build)"
}

for mode in DIRECT NODIRECT DEPEND; do
  run_case "ccache_notices_changes_${mode,,}" ccache_notices CCACHE_$mode
done
run_tests
