/* The sizes that a nest is planned for when its source does not say. */
#include "nest/shape.h"

#include "base/number.h"
#include "nest/statement.h"
#include "nest/tree.h"

/* What an unknown size is taken to be, by the number of such sizes that an array has. Windows, such
   as a filter's taps, are short. */
static const double sizes_by_rank[] = {2000, 2000, 1000, 130, 34, 18};
enum { WINDOW_SIZE = 7, LINE_SIZE = 1000000 };

typedef enum { OFFSET, WINDOW, SIZE } role;

static bool shares_subscript(nest *n, const statement *s, int counter) {
  bool shares = false;
  EACH (o, s->ops) {
    if (!opcode_is_memory(o->code))
      continue;
    const memref *ref = statement_ref(s, o);
    if (o->code == OP_STORE && memref_uses(n, ref, counter))
      return false;
    for (int d = 0; d < n->arrays.at[ref->array].rank; d++) {
      affine rest = affine_without(ref->subscripts[d], counter);
      shares |= nest_pace(n, &ref->subscripts[d], counter) != 0 && !nest_is_invariant(n, &rest);
    }
  }
  return shares;
}

/* The innermost counter in a condition, which is the one that it bounds. */
static int bounded_counter(const nest *n, const affine *condition) {
  int counter = NO_VARIABLE;
  for (int i = 0; i < condition->count; i++)
    if (n->variables.at[condition->variable[i]].kind == VARIABLE_COUNTER)
      counter = condition->variable[i];
  return counter;
}

/* Whether a parameter widens a loop at both ends, as a radius does. */
static bool is_radius(const nest *n, const statement *s, int counter, int variable) {
  int ends = 0;
  EACH (condition, s->domain)
    ends += bounded_counter(n, condition) == counter && affine_factor(condition, variable) > 0;
  return ends > 1;
}

/* Whether only an outer counter gives one end of a loop. */
static bool is_triangular(const nest *n, const statement *s, int counter) {
  bool fixed[2] = {false, false};
  EACH (condition, s->domain) {
    affine rest = affine_without(*condition, counter);
    if (bounded_counter(n, condition) == counter)
      fixed[affine_factor(condition, counter) > 0] |= nest_is_invariant(n, &rest);
  }
  return fixed[0] != fixed[1];
}

/* A parameter that widens a loop is a size, unless the loop slides a window along another. */
static void find_roles(nest *n, const statement *s, role *roles, bool *sized) {
  EACH (condition, s->domain) {
    int counter = bounded_counter(n, condition);
    for (int i = 0; counter != NO_VARIABLE && i < condition->count; i++) {
      int variable = condition->variable[i];
      if (condition->factor[i] < 0 || variable == counter)
        continue;
      bool slides = (shares_subscript(n, s, counter) && !is_triangular(n, s, counter)) ||
                    is_radius(n, s, counter, variable);
      role own = slides && bounded_counter(n, s->domain.at) != counter ? WINDOW : SIZE;
      roles[variable] = own > roles[variable] ? own : roles[variable];
      sized[counter] |= own == SIZE;
    }
  }
}

/* Whether an outermost loop takes a statement over the same cells again and again. */
static bool sweeps_again(nest *n, const node *leaf) {
  variable_list counters = tree_counters(n, leaf);
  if (counters.count != 2 || is_triangular(n, leaf->statement, counters.at[1]))
    return false;
  EACH (ref, leaf->statement->refs)
    if (memref_advances(n, ref, counters.at[0]) || ref->scattered)
      return false;
  return true;
}

/* A line that is swept many times may be longer than any cache. */
static void lengthen_lines(nest *n, const node_list *leaves, double *values) {
  EACH (leaf, *leaves)
    if (tree_counters(n, *leaf).count > 1 && !sweeps_again(n, *leaf))
      return;
  EACH (leaf, *leaves)
    EACH (condition, (*leaf)->statement->domain)
      for (int i = 0; sweeps_again(n, *leaf) && i < condition->count; i++)
        if (bounded_counter(n, condition) == (*leaf)->parent->counter &&
            values[condition->variable[i]] > WINDOW_SIZE)
          values[condition->variable[i]] = LINE_SIZE;
}

const double *shape_usual_sizes(nest *n) {
  if (n->usual_sizes)
    return n->usual_sizes;
  int count = n->variables.count;
  role *roles = NEW_ARRAY(n->arena, role, count);
  bool *sized = NEW_ARRAY(n->arena, bool, count);
  node_list leaves = tree_statements(n, n->root);
  long rank = 0;
  EACH (leaf, leaves) {
    find_roles(n, (*leaf)->statement, roles, sized);
    variable_list counters = tree_counters(n, *leaf);
    EACH (ref, (*leaf)->statement->refs) {
      long own = 0;
      EACH (counter, counters)
        own += sized[*counter] && memref_advances(n, ref, *counter);
      if (n->arrays.at[ref->array].kind != ARRAY_LOCAL)
        rank = greater(rank, own);
    }
  }
  double size = sizes_by_rank[lesser(rank, sizeof sizes_by_rank / sizeof *sizes_by_rank - 1)];
  double *values = NEW_ARRAY(n->lasting, double, count);
  for (int v = 0; v < count; v++)
    values[v] = roles[v] == SIZE ? size : roles[v] == WINDOW ? WINDOW_SIZE : 1;
  lengthen_lines(n, &leaves, values);
  n->parameter_count = count;
  return n->usual_sizes = values;
}
