#!/usr/bin/env bash
# With -flto: callees in other files, and links that lack the plugin.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

REMINDER='with -flto, the link needs -fplugin=cmic.so'

write_program() {
  echo 'double a[40][40], scale(double); int printf(const char *, ...);
    int main(int n, char **v) {
      for (int i = 0; i < 39 + n; i++) for (int j = 0; j < 39 + n; j++) a[j][i] = scale(i - j);
      printf("%a", a[3][n]);
    }' >main.c
  echo 'static __attribute__((noinline)) double square(double x) { return x * x; }
    __attribute__((noinline)) double scale(double x) { return square(x) + 1; }
    void clear(int n, double *x) { while (n--) x[n] = n; }' >scale.c
}

test_a_link_without_the_plugin_is_told_once_and_goes_on() {
  write_program
  cmic -O2 -flto -c main.c scale.c 2>said
  assert_equal '' "$(cat said)"
  compile -O2 -flto -Wall -Werror -Wl,--fatal-warnings main.o scale.o 2>said
  assert_equal 1 "$(grep -cF -- "$REMINDER" said)"
  assert_equal 0x1.4p+2 "$(./a.out)"
}

test_other_links_are_silent() {
  write_program
  cmic -O2 -flto -ffat-lto-objects -c main.c scale.c 2>said
  compile -O2 -fno-lto main.o scale.o 2>>said
  for partition in balanced none max; do
    cmic -O2 -flto=auto -flto-partition=$partition main.o scale.o 2>>said
  done
  cmic -O2 -flto -Wa,--fatal-warnings -c main.c scale.c 2>>said
  compile -O2 -flto -Wa,--fatal-warnings main.o scale.o 2>>said
  assert_equal '' "$(cat said)"
}

# Without cmic, a filler of this size would put the two files into different partitions.
test_callees_in_other_files_are_lifted() {
  write_program
  {
    echo 'volatile int v; __attribute__((used)) void filler(void) {'
    printf 'v = %d;\n' {1..12000}
    echo '}'
  } >filler.c
  cmic -O2 -flto -c main.c filler.c scale.c
  link=(cmic -O2 -flto=1 "$ARG-stress=1" "$ARG-trace" main.o filler.o scale.o)
  "${link[@]}" -flto-partition=max -fopt-info-loop-missed 2>remarks
  assert_matches remarks 'main:1: .*calls scale.*-flto-partition=one'
  "${link[@]}"
  assert_equal 0x1.4p+2 "$(./a.out 2>trace)"
  assert_contains trace 'main.c:main:1: ran transformed'
}

run_tests
