#!/usr/bin/env bash
# The runtime counts PAPI's events for each nest. The presets are mapped onto the kernel's software
# events, which every machine has.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"

read -ra PAPI < <(pkg-config --cflags --libs papi)

# `visit` takes one page fault for each of its pages. The program from standard input may call it.
program() {
  cat >main.c <<'END'
#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
__attribute__((noipa)) void touch(long pages, long size, char *memory) {
  for (long i = 0; i < pages; i++)
    memory[i * size] = 1;
}
void *visit(void *unused) {
  long pages = 2000, size = getpagesize();
  char *memory = mmap(0, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, pages * size, MADV_NOHUGEPAGE);
  touch(pages, size, memory);
  return unused;
}
END
  cat >>main.c
}

# Skips the case where PAPI cannot count at all. Leaves the names of the PMUs in `pmus`.
require_papi() {
  cat >pmus.c <<'END'
#include <papi.h>
#include <stdio.h>
int main(void) {
  if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
      PAPI_query_named_event("perf::PAGE-FAULTS") != PAPI_OK)
    return 1;
  for (char *const *name = PAPI_get_component_info(0)->pmu_names; *name; name++)
    printf("CPU,%s\n", *name);
}
END
  compile pmus.c "${PAPI[@]}" -o list-pmus
  ./list-pmus >pmus || skip 'PAPI does not know this processor, or the kernel refuses it'
}

remap() {
  require_papi
  cat pmus - >presets.csv <<'END'
PRESET,PAPI_L1_DCA,NOT_DERIVED,perf::TASK-CLOCK
PRESET,PAPI_L1_DCM,NOT_DERIVED,perf::PAGE-FAULTS
PRESET,PAPI_L2_DCM,NOT_DERIVED,perf::MINOR-FAULTS
END
  export PAPI_CSV_EVENT_FILE=$PWD/presets.csv
}

# run_and_read EVENTS FLAG...
run_and_read() {
  cmic -O2 "$ARG-profile" "$ARG-recipe=off" -pthread main.c "${@:2}"
  CMIC_EVENTS=$1 CMIC_PROFILE=runs ./a.out >out
  "$TUNER" profile --read runs --json | flatten >facts
}

test_a_static_program_says_why_it_has_no_counters() {
  remap
  program <<<'int main(void) { visit(0); }'
  run_and_read PAPI_L1_DCM -static "${PAPI[@]/-lpapi/-O2}"
  assert_contains facts 'a static program cannot load PAPI'
  assert_equal 1 "$(fact touch:1 calls)"
  assert_equal simulated "$(fact touch:1 caches.0.misses.source)"
}

test_presets_reach_the_profile() {
  remap
  program <<<'int main(void) { visit(0); }'
  "$TUNER" profile --build "$GCC -O2 main.c ${PAPI[*]/-lpapi/}" --run ./a.out --json \
    --events perf::CPU-MIGRATIONS,NO_SUCH_EVENT | flatten >facts
  assert_near 2000 "$(fact touch:1 caches.0.misses.value)" 0.01
  assert_equal PAPI_L1_DCM "$(fact touch:1 caches.0.misses.event)"
  assert_equal counted "$(fact touch:1 caches.0.miss_rate.source)"
  assert_equal counted "$(fact touch:1 caches.1.misses.source)"
  assert_matches facts '\.events\.perf::CPU-MIGRATIONS [0-9]'
  assert_matches facts '^notes.* does not have this event .*NO_SUCH_EVENT'
}

test_threads_and_forks_count_for_themselves() {
  remap
  program <<'END'
int main(void) {
  visit(0);
  for (int wave = 0; wave < 2; wave++) {
    pthread_t a, b;
    pthread_create(&a, 0, visit, 0);
    pthread_create(&b, 0, visit, 0);
    pthread_join(a, 0);
    pthread_join(b, 0);
  }
  if (fork() == 0)
    exit(!!visit(0));
  wait(0);
  visit(0);
}
END
  run_and_read PAPI_L1_DCM
  assert_near 14000 "$(fact touch:1 events.PAPI_L1_DCM)" 0.01
  CMIC_EVENTS=PAPI_L1_DCM ./a.out 2>table
  assert_near 14000 "$(awk '$3 == "PAPI_L1_DCM" { print $2; exit }' table)" 0.01
}

# Each spelling is an event of its own, and a run counts at most 16.
test_events_that_do_not_fit_get_another_run() {
  require_papi
  program <<<'int main(void) { visit(0); }'
  local events=(perf::{PAGE-FAULTS,FAULTS,MINOR-FAULTS,PERF_COUNT_SW_PAGE_FAULTS{,_MIN}}{,:u,:u=1,:u:k=0})
  "$TUNER" profile --build "$GCC -O2 main.c ${PAPI[*]/-lpapi/}" --run ./a.out --json \
    --events "$(IFS=, && echo "${events[*]}")" 2>log | flatten >facts
  assert_contains log 'running it again'
  for event in "${events[@]}"; do
    assert_near 2000 "$(fact touch:1 "events.$event")" 0.01
  done
}

test_a_program_that_uses_papi_keeps_working() {
  require_papi
  program <<'END'
#define CALL(function) ((__typeof__(&function))dlsym(papi, #function))
int main(void) {
  visit(0);
  void *papi = dlopen("libpapi.so", RTLD_NOW);
  int set = PAPI_NULL;
  long long faults = 0;
  if (CALL(PAPI_library_init)(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
      CALL(PAPI_create_eventset)(&set) || CALL(PAPI_add_named_event)(set, "perf::PAGE-FAULTS") ||
      CALL(PAPI_start)(set) || visit(0) || CALL(PAPI_stop)(set, &faults))
    return 1;
  CALL(PAPI_shutdown)();
  visit(0);
  printf("%lld\n", faults);
}
END
  run_and_read perf::PAGE-FAULTS
  assert_near 2000 "$(cat out)" 0.02
  assert_near 6000 "$(fact touch:1 events.perf::PAGE-FAULTS)" 0.01
  rm -r runs
  run_and_read perf::PAGE-FAULTS -Wl,--no-as-needed "${PAPI[@]}"
  assert_near 2000 "$(cat out)" 0.02
  assert_contains facts 'the program uses PAPI itself'
}

test_hardware_counts_instructions() {
  program <<<'int main(void) { touch(10000000, 0, (char[1]){0}); visit(0); }'
  sed -i 's/char \*memory) {/volatile &/' main.c
  run_and_read PAPI_TOT_INS
  if grep -q 'no hardware counters' facts; then
    skip "$(sed -n 's/^notes\.[0-9]* \(no hardware\)/\1/p' facts)"
  fi
  assert_near 60000000 "$(fact touch:1 events.PAPI_TOT_INS)" 0.6
}

run_tests
