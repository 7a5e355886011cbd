#include "tuner/codelet/stubs.h"

#include "kernel/stub.h"
#include "tuner/codelet/runner.h"
#include "tuner/support/files.h"

#include <stdio.h>

enum { COMPILE_LIMIT = 120, FEWEST_IN_A_UNIT = 2 };

/* Some of the contenders, for one source. */
typedef struct {
  contender *first;
  int count, source;
  const char *library;
} unit;

typedef struct {
  const session *session;
  arena *arena;
  const codelet_set *set;
} forge;

/* Where the program has a version for AVX-512 that will never run, the codelet does without. */
static bool lacks_avx512(const codelet_set *set) {
  const snapshot_header *call = &set->codelets.at[0].captured;
  return call->tables && !call->has_avx512 && codelet_set_dispatches(set) &&
         g_strcmp0(set->nest->target, "avx2") == 0;
}

static texts compiler_line(const forge *f, const unit *u, const char *stubs) {
  arena *a = f->arena;
  const codelet_source *source = &f->set->sources.at[u->source];
  texts words = source->flags;
  CLONE_LIST(a, words);
  if (lacks_avx512(f->set))
    PUSH(a, words, "-mno-avx512f");
  PUSH(a, words, arena_printf(a, "-fplugin=%s", f->session->workspace->plugin));
  PUSH(a, words, arena_printf(a, BUILDER_ARGUMENT "codelet=%s", source->path));
  for (int i = 0; i < u->count; i++)
    if (u->first[i].recipe)
      builder_spell_recipe(a, arena_printf(a, STUB_PREFIX "%d.1", i), u->first[i].recipe, &words);
  /* The driver may be that of C++ or Fortran. */
  const char *rest[] = {"-w",
                        "-fPIC",
                        "-shared",
                        "-xc",
                        stubs,
                        RUNNER_WRAPS,
                        "-nodefaultlibs",
                        "-lm",
                        "-lgcc",
                        "-lc",
                        "-o",
                        arena_printf(a, "%s/%s", f->set->folder, u->library)};
  for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
    PUSH(a, words, rest[i]);
  return words;
}

static bool prepare(const forge *f, unit *u, command *c, GError **error) {
  static int serial;
  arena *a = f->arena;
  u->library = arena_printf(a, "%d.so", serial++);
  const char *stem = arena_printf(a, "%s/%s", f->set->folder, u->library);
  const char *stubs = arena_printf(a, "%s.c", stem), *line = command_quote(a, f->set->nest->driver);
  g_autoptr(GString) text = g_string_new(RUNNER_PRELUDE);
  for (int i = 0; i < u->count; i++)
    g_string_append_printf(text, STUB_FORMAT, i);
  texts words = compiler_line(f, u, stubs);
  EACH (word, words)
    line = arena_printf(a, "%s %s", line, command_quote(a, *word));
  *c = (command){"codelet's build", line, .output = arena_printf(a, "%s.out", stem),
                 .limit = COMPILE_LIMIT};
  return g_file_set_contents_full(stubs, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* Of several versions, the first is for the widest vectors, which this machine then has. */
static void read_fact(const forge *f, const unit *u, char *line) {
  int number = 0, used = 0;
  char kind[sizeof "rejected"];
  if (sscanf(line, STUB_PREFIX "%d %8s %n", &number, kind, &used) != 2 || number < 0 ||
      number >= u->count)
    return;
  contender *c = &u->first[number];
  const char *rest = line + used;
  survey found = {0};
  if (strcmp(kind, "rejected") == 0)
    c->failure = arena_printf(f->arena, "rejected: %s", rest);
  if (strcmp(kind, "built") == 0) {
    c->builds[u->source] = (contender_build){u->library, number};
    c->is_built = true;
  }
  if (strcmp(kind, "loop") == 0 && (!c->survey.instructions || strstr(rest, ".avx512")) &&
      sscanf(rest, "%*s %d %d %d %d", &found.instructions, &found.vectors, &found.spills,
             &found.branches) == 4)
    c->survey = found;
}

static void read_facts(const forge *f, const unit *u, const char *path) {
  g_autofree char *text = NULL;
  g_file_get_contents(path, &text, NULL, NULL);
  g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
  for (char **line = lines; *line; line++)
    read_fact(f, u, *line);
}

static bool build_units(const forge *f, unit *units, int count, GError **error);

/* Finds which of a unit's recipes the compiler fails on. A unit with no recipe must build, or the
   fault is none of theirs. */
static bool blame(const forge *f, const unit *u, const GError *cause, GError **error) {
  if (!u->count)
    return error_set(error, ERROR_FATAL, "%s", cause->message);
  if (u->count == 1) {
    const char *said = strstr(cause->message, "error: ") ?: "";
    u->first->failure =
        arena_printf(f->arena, "%.*s%s%.*s", (int)strcspn(cause->message, ":\n"), cause->message,
                     *said ? ", " : "", (int)strcspn(said, "\n"), said);
    return build_units(f, &(unit){.source = u->source}, 1, error);
  }
  for (int i = 0; i < u->count; i++)
    if (!build_units(f, &(unit){u->first + i, 1, .source = u->source}, 1, error))
      return false;
  return true;
}

static bool build_units(const forge *f, unit *units, int count, GError **error) {
  command *commands = NEW_ARRAY(f->arena, command, count);
  GError **failures = NEW_ARRAY(f->arena, GError *, count);
  bool going = true;
  for (int i = 0; going && i < count; i++)
    going = prepare(f, &units[i], &commands[i], error);
  going = going && command_run_together(commands, count, failures, error) &&
          files_check_room(f->set->folder, error);
  for (int i = 0; i < count; i++) {
    if (going && failures[i])
      going = blame(f, &units[i], failures[i], error);
    else if (going)
      read_facts(f, &units[i], commands[i].output);
    g_clear_error(&failures[i]);
    remove(arena_printf(f->arena, "%s/%s.c", f->set->folder, units[i].library ?: ""));
    remove(commands[i].output ?: "");
  }
  return going;
}

bool stubs_build(const session *s, arena *a, const codelet_set *set, contender *all, int count,
                 GError **error) {
  forge f = {s, a, set};
  int parts = CLAMP(count / FEWEST_IN_A_UNIT, 1, (int)g_get_num_processors());
  unit *units = NEW_ARRAY(a, unit, parts);
  for (int i = 0; i < count; i++)
    all[i].builds = NEW_ARRAY(a, contender_build, set->sources.count);
  for (int source = 0; source < set->sources.count; source++) {
    for (int i = 0; i < parts; i++)
      units[i] = (unit){all + i * count / parts, (i + 1) * count / parts - i * count / parts,
                        .source = source};
    if (!build_units(&f, units, parts, error))
      return false;
  }
  /* As in the program, a recipe stands if any copy takes it. */
  for (contender *c = all; c < all + count; c++)
    if (!c->is_built)
      c->failure = c->failure ?: "the plugin made no codelet";
    else if (c->failure && g_str_has_prefix(c->failure, "rejected"))
      c->failure = NULL;
  return true;
}

void stubs_remove(const codelet_set *set, const contender *all, int count) {
  for (const contender *c = all; c < all + count; c++)
    for (int i = 0; c->builds && i < set->sources.count; i++) {
      g_autofree char *path = g_build_filename(set->folder, c->builds[i].library, NULL);
      if (c->builds[i].library)
        remove(path);
    }
}
