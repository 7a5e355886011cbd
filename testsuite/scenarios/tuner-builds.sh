#!/usr/bin/env bash
# The tuner gets into builds that know nothing of it, and leaves them as it found them.
# shellcheck disable=SC2016 # The single quotes hold scripts and makefiles.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"

# profiles BUILD RUN [OPTION...]
profiles() {
  local before
  before=$(source_times)
  "$TUNER" profile --build "$1" --run "$2" "${@:3}" >table
  assert_matches table ' 2 .* multiply.c:multiply:1, line 2'
  assert_equal "$before" "$(source_times)"
  assert_not_instrumented
  sh -c "$2" >out
  assert_equal "$EXPECTED" "$(cat out)"
}

# tunes BUILD RUN [OPTION...]: the same for a short tuning, which must be on codelets.
tunes() {
  local before
  before=$(source_times)
  BUILD_COMMAND=$1 tune_briefly --run "$2" --points 3 --most-runs 6 "${@:3}"
  assert_equal null "$(fact multiply:1 not_captured)"
  (($(fact multiply:1 points) >= 2))
  assert_equal "$before" "$(source_times)"
  assert_not_instrumented
}

test_autotools_in_a_folder_of_its_own() {
  require autoreconf
  project
  rm Makefile
  printf '%s\n' 'AC_INIT([p],[1])' 'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC \
    'AC_CONFIG_FILES([Makefile])' AC_OUTPUT >configure.ac
  printf '%s\n' 'bin_PROGRAMS = app' 'app_SOURCES = main.c multiply.c' >Makefile.am
  autoreconf -i 2>log
  mkdir built
  (cd built && ../configure -q CC="$GCC" && make -s)
  profiles 'make -C built' built/app
}

test_meson() {
  require meson ninja
  project
  rm Makefile
  echo "project('p', 'c')
executable('app', 'main.c', 'multiply.c')" >meson.build
  CC=$GCC meson setup --buildtype=release built >log
  profiles 'meson compile -C built' built/app
}

test_mpi_wrapper_and_two_ranks() {
  require mpicc.mpich mpiexec.mpich
  COMPILER="mpicc.mpich -cc=$GCC" project
  sed -i '1i #include <mpi.h>
s/^  double sum = 0;/  MPI_Init(0, 0);\n&/; s/^  printf/  MPI_Finalize();\n&/' main.c
  isolated "$TUNER" --build make --run 'UCX_TLS=sm,self mpiexec.mpich -launcher fork -hosts localhost -n 2 ./app' \
    --points 3 --most-runs 6 --json >result
  flatten <result >facts
  assert_matches facts '^nests.0.before.calls 4$'
  assert_equal null "$(fact multiply:1 not_captured)"
  assert_not_instrumented
}

# A tool that the build makes and runs writes a header, and one source is compiled twice.
test_generated_header_and_one_source_with_two_macros() {
  project
  cat >tool.c <<'END'
#include <stdio.h>
int main(int n, char **words) {
  int size = 0;
  for (int i = 0; i < 192 * n; i++)
    size += !!words[i % n];
  printf("enum { N = %d };\n", size);
}
END
  sed -i 's/^enum.*/#include "size.h"/; s/^void multiply.*/&\nvoid narrow(int n, float c[n][n], float a[n][n], float b[n][n]);\nfloat f[3][N][N];/
    s/^  double sum = 0;/&\n  narrow(N, f[0], f[1], f[2]), narrow(N, f[0], f[1], f[2]);/' main.c
  printf '%s\n' 'app: main.o wide.o narrow.o; $(CC) $^ -o $@' 'main.o: size.h' 'size.h: tool; ./tool >$@' \
    'wide.o: multiply.c; $(CC) -c $< -o $@' \
    'narrow.o: multiply.c; $(CC) -Ddouble=float -Dmultiply=narrow -c $< -o $@' "CC = $GCC -O2" >Makefile
  tunes make ./app
  assert_equal null "$(fact narrow:1 not_captured)"
  assert_equal "$EXPECTED" "$(./app)"
}

test_program_that_reads_input_writes_a_file_and_prints_its_time() {
  project
  sed -i 's/^  double sum = 0;/  double sum;\n  if (scanf("%lf", \&sum) != 1) return 1;/' main.c
  echo 5 >input
  tunes make './app <input >answer; date +%N' --check "grep -qx $((EXPECTED + 5)) answer"
  assert_lacks log dropped:
}

test_fortran_modules_with_lto() {
  require "$GFORTRAN"
  tunes "$GFORTRAN -O2 -flto '$TESTSUITE/workloads/mm.f90' -o app" './app 200'
}

test_make_that_is_up_to_date() {
  project
  make -s
  cp app before
  profiles make ./app
  assert_same before app
  make -q
}

test_files_that_the_build_does_not_make_keep_their_times() {
  project
  compile -c main.c -o vendor.o
  touch -d 2020-02-02 vendor.o
  profiles make ./app
  assert_equal 2020-02-02 "$(date -r vendor.o +%F)"
}

test_recursive_make_with_a_shared_library_and_a_copy() {
  project
  mkdir lib
  mv multiply.c lib
  printf 'libm1.so: multiply.c\n\t%s -O2 -pipe -fPIC -shared $< -o $@\n' "$GCC" >lib/Makefile
  printf 'all:\n\tmake -C lib\n\tcp lib/libm1.so .\n\t%s main.c -L. -lm1 -o app\n' "$GCC" >Makefile
  make -s
  profiles make 'LD_LIBRARY_PATH=. ./app'
}

test_cmake_and_ninja_in_another_folder() {
  require cmake ninja
  mkdir source
  cd source
  project
  printf '%s\n' 'cmake_minimum_required(VERSION 3.10)' 'project(p C)' \
    'add_executable(app main.c multiply.c)' >CMakeLists.txt
  cmake -G Ninja -B ../out -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER="$GCC" >log
  ninja -C ../out >log
  profiles 'cmake --build ../out' ../out/app
  cd ..
  assert_not_instrumented
}

test_plain_gcc_line_with_lto() {
  project
  rm Makefile
  profiles "$GCC -O2 -flto main.c multiply.c" ./a.out
}

test_several_files_in_one_command() {
  project
  profiles "$GCC -O2 -c main.c multiply.c && $GCC main.o multiply.o -o app" ./app
}

test_ccache_that_holds_the_objects() {
  require ccache
  export CCACHE_DIR=$PWD/cache
  COMPILER="ccache $GCC" project
  make -s
  profiles make ./app --clean 'rm -f app *.o'
}

test_folder_with_awkward_characters() {
  mkdir "it's a, b:c=d%e é"
  cd it*
  project
  tunes make ./app
}

test_build_that_already_has_the_flag() {
  echo 'version = 1; nests = ();' >cmic.cfg
  COMPILER="$GCC -fplugin=${PLUGIN%/*}/./cmic.so $ARG-params=cmic.cfg" project
  make -s
  profiles make ./app
}

test_several_runs_add_up() {
  project
  "$TUNER" profile --build make --run ./app --run './app && ./app' --json --output profile.json
  assert_contains profile.json '"calls": 6,'
}

test_failing_build_shows_its_output_and_keeps_the_old_program() {
  project
  compile main.c multiply.c -o app
  echo 'int broken = ;' >>main.c
  assert_fails "$TUNER" --build "$GCC -O2 main.c multiply.c -o app" --run ./app
  assert_contains output 'the build failed with status 1'
  assert_matches output 'main.c:.*error: expected expression'
  assert_equal "$EXPECTED" "$(./app)"
  test ! -e cmic.cfg
}

test_failing_run_shows_its_output() {
  project
  assert_fails "$TUNER" --build make --run './app; echo no input >&2; exit 3'
  assert_contains output 'the run failed with status 3'
  assert_matches output '^no input$'
  assert_not_instrumented
}

test_says_why_it_found_nothing() {
  project
  assert_fails "$TUNER" --build true --run true
  assert_contains output 'the build compiled nothing with GCC'
  assert_fails "$TUNER" --build "$GCC -O0 main.c multiply.c" --run ./a.out
  assert_contains output 'it needs -O1'
  assert_fails "$TUNER" --build make --run true
  assert_contains output '--run must start what --build makes'
}

test_refuses_a_second_tuner() {
  project
  assert_fails "$TUNER" profile --build make --run "'$TUNER' --build make --run ./app"
  assert_contains output 'another cmic-tuner is already running in this folder'
}

test_stops_a_run_at_the_budget() {
  project
  assert_fails "$TUNER" --build make --run 'sleep 1000' --budget 1
  assert_contains output 'raise --budget'
  assert_not_instrumented
}

test_refuses_an_unusable_output_before_building() {
  project
  echo 'version = 1; nests = ( {' >cmic.cfg
  cp cmic.cfg before
  assert_fails "$TUNER" --build make --run ./app
  assert_matches output 'cmic.cfg:[0-9]+: '
  assert_same before cmic.cfg
  assert_fails "$TUNER" --build make --run ./app --output missing/cmic.cfg
  assert_contains output 'cannot write missing/cmic.cfg'
  test ! -e app
}

run_tests
