#!/usr/bin/env bash
# Pragmas: their scope, how they travel, their mistakes, and what wins over them.
# shellcheck disable=SC2016 # Fortran's sentinels hold a dollar sign.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

HEAD='void f(int n, double (*restrict a)[n], double (*restrict b)[n], int *restrict p) {'
I='for (int i = 1; i < n; i++)'
J='for (int j = 1; j < n; j++)'
SCALE='a[i][j] = b[i][j] * 3;'
SLANT='a[i][j] = a[i - 1][j + 1] * 3;'
P='#pragma cmic'

# write FILE LINE...
write() {
  printf '%s\n' "${@:2}" >"$1"
}

# build ARGUMENT...: leaves the files `remarks`, `applied` ("FUNCTION:POSITION: RECIPE") and `output`.
build() {
  rm -f remarks
  cmic -O2 -march=native -fchecking=2 -fopt-info-loop-optimized-missed=remarks "$@" 2>output ||
    fail "$(cat output)"
  touch remarks
  sed -n 's/.*optimized: cmic: [^:]*://p' remarks | sort -u >applied
}

# assert_applied LINE...: these recipes and no other were applied, without a warning.
assert_applied() {
  assert_equal "$(printf '%s\n' "$@")" "$(cat applied)"
  assert_equal '' "$(cat output)"
}

# body LINE...: builds the function f with these lines, the first of which is line 2.
body() {
  write m.c "$HEAD" "$@" '}'
  build -c m.c
}

# mistake LINE MESSAGE PRAGMA...: an error at that line, also at -O0.
mistake() {
  write m.c "$HEAD" "${@:3}" "$I" "$J" "$SCALE" '}'
  assert_fails cmic -O0 -c m.c
  grep "^m.c:$1:.* error: cmic: " output >errors || fail "$(cat output)"
  assert_contains errors "$2"
}

run_case unknown_step mistake 2 "did you mean 'unrollandjam'" "$P transform unrolandjam(i,2)"
run_case unknown_loop mistake 3 "unknown loop 'jk' in the nest at line 4; did you mean 'jj'" \
  "$P tile1D(j,jj,8)" "$P unroll(jk,2)"
run_case unknown_parameter mistake 3 "unknown parameter 'UNROLLJ'; did you mean 'UNROLLF'" \
  "$P parameter UNROLLF[0:8:2]" "$P unroll(j,UNROLLJ)"
run_case open_bracket mistake 2 "expected ']'" "$P parameter U [0:8:2"
run_case lone_begin mistake 2 "has no 'end'" "$P begin"
run_case lone_end mistake 2 "has no 'begin'" "$P end"
run_case off_and_on mistake 3 "'off' cannot be combined" "$P off" "$P vectorize(j)"
run_case no_sections mistake 2 'no sections' "$P dependence(1,2)"

test_a_pragma_takes_only_the_next_nest() {
  body "$P unroll(j,2)" "$I" "$J" "$SCALE" "$P off" "$I" "$J" "$SLANT" "$P jam(i,3)" "$I" "$J" "$SCALE"
  assert_applied 'f:1: unroll(j,2)' 'f:3: jam(i,3)'
  assert_contains remarks 'm.c:f:2: left alone: its recipe is off'
}

test_a_scope_gives_each_nest_the_steps_that_name_its_loops() {
  body "$P begin" "$P unroll(j,2)" "$I" "$J" "$SCALE" "$I" "${J//j/k}" "${SCALE//j/k}" \
    "$P jam(i,2); vectorize(k)" "$P end" "$P off" "$I" "$J" "$SCALE"
  assert_applied 'f:1: unroll(j,2); jam(i,2)' 'f:2: jam(i,2); lanes(k)'
}

test_a_scope_inside_a_loop_can_fuse_its_nests() {
  body "$I {" "$P begin" "$P fuse(j,j_2)" "$J" "$SCALE" "$J" 'b[i][j] += a[i][j];' "$P end" '}'
  assert_applied 'f:1: fuse(j,j_2)'
  body "$P begin" "$P fuse(i,i_2)" "$I" "$J" "$SCALE" "$I" "$J" "$SLANT" "$P end"
  assert_matches output 'm.c:3:.* only if a loop is around both'
}

test_a_pragma_on_an_inner_loop_makes_that_a_nest() {
  body "$I" "$P unroll(j,2)" "$J" "$SCALE"
  assert_applied 'f:1.1: unroll(j,2)'
  assert_contains remarks 'm.c:f:1: left alone: a pragma steers a loop inside it'
}

test_an_inner_pragma_joins_an_outer_one_and_means_its_own_loop() {
  body "$P jam(i,2)" "$I {" "$J" "$SCALE" "$P unroll(j,4)" "$J" 'b[i][j] += a[i][j - 1];' '}'
  assert_applied 'f:1: jam(i,2); unroll(j_2,4)'
}

test_a_pragma_may_stand_before_the_function() {
  write m.c "$P parameter U [3]" "$P define twice(L) { unroll(L,2) }" "$P jam(i,U)" \
    "$HEAD" "$I" "$J" "$SCALE" '}' "${HEAD/ f/ g}" "$P twice(j)" "$I" "$J" "$SCALE" '}'
  build -c m.c
  assert_applied 'f:1: jam(i,3)' 'g:1: unroll(j,2)'
}

test_a_pragma_without_a_loop_is_reported() {
  body "$P off" "$I" "$J" "$SCALE" "$P unroll(j,2)"
  assert_matches output 'm.c:6:.*warning: cmic: it is ignored: no loop follows it'
}

test_the_pragma_of_a_dead_loop_does_not_go_to_the_next() {
  body 'if (0) {' "$P unroll(j,7)" "$I" "$J" "$SCALE" '}' "$P jam(i,2)" "$I" "$J" "$SCALE"
  assert_applied 'f:1: jam(i,2)'
}

test_a_nest_that_cannot_be_lifted_is_reported() {
  body 'void stop(void);' "$P jam(i,2)" "$I" "$J" 'stop();'
  assert_contains output 'its pragmas are not followed: at line 6, it calls stop'
}

test_pragmas_are_no_statements() {
  body "if (n > 5)" "$P unroll(j,2)" "$I" "$J" "$SCALE" 'else' "$P jam(i,2)" "$I" "$J" "$SCALE"
  assert_applied 'f:1: unroll(j,2)' 'f:2: jam(i,2)'
}

test_macros_and_preprocessed_text_keep_their_pragmas() {
  write m.c '#define SAY(text) _Pragma(#text)' '#define JAM(N) SAY(cmic jam(i, N))' \
    "#define SWEEP(N, x) JAM(N) $I $J x" '#define FACTOR 3' "$HEAD" \
    "JAM(FACTOR) $I $J $SCALE" 'SWEEP(' '  2,' "  $SCALE)" "SWEEP(4, $SCALE)" '}'
  build -Wall -c m.c
  assert_applied 'f:1: jam(i,3)' 'f:2: jam(i,2)' 'f:3: jam(i,4)'
  build -save-temps -c m.c
  assert_applied 'f:1: jam(i,3)' 'f:2: jam(i,2)' 'f:3: jam(i,4)'
}

test_pragmas_survive_inlining_and_lto() {
  write m.c "$HEAD" "$P parameter U [3]" "$P jam(i,U)" "$I" "$J" "$SCALE" '}'
  write main.c "${HEAD% \{};" 'double a[99][99], b[99][99];' \
    '__attribute__((flatten)) int main(int n, char **words) {' \
    'for (int j = 0; j < n; j++) f(n + 90, a, b, 0);' 'return a[n][n] + b[n][1]++; }'
  cmic -O2 -march=native -flto -c m.c main.c
  rm m.c
  build -flto m.o main.o -o program
  assert_applied 'f:1: jam(i,3)'
  assert_contains remarks 'main.c:main:1: left alone: a pragma steers a loop inside it'
}

test_pragmas_reach_each_instance_of_a_template_and_lambdas() {
  write m.cc 'template <class T, bool deep> inline void f(int n, T (*a)[64], T (*b)[64]) {' \
    "$P unroll(j,2)" "$I" "$J" "$SCALE" 'auto later = [=] {' "$P jam(i,3)" "$I" "$J" "$SCALE" '};' \
    'later();' 'if constexpr (deep) {' "$P jam(i,5)" "$I" "$J" "$SCALE" '}' "$P off" "$I" "$J" "$SCALE" '}' \
    'template <class T> void unused(int n, T (*a)[64], T (*b)[64]) {' "$P jam(i,6)" "$I" "$J" "$SCALE" '}' \
    'void g(int n, float (*a)[64], double (*b)[64]) { f<float, false>(n, a, a + n); f<double, false>(n, b, b + n); }'
  build -std=c++17 -c m.cc
  assert_applied 'f:1: unroll(j,2)' 'f::lambda:1: jam(i,3)'
  assert_equal 4 "$(count_transformed remarks)"
}

test_a_pragma_reaches_an_openmp_loop() {
  write m.c "$HEAD" "$P jam(i,2); unroll(j,3)" '#pragma omp parallel for' "$I" "$J" "$SCALE" '}'
  build -fopenmp -c m.c
  assert_applied 'f:1: jam(i,2); unroll(j,3)'
}

test_a_pragma_reaches_a_lone_or_collapsed_openmp_loop() {
  write m.c "$HEAD" "$P unroll(j,3)" '#pragma omp parallel for' "$J" 'p[j] *= 3;' "$P off" \
    '#pragma omp parallel for collapse(2)' "$I" "$J" "$SCALE" '}'
  build -fopenmp -c m.c
  assert_applied 'f:1: unroll(j,3)'
  assert_contains remarks 'm.c:f:2: left alone: its recipe is off'
}

test_functions_that_differ_only_in_their_pragmas_stay_apart() {
  write m.c "$HEAD" "$P jam(i,2)" "$I" "$J" "$SCALE" '}' "${HEAD/ f/ g}" "$P jam(i,3)" "$I" "$J" "$SCALE" '}'
  build -fipa-icf -c m.c
  assert_applied 'f:1: jam(i,2)' 'g:1: jam(i,3)'
}

test_a_refusal_names_the_dependence() {
  body "$P interchange(i,j)" "$I" "$J {" 'double up = a[i - 1][j + 2];' 'a[i][j] = up * 3; }'
  assert_contains output 'warning: cmic: m.c:f:1: the pragma at line 2 is refused: interchange(i,j):'
  assert_contains output 'a, written at line 6 and read at line 5, at distance (1,-2) in (i,j)'
}

# sections PRAGMA...: three statements that could each have a loop.
sections() {
  body "$P distribute(j) as(x,y)" "$P unroll(y,2)" "$@" "$I" "$J {" "$P section 1" "$SCALE" \
    'p[j] = j;' "$P section 2" 'b[i][j - 1] = 1;' '}'
}

test_sections_stay_together_and_in_order() {
  mkdir described
  sections
  assert_applied 'f:1: distribute(j); unroll(j.2,2)'
  build "$ARG-describe=described" -c m.c
  grep -o 'section line[^\]*' described/* >found
  assert_equal $'section line 6 line 8 followers 0\nsection line 9 line 10 followers 0' "$(cat found)"
  sections "$P dependence(2,1)"
  assert_contains output 'distribute(j): all parts of its body depend on each other, by their sections'
  write m.c "$HEAD" "$I" "$J {" "$P section 12" "$SCALE" "$P dependence(12,13)" '} }'
  assert_fails cmic -c m.c
  assert_matches output 'm.c:6:.*unknown section 13; did you mean 12'
}

test_a_claim_lets_the_cost_model_plan_the_outer_nest() {
  local scatter='a[0][p[j]] = a[0][p[j]] / (b[i][j] + 2) / (b[i][j] + 3) / (b[i][j] + 4);'
  mkdir described
  write m.c "$HEAD" "$I" "$P independent" "$J" "$scatter" '}'
  build "$ARG-describe=described" -c m.c
  assert_matches applied '^f:1: .*lanes\(j'
  assert_contains described/* 'vouched = true'
  body "$I" "$J" "$scatter"
  assert_lacks applied 'lanes(j'
}

# Rows and columns are shuffled. All rows meet in `total`, of which only the claim on j speaks.
test_a_true_claim_holds_under_random_recipes() {
  local seed
  write m.c '#include <stdio.h>' 'double a[40][40], total[40]; int p[40];' \
    '__attribute__((noipa)) void f(int n) {' "$P independent(i,a); independent(j)" "$I" "$J {" \
    'a[p[i]][p[j]] = a[p[i]][p[j]] / 3 + total[p[j]];' 'total[p[j]] = total[p[j]] / 7 + i; }' '}' \
    'int main(void) {' "$P begin" "$P off" 'for (int k = 0; k < 1600; k++)' \
    'a[k / 40][k % 40] = k, p[k % 40] = k * 7 % 40;' 'f(39);' 'for (int k = 0; k < 1600; k++)' \
    'printf("%a %a\n", a[k / 40][k % 40], total[k % 40]);' "$P end" '}'
  compile -O1 m.c -o reference
  ./reference >expected
  for seed in ${STRESS_SEEDS:-1 2 3 4}; do
    build -ffp-contract=off "$ARG-stress=$seed" "$ARG-trace" m.c -o program
    ./program >actual 2>trace
    assert_same expected actual
    assert_contains trace 'm.c:f:1: ran transformed'
  done
}

test_gccs_own_pragmas_keep_their_meaning() {
  local pragma
  for pragma in 'GCC ivdep' 'omp simd'; do
    write m.c "$HEAD" "$I" "#pragma $pragma" "$J" \
      'a[i][j] = a[i][j + n % 3] * 3 + b[0][j] * b[1][j] * b[2][j];' '}'
    build -O3 -march=haswell -fopenmp-simd -c m.c
    assert_contains remarks 'loop vectorized'
    assert_contains remarks 'left alone: a pragma lets GCC vectorise loop j'
    write m.c "$HEAD" "$I" "#pragma $pragma" "$J" 'a[j][i] = b[j][i] / 3;' '}'
    build -fopenmp-simd -c m.c
    assert_contains applied 'lanes(i'
  done
  write m.c "$HEAD" "$I" '#pragma GCC unroll 4' "$J" "$SCALE" '}'
  build -c m.c
  assert_matches remarks 'loop unrolled 3 times|unroll factor 4'
  assert_applied
}

test_what_wins() {
  local nest='version = 1; nests = ({ nest = "m.c:f:1";'
  write m.c "$HEAD" "$P parameter U [2]" "$P jam(i,U)" "$I" "$J" "$SCALE" '}'
  write recipe.cfg "$nest" 'recipe = "jam(i,3)"; });'
  write value.cfg "$nest" 'values = { U = 5; }; });'
  write off.cfg "$nest" 'recipe = "off"; });'
  build -c m.c "$ARG-recipe=jam(i,7)"
  assert_applied 'f:1: jam(i,2)'
  build -c m.c "$ARG-recipe=off"
  assert_applied
  build -c m.c "$ARG-recipe=off" "$ARG-params=recipe.cfg"
  assert_applied 'f:1: jam(i,3)'
  build -c m.c "$ARG-f.1.recipe=jam(i,4)" "$ARG-params=recipe.cfg"
  assert_applied 'f:1: jam(i,4)'
  build -c m.c "$ARG-params=value.cfg"
  assert_applied 'f:1: jam(i,5)'
  build -c m.c "$ARG-f.1.U=6" "$ARG-params=value.cfg"
  assert_applied 'f:1: jam(i,6)'
  build -c m.c "$ARG-f.1.V=6"
  assert_applied 'f:1: jam(i,2)'
  assert_contains remarks 'its pragmas have no parameter V'
  build -c m.c "$ARG-params=off.cfg"
  assert_applied
}

test_the_file_has_definitions_and_spaces_too() {
  write m.c "$HEAD" "$I" "$J" "$SLANT" "$P block(j,2)" "$I" "$J" "$SCALE" "$I" "$J" "$SCALE" '}'
  write cmic.cfg 'version = 1;' 'definitions = "define block(L,N) { tile1D(L,in,32); unroll(in,N) }";' \
    'nests = ({ nest = "m.c:f:1"; recipe = "parameter U [4]; any(interchange(i,j), block(j,U))"; });'
  build -c m.c "$ARG-f.3.recipe=block(j,8)" "$ARG-params=cmic.cfg"
  assert_applied 'f:1: tile(j,32); unroll(j,4)' 'f:2: tile(j,32); unroll(j,2)' 'f:3: tile(j,32); unroll(j,8)'
  assert_contains remarks 'ignored a part of what cmic.cfg:3 asks: interchange(i,j): it would reorder'
}

test_the_cost_model_picks_in_the_space() {
  body "$P any(none, interchange(i,j))" "$P any(none, vectorize(i))" "$I" "$J" 'a[j][i] = b[j][i] / 3;'
  assert_applied 'f:1: interchange(i,j); lanes(i)'
}

# 2^40 combinations, times 10^18 sizes; the first alternative of each is illegal.
test_a_huge_space_is_not_enumerated() {
  local choices=()
  while ((${#choices[@]} < 40)); do choices+=("$P any(interchange(i,j), unroll(j,2), none)"); done
  mkdir described
  write m.c "$HEAD" "$P parameter T [1:1000000000]; parameter U [0:1000000000]" "${choices[@]}" \
    "$P tile(j,T); unroll(j,U)" "$I" "$J" "$SLANT" '}'
  build "$ARG-describe=described" -c m.c
  assert_matches applied 'tile\(j,[0-9]+\)'
  assert_contains described/* 'parameter T [1:1000000000:1]'
  (($(grep -c 'gain = ' described/*) <= 64))
}

test_the_manuals_examples_compile() {
  awk '/^```/ { inside = !inside && /c$/; whole = 0; next } /^void/ { whole = inside } whole' \
    "$SOURCE/docs/pragmas.md" >m.c
  build -c m.c
  assert_equal '' "$(cat output)"
  assert_matches applied '^add:1: lanes\(j\)$'
  assert_matches applied '^multiply:1: tile\(k,[0-9]+,j,[0-9]+\); jam.*lanes\(j\); pack\(i\)$'
}

FORTRAN=('subroutine f(n, a)' 'real a(n,n)' 'do i = 1, n' 'do j = 1, &' 'n' 'a(j,i) = a(j,i) * 3'
  'end do' 'end do' 'end')

test_fortran_directives_as_people_write_them() {
  printf '%s\r\n' '!$cmic define Twice(L) { unroll(L,2) }' "${FORTRAN[@]:0:2}" \
    '  !$XLANG Transform JAM(I, & ! rows' '  ! a comment' '  !$xlang & 3)' '!$cmic twice(J)' \
    '! $cmic is no directive' '!$cmical neither' "${FORTRAN[@]:2}" >m.f90
  build -flto -shared -fPIC m.f90
  assert_applied 'f:1: jam(i,3); unroll(j,2)'
}

test_fortran_loops_of_other_kinds_go_by_their_counters() {
  write m.f90 "${FORTRAN[@]:0:2}" '!$cmic off' 'a = a * 2' '!$cmic unroll(j,2)' \
    'do concurrent (j = 1:n)' 'a(j,1) = a(j,1) / 3' 'end do' '!$cmic jam(i,3)' '!$omp parallel do' \
    "${FORTRAN[@]:2}"
  build -fopenmp -c m.f90
  assert_matches applied '^f:2: unroll\([a-z]+,2\)$'
  assert_contains applied 'f:3: jam(i,3)'
  assert_contains remarks 'm.f90:f:1: left alone: its recipe is off'
}

test_a_fortran_mistake_is_an_error_at_its_line() {
  write m.f90 "${FORTRAN[@]:0:2}" '!$cmic jam(k,2)' '!$cmic tiel(i,8)' "${FORTRAN[@]:2}"
  assert_fails cmic -c m.f90
  grep -E '^m.f90|^Error' output | paste - - >errors
  assert_matches errors "^m.f90:3:.*unknown loop 'k'"
  assert_matches errors "^m.f90:4:.*did you mean 'tile'"
}

test_a_fortran_directive_in_a_dead_branch_is_not_followed() {
  write m.F90 "${FORTRAN[@]:0:2}" '#ifdef UNSET' '!$cmic jam(i,7)' '#endif' "${FORTRAN[@]:2}"
  build -c m.F90
  assert_lacks applied 'jam(i,7)'
  assert_contains output 'a directive under #if needs its loop there too'
}

# paper WORKLOAD FUNCTION CANDIDATES ARGUMENT...: the program of pragmas/, on the workload's nest.
paper() {
  mkdir described
  with_pragmas "$1"
  build -ffp-contract=off "$ARG-describe=described" "$ARG-trace" "$1.c" -o program -lm
  assert_equal '' "$(cat output)"
  compile -O1 "${REFERENCE[@]}" "$1.c" -o reference -lm
  assert_equal "$(./reference "${@:4}" 2>seconds)" "$(./program "${@:4}" 2>trace)"
  assert_contains trace "$1.c:$2:1: ran transformed"
  cat "$(grep -l 'steered = true' described/*)" >description
  assert_contains description 'decompose = true'
  assert_equal "$3" "$(grep -c 'gain = ' description)"
}

# shellcheck source=testsuite/pragmas/programs.sh
. "$TESTSUITE/pragmas/programs.sh"
run_case gibbs paper gibbs pair_energies 4 500 1
run_case blast paper blast extend 2 70 300
run_case hopping paper hopping hop 4 4 1

run_tests
