#!/usr/bin/env bash
# Tunings on codelets: what is captured, and what becomes of candidates and jobs that go wrong.
# shellcheck disable=SC2016 # The single quotes hold scripts and makefiles.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"

# kernel FUNCTION FILE: the assembly of the function's first kernel, without the names in it.
kernel() {
  awk -v name="^$1[.]cmic[.][0-9.a-z]*:" '$0 ~ name { within = 1; next }
    within && /[.]cfi_endproc/ { exit } within' "$2" | sed -E 's/[.]L[A-Z]*[0-9]+|cmic_word[.][0-9]+/_/g'
}

# stubs FLAGS RECIPE...: compiles multiply.c's nest by itself into stubs.s, with the facts in `said`.
stubs() {
  local flags number=0 recipe recipes=()
  read -ra flags <<<"$1"
  cmic "${flags[@]}" "$ARG-describe=." -S multiply.c
  sed -n 's/^text = "\(.*\)";$/\1/p' ./*.nest | sed 's/\\n/\n/g' >text
  rm ./*.nest
  for recipe in "${@:2}"; do
    [[ -z $recipe ]] || recipes+=("$ARG-codelet_$number.1.recipe=$recipe")
    echo "__attribute__((noipa)) void codelet_$((number++))(void *in, int f(void)) { while (f()); }"
  done >stubs.c
  cmic "${flags[@]}" -fchecking=2 -fPIC "$ARG-codelet=text" "${recipes[@]}" -S stubs.c >said
}

test_a_codelet_has_the_machine_code_of_the_program() {
  project
  for flags in -O2 '-O3 -march=native'; do
    stubs "$flags" ''
    kernel multiply multiply.s >in-program
    kernel codelet_0 stubs.s >alone
    (($(wc -l <alone) > 100))
    assert_same in-program alone
  done
}

test_the_plugin_surveys_inner_loops() {
  [[ $(uname -m) == x86_64 ]] || skip 'the counts are for x86-64'
  project
  stubs '-O2 -mavx2' 'jam(i,4); lanes(j,2)' 'jam(i,8); lanes(j,4)' none 'lanes(k)'
  assert_matches said '^codelet_0 loop .* [1-9][0-9]* 0 0$'
  assert_matches said '^codelet_1 loop .* [1-9][0-9]+ 0$'
  assert_matches said '^codelet_2 loop .* 0 0 0$'
  sed -i 's/c\[i\]\[j\] += .*/if (a[i][k] > 0) c[i][j] += 1 \/ b[k][j];/' multiply.c
  stubs '-O2 -mavx2' none 'tile(nowhere,4)'
  assert_matches said '^codelet_0 loop .* [1-9]$'
  assert_matches said '^codelet_1 rejected .*nowhere'
  echo 'nest 1 nonsense' >text
  assert_fails cmic -O2 "$ARG-codelet=text" -S stubs.c
  assert_contains output 'cmic: text: line 1: '
}

test_takes_fourteen_runs_and_keeps_the_data_private() {
  project
  tune_briefly --points 18 --run './app; echo >>runs
    stat -c "%a %n" .cmic/scratch/*/codelets .cmic/scratch/*/codelets/*.snapshot >modes 2>&1 || true'
  (($(wc -l <runs) <= 14))
  assert_equal "$(wc -l <runs)" "$(sed -n 's/^runs //p' facts)"
  assert_equal null "$(fact multiply:1 not_captured)"
  (($(sed -n 's/^measured //p' facts) >= 16))
  assert_matches facts '^nests.0.codelets.0.predicted_seconds [0-9]'
  assert_matches facts '^program.predicted_seconds [0-9]'
  assert_matches modes '^700 .*codelets$'
  assert_matches modes '^600 .*snapshot$'
  assert_equal '' "$(find . -name '*.snapshot')"
  assert_same result .cmic/result.json
  assert_not_instrumented
  cmic -O2 "$ARG-params=cmic.cfg" -fopt-info-loop-missed=remarks main.c multiply.c
  assert_lacks remarks cmic.cfg
  assert_equal "$EXPECTED" "$(./a.out)"
}

test_calls_of_two_sizes_get_a_codelet_each() {
  project
  sed -i '0,/  multiply(N, c, a, b);/s//  for (int i = 0; i < 30; i++) multiply(64, (void *)c, (void *)a, (void *)b);/' main.c
  "$TUNER" codelets --build make --run ./app --points 1 >summary
  assert_matches summary 'stands for [0-9]+% .* on 0.09[0-9]* MB'
  assert_matches summary 'stands for [0-9]+% .* on 0.88[0-9]* MB'
}

# The original times the callee's nest by itself, and the kernel takes its work over.
test_a_nest_has_the_time_of_the_nests_in_its_callees() {
  cat >main.c <<'END'
double a[32][20011];
static void smooth(int n, double *row) {
  for (int j = 1; j < n; j++)
    row[j] = row[j - 1] / 3 + 1;
}
__attribute__((noipa)) void all(int rows, int n) {
  for (int i = 0; i < rows; i++)
    smooth(n, a[i]);
}
int main(void) { all(32, 20000), all(32, 20000), all(32, 20000); }
END
  BUILD_COMMAND="$GCC -O2 -fno-inline main.c" tune_briefly --run ./a.out --points 1 --most-runs 6
  assert_equal null "$(fact all:1 not_captured)"
  awk -v whole="$(fact all:1 original_seconds)" -v own="$(fact all:1 before.seconds)" \
    'BEGIN { exit !(whole > own && own ~ /^[0-9]/) }'
}

test_a_nest_over_the_limit_is_tuned_in_the_program() {
  project
  tune_briefly --run ./app --capture 600K --points 3 --most-runs 6
  assert_contains log 'each of its points takes a run of the program, since its memory is over the limit'
  assert_matches facts '^measured [1-9]'
}

test_a_nest_without_codelets_leaves_the_others_theirs() {
  project
  sed 's/void multiply/void second/' multiply.c >second.c
  sed -i 's/^app: /&second.o /; s/-c $</& \&\& echo $< >>compiled/' Makefile
  sed -i '/^void multiply/{p;s/multiply/second/}
    0,/  multiply(N, c, a, b);/s//  for (int i = 0; i < 60; i++) second(64, (void *)c, (void *)a, (void *)b);/' main.c
  tune_briefly --run ./app --capture 600K --points 4
  assert_equal null "$(fact second:1 not_captured)"
  assert_contains log 'each of its points takes a run'
  (($(grep -c second.c compiled) <= 4 && $(grep -c multiply.c compiled) > 5))
  assert_matches facts '^over_original.runs [1-9]'
}

test_captures_what_a_branch_skips() {
  cat >main.c <<'END'
double a[200000], b[200000], c[200000];
__attribute__((noipa)) void pick(int n) {
  for (int i = 0; i < n; i++)
    c[i] = a[i] > 1 ? b[i] / a[i] : a[i] / (a[i] + 3);
}
int main(void) { pick(200000), pick(200000), pick(200000); }
END
  echo 'version = 1; nests = ({ nest = "main.c:pick:1"; space = "parameter V [1,2]; lanes(i,V)"; });' >cmic.cfg
  BUILD_COMMAND="$GCC -O2 main.c" tune_briefly --run ./a.out --points 1 --most-runs 6
  (($(fact pick:1 codelets.0.bytes) > 3 * 1600000))
}

test_captures_a_later_call_if_the_first_is_refused() {
  project
  sed -i 's/^  multiply(N, c, a, b);/  multiply(N, c, argc > 1 ? c : a, b), argc = 1;/; s/main(void)/main(int argc)/' main.c
  tune_briefly --points 1 --most-runs 6 \
    --run 'echo >>runs; if [ "$(wc -l <runs)" = 3 ]; then ./app x; else ./app; fi >/dev/null'
  assert_equal null "$(fact multiply:1 not_captured)"
}

test_runs_on_where_the_next_run_has_other_sizes() {
  project
  sed -i 's/main(void)/main(int argc)/; s/multiply(N, c, a, b)/multiply(N \/ argc, (void *)c, (void *)a, (void *)b)/' main.c
  tune_briefly --points 2 --run 'echo >>runs; if [ "$(wc -l <runs)" = 3 ]; then ./app x; else ./app; fi >/dev/null'
  assert_contains log 'since the next run made no call of the same size'
}

# The launcher ./saboteur swaps the libraries of a job's candidates for faulty ones, a kind per job.
test_drops_candidates_that_differ_crash_or_hang() {
  project
  local body number=0
  for body in '' '*(volatile int *)8 = 0;' 'for (;;) __asm__("");'; do
    printf "void codelet_%d(void) { $body }\n" 0 1 2 3 >fault.c
    compile fault.c -shared -o "fault$((++number)).so"
  done
  cat >saboteur <<'END'
#!/bin/sh
libraries=$(sed -n 's/.*"library": "\(.*\)".*/\1/p' "$3" | uniq | tail -n +2)
fault=$(ls fault*.so 2>/dev/null | head -n 1)
for library in ${fault:+$libraries}; do cp "$fault" "${3%/*}/$library"; done
[ -z "$libraries" ] || rm -f "$fault"
exec "$@"
END
  chmod +x saboteur
  tune_briefly --run ./app --launcher ./saboteur --points 20
  assert_matches facts "why its results differ from the untransformed nest's in [0-9]+ words"
  assert_contains facts 'why its codelet crashed (Segmentation fault)'
  assert_contains facts 'why its codelet hung'
  assert_matches log '^cmic-tuner: dropped .* for multiply.c:multiply:1: its results differ'
  grep -F "dropped $(fact multiply:1 recipe) for multiply.c:multiply:1: its" log && fail 'a faulty recipe was chosen'
  assert_not_instrumented
}

test_survives_lost_jobs_but_not_a_broken_launcher() {
  project
  printf '#!/bin/sh\necho a banner; echo >>jobs; [ $(($(wc -l <jobs) %% 3)) = 0 ] && kill -9 $$; exec "$@"\n' >flaky
  chmod +x flaky
  tune_briefly --run ./app --launcher ./flaky --jobs 2 --points 10
  assert_contains log 'starting a lost job again'
  assert_lacks log dropped
  (($(fact multiply:1 points) > 3))
  assert_fails "$TUNER" --build make --run ./app --launcher 'echo no such queue; false'
  assert_contains output '4 times in a row'
  assert_matches output '^no such queue$'
  assert_not_instrumented
}

run_tests
