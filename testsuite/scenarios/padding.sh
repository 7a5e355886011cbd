#!/usr/bin/env bash
# Static arrays get longer rows, unless their layout can be seen.
# shellcheck source=testsuite/differential.sh
. "$(dirname "$0")/../differential.sh"

program=$TESTSUITE/programs/static-rows.c

padded() {
  sed -n 's/.*cmic: padded the rows of //p' "$1" | sort | xargs
}

test_private_arrays_are_padded() {
  differential "$program" '-O2 -g -fopenmp' 1
  [[ $(padded bare.remarks) == 'cube inside plain records' ]] || fail "padded: $(padded bare.remarks)"
  nm -S bare >symbols
  assert_matches symbols "0*$(printf %x $((128 * 136 * 8))) b plain.padded"
}

test_the_link_keeps_padded_arrays_apart() {
  echo 'static int a[64][256]; int NAME(int i, int j) { return a[i][j] += STEP; }' >part.c
  echo 'int f(int, int), g(int, int); int main(void) { f(9, 9); return g(9, 9) != 2 || f(9, 9) != 2; }' >main.c
  cmic -O2 -g -flto -DNAME=f -DSTEP=1 -fopt-info-loop-optimized=remarks -c part.c -o f.o
  cmic -O2 -g -flto -DNAME=g -DSTEP=2 -c part.c -o g.o
  cmic -O2 -g -flto main.c f.o g.o
  assert_contains remarks 'padded the rows of a'
  ./a.out
}

test_flags_keep_the_layout() {
  for flag in -Os -fsanitize=address -fno-aggressive-loop-optimizations "$ARG-recipe=off"; do
    echo 'static int a[64][256]; int f(int i, int j) { return a[i][j]++; }' >part.c
    cmic -O2 "$flag" -S part.c
    assert_matches part.s '\<a\>'
    ! grep padded part.s || fail "$flag does not keep the layout"
  done
}

run_tests
