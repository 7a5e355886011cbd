#include "tuner/codelet/capture.h"

#include "nest/capture.h"
#include "nest/text.h"
#include "runtime/wish.h"
#include "tuner/codelet/runner.h"
#include "tuner/codelet/stubs.h"
#include "tuner/targets.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

enum { MOST_CLASSES = 4, MOST_EXAMPLES = 16, LEEWAY = 8 };

/* Calls are of one class if their work is within this factor. */
static const double class_width = 3;

/* Shares of a nest's time: what a class needs to be captured, and what all must have together. */
static const double least_share = 0.05, least_coverage = 0.6;

/* Shorter calls overlap in the processor, so one of them alone says little. */
static const double shortest_call = 2e-7;

/* A class in the making, and the call that is to stand for it. */
typedef struct {
  codelet codelet;
  const nest_copy *copy;
  double call_work, most_calls, seconds_for_work; /* the last in the group with the most calls */
  wish *wish;
  double wished_work;
} call_class;

typedef LIST(call_class) call_classes;

/* A program that is not deterministic has some room: an eighth of each size, and half the calls. */
static wish *wish_for(arena *a, const char *name, const nest_copy *copy, const nest *n,
                      const example *call) {
  wish *w = NEW(a, wish);
  const bool *bounds = call_bounds(n, call->values);
  w->site = wish_site(name, copy->about);
  w->ordinal = (call->ordinal + 1) / 2;
  for (int i = 0; i < capture_count(n); i++) {
    long value = call->values[i];
    w->low[i] = bounds[i] ? value - labs(value) / LEEWAY : INT64_MIN;
    w->high[i] = bounds[i] ? value + labs(value) / LEEWAY : INT64_MAX;
  }
  return w;
}

/* The example that is nearest to the mean speaks for the group. */
static call_class class_of(arena *a, const char *name, const nest_copy *copy, replay *r,
                           const call_group *group) {
  call_class c = {.codelet = {.seconds = group->seconds, .predicted = NAN}, .copy = copy};
  int count = MIN(group->examples.count, MOST_EXAMPLES), nearest = 0;
  double work[MOST_EXAMPLES] = {0};
  for (int i = 0; i < count; i++) {
    example call = group->examples.at[i * group->examples.count / count];
    call.calls = group->calls / count;
    work[i] = call_measure(r, call.values).work;
    c.call_work += work[i] / count;
    PUSH(a, c.codelet.calls, call);
  }
  for (int i = 0; i < count; i++)
    if (fabs(work[i] - c.call_work) <= fabs(work[nearest] - c.call_work))
      nearest = i;
  c.codelet.work = c.call_work * group->calls;
  c.wished_work = work[nearest];
  c.most_calls = group->calls;
  c.seconds_for_work = group->seconds / c.codelet.work;
  if (c.codelet.work > 0)
    c.wish = wish_for(a, name, copy, r->nest, &c.codelet.calls.at[nearest]);
  return c;
}

static void add_classes(arena *a, const char *name, const nest_copy *copy, call_classes *classes) {
  arena *passing = arena_new();
  nest *n = NULL;
  if (copy->kind != SITE_NOT_LIFTED && !nest_parse(passing, copy->text, &n)) {
    replay *r = replay_new(n);
    EACH (group, copy->groups)
      if (group->width == capture_count(n))
        PUSH(a, *classes, class_of(a, name, copy, r, group));
    nest_release(n);
  }
  arena_free(passing);
}

static int longest_first(const void *left, const void *right) {
  const call_class *a = left, *b = right;
  return (a->codelet.seconds < b->codelet.seconds) - (a->codelet.seconds > b->codelet.seconds);
}

static void sort(call_classes *classes) {
  if (classes->count)
    qsort(classes->at, classes->count, sizeof *classes->at, longest_first);
}

static call_classes merge_alike(arena *a, call_classes all) {
  call_classes merged = {0};
  sort(&all);
  EACH (c, all) {
    call_class *home = NULL;
    EACH (other, merged)
      if (!home && other->copy == c->copy &&
          fabs(log(other->call_work / c->call_work)) < log(class_width))
        home = other;
    if (!home && c->wish)
      PUSH(a, merged, *c);
    if (!home)
      continue;
    if (c->most_calls > home->most_calls) {
      home->most_calls = c->most_calls;
      home->seconds_for_work = c->seconds_for_work;
    }
    home->codelet.work += c->codelet.work;
    home->codelet.seconds += c->codelet.seconds;
    EACH (call, c->codelet.calls)
      PUSH(a, home->codelet.calls, *call);
  }
  sort(&merged);
  return merged;
}

/* Those that shape a kernel, and that every front end takes. */
static texts flags_for(arena *a, const description *nest, const char *text) {
  static const char shaping[] =
      "^-(O|m|-param=|f(no-)?(.*-math$|.*-math-[a-z]+$|math-errno|signed-zeros|fp-contract|cx-|"
      "omit-frame|stack-(protector|clash)|cf-protection|tree-|vect-|align-|sched|wrapv|"
      "unroll-|peel-|unswitch-|split-(loops|paths|ivs)|prefetch-|predictive-|loop-|ivopts|gcse|"
      "rename-|ira-|if-conversion|variable-expansion|reorder-blocks))";
  const char *trait = nest->traits.at[0];
  EACH (other, nest->traits)
    if (strcmp(strchr(*other, '\n') + 1, text) == 0)
      trait = *other;
  g_autofree char *line = g_strndup(trait, strcspn(trait, "\n"));
  g_auto(GStrv) words = g_strsplit(line, " ", -1);
  texts flags = {0};
  for (char **word = words; *word; word++)
    if (g_regex_match_simple(shaping, *word, G_REGEX_RAW, 0))
      PUSH(a, flags, arena_printf(a, "%s", *word));
  return flags;
}

static int source_for(arena *a, codelet_set *set, const char *text) {
  EACH (source, set->sources)
    if (strcmp(source->text, text) == 0)
      return (int)(source - set->sources.at);
  const char *path =
      arena_printf(a, "%s/%s-%d.nest", set->folder, set->nest->key, set->sources.count);
  PUSH(a, set->sources, (codelet_source){text, path, flags_for(a, set->nest, text)});
  return set->sources.count - 1;
}

static void check_coverage(const session *s, codelet_set *set, const char *otherwise) {
  double covered = 0;
  EACH (c, set->codelets)
    covered += c->seconds;
  set->scale = sample_seconds(&s->bare, set->nest->name) / covered;
  if (!(set->scale * least_coverage <= 1))
    set->failure = otherwise;
}

static bool is_too_short(const call_class *c) {
  return c->codelet.seconds / c->codelet.work * c->call_work < shortest_call;
}

static call_classes choose_classes(const session *s, codelet_set *set) {
  arena *a = s->workspace->arena;
  const char *name = set->nest->name;
  nest_copies copies = evidence_copies(&s->bare.evidence, name);
  call_classes classes = {0};
  EACH (copy, copies)
    add_classes(a, name, copy, &classes);
  classes = merge_alike(a, classes);
  const char *otherwise = !classes.count ? "the sizes of its calls could not be recorded"
                          : is_too_short(classes.at)
                              ? "its calls are too short to time one by one"
                              : "its calls are too various for a few to stand for them";
  EACH (c, classes) {
    if (is_too_short(c))
      continue;
    if (set->codelets.count == MOST_CLASSES ||
        c->codelet.seconds < least_share * sample_seconds(&s->bare, name))
      break;
    c->codelet.undisturbed = fmin(c->codelet.seconds, c->seconds_for_work * c->codelet.work);
    c->codelet.source = source_for(a, set, c->copy->text);
    c->codelet.name = arena_printf(a, "%s-%c", set->nest->key, 'a' + set->codelets.count);
    classes.at[set->codelets.count] = *c;
    PUSH(a, set->codelets, c->codelet);
  }
  check_coverage(s, set, otherwise);
  classes.count = set->codelets.count;
  return classes;
}

static bool write_order(const session *s, const codelet_set *set, const call_class *c,
                        const contender *untransformed, GError **error) {
  const codelet *own = &c->codelet;
  g_snprintf(c->wish->runner, sizeof c->wish->runner, "%s/" RUNNER_PROGRAM,
             s->workspace->private_folder);
  g_snprintf(c->wish->path, sizeof c->wish->path, "%s/%s", set->folder, own->name);
  g_autofree char *path = g_strconcat(c->wish->path, RUNNER_ORDER_SUFFIX, NULL);
  return json_save(json_pack("{s:o, s:s, s:f, s:f, s:f}", "text",
                             json_text(set->sources.at[own->source].text), "library",
                             untransformed->builds[own->source].library, "work", c->wished_work,
                             "seconds_for_work", own->undisturbed / own->work, "limit",
                             s->options->capture_bytes),
                   path, error);
}

static bool prepare_set(const session *s, codelet_set *set, GString *all, GError **error) {
  call_classes classes = choose_classes(s, set);
  contender untransformed = {.recipe = &(recipe){0}};
  if (set->failure)
    return true;
  EACH (source, set->sources)
    if (!g_file_set_contents(source->path, source->text, -1, error))
      return false;
  if (!stubs_build(s, s->workspace->arena, set, &untransformed, 1, error))
    return false;
  EACH (c, classes)
    if (!untransformed.builds[c->codelet.source].library)
      set->failure = untransformed.failure ?: "one of its copies has no untransformed kernel";
  /* A site's wishes follow one another. */
  for (int source = 0; !set->failure && source < set->sources.count; source++)
    EACH (c, classes) {
      if (c->codelet.source != source)
        continue;
      if (!write_order(s, set, c, &untransformed, error))
        return false;
      g_string_append_len(all, (const char *)c->wish, sizeof *c->wish);
    }
  return true;
}

bool capture_prepare(session *s, const char **wishes, GError **error) {
  arena *a = s->workspace->arena;
  const char *folder = workspace_scratch(s->workspace, "codelets");
  g_autoptr(GString) all = g_string_new(NULL);
  if (mkdir(folder, 0700) != 0)
    return error_set(error, ERROR_FATAL, "cannot create %s: %s", folder, g_strerror(errno));
  for (size_t i = 0; i < s->bare.nests.count; i++) {
    const description *nest = targets_find_hot(s, s->bare.nests.at[i].name);
    if (!nest || !nest->candidates.count)
      continue;
    codelet_set set = {nest, s->options->capture_bytes ? NULL : "--capture is 0", .folder = folder};
    if (!set.failure && !prepare_set(s, &set, all, error))
      return false;
    PUSH(a, s->codelets, set);
  }
  *wishes = all->len ? arena_printf(a, "%s/wishes", folder) : NULL;
  return !*wishes || g_file_set_contents(*wishes, all->str, (gssize)all->len, error);
}

/* Returns NULL, or why the call is not there. */
static const char *collect(arena *a, const codelet_set *set, codelet *c) {
  const char *path = arena_printf(a, "%s/%s", set->folder, c->name);
  g_auto(snapshot) taken = {0};
  g_autofree char *log = NULL;
  if (snapshot_open(&taken, arena_printf(a, "%s" SNAPSHOT_SUFFIX, path), NULL)) {
    c->captured = *taken.call;
    c->bytes = (double)g_mapped_file_get_length(taken.file);
    return NULL;
  }
  remove(arena_printf(a, "%s" SNAPSHOT_SUFFIX, path));
  if (!g_file_get_contents(arena_printf(a, "%s" WISH_LOG_SUFFIX, path), &log, NULL, NULL))
    return "the next run made no call of the same size";
  return *log ? arena_printf(a, "%.*s", (int)strcspn(log, "\n"), log)
              : "the untransformed nest did not get through its call";
}

void capture_collect(session *s) {
  EACH (set, s->codelets) {
    if (set->failure)
      continue;
    const char *first_failure = NULL;
    int kept = 0;
    EACH (c, set->codelets) {
      const char *why = collect(s->workspace->arena, set, c);
      first_failure = first_failure ?: why;
      if (!why)
        set->codelets.at[kept++] = *c;
    }
    set->codelets.count = kept;
    check_coverage(s, set, first_failure);
  }
}
