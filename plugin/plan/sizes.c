#include "plan/sizes.h"

#include "nest/branch.h"
#include "nest/footprint.h"
#include "nest/statement.h"
#include "nest/stop.h"

#include <math.h>

static const double ladder[] = {1,   2,   3,    4,    6,    8,     12,     16,
                                24,  32,  48,   64,   96,   128,   192,    256,
                                384, 512, 1024, 2048, 8192, 32768, 131072, 1 << 20};
enum {
  RUNGS = sizeof ladder / sizeof *ladder,
  COMMON_SIZE = 6,
  MEDIUM_SIZE = 96,
  LARGEST_MEDIUM = 4000,
  ALL_SIZES = -1
};

/* The cycles of a call before its first iteration. They count several times: the model is least
   sure of short runs. */
static double call_cycles(const nest *n) {
  enum { CALL = 90, PER_ARRAY = 25, PER_ROW_TABLE = 300, PER_ASSUMPTION = 3 };
  double cycles = CALL + PER_ASSUMPTION * n->assumptions.count;
  EACH (array, n->arrays)
    cycles += array->kind == ARRAY_ROWS     ? PER_ROW_TABLE
              : array->kind == ARRAY_MEMORY ? PER_ARRAY
                                            : 0;
  return cycles;
}

static double points_along(const nest *n, const node *leaf, const variable_list *counters,
                           const double *parameters) {
  shape size = shape_of_domain(n, &leaf->statement->domain, parameters);
  double points = 1;
  EACH (counter, *counters)
    points *= shape_extent(&size, *counter);
  return points;
}

static int divisions_for(nest *n, const node *leaf, int value) {
  const statement *s = leaf->statement;
  const bool *needed = statement_operands_of(n, s, value);
  int count = 0;
  for (int at = 0; at <= value; at++)
    count += needed[at] && (s->ops.at[at].code == OP_DIVIDE || s->ops.at[at].code == OP_REMAINDER);
  return count;
}

static double inspection_cycles(nest *n, const double *parameters) {
  enum { PER_INDEX = 3, PER_DIVISION = 8, PER_ROW = 45, PER_WRITTEN_ROW = 110 };
  reference_list references = depend_list(n, n->root, NO_OP);
  double cycles = 0;
  node_list leaves = tree_statements(n, n->root);
  EACH (leaf, leaves)
    if ((*leaf)->statement->expects) {
      variable_list counters = footprint_counters(n, *leaf, (*leaf)->statement->expects - 1);
      cycles += PER_INDEX * points_along(n, *leaf, &counters, parameters);
    }
  table seen = {0};
  EACH (r, references) {
    int array = reference_memref(*r)->array;
    long key[] = {r->leaf->statement->id, reference_op(*r)->arg[0], array};
    if (key[1] == NO_OP || !footprint_matters(n, array) ||
        table_slot(n->arena, &seen, key, sizeof key)->number++)
      continue;
    reach how = footprint_reach(n, *r);
    EACH (term, how.terms) {
      double points = term->is_formula ? 1 : points_along(n, r->leaf, &term->counters, parameters);
      /* Rows that are listed again and again take many passes to sort, and so do those that a
       * program has swapped. */
      int per_row = n->arrays.at[array].written ? PER_WRITTEN_ROW : PER_ROW;
      cycles += points * (n->arrays.at[array].kind != ARRAY_ROWS || term != how.terms.at
                              ? PER_INDEX + PER_DIVISION * divisions_for(n, r->leaf, term->op)
                              : per_row * term->counters.count * term->counters.count);
    }
  }
  return cycles;
}

/* The model knows least about the edges that thin statements make, which short loops of small
 * bodies are full of.
 */
static double risk_of_edges(model *m, const node *root, double cycles) {
  const double edge_iterations = 12;
  const double edge_cycles = 150;
  node_list leaves = tree_statements(m->nest, root);
  bool any = false;
  EACH (leaf, leaves)
    any |= (*leaf)->statement->thin && (*leaf)->parent->body.count > 1;
  site heaviest = model_site(m, model_heaviest(m, root));
  double longest = 1;
  EACH (loop, heaviest.path)
    longest = fmax(longest, shape_extent(heaviest.shape, reuse_counter(m->nest, *loop)));
  return any ? 1 + fmin(edge_iterations, edge_cycles * heaviest.points / cycles) / longest : 1;
}

static estimate gain_if(const contest *c, const double *parameters, bool seldom) {
  model own = model_new(c->nest, c->machine, parameters);
  own.seldom = seldom;
  estimate after = model_estimate(&own, c->root);
  estimate before = baseline_estimate(c->compiled, parameters, seldom);
  double extra = call_cycles(c->nest) + inspection_cycles(c->nest, parameters);
  double risk = risk_of_edges(&own, c->root, after.cycles);
  return (estimate){before.cycles / (risk * after.cycles + extra),
                    before.compute / (risk * after.compute + extra)};
}

/* How the tests of data go is unknown. A plan must gain if they go either way, and about break even
   if they seldom hold. */
estimate sizes_gain(const contest *c, const double *parameters) {
  const double allowance = 1.25;
  estimate gain = gain_if(c, parameters, false);
  node_list leaves = tree_statements(c->nest, c->nest->root);
  bool tests = false;
  EACH (leaf, leaves)
    tests |= branch_find(c->nest, *leaf) != NULL;
  estimate least = tests ? gain_if(c, parameters, true) : gain;
  return (estimate){fmin(gain.cycles, allowance * least.cycles),
                    fmin(gain.compute, allowance * least.compute)};
}

/* The parameters with one size, or with all, cut to at most `size`. */
static double *shrunk(const nest *n, const double *parameters, int which, double size) {
  double *values = arena_copy(n->arena, parameters, n->parameter_count * sizeof *parameters);
  for (int v = 0; v < n->parameter_count; v++)
    if (which == ALL_SIZES || v == which)
      values[v] = fmin(values[v], size);
  return values;
}

/* The gains that count as a win. Prefetchers hide more of the outer caches' delay than the model
   knows, so a plan that computes more slowly than GCC's loops must promise more. */
typedef struct {
  double usual, if_slower;
} margin;

static bool wins(const contest *c, const double *parameters, margin wanted) {
  const double as_fast = 0.95;
  estimate gain = sizes_gain(c, parameters);
  return gain.cycles >= (gain.compute >= as_fast ? wanted.usual : wanted.if_slower);
}

/* The least size from which on the plan wins, taking it to win at the sizes that it was made for.
 */
static double least_size(const contest *c, const double *parameters, int which, margin wanted) {
  int losing = -1;
  int winning = RUNGS - 1;
  while (winning - losing > 1) {
    int rung = (losing + winning) / 2;
    *(wins(c, shrunk(c->nest, parameters, which, ladder[rung]), wanted) ? &winning : &losing) =
        rung;
  }
  return ladder[winning];
}

static const node *heaviest_in_source(nest *n, const machine *m, const double *parameters) {
  model own = model_new(n, m, parameters);
  return model_heaviest(&own, n->root);
}

static size_condition product_of(nest *n, const node *leaf, const variable_list *counters,
                                 const double *parameters) {
  shape size = shape_of_domain(n, &leaf->statement->domain, parameters);
  size_condition c = {.where = leaf->statement->domain};
  double least = 1;
  EACH (counter, *counters) {
    if (stop_is_possible(n, *counter))
      continue;
    PUSH(n->arena, c.counters, *counter);
    least *= size.range[shape_place(&size, *counter)];
  }
  c.least = lround(fmin(least, 1e15));
  return c;
}

/* For the loops that are about as long as one parameter, when that has the given size. */
static void require_lengths(nest *n, const node *leaf, const double *parameters, int which,
                            double size, size_test *test) {
  const double *least = shrunk(n, parameters, which, size);
  variable_list counters = tree_counters(n, leaf);
  EACH (counter, counters) {
    variable_list alone = {counter, 1, 1};
    size_condition c = product_of(n, leaf, &alone, least);
    if (c.least > 1 && (double)c.least <= 3 * size &&
        c.least < product_of(n, leaf, &alone, parameters).least)
      PUSH(n->arena, *test, c);
  }
}

/* The counters that take a statement to other cells. */
static variable_list space_of(nest *n, const node *leaf) {
  variable_list counters = tree_counters(n, leaf);
  variable_list space = {0};
  EACH (counter, counters) {
    bool advances = false;
    EACH (ref, leaf->statement->refs)
      advances |= n->arrays.at[ref->array].kind != ARRAY_LOCAL && memref_advances(n, ref, *counter);
    if (advances)
      PUSH(n->arena, space, *counter);
  }
  return space;
}

/* Whether a parameter bounds a loop around the statement, but none of those. */
static bool only_repeats(nest *n, const node *leaf, int parameter) {
  variable_list space = space_of(n, leaf);
  bool bounds = false;
  EACH (condition, leaf->statement->domain) {
    bounds |= affine_factor(condition, parameter) != 0;
    EACH (counter, space)
      if (affine_factor(condition, parameter) && affine_factor(condition, *counter))
        return false;
  }
  return bounds;
}

/* The loops beside the heaviest statement are taken to be short: they say nothing of its own. */
static const double *without_side_loops(nest *n, const node *leaf, const double *parameters) {
  for (int v = 0; v < n->parameter_count; v++) {
    bool bounds = false;
    EACH (condition, leaf->statement->domain)
      bounds |= nest_uses(n, condition, v);
    if (!bounds && parameters[v] > COMMON_SIZE)
      parameters = shrunk(n, parameters, v, COMMON_SIZE);
  }
  return parameters;
}

size_test sizes_test(const contest *c, const double *parameters, const double **neglected) {
  const double clear_win = 1.12;
  const double win_on_misses = 2;
  nest *n = c->nest;
  double at_most = 0.98 * sizes_gain(c, parameters).cycles;
  margin wanted = {fmin(clear_win, at_most), fmin(win_on_misses, at_most)};
  const node *leaf = heaviest_in_source(n, c->machine, parameters);
  variable_list counters = tree_counters(n, leaf);
  size_test test = {0};
  double least_side = least_size(c, parameters, ALL_SIZES, wanted);
  const double *smallest = shrunk(n, parameters, ALL_SIZES, least_side);
  PUSH(n->arena, test, (size_condition){0});
  const double *alone = without_side_loops(n, leaf, parameters);
  int sizes = 0;
  for (int v = 0; v < n->parameter_count; v++)
    sizes += parameters[v] > 1;
  *neglected = NULL;
  for (int v = 0; v < n->parameter_count && sizes > 1; v++) {
    double least = parameters[v] > 1 ? least_size(c, alone, v, wanted) : 1;
    if (least > 1)
      require_lengths(n, leaf, parameters, v, fmin(least, parameters[v] - 1), &test);
    if (only_repeats(n, leaf, v))
      smallest = shrunk(n, smallest, v, least_size(c, smallest, v, wanted));
    if (least >= COMMON_SIZE)
      *neglected =
          shrunk(n, *neglected ? *neglected : parameters, v, fmin(least * 2 / 3, 2 * COMMON_SIZE));
  }
  if (least_side >= MEDIUM_SIZE)
    *neglected = shrunk(n, parameters, ALL_SIZES, fmin(least_side, LARGEST_MEDIUM) / 2);
  test.at[0] = product_of(n, leaf, &counters, smallest);
  /* Many sweeps do not make up for a grid that is too small. */
  variable_list space = space_of(n, leaf);
  if (space.count > 1 && space.count < counters.count)
    PUSH(n->arena, test, product_of(n, leaf, &space, smallest));
  return test;
}

size_test sizes_least_test(nest *n, const machine *m) {
  const node *leaf = heaviest_in_source(n, m, shape_usual_sizes(n));
  variable_list counters = tree_counters(n, leaf);
  size_condition c = product_of(n, leaf, &counters, shape_usual_sizes(n));
  c.least = lround(fmin((double)c.least, 4 * call_cycles(n) / leaf->statement->ops.count));
  size_test test = {0};
  PUSH(n->arena, test, c);
  return test;
}
