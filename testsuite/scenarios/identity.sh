#!/usr/bin/env bash
# A nest keeps its name and fingerprint whatever happens around it.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"

REMARKS=-fopt-info-loop-optimized-missed

NEST='for (int i = 0; i < n; i++)
  for (int j = 0; j < n; j++)
    a[i * n + j] += b[j] * b[i];'

# write FILE [STATEMENTS]: a function f around them.
write() {
  printf 'void f(int n, double *a, double *b) {\n%s\n}\n' "${2:-$NEST}" >"$1"
}

# expect_names 'NAME...' ARGUMENT...: the outermost nests that the remarks mention.
expect_names() {
  local expected=$1
  shift
  cmic -O2 "$REMARKS" "$@" 2>remarks
  assert_equal "$expected" "$(sed -nE 's/.* cmic: ([^ ]+:[0-9]+): .*/\1/p' remarks | sort -u | xargs)"
}

# entry NAME FINGERPRINT
entry() {
  echo "version = 1; nests = ( { nest = \"$1\"; fingerprint = \"$2\"; recipe = \"off\"; } );" >p.cfg
}

# fingerprint NAME ARGUMENT...: as the report of a stale entry gives it, once if instances agree.
fingerprint() {
  entry "$1" 00000000
  shift
  cmic -O2 "$REMARKS" "$ARG-params=p.cfg" "$@" 2>remarks
  assert_contains remarks 'p.cfg:1 is stale'
  sed -nE 's/.*fingerprint to "([0-9a-f]{8})".*/\1/p' remarks | sort -u
}

test_survives_edits_elsewhere() {
  write m.c
  before=$(fingerprint m.c:f:1 -c m.c)
  write rest.c $'/* a comment */\n\n'"a[0] = 1; ${NEST//$'\n'/ } while (n--) b[n] = a[n] + 1;"
  echo 'void g(int n, int *p) { while (n--) p[n] = n; }' | cat - rest.c >m.c
  assert_equal "$before" "$(fingerprint m.c:f:1 -c m.c)"
}

test_survives_flags_and_another_folder() {
  mkdir src build
  write src/m.c
  before=$(fingerprint m.c:f:1 -c src/m.c)
  cd build
  for flags in -O1 -Os '-O3 -g -ffast-math' -save-temps '-fcompare-debug -fchecking=2' \
    "-ffile-prefix-map=${PWD%/*}=/x -flto -shared -fPIC"; do
    read -ra words <<<"$flags"
    assert_equal "$before" "$(fingerprint m.c:f:1 -shared -fPIC "${words[@]}" "${PWD%/*}/src/m.c")"
  done
}

test_survives_another_problem_size() {
  echo 'double a[N][N]; void f(void) { for (int i = 0; i < N; i++)
    for (int j = 0; j < N - 1; j++) a[i][j] *= a[j][i]; }' >m.c
  before=$(fingerprint m.c:f:1 -DN=100 -c m.c)
  assert_equal "$before" "$(fingerprint m.c:f:1 -DN=4096 -c m.c)"
}

test_entry_goes_stale_when_its_nest_changes() {
  write m.c
  before=$(fingerprint m.c:f:1 -c m.c)
  entry m.c:f:1 "$before"
  expect_names m.c:f:1 "$ARG-params=p.cfg" -c m.c
  assert_lacks remarks stale
  for edited in "${NEST/+=/-=}" "${NEST/b\[j\] \* b\[i\]/a[j] * a[i]}" \
    "for (int t = 0; t < n; t++) $NEST" "for (int k = 0; k < n; k++) b[k] = k; $NEST"; do
    write m.c "$edited"
    cmic -O2 "$REMARKS" "$ARG-params=p.cfg" -c m.c 2>remarks
    assert_contains remarks 'p.cfg:1 is stale'
  done
}

test_inlined_and_cloned_loops_keep_their_function() {
  write m.c
  before=$(fingerprint m.c:f:1 -c m.c)
  for how in 'inline __attribute__((always_inline))' '__attribute__((noinline))' ''; do
    write f.c
    { echo "static $how" && cat f.c; } >m.c
    echo 'void g(double *a, double *b) { f(999, a, b); f(999, b, a); }' >>m.c
    expect_names m.c:f:1 -O3 -c m.c
    assert_equal "$before" "$(fingerprint m.c:f:1 -O3 -c m.c)"
  done
}

test_survives_inlining_across_files() {
  write m.c
  before=$(fingerprint m.c:f:1 -c m.c)
  echo 'void f(int, double *, double *); double x[99], y[9];
    int main(int n, char **v) { f(n, x, y); return x[1] > 0; }' >main.c
  cmic -O2 -flto -c m.c main.c
  for partition in one max; do
    assert_equal "$before" "$(fingerprint m.c:f:1 -flto -flto-partition=$partition m.o main.o)"
  done
  nm a.out >symbols
  assert_lacks symbols ' T f'
}

test_lto_objects_link_without_the_plugin_and_the_reverse() {
  write m.c
  cmic -O2 -flto -fPIC -c m.c
  compile -O2 -flto -shared -Wall -Werror m.o
  compile -O2 -flto -fPIC -c m.c
  cmic -O2 -flto -shared "$REMARKS" m.o 2>remarks
  assert_contains remarks 'cmic: m.c:f:0.1:'
}

test_openmp_loops_count_like_others() {
  write m.c "$NEST
#pragma omp parallel for
$NEST
#pragma omp simd
for (int i = 0; i < n; i++) a[i] += b[i];
$NEST"
  expect_names 'm.c:f:1 m.c:f:2 m.c:f:3 m.c:f:4' -c m.c
  expect_names 'm.c:f:1 m.c:f:2 m.c:f:3 m.c:f:4' -fopenmp -c m.c
}

test_loops_from_one_macro_are_told_apart() {
  write m.c "#define BOTH ${NEST//$'\n'/ } for (int k = 0; k < n; k++) b[k] *= a[k];
BOTH"
  expect_names 'm.c:f:1 m.c:f:2' -c m.c
}

test_templates_overloads_constructors_and_lambdas() {
  cat >m.cc <<END
namespace ns { template <class T> void f(int n, T *a, T *b) { $NEST } }
template void ns::f(int, float *, float *);
template void ns::f(int, int *, int *);
void g(int n, float *a, float *b) { $NEST }
void g(int n, double *a, double *b) { $NEST }
struct S { S(int n, double *a, double *b) { $NEST } };
void h(int n, double *a, double *b) { S s(n, a, b); [=] { $NEST }(); }
END
  names='m.cc:S::S:1 m.cc:g-2:1 m.cc:g:1 m.cc:h::lambda:1 m.cc:ns::f:1'
  expect_names "$names" -c m.cc
  expect_names "$names" -flto -shared -fPIC m.cc
  assert_equal 1 "$(fingerprint m.cc:ns::f:1 -c m.cc | wc -l)"
}

test_fortran_names_ignore_case() {
  cat >m.f90 <<'END'
module solver
contains
  subroutine Smooth(a, n)
    real :: a(n, n)
    do j = 1, n
      do i = 2, n
        a(i, j) = a(i, j) + a(i - 1, j)
      end do
    end do
  end subroutine
end module
END
  expect_names m.f90:smooth:1 -c m.f90
  before=$(fingerprint m.f90:smooth:1 -c m.f90)
  assert_equal "$before" "$(fingerprint m.f90:SMOOTH:1 -flto -shared -fPIC m.f90)"
}

test_recording_names_leaves_the_code_as_it_was() {
  write f.c
  for name in f g; do sed "s/void f/static __attribute__((noinline)) void $name/" f.c; done >m.c
  echo 'void h(int n, double *a, double *b) { f(n, a, b); g(n, b, a); }' >>m.c
  compile -O2 -S m.c -o plain.s
  assert_lacks plain.s 'g:'
  cmic -O2 "$ARG-recipe=off" -S m.c -o cmic.s
  assert_same plain.s cmic.s
}

run_tests
