#!/usr/bin/env bash
# Tunings that lose a job on Slurm, are killed, or run out of disk. KILLS says how often to kill.
# shellcheck disable=SC2016 # The single quotes hold scripts and makefiles.
# shellcheck source=testsuite/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=testsuite/tuner.sh
. "$TESTSUITE/tuner.sh"

# The first job that is not alone in its turn waits until another one runs beside it, and is then
# cancelled.
test_jobs_run_side_by_side_on_slurm_and_one_is_cancelled() {
  PATH+=:/usr/sbin require slurmctld slurmd srun
  project
  cat >job <<'END'
#!/bin/sh
echo "$SLURM_JOB_ID" >>started
[ "$(ls "${3%/*}" | grep -c '^job-[0-9]*$')" -gt 1 ] || { echo "$SLURM_JOB_ID" >>alone && exec "$@"; }
if mkdir cancelled 2>/dev/null; then
  for _ in $(seq 300); do
    [ "$(grep -cvxFf alone started)" -gt 1 ] && touch neighbour && break
    sleep 0.1
  done
  scancel "$SLURM_JOB_ID"
  sleep 100
fi
exec "$@"
END
  chmod +x job
  isolated "$TESTSUITE/codelets/with-slurm" "$TUNER" --build make --run ./app --json --budget 10m \
    --points 8 --most-runs 6 --jobs 3 --launcher 'srun -n1 ./job' >result 2>log || fail "$(cat log)"
  flatten <result >facts
  assert_contains log 'starting a lost job again'
  test -e neighbour
  assert_lacks log 'its codelet'
  assert_equal 1 "$(grep -c JobState=CANCELLED slurm/jobs)"
  (($(grep -c JobState=COMPLETED slurm/jobs) >= 4 && $(fact multiply:1 points) + $(fact multiply:1 filtered) >= 6))
}

stored() {
  [[ ! -s .cmic/store.sqlite ]] || sqlite3 -cmd '.timeout 10000' .cmic/store.sqlite 'SELECT nest, recipe, seconds, failure FROM measurements ORDER BY 1, 2'
}

count_points() { grep -c jam || true; }
lost_rows() { grep -vxFf after before || true; }

# Each tuning is killed a random time after it has stored something new; every third one, after its
# start.
test_kills_lose_no_measurement() {
  require sqlite3
  project
  echo 'version = 1; nests = ( { nest = "other.c:f:1"; recipe = "off"; } );' | tee cmic.cfg >mine
  local kill tuner
  touch before
  for ((kill = 1; kill <= ${KILLS:-4}; kill++)); do
    "$TUNER" --build make --run ./app --budget 10m 2>log &
    tuner=$!
    while ((kill % 3)) && (($(stored 2>/dev/null | count_points) <= $(count_points <before) + 1)); do
      kill -0 "$tuner"
      sleep 0.05
    done
    sleep "0.$((RANDOM % 10))$((RANDOM % 10))"
    kill -KILL "$tuner"
    wait "$tuner" 2>/dev/null || true
    assert_equal ok "$(sqlite3 .cmic/store.sqlite 'PRAGMA integrity_check')"
    stored >after
    assert_equal '' "$(lost_rows)"
    assert_same mine cmic.cfg
    mv after before
  done
  tune_briefly --run ./app --points $(($(grep -c multiply:1 before) + 6)) --most-runs 6
  stored >after
  assert_equal '' "$(lost_rows)"
  assert_equal $(($(wc -l <after) - $(wc -l <before))) "$(sed -n 's/^measured //p' facts)"
  assert_not_instrumented
  echo "$(count_points <before) measurements outlived ${KILLS:-4} kills"
}

# The tuner's folder is a small file system, which a launcher fills during the search.
test_a_full_disk_stops_the_tuning_and_the_next_one_resumes() {
  require sqlite3
  project
  echo 'version = 1; nests = ();' | tee cmic.cfg >mine
  cat >filler <<'END'
#!/bin/sh
points=$(sqlite3 -cmd '.timeout 10000' .cmic/store.sqlite 'SELECT recipe FROM measurements' | grep -c jam)
[ -e filled ] || [ "$points" -lt 3 ] || { touch filled; cat /dev/zero >.cmic/ballast; }
exec "$@"
END
  chmod +x filler
  mkdir .cmic
  export TUNER
  isolated unshare --mount bash -ec 'mount -t tmpfs -o size=40m none .cmic
    tune() { "$TUNER" --build make --run ./app --launcher ./filler --budget 10m --points 40 --most-runs 6 "$@"; }
    tune >/dev/null 2>first && exit 1
    cmp cmic.cfg mine
    rm .cmic/ballast
    tune --points 12 >summary 2>second'
  assert_matches first 'No space left|disk is full'
  assert_lacks first dropped
  assert_contains second 'resuming multiply.c:multiply:1'
  assert_not_instrumented
}

run_tests
