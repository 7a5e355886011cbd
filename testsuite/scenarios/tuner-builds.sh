#!/usr/bin/env bash
# The tuner gets into builds that know nothing of it, and leaves them as it found them.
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
  profiles make ./app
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
