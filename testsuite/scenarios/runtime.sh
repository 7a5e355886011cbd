#!/usr/bin/env bash
# The runtime counts every call of a nest, whatever the program does around it.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"

PROFILE=(-O2 "$ARG-profile" -fchecking=2)

# A nest in the function `work`, and a program from standard input that may call it.
program() {
  cat >work.c <<'END'
double data[1000];
__attribute__((noipa)) double work(int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += data[i % 1000];
  return sum;
}
END
  { printf '#include <%s.h>\n' dlfcn pthread setjmp signal stdio stdlib sys/wait unistd &&
    echo 'double work(int);' && cat; } >main.c
}

# calls NEST FILE: from the table that a program or the tuner printed.
calls() {
  awk -v nest="$1" '$4 == nest || $9 == nest "," { print $3 }' "$2"
}

test_prints_a_table_without_link_flags() {
  program <<<'int main(void) { printf("%g\n", work(5) + work(0) + work(7)); }'
  cmic "${PROFILE[@]}" -g -c work.c main.c
  compile work.o main.o
  ./a.out >out 2>table
  assert_equal 0 "$(cat out)"
  assert_equal 3 "$(calls work.c:work:1 table)"
}

test_prints_a_table_from_a_static_program() {
  program <<<'int main(void) { work(5), work(6); }'
  cmic "${PROFILE[@]}" -static -Wl,--fatal-warnings work.c main.c
  ./a.out 2>table
  assert_equal 2 "$(calls work.c:work:1 table)"
}

test_a_static_program_keeps_its_thread_keys() {
  program <<'END'
static pthread_key_t key;
static void *body(void *own) {
  pthread_setspecific(key, own);
  work(5);
  return pthread_getspecific(key);
}
int main(void) {
  pthread_t thread;
  void *seen;
  pthread_key_create(&key, free);
  pthread_create(&thread, NULL, body, NULL);
  pthread_join(thread, &seen);
  return seen || body(&key) != &key;
}
END
  cmic "${PROFILE[@]}" -static work.c main.c
  ./a.out 2>table
  assert_equal 2 "$(calls work.c:work:1 table)"
}

test_works_with_lto_and_in_fortran() {
  program <<<'int main(void) { work(5); }'
  cmic "${PROFILE[@]}" -flto work.c main.c
  ./a.out 2>table
  assert_equal 1 "$(calls work.c:work:1 table)"
  cmic "${PROFILE[@]}" "$TESTSUITE/workloads/mm.f90"
  ./a.out 40 >out 2>table
  assert_matches table ' 1  mm.f90:.*multiply:1$'
}

test_counts_the_calls_of_all_threads() {
  program <<'END'
static void *body(void *unused) {
  for (int i = 0; i < 50000; i++)
    work(3);
  return unused;
}
int main(void) {
  pthread_t threads[4];
  for (int wave = 0; wave < 3; wave++) {
    for (int i = 0; i < 4; i++)
      pthread_create(&threads[i], NULL, body, NULL);
    for (int i = 0; i < 4; i++)
      pthread_join(threads[i], NULL);
  }
#pragma omp parallel num_threads(3)
  work(3);
}
END
  cmic "${PROFILE[@]}" -fopenmp work.c main.c
  ./a.out 2>table
  assert_equal 600003 "$(calls work.c:work:1 table)"
}

test_counts_forks_once_however_they_end() {
  program <<'END'
int main(void) {
  work(1);
  for (int child = 0; child < 3; child++)
    if (fork() == 0) {
      for (int i = 0; i < 100000; i++)
        work(1);
      child == 0 ? exit(0) : child == 1 ? _exit(0) : (void)raise(SIGKILL);
    }
  for (int i = 0; i < 100000; i++)
    work(1);
  while (wait(NULL) > 0)
    ;
}
END
  for linking in -pie -static; do
    cmic "${PROFILE[@]}" "$linking" work.c main.c
    ./a.out 2>table
    assert_equal 400001 "$(calls work.c:work:1 table)"
  done
}

test_sums_processes_in_a_folder() {
  program <<<'int main(void) { work(5); }'
  cmic "${PROFILE[@]}" work.c main.c
  CMIC_PROFILE='my runs' bash -c './a.out & ./a.out & ./a.out; wait' 2>errors
  assert_equal '' "$(cat errors)"
  "$TUNER" profile --read 'my runs' >table
  assert_equal 3 "$(calls work.c:work:1 table)"
  echo junk >'my runs/1.ledger'
  assert_fails "$TUNER" profile --read 'my runs'
  assert_contains output '1.ledger is damaged'
}

test_runs_on_when_it_cannot_record() {
  program <<<'int main(void) { printf("%g\n", work(5)); }'
  cmic "${PROFILE[@]}" work.c main.c
  CMIC_PROFILE=no/such/folder ./a.out >out 2>errors
  assert_equal 0 "$(cat out)"
  assert_contains errors 'cannot record in no/such/folder'
}

test_follows_a_library_through_dlclose() {
  program <<'END'
int main(void) {
  for (int i = 0; i < 3; i++) {
    void *library = dlopen("./work.so", RTLD_NOW);
    ((double (*)(int))dlsym(library, "work"))(9);
    dlclose(library);
  }
}
END
  cmic "${PROFILE[@]}" -shared -fPIC work.c -o work.so
  compile main.c
  ./a.out 2>table
  assert_equal 3 "$(calls work.c:work:1 table)"
}

test_survives_recursion_early_exits_and_longjmp() {
  program <<'END'
static jmp_buf out;
static volatile int sink;
__attribute__((noipa)) int tree(int depth) {
  for (int i = 0; i < depth; i++)
    if (tree(depth - 1) == -7)
      return -1;
  return sink;
}
__attribute__((noipa)) void leap(int n) {
  for (int i = 0; i < n; i++)
    if (sink++ % 5 == 4)
      longjmp(out, 1);
}
int main(void) {
  static int leaps;
  tree(6);
  setjmp(out);
  if (leaps++ < 100000)
    leap(100);
  work(4);
}
END
  cmic "${PROFILE[@]}" work.c main.c
  ./a.out 2>table
  assert_equal 1957 "$(calls main.c:tree:1 table)"
  assert_equal 100000 "$(calls main.c:leap:1 table)"
  assert_equal 1 "$(calls work.c:work:1 table)"
}

test_survives_exceptions() {
  cat >at.cc <<'END'
#include <cstdio>
#include <stdexcept>
#include <vector>
__attribute__((noipa)) long total(std::vector<long> &v, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++)
    sum += v.at(i);
  return sum;
}
int main() {
  std::vector<long> v(10, 1);
  long sum = 0;
  for (int n = 0; n < 20; n++)
    try {
      sum += total(v, n);
    } catch (std::out_of_range &) {
      sum += 100;
    }
  std::printf("%ld\n", sum);
}
END
  cmic "${PROFILE[@]}" at.cc
  assert_equal 955 "$(./a.out 2>table)"
  assert_matches table ' 20  at.cc:total.*:1$'
}

# Sleeping gives a lower bound that holds on any machine. Among very many short calls, only its
# bounds give a long one away.
test_samples_short_calls_and_still_sees_a_long_one() {
  program <<'END'
__attribute__((noipa)) void nap(int n, int microseconds) {
  for (int i = 0; i < n; i++)
    if (microseconds)
      usleep(microseconds);
    else
      asm volatile("");
}
int main(void) {
  for (int i = 0; i < 20000; i++)
    nap(1, 0);
  nap(1, 200000);
  for (int i = 0; i < 1000000; i++)
    nap(1, 0);
  nap(100, 2000);
}
END
  cmic "${PROFILE[@]}" main.c
  ./a.out 2>table
  assert_matches table ' 1020002  main.c:nap:1 \(sampled\)$'
  awk '$4 == "main.c:nap:1" { exit $2 < 0.38 }' table || fail "a long call is missing: $(cat table)"
}

# Short calls go past the runtime while their size stays small, wherever that size is kept.
test_a_large_call_among_small_ones_is_timed() {
  cat >sizes.cc <<'END'
#include <vector>
using values = std::vector<double>;
#define SUM(name, loop, x) \
  __attribute__((noipa)) double name(const values &v, int n) { \
    double sum = 0; \
    for (loop) \
      sum += x; \
    return sum; \
  }
SUM(by_number, int i = 0; i < n; i++, v[i])
SUM(by_size, unsigned long i = 0; i < v.size(); i++, v[i])
SUM(by_pointer, double x : v, x)
int main() {
  values small(4), large(1000000);
  for (int i = 0; i < 100001; i++) {
    values &v = i == 77777 ? large : small;
    by_number(v, v.size()), by_size(v, 0), by_pointer(v, 0);
  }
}
END
  cmic "${PROFILE[@]}" "$ARG-recipe=off" sizes.cc
  CMIC_PROFILE=runs ./a.out
  "$TUNER" profile --read runs --json | flatten >facts
  for nest in by_number by_size; do
    assert_equal 100001 "$(fact "$nest.*:1" calls)"
    assert_near 1400000 "$(fact "$nest.*:1" iterations.value)" 0.2
  done
  assert_equal 100001 "$(fact 'by_pointer.*:1' calls)"
}

run_tests
