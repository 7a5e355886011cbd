#include "tuner/codelet/stopwatch.h"

#include "tuner/codelet/runner.h"
#include "tuner/support/files.h"
#include "tuner/support/progress.h"

#include <math.h>

enum { MOST_TRIES = 4 };

/* A launcher's job may wait in a queue. It is lost if it takes this many times as long as any
   before it, and these seconds more; each further try gets twice that. */
static const double patience_factor = 10, patience_slack = 60;

static json_t *read_answer(const char *path) {
  g_autofree char *text = NULL;
  const char *line =
      g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, RUNNER_ANSWER) : NULL;
  return line ? json_loads(line + strlen(RUNNER_ANSWER), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
}

/* Each try has new files, which a lost job cannot touch and no node has seen before. */
static bool prepare_job(const session *s, arena *a, const codelet_set *set, json_t *order,
                        command *job, texts *files, GError **error) {
  static int serial;
  const char *path = arena_printf(a, "%s/job-%d", set->folder, serial++);
  const char *runner = arena_printf(a, "%s/" RUNNER_PROGRAM, s->workspace->private_folder);
  *job = (command){"codelets' job",
                   arena_printf(a, "%s %s time %s", s->options->launcher ?: "exec",
                                command_quote(a, runner), command_quote(a, path)),
                   .output = arena_printf(a, "%s.out", path)};
  PUSH(a, *files, path);
  PUSH(a, *files, job->output);
  return json_save(json_incref(order), path, error);
}

static bool note_loss(GError *failure, bool is_last, GError **error) {
  const char *message = failure ? failure->message : "the codelets' job gave no answer";
  if (is_last)
    return error_set(error, ERROR_FATAL, "%d times in a row, %s", MOST_TRIES, message);
  progress_note("starting a lost job again: %.*s", (int)strcspn(message, ":\n"), message);
  return true;
}

static bool try_missing(const session *s, const codelet_set *set, json_t **orders, json_t **answers,
                        int count, int try, GError **error) {
  static double longest;
  arena *a = arena_new();
  command *jobs = NEW_ARRAY(a, command, count);
  GError **failures = NEW_ARRAY(a, GError *, count);
  int *numbers = NEW_ARRAY(a, int, count), started = 0;
  texts files = {0};
  bool going = true;
  for (int i = 0; going && i < count; i++)
    if (!answers[i]) {
      going = prepare_job(s, a, set, orders[i], &jobs[started], &files, error);
      jobs[started].limit = s->options->launcher && longest > 0
                                ? ldexp(patience_factor * longest + patience_slack, try)
                                : 0;
      numbers[started++] = i;
    }
  double start = budget_now();
  going = going && (!started || command_run_together(jobs, started, failures, error));
  bool complete = going;
  for (int i = 0; i < started; i++) {
    if (going && !(answers[numbers[i]] = read_answer(jobs[i].output)))
      going = files_check_room(set->folder, error) &&
              note_loss(failures[i], try == MOST_TRIES - 1, error);
    complete &= !failures[i];
    g_clear_error(&failures[i]);
  }
  longest = complete ? fmax(longest, budget_now() - start) : longest;
  EACH (path, files)
    remove(*path);
  arena_free(a);
  return going;
}

bool stopwatch_order(const session *s, const codelet_set *set, json_t **orders, json_t **answers,
                     int count, GError **error) {
  bool going = true;
  for (int try = 0; going && try < MOST_TRIES; try++)
    going = try_missing(s, set, orders, answers, count, try, error);
  for (int i = 0; i < count; i++)
    json_decref(orders[i]);
  return going;
}

/* In a program that makes only a few calls, getting scratch memory is a part of their time. */
json_t *stopwatch_call(const codelet *c, json_t *versions) {
  const double few_calls = 2.5;
  return json_pack("{s:s+, s:b, s:i, s:o}", "snapshot", c->name, SNAPSHOT_SUFFIX, "first",
                   codelet_weight(c) < few_calls, "cache", c->cache, "versions", versions);
}

/* The yardstick, then the contenders of one job. */
typedef LIST(contender *) field;

/* A copy that rejects the recipe runs as the yardstick does. */
static json_t *order_for(const codelet_set *set, field runners, stopwatch_rules rules) {
  json_t *calls = json_array();
  EACH (c, set->codelets) {
    json_t *versions = json_array();
    EACH (runner, runners) {
      contender_build build = (*runner)->builds[c->source];
      build = build.library ? build : runners.at[0]->builds[c->source];
      json_array_append_new(
          versions, json_pack("{s:s, s:i}", "library", build.library, "number", build.number));
    }
    json_t *call = stopwatch_call(c, versions);
    json_object_set_new(call, "bar", json_real(rules.bar));
    json_array_append_new(calls, call);
  }
  return json_pack("{s:i, s:f, s:o}", "rounds", rules.rounds, "seconds",
                   rules.seconds / set->codelets.count, "calls", calls);
}

/* Returns how many there are. */
static int read_rounds(const json_t *answer, double *seconds) {
  int count = (int)MIN(json_array_size(answer), RUNNER_MOST_ROUNDS);
  for (int i = 0; i < count; i++)
    seconds[i] = json_number_value(json_array_get(answer, i));
  return count;
}

double stopwatch_least(const json_t *answer) {
  double seconds[RUNNER_MOST_ROUNDS], least = INFINITY;
  for (int i = read_rounds(answer, seconds); i--;)
    least = fmin(least, seconds[i]);
  return least;
}

/* The first round warms up. */
double stopwatch_median(const json_t *answer) {
  double seconds[RUNNER_MOST_ROUNDS];
  int count = read_rounds(answer, seconds);
  return count > 1 ? statistics_median(seconds + 1, count - 1) : count ? seconds[0] : NAN;
}

/* A version's times for the whole nest. */
typedef struct {
  double least, rounds[RUNNER_MOST_ROUNDS];
  int count;
} nest_times;

static nest_times add_up(const codelet_set *set, const json_t *answers, int place) {
  nest_times sum = {.count = RUNNER_MOST_ROUNDS};
  EACH (c, set->codelets) {
    const json_t *own = json_array_get(json_array_get(answers, c - set->codelets.at), place);
    double seconds[RUNNER_MOST_ROUNDS];
    int count = read_rounds(own, seconds);
    for (int i = 0; i < count; i++)
      sum.rounds[i] += codelet_weight(c) * seconds[i];
    sum.least += codelet_weight(c) * stopwatch_least(own);
    sum.count = MIN(sum.count, count);
  }
  return sum;
}

static void take_answer(arena *a, const codelet_set *set, const json_t *answers, int place,
                        contender *runner) {
  runner->seconds = NEW_ARRAY(a, double, set->codelets.count);
  for (int i = 0; i < set->codelets.count; i++) {
    const json_t *own = json_array_get(json_array_get(answers, i), place);
    runner->seconds[i] = stopwatch_median(own);
    if (!runner->failure && isnan(runner->seconds[i]))
      runner->failure = arena_printf(a, "%s", json_string_value(own) ?: "it was not timed");
  }
  nest_times first = add_up(set, answers, 0), own = add_up(set, answers, place);
  runner->ratio = own.least / first.least;
  runner->gain =
      speedup_of(first.rounds + 1, own.rounds + 1, MAX(0, MIN(first.count, own.count) - 1));
}

static bool take_answers(arena *a, const codelet_set *set, field runners, bool has_yardstick,
                         const json_t *answers, GError **error) {
  for (int place = 0; place < runners.count; place++)
    take_answer(a, set, answers, place, runners.at[place]);
  return !has_yardstick || !runners.at[0]->failure ||
         error_set(error, ERROR_FATAL, "the codelet of %s worked at first, but now %s",
                   set->nest->name, runners.at[0]->failure);
}

static bool has_all_builds(const codelet_set *set, const contender *c) {
  EACH (own, set->codelets)
    if (!c->builds[own->source].library)
      return false;
  return true;
}

bool stopwatch_time(const session *s, arena *a, const codelet_set *set, const contender *yardstick,
                    contender *all, int count, stopwatch_rules rules, GError **error) {
  field *fields = NEW_ARRAY(a, field, count);
  int jobs = 0, entered = 0, most_jobs = yardstick ? s->options->jobs : count;
  for (contender *c = all; c < all + count; c++) {
    if (!c->failure && !yardstick && !has_all_builds(set, c))
      c->failure = RUNNER_REFUSED;
    if (c->failure)
      continue;
    field *own = &fields[entered++ % most_jobs];
    jobs += !own->count;
    if (!own->count && yardstick)
      PUSH(a, *own, arena_copy(a, yardstick, sizeof *yardstick));
    PUSH(a, *own, c);
  }
  json_t **orders = NEW_ARRAY(a, json_t *, jobs), **answers = NEW_ARRAY(a, json_t *, jobs);
  for (int i = 0; i < jobs; i++)
    orders[i] = order_for(set, fields[i], rules);
  bool going = stopwatch_order(s, set, orders, answers, jobs, error);
  for (int i = 0; i < jobs; i++) {
    going = going && take_answers(a, set, fields[i], yardstick != NULL, answers[i], error);
    json_decref(answers[i]);
  }
  return going;
}
