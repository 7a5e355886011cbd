#!/usr/bin/env bash
# Whole tunings in the program, without codelets. Faults are planted by scripts that look at the flags of the current build.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"

# The script ./candidate succeeds if the build has a recipe from the search, which it adds to the
# file `seen` unless that has it already. ./nth N succeeds if that is the Nth recipe there.
spies() {
  # Page faults can make the loops of main worth tuning, and their recipes would upset the count.
  sed -i 's/for (int i/for (volatile int i/' main.c
  cat >candidate <<'END'
#!/bin/sh
flags=$(tr '\0' '\n' <"$(echo .cmic/scratch/*/build/arguments)" | grep -e '-n[0-9a-f]*\.' | xargs)
[ -n "$flags" ] || exit 1
grep -qsxF -e "$flags" seen || echo "$flags" >>seen
echo "$flags" >current
END
  cat >nth <<'END'
#!/bin/sh
./candidate && [ "$(sed -n "$1p" seen)" = "$(cat current)" ]
END
  chmod +x candidate nth
}

# tune_until N SIGNAL OPTION...: a tuning that gets the signal while it builds the Nth point.
tune_until() {
  STOP=$1 SIGNAL=$2 "$TUNER" --capture 0 --budget 10m "${@:3}" >summary 2>log \
    --build "make && if [ \"\$CMIC_WRAP_FOLDER\" ] && ./candidate; then cat current >>built
               if ./nth \$STOP; then kill -\$SIGNAL \$PPID; fi; fi" || status=$?
}

test_writes_a_parameter_file_that_builds() {
  project
  echo 'version = 1; nests = ( /* mine */ { nest = "other.c:f:1"; recipe = "off"; } );' >cmic.cfg
  "$TUNER" --build make --run ./app --capture 0 --points 5 >summary 2>log
  assert_matches log 'measured; best so far .* s left$'
  assert_lacks log $'\r'
  assert_contains summary "-fplugin=$PLUGIN $ARG-params=$PWD/cmic.cfg"
  assert_contains cmic.cfg '/* mine */ { nest = "other.c:f:1"; recipe = "off"; }'
  assert_contains cmic.cfg 'multiply.c:multiply:1'
  assert_not_instrumented
  cmic -O2 "$ARG-params=cmic.cfg" -fopt-info-loop-missed=remarks main.c multiply.c
  assert_lacks remarks cmic.cfg
  assert_equal "$EXPECTED" "$(./a.out)"
}

test_drops_candidates_that_go_wrong() {
  project
  spies
  tune_until 6 INT --json --check '! ./nth 4' --run './app; date +%N
    if ./nth 1; then kill -SEGV $$; elif ./nth 2; then sleep 1000; elif ./nth 3; then echo; fi'
  assert_equal 130 "$status"
  assert_contains summary '"why": "the run crashed (Segmentation fault)'
  assert_contains summary '"why": "the run hung'
  assert_contains summary '"why": "the output changed at line 3'
  assert_contains summary '"why": "the check failed with status 1'
  assert_equal 4 "$(grep -c 'cmic-tuner: dropped' log)"
}

# Here all kernels of the search print another line than the default plan, and one more is wrong.
test_accepts_what_the_untransformed_kernel_prints_with_fused_products() {
  grep -qw fma /proc/cpuinfo || skip 'this processor has no x86 FMA'
  project
  spies
  sed -i 's/-O2/-O2 -mfma/' Makefile
  tune_until 5 INT --run './app; if ./nth 3; then echo wrong; elif ./candidate; then echo fused; else echo; fi'
  assert_contains log 'prints something else where other nests are transformed'
  assert_matches log 'dropped .*: the output changed at line 2'
  assert_equal 1 "$(grep -c 'cmic-tuner: dropped' log)"
}

test_blames_only_the_nest_at_fault() {
  project
  spies
  sed 's/void multiply/void second/' multiply.c >second.c
  sed -i 's/^app: /&second.o /' Makefile
  sed -i '/^void multiply/{p;s/multiply/second/}; 0,/  multiply(N/s//  second(N/' main.c
  cmic -O2 "$ARG-describe=." -c second.c
  local key
  key=$(basename ./*.nest | cut -d- -f1)
  tune_until 6 INT --run "./app && ! { ./candidate && grep -q $key current; }"
  assert_matches log 'dropped .* for second.c:second:1'
  assert_lacks log 'for multiply.c'
}

test_stops_when_the_default_plans_fail_too() {
  project
  spies
  touch input
  assert_fails "$TUNER" --build make --run './app; ./nth 2 && rm -f input; cat input' --capture 0
  assert_contains output 'cat: input: No such file'
  assert_lacks output dropped
  assert_not_instrumented
}

test_interrupt_leaves_the_best_so_far() {
  project
  spies
  tune_until 3 INT --run ./app
  assert_equal 130 "$status"
  assert_contains cmic.cfg 'multiply.c:multiply:1'
  assert_contains summary 'not confirmed'
  assert_not_instrumented
}

# The loops of main are off limits, since noise decides whether they are hot.
test_resumes_after_a_kill_and_discards_what_is_stale() {
  project
  sed -i 's/^int main/__attribute__((optimize("O0"))) &/' main.c
  spies
  tune_until 4 KILL --run ./app
  assert_equal 137 "$status"
  tune_until 7 INT --run ./app
  assert_contains log 'resuming multiply.c:multiply:1'
  assert_equal "$(sed -n 4p seen)" "$(sort built | uniq -d)"
  assert_not_instrumented
  rm seen
  sed -i 's/-O2/-O3/' Makefile
  tune_until 1 INT --run ./app
  assert_matches log 'discarded [0-9]+ stale measurements'
  assert_lacks log resuming
}

run_tests
