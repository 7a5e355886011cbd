/* The table of transformations, and the application of a recipe's steps. */
#include "recipe/verbs.h"
#include "transform/transform.h"

#include "nest/stop.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_NUMBER = 1 << 24 };

static const struct {
  verb verb;
  transformation *apply;
} rows[] = {
    {{"decompose", "?n", "decompose([LEVELS])"}, transform_decompose},
    {{"distribute", "l", "distribute(LOOP)"}, transform_distribute},
    {{"fork", "l", "fork(LOOP)"}, transform_fork},
    {{"fuse", "ll?i", "fuse(LOOP,NEXT_LOOP[,SHIFT])"}, transform_fuse},
    {{"interchange", "ll", "interchange(LOOP,LOOP)"}, transform_interchange},
    {{"intrinsic", "f", "intrinsic(FUNCTION)"}, transform_intrinsic},
    {{"jam", "ln", "jam(LOOP,FACTOR)"}, transform_jam},
    {{"lanes", "l?n", "lanes(LOOP[,VECTORS])"}, transform_lanes},
    {{"libcall", "f", "libcall(FUNCTION)"}, transform_libcall},
    {{"order", "l*l", "order(LOOP,...)"}, transform_order},
    {{"pack", "l", "pack(LOOP)"}, transform_pack},
    {{"pad", "a?l", "pad(ARRAY[,LOOP])"}, transform_pad},
    {{"peel", "l", "peel(LOOP)"}, transform_peel},
    {{"prefetch", "l?n", "prefetch(LOOP[,DISTANCE])"}, transform_prefetch},
    {{"privatize", "la", "privatize(LOOP,ARRAY)"}, transform_privatize},
    {{"promote", "l?a", "promote(LOOP[,ARRAY])"}, transform_promote},
    {{"reverse", "l", "reverse(LOOP)"}, transform_reverse},
    {{"separate", "l", "separate(LOOP)"}, transform_separate},
    {{"sink", "l", "sink(LOOP)"}, transform_sink},
    {{"skew", "lli", "skew(LOOP,BY_LOOP,FACTOR)"}, transform_skew},
    {{"speculate", "l", "speculate(LOOP)"}, transform_speculate},
    {{"split", "l", "split(LOOP)"}, transform_split},
    {{"tile", "ln*ln", "tile(LOOP,SIZE,...)"}, transform_tile},
    {{"unroll", "ln", "unroll(LOOP,FACTOR)"}, transform_unroll},
    {{"unswitch", "l", "unswitch(LOOP)"}, transform_unswitch},
};

enum { ROW_COUNT = sizeof rows / sizeof *rows };

const verb *verb_at(int index) { return index < ROW_COUNT ? &rows[index].verb : NULL; }

const char *schedule_forbids(schedule *s, const node *first, const node *second,
                             const domain *relation) {
  dependence found;
  if (!depend_find(s->nest, first, second, relation, CLASH_ORDERED, &found))
    return NULL;
  return arena_printf(s->nest->arena, "it would reorder the uses of %s",
                      depend_describe(s->nest, &found));
}

static const char *loop_names(nest *n, const node *root) {
  node_list loops = tree_loops(n, root);
  const char *names = "";
  EACH (loop, loops)
    names = arena_printf(n->arena, "%s%s%s", names, *names ? ", " : "", (*loop)->name);
  return names;
}

static const char *resolve_number(nest *n, int letter, const recipe_argument *argument,
                                  const recipe *values, long *number) {
  const recipe_parameter *named =
      argument->name ? recipe_find_parameter(values, argument->name) : NULL;
  if (argument->name && !named)
    return arena_printf(n->arena, "%s has no value", argument->name);
  *number = named ? named->value : argument->number;
  if (labs(*number) > LARGEST_NUMBER || (letter == 'n' && *number < 1))
    return arena_printf(n->arena, "%ld is not between %d and %d", *number,
                        letter == 'n' ? 1 : -LARGEST_NUMBER, LARGEST_NUMBER);
  return NULL;
}

static const char *resolve(schedule *s, int letter, const recipe_argument *argument,
                           const recipe *values, operand *result) {
  nest *n = s->nest;
  if (letter == 'l') {
    result->loop = tree_find_loop(s->root, argument->name);
    return result->loop ? NULL
                        : arena_printf(n->arena, "there is no loop %s; the loops are %s",
                                       argument->name, loop_names(n, s->root));
  }
  if (letter == 'f') {
    result->function = argument->name;
    return NULL;
  }
  if (letter != 'a')
    return resolve_number(n, letter, argument, values, &result->number);
  for (result->array = 0; result->array < n->arrays.count; result->array++)
    if (n->arrays.at[result->array].kind != ARRAY_LOCAL &&
        strcasecmp(n->arrays.at[result->array].name, argument->name) == 0)
      return NULL;
  return arena_printf(n->arena, "there is no array %s", argument->name);
}

/* A step can spoil copies and lanes that earlier ones gave the loops around it or inside it. */
static const char *check_blocks(schedule *s, const node *top) {
  arena_mark before = arena_save(s->nest->arena);
  node_list loops = tree_loops(s->nest, s->root);
  EACH (loop, loops) {
    if (tree_width(*loop) == 1 || !(tree_contains(*loop, top) || tree_contains(top, *loop)))
      continue;
    const char *why = jam_obstacle(s, *loop);
    if (why || ((*loop)->lanes > 1 && (why = lanes_obstacle(s, *loop))))
      return why;
  }
  arena_restore(s->nest->arena, before);
  return NULL;
}

static const char *run(schedule *s, int row, const recipe_step *step, const recipe *values) {
  int count = step->arguments.count;
  operand *operands = NEW_ARRAY(s->nest->arena, operand, count);
  const node *top = NULL;
  for (int i = 0; i < count; i++) {
    const char *why = resolve(s, verb_letter(rows[row].verb.pattern, i), &step->arguments.at[i],
                              values, &operands[i]);
    if (why)
      return why;
    if (operands[i].loop && stop_is_possible(s->nest, operands[i].loop->counter))
      return "a loop that may stop early stays as it is; use the loops around it";
    if (operands[i].loop)
      top = top ? tree_common_ancestor(top, operands[i].loop) : operands[i].loop;
  }
  top = top ? top->parent : s->root;
  const char *why = rows[row].apply(s, operands, count);
  if (!why && !stop_flags_are_in_place(s->nest, s->root))
    why = "it would change a loop that may stop early";
  if (!why && tree_height(s->root) > MAX_DEPTH)
    why = "it would nest too many loops";
  return why || s->unchecked ? why : check_blocks(s, top ? top : s->root);
}

const char *schedule_step(schedule *s, const recipe_step *step, const recipe *values) {
  int row = 0;
  while (strcmp(rows[row].verb.name, step->verb) != 0)
    row++;
  const char *why = run(s, row, step, values);
  if (why && solver_exhausted(s->nest))
    why = "checking it is over the budget";
  return why ? arena_printf(s->nest->arena, "%s: %s", recipe_step_text(s->nest->arena, step), why)
             : NULL;
}

const char *schedule_recipe(schedule *s, const recipe *r) {
  EACH (step, r->steps) {
    const char *why = schedule_step(s, step, r);
    if (why)
      return why;
  }
  return NULL;
}
