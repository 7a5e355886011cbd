#include "nest/sections.h"

#include "base/number.h"
#include "nest/statement.h"

#include <limits.h>

/* The innermost section that holds the line, or NO_OP. */
static int section_at(const nest *n, int line) {
  int found = NO_OP;
  for (int i = 0; i < lesser(n->sections.count, MOST_SECTIONS); i++) {
    const line_section *s = &n->sections.at[i];
    if (s->first <= line && line <= s->last &&
        (found == NO_OP || s->first > n->sections.at[found].first))
      found = i;
  }
  return found;
}

/* Only loads and stores of the program's own arrays have a line; otherwise it is zero. */
static int line_of(const nest *n, const statement *s, const op *o) {
  const memref *ref = opcode_is_memory(o->code) ? statement_ref(s, o) : NULL;
  return ref && n->arrays.at[ref->array].kind != ARRAY_LOCAL ? ref->line : 0;
}

/* The operations from `line` on, with all that read them or might touch their cells later. */
static bool *mark_from(nest *n, const statement *s, int line) {
  bool *marks = NEW_ARRAY(n->arena, bool, s->ops.count);
  bool *waiting = NEW_ARRAY(n->arena, bool, n->arrays.count);
  for (int at = 0; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    marks[at] = line_of(n, s, o) >= line;
    marks[at] |= op_reads_marked(o, marks);
    int array = opcode_is_memory(o->code) ? statement_ref(s, o)->array : NO_OP;
    if (array != NO_OP && n->arrays.at[array].written)
      waiting[array] = marks[at] |= waiting[array];
  }
  return marks;
}

static int first_line_from(const nest *n, const statement *s, int from) {
  long first = INT_MAX;
  EACH (o, s->ops)
    if (line_of(n, s, o) >= from)
      first = lesser(first, line_of(n, s, o));
  return (int)first;
}

static const statement *at_line(nest *n, const statement *s, int line) {
  statement *moved = statement_derive(n, s);
  moved->line = line;
  return moved;
}

static void cut_leaf(nest *n, node *leaf) {
  variable_list counters = tree_counters(n, leaf);
  int start = first_line_from(n, leaf->statement, 1);
  for (int line = start; line != INT_MAX; line = first_line_from(n, leaf->statement, line + 1)) {
    if (section_at(n, line) != section_at(n, start)) {
      const statement *first;
      statement_separate(n, leaf->statement, mark_from(n, leaf->statement, line), &counters, &first,
                         &leaf->statement);
      if (first->ops.count)
        tree_insert(n, leaf->parent, tree_position(leaf),
                    tree_new_statement(n, at_line(n, first, start)));
      start = line;
    }
    leaf->statement = at_line(n, leaf->statement, start);
  }
}

void sections_cut(nest *n) {
  node_list leaves = n->sections.count ? tree_statements(n, n->root) : (node_list){0};
  EACH (leaf, leaves)
    cut_leaf(n, *leaf);
}

/* A bit for the section of each statement under `t`. */
static long sections_under(const nest *n, const node *t) {
  int own = t->statement ? section_at(n, t->statement->line) : NO_OP;
  long bits = own == NO_OP ? 0 : 1L << own;
  EACH (child, t->body)
    bits |= sections_under(n, *child);
  return bits;
}

bool sections_bind(nest *n, const node *first, const node *second) {
  long own = n->sections.count ? sections_under(n, first) : 0, bound = own;
  for (int i = 0; own >> i; i++)
    if (own >> i & 1)
      bound |= n->sections.at[i].followers;
  return bound && bound & sections_under(n, second);
}
