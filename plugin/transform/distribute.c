/* distribute(i): as many loops i, i.2, ... as the dependences allow share out the body.
   separate(i): each store in the body becomes a statement of its own, for distribute to move. */
#include "transform/transform.h"

#include "nest/sections.h"
#include "nest/statement.h"

enum { MOST_PARTS = 64 };

/* Bit b of reaches[a]: part b must stay in a's loop, or in a later one. */
static void find_order(schedule *s, const node *loop, unsigned long *reaches) {
  nest *n = s->nest;
  int count = loop->body.count;
  domain outer = depend_same_iteration(n, loop->parent);
  affine distance = depend_distance(loop->counter);
  domain not_earlier = domain_with(n->arena, &outer, distance);
  domain later = domain_with(n->arena, &outer, affine_offset(distance, -1));
  for (int a = 0; a < count; a++)
    for (int b = 0; b < count; b++)
      if (a == b || sections_bind(n, loop->body.at[a], loop->body.at[b]) ||
          depend_find(n, loop->body.at[a], loop->body.at[b], a < b ? &not_earlier : &later,
                      CLASH_ORDERED, NULL))
        reaches[a] |= 1UL << b;
  for (int via = 0; via < count; via++)
    for (int a = 0; a < count; a++)
      if (reaches[a] >> via & 1)
        reaches[a] |= reaches[via];
}

/* The first cycle among the parts `left` that no other of them must precede. */
static unsigned long next_group(const unsigned long *reaches, int count, unsigned long left) {
  for (int a = 0;; a++) {
    unsigned long before = 0;
    for (int b = 0; b < count; b++)
      before |= (reaches[b] >> a & 1) << b;
    if (left >> a & 1 && !(before & left & ~reaches[a]))
      return before & reaches[a];
  }
}

const char *transform_distribute(schedule *s, const operand *operands, int count) {
  nest *n = s->nest;
  node *loop = operands[0].loop;
  count = loop->body.count;
  if (count >= MOST_PARTS)
    return "its body has too many parts";
  unsigned long reaches[MOST_PARTS] = {0};
  find_order(s, loop, reaches);
  unsigned long left = (1UL << count) - 1;
  if (next_group(reaches, count, left) == left)
    return count > 1 ? "all parts of its body depend on each other" : "its body has only one part";
  node parts = {0};
  tree_move_body(n, loop, &parts);
  for (node *last = NULL; left;) {
    unsigned long group = next_group(reaches, count, left);
    node *target = last ? tree_offshoot(n, loop) : loop;
    if (last)
      tree_insert(n, loop->parent, tree_position(last) + 1, target);
    for (int i = 0; i < count; i++)
      if (group >> i & 1)
        tree_append(n, target, parts.body.at[i]);
    left &= ~group;
    last = target;
  }
  return NULL;
}

/* Marks all but the first store, what it reads, and earlier loads that it might overwrite. */
static bool *after_first_store(nest *n, const statement *s) {
  bool *marks = NEW_ARRAY(n->arena, bool, s->ops.count);
  int first = 0;
  while (s->ops.at[first].code != OP_STORE)
    first++;
  if (first == s->ops.count - 1)
    return NULL;
  int array = statement_ref(s, &s->ops.at[first])->array;
  for (int at = 0; at <= first; at++)
    marks[at] =
        opcode_is_memory(s->ops.at[at].code) && statement_ref(s, &s->ops.at[at])->array == array;
  statement_mark_operands(s, marks);
  for (int at = 0; at < s->ops.count; at++)
    marks[at] = !marks[at];
  return marks;
}

const char *transform_separate(schedule *s, const operand *operands, int count) {
  nest *n = s->nest;
  node *loop = operands[0].loop;
  variable_list counters = tree_counters(n, loop);
  count = loop->body.count;
  for (int i = 0; i < loop->body.count && loop->body.count < MOST_PARTS; i++) {
    node *leaf = loop->body.at[i];
    const bool *later = leaf->statement ? after_first_store(n, leaf->statement) : NULL;
    if (!later)
      continue;
    node *rest = tree_clone(n, leaf);
    statement_separate(n, leaf->statement, later, &counters, &leaf->statement, &rest->statement);
    tree_insert(n, loop, i + 1, rest);
  }
  return loop->body.count > count ? NULL : "none of its statements has two stores";
}
