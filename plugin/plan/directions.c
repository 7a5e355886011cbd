#include "plan/directions.h"

#include "nest/sections.h"
#include "nest/vouch.h"
#include "recipe/text.h"

#include <stdlib.h>
#include <string.h>

void notice_add(arena *a, notice_list *notices, int line, const char *text) {
  EACH (known, *notices)
    if (known->line == line && strcmp(known->text, text) == 0)
      return;
  PUSH(a, *notices, (notice){line, text});
}

/* Whether the name is the counter's, alone or with the number that lifting adds. */
static bool is_named_after(const char *name, const char *counter) {
  size_t length = strlen(counter);
  if (strncasecmp(name, counter, length) != 0)
    return false;
  name += length;
  return !*name || (*name == '_' && name[1] && !name[1 + strspn(name + 1, "0123456789")]);
}

/* The loops that a bound name may mean. The tests of OpenMP's loops have no line. */
typedef struct {
  const char *counter;
  node_list on_line, alike;
} matches;

static matches find_loops(nest *n, const char *bound) {
  const char *sign = strchrnul(bound, '@');
  matches m = {.counter = arena_printf(n->arena, "%.*s", (int)(sign - bound), bound)};
  node_list loops = *sign ? tree_loops(n, n->root) : (node_list){0};
  EACH (loop, loops) {
    bool on_line = (*loop)->line == strtol(sign + 1, NULL, 10);
    if (on_line)
      PUSH(n->arena, m.on_line, *loop);
    if ((on_line || !(*loop)->line) && is_named_after((*loop)->name, m.counter))
      PUSH(n->arena, m.alike, *loop);
  }
  return m;
}

const char *directions_loop_name(nest *n, const char *bound) {
  matches m = find_loops(n, bound);
  if (m.alike.count)
    return m.alike.at[0]->name;
  return m.on_line.count == 1 ? m.on_line.at[0]->name : m.counter;
}

static const char *claim_array(nest *n, int counter, const char *name) {
  LIST(const char *) names = {0};
  for (int array = 0; array < n->arrays.count; array++) {
    if (n->arrays.at[array].kind == ARRAY_LOCAL)
      continue;
    if (strcasecmp(n->arrays.at[array].name, name) == 0) {
      PUSH(n->arena, n->independences, (independence){counter, array});
      return NULL;
    }
    PUSH(n->arena, names, n->arrays.at[array].name);
  }
  PUSH(n->arena, names, NULL);
  return arena_printf(n->arena, "independent: there is no array %s; did you mean '%s'?", name,
                      *names.at ? text_nearest(name, names.at) : "");
}

/* A claim is not checked, so there must be no doubt about its loop. */
static const char *claim_independence(nest *n, const recipe_step *claim) {
  matches m = find_loops(n, claim->arguments.at[0].name);
  if (m.alike.count != 1 || strchr(claim->arguments.at[0].name, '.'))
    return arena_printf(n->arena, "independent: the nest has no single loop %s of that line",
                        m.counter);
  int counter = m.alike.at[0]->counter;
  if (claim->arguments.count == 1)
    PUSH(n->arena, n->independences, (independence){counter, NO_OP});
  const char *why = NULL;
  for (int i = 1; i < claim->arguments.count && !why; i++)
    why = claim_array(n, counter, claim->arguments.at[i].name);
  return why;
}

/* A bit for each of the nest's sections that has this number. */
static long sections_numbered(const nest *n, const long *numbers, long number) {
  long bits = 0;
  for (int i = 0; i < n->sections.count; i++)
    bits |= (long)(numbers[i] == number) << i;
  return bits;
}

static void add_chain(nest *n, const long *numbers, const recipe_step *chain) {
  for (int link = 1; link < chain->arguments.count; link++)
    for (int i = 0; i < n->sections.count; i++)
      if (numbers[i] == chain->arguments.at[link - 1].number)
        n->sections.at[i].followers |=
            sections_numbered(n, numbers, chain->arguments.at[link].number);
}

static const char *add_section(nest *n, long *numbers, const recipe_step *section) {
  const recipe_argument *at = section->arguments.at;
  if (n->sections.count == MOST_SECTIONS)
    return arena_printf(n->arena, "section: a nest may have %d", MOST_SECTIONS);
  numbers[n->sections.count] = at[0].number;
  PUSH(n->arena, n->sections, (line_section){(int)at[1].number, (int)at[2].number, 0});
  return NULL;
}

void directions_apply(nest *n, const recipe_steps *facts, notice_list *notices) {
  long numbers[MOST_SECTIONS] = {0};
  if (!facts->count)
    return;
  EACH (fact, *facts) {
    const char *why = recipe_step_is(fact, "independent") ? claim_independence(n, fact)
                      : recipe_step_is(fact, "section")   ? add_section(n, numbers, fact)
                                                          : NULL;
    if (why)
      notice_add(n->arena, notices, fact->line, why);
  }
  EACH (fact, *facts)
    if (recipe_step_is(fact, "dependence"))
      add_chain(n, numbers, fact);
  sections_cut(n);
}

const char *directions_prefer_gcc(nest *n, const identity *name) {
  node_list loops = name->simd_lines.count ? tree_loops(n, n->root) : (node_list){0};
  EACH (loop, loops)
    EACH (line, name->simd_lines)
      if ((*loop)->line == *line && tree_is_innermost(*loop) && vouch_would_help(n, *loop))
        return arena_printf(n->arena,
                            "a pragma lets GCC vectorise loop %s, and cmic cannot prove that safe; "
                            "vouch for it with the pragma 'cmic independent'",
                            (*loop)->name);
  return NULL;
}
