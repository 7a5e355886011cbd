/* Gives loops the sections in them, and the chains between those. */
#include "recipe/pragma.h"

#include "base/number.h"

#include <limits.h>
#include <string.h>

typedef struct {
  const pragma_unit *unit;
  arena *arena;
  pragma_function *function;
  pragma *pragma;
} binder;

static const recipe_step *section_of(const pragma *p) {
  EACH (fact, p->recipe.facts)
    if (recipe_step_is(fact, "section"))
      return fact;
  return NULL;
}

static pragma_loop *loop_around(const binder *b, long place) {
  pragma_loop *found = NULL;
  EACH (loop, b->function->loops)
    found = loop->place <= place && place <= loop->end ? loop : found;
  return found;
}

/* A section runs to the next one in the same loop, or to the end of that. */
static void bind_section(binder *b, recipe_step section) {
  pragma_loop *owner = loop_around(b, b->pragma->place);
  if (!owner) {
    b->pragma->warning = "it is ignored: a section must start before a statement inside a loop";
    return;
  }
  recipe *r = &owner->recipe;
  EACH (earlier, r->facts) {
    if (!recipe_step_is(earlier, "section"))
      continue;
    recipe_argument *numbers = earlier->arguments.at;
    if (numbers[0].number == section.arguments.at[0].number) {
      b->pragma->error = arena_printf(b->arena, "section %ld already starts at line %d",
                                      numbers[0].number, earlier->line);
      return;
    }
    numbers[2].number = lesser(numbers[2].number, section.line - 1);
  }
  CLONE_LIST(b->arena, section.arguments);
  PUSH(b->arena, section.arguments, (recipe_argument){.number = section.line});
  PUSH(b->arena, section.arguments, (recipe_argument){.number = owner->last_line});
  PUSH(b->arena, r->facts, section);
  b->pragma->taken = true;
}

/* The function's section with the nearest number, and of these the one nearest to the pragma. */
static const pragma *find_section(const binder *b, long number) {
  const pragma *best = NULL;
  long least[2] = {LONG_MAX, LONG_MAX};
  EACH (p, b->unit->pragmas) {
    if (!section_of(p) || !loop_around(b, p->place))
      continue;
    long gaps[2] = {labs(section_of(p)->arguments.at[0].number - number),
                    labs(p->place - b->pragma->place)};
    if (gaps[0] < least[0] || (gaps[0] == least[0] && gaps[1] < least[1])) {
      memcpy(least, gaps, sizeof gaps);
      best = p;
    }
  }
  return best;
}

/* A chain goes with its last section. */
static void bind_chain(binder *b, const recipe_step *chain) {
  const pragma *found = NULL;
  EACH (id, chain->arguments) {
    found = find_section(b, id->number);
    if (!found) {
      b->pragma->error = "the loops of this function have no sections";
      return;
    }
    long nearest = section_of(found)->arguments.at[0].number;
    if (nearest != id->number) {
      b->pragma->error =
          arena_printf(b->arena, "unknown section %ld; did you mean %ld?", id->number, nearest);
      return;
    }
  }
  PUSH(b->arena, loop_around(b, found->place)->recipe.facts, *chain);
  b->pragma->taken = true;
}

void pragma_bind_sections(const pragma_unit *u, pragma_function *f, pragma *p) {
  binder b = {u, u->arena, f, p};
  EACH (fact, p->recipe.facts)
    if (recipe_step_is(fact, "section") && p->place >= f->place && p->place <= f->end)
      bind_section(&b, *fact);
    else if (recipe_step_is(fact, "dependence"))
      bind_chain(&b, fact);
}
