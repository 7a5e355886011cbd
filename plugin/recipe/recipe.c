/* Looking into recipes, and printing them. */
#include "recipe/recipe.h"

#include "recipe/verbs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

recipe_parameter *recipe_find_parameter(const recipe *r, const char *name) {
  EACH (p, r->parameters)
    if (strcasecmp(p->name, name) == 0)
      return p;
  return NULL;
}

recipe_range *recipe_find_range(const recipe *r, const char *name) {
  EACH (range, r->ranges)
    if (strcasecmp(range->name, name) == 0)
      return range;
  return NULL;
}

void recipe_set_value(arena *a, recipe *r, const char *name, long value) {
  recipe_parameter *p = recipe_find_parameter(r, name);
  if (p)
    p->value = value;
  else
    PUSH(a, r->parameters, (recipe_parameter){.name = arena_printf(a, "%s", name), .value = value});
}

void recipe_set_range(arena *a, recipe *r, const recipe_range *range) {
  recipe_range *known = recipe_find_range(r, range->name);
  if (known)
    *known = *range;
  else
    PUSH(a, r->ranges, *range);
}

bool recipe_step_is(const recipe_step *step, const char *verb_name) {
  return strcmp(step->verb, verb_name) == 0;
}

bool recipe_is_space(const recipe *r) {
  bool chooses = false;
  EACH (step, r->steps)
    chooses |= step->alternatives.count > 0;
  return chooses || r->ranges.count;
}

static void list_steps(arena *a, const recipe_steps *steps, recipe_step_list *all) {
  EACH (step, *steps) {
    if (!step->alternatives.count)
      PUSH(a, *all, step);
    EACH (alternative, step->alternatives)
      list_steps(a, alternative, all);
  }
}

recipe_step_list recipe_all_steps(arena *a, const recipe_steps *steps) {
  recipe_step_list all = {0};
  list_steps(a, steps, &all);
  return all;
}

/* An argument with the value that `values` has for it, if that is not NULL. */
static recipe_argument valued(const recipe_step *step, int index, const recipe *values) {
  recipe_argument argument = step->arguments.at[index];
  const recipe_parameter *p = values && argument.name && verb_takes_number(step->verb, index)
                                  ? recipe_find_parameter(values, argument.name)
                                  : NULL;
  return p ? (recipe_argument){.number = p->value} : argument;
}

bool recipe_step_is_idle(const recipe_step *step, const recipe *values) {
  if (!verb_allows_zero(step->verb))
    return false;
  recipe_argument factor = valued(step, 1, values);
  return !factor.name && !factor.number;
}

typedef struct {
  FILE *out;
  char *text;
  size_t length;
  const recipe *values;
  int line;      /* the pragma's that was named last */
  bool is_fresh; /* nothing stands in the current sequence yet */
} printer;

static void print_steps(printer *p, const recipe_steps *steps);

static void separate(printer *p) {
  fputs(p->is_fresh ? "" : "; ", p->out);
  p->is_fresh = false;
}

static void print_alternatives(printer *p, const recipe_step *step) {
  EACH (alternative, step->alternatives) {
    fputs(alternative == step->alternatives.at ? "any({" : ", {", p->out);
    p->is_fresh = true;
    print_steps(p, alternative);
    fputs(p->is_fresh ? "none}" : "}", p->out);
  }
  p->is_fresh = false;
}

static void print_step(printer *p, const recipe_step *step) {
  if (step->alternatives.count)
    print_alternatives(p, step);
  else
    fprintf(p->out, "%s(", step->verb);
  for (int i = 0; i < step->arguments.count; i++) {
    recipe_argument argument = valued(step, i, p->values);
    fputs(i ? "," : "", p->out);
    if (argument.name)
      fputs(argument.name, p->out);
    else
      fprintf(p->out, "%ld", argument.number);
  }
  EACH (name, step->names)
    fprintf(p->out, "%s%s", name == step->names.at ? ") as(" : ",", *name);
  fputc(')', p->out);
}

static void print_steps(printer *p, const recipe_steps *steps) {
  EACH (step, *steps) {
    if (p->values && recipe_step_is_idle(step, p->values))
      continue;
    separate(p);
    if (step->line != p->line)
      fprintf(p->out, "@%d ", p->line = step->line);
    print_step(p, step);
  }
}

static void begin_text(printer *p, const recipe *values) {
  *p = (printer){.values = values, .is_fresh = true};
  p->out = open_memstream(&p->text, &p->length);
}

static const char *end_text(arena *a, printer *p) {
  fclose(p->out);
  const char *kept = arena_copy(a, p->text, p->length + 1);
  free(p->text);
  return kept;
}

const char *recipe_step_text(arena *a, const recipe_step *step) {
  printer p;
  begin_text(&p, NULL);
  p.line = step->line;
  print_step(&p, step);
  return end_text(a, &p);
}

const char *recipe_text(arena *a, const recipe *r, bool with_values) {
  printer p;
  begin_text(&p, with_values ? r : NULL);
  EACH (range, r->ranges)
    if (!with_values || !recipe_find_parameter(r, range->name)) {
      separate(&p);
      fputs(range_text(a, range), p.out);
    }
  print_steps(&p, &r->facts);
  long before = ftell(p.out);
  if (!r->off)
    print_steps(&p, &r->steps);
  if (ftell(p.out) == before && (r->off || r->stated || !r->facts.count)) {
    separate(&p);
    fputs(r->off ? "off" : "none", p.out);
  }
  return end_text(a, &p);
}
