/* Linked into a copy of the plugin with --wrap=decide. Each lifted nest is printed and parsed, and
   the compiler aborts unless the copy gets the same text, recipe and kernel sizes. */
#include "nest/text.h"
#include "plan/decide.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int plugin_is_GPL_compatible;

__typeof__(decide) __real_decide, __wrap_decide;

static const char *summary(arena *a, const decision *d) {
  if (d->reason)
    return d->reason;
  const char *text = arena_printf(a, "%s; %d", d->recipe, d->program.guard->instructions.count);
  EACH (k, d->program.versions)
    text = arena_printf(a, "%s %d", text, (*k)->instructions.count);
  return text;
}

static void require_same(const identity *name, const char *expected, const char *actual) {
  if (strcmp(expected, actual) == 0)
    return;
  fprintf(stderr, "%s: expected\n%s\nbut got\n%s\n", name->name, expected, actual);
  abort();
}

decision __wrap_decide(nest *n, const platform *where, const settings *options,
                       const identity *name, const request *asked) {
  const char *text = nest_text(n, n->root);
  nest *copy = NULL;
  arena *own = arena_new(); /* the planner has a budget for the size of an arena */
  const char *mistake = nest_parse(own, text, &copy);
  require_same(name, text, mistake ? mistake : nest_text(copy, copy->root));
  decision original = __real_decide(n, where, options, name, asked);
  decision again = __real_decide(copy, where, options, name, asked);
  require_same(name, summary(n->arena, &original), summary(n->arena, &again));
  fprintf(stderr, "reparsed %s: %s\n", name->name, summary(n->arena, &again));
  nest_release(copy);
  arena_free(own);
  return original;
}
