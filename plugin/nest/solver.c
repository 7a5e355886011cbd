#include "nest/solver.h"

#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <limits.h>
#include <string.h>

enum {
  MAX_COLUMNS = 96,
  MAX_ROWS = 256,
  OPERATIONS_PER_QUESTION = 200000,
  WORK_PER_QUESTION = 100 /* isl's fixed cost, in cells */
};

/* A question's conditions, with those that define its floors, and the variables in them. */
typedef struct {
  domain rows;
  int variables[MAX_COLUMNS], columns;
  bool too_large;
} problem;

struct solver {
  arena *arena;
  isl_ctx *isl;
  long spent, limit;
  table empty, shadows;
  affine_key key;
  affine rows[MAX_ROWS];
};

solver *solver_new(void) {
  arena *a = arena_new();
  solver *s = NEW(a, solver);
  s->arena = a;
  s->isl = isl_ctx_alloc();
  isl_options_set_on_error(s->isl, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(s->isl, OPERATIONS_PER_QUESTION);
  s->limit = LONG_MAX;
  return s;
}

void solver_release(solver *s) {
  isl_ctx_free(s->isl);
  arena_free(s->arena);
}

void solver_allow(nest *n, long work) { n->solver->limit = n->solver->spent + work; }
bool solver_exhausted(const nest *n) { return n->solver->spent > n->solver->limit; }
long solver_spent(const nest *n) { return n->solver->spent; }

static int column_of(const problem *p, int variable) {
  for (int i = 0; i < p->columns; i++)
    if (p->variables[i] == variable)
      return i;
  return -1;
}

static void add_row(nest *n, problem *p, affine row);

static affine primed_like(const nest *n, affine e, int variable) {
  affine result = affine_constant(e.constant);
  for (int i = 0; i < e.count; i++) {
    affine term = affine_variable(e.variable[i]);
    if (variable >= PRIME && !nest_is_invariant(n, &term))
      term = affine_variable(e.variable[i] + PRIME);
    result = affine_add(result, e.factor[i], term);
  }
  return result;
}

static void add_column(nest *n, problem *p, int variable) {
  if (column_of(p, variable) >= 0)
    return;
  if (p->columns == MAX_COLUMNS) {
    p->too_large = true;
    return;
  }
  p->variables[p->columns++] = variable;
  const nest_variable *v = &n->variables.at[variable % PRIME];
  if (v->kind != VARIABLE_FLOOR)
    return;
  affine remainder =
      affine_add(primed_like(n, v->numerator, variable), -v->divisor, affine_variable(variable));
  add_row(n, p, remainder);
  add_row(n, p, affine_subtract(affine_constant(v->divisor - 1), remainder));
}

static void add_row(nest *n, problem *p, affine row) {
  if (row.broken || p->rows.count == p->rows.room) {
    p->too_large = true;
    return;
  }
  domain_require(n->arena, &p->rows, row);
  for (int i = 0; i < row.count; i++)
    add_column(n, p, row.variable[i]);
}

/* The problem lives in the solver's own rows, until the next one is posed. */
static problem pose(nest *n, const domain *const parts[], int count) {
  problem p = {.rows = {n->solver->rows, 0, MAX_ROWS}};
  for (int i = 0; i < count; i++)
    EACH (row, *parts[i])
      add_row(n, &p, *row);
  return p;
}

static table_value *remembered(solver *s, table *answers, const problem *p,
                               const variable_list *kept) {
  s->key.count = 0;
  affine_key_add(s->arena, &s->key, p->rows.at, p->rows.count);
  for (int i = 0; kept && i < p->columns; i++)
    EACH (variable, *kept)
      if (*variable == p->variables[i])
        PUSH(s->arena, s->key, *variable);
  return table_slot(s->arena, answers, s->key.at, s->key.count * sizeof *s->key.at);
}

static isl_mat *set_cell(isl_mat *m, int row, int column, long value) {
  if (value == (int)value)
    return isl_mat_set_element_si(m, row, column, (int)value);
  return isl_mat_set_element_val(m, row, column, isl_val_int_from_si(isl_mat_get_ctx(m), value));
}

/* Charges the budget. Returns NULL past it, which isl passes on as an error. */
static isl_basic_set *to_isl(solver *s, const problem *p) {
  if (p->too_large || s->spent > s->limit)
    return NULL;
  s->spent += WORK_PER_QUESTION + (long)p->rows.count * p->columns;
  isl_ctx_reset_operations(s->isl);
  isl_mat *m = isl_mat_add_zero_rows(isl_mat_alloc(s->isl, 0, p->columns + 1), p->rows.count);
  for (int r = 0; r < p->rows.count; r++) {
    const affine *row = &p->rows.at[r];
    m = set_cell(m, r, 0, row->constant);
    for (int i = 0; i < row->count; i++)
      m = set_cell(m, r, 1 + column_of(p, row->variable[i]), row->factor[i]);
  }
  return isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(s->isl, 0, p->columns), isl_mat_alloc(s->isl, 0, p->columns + 1), m,
      isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div);
}

bool solver_disjoint(nest *n, const domain *const parts[], int count) {
  enum { UNKNOWN, EMPTY, INHABITED };
  solver *s = n->solver;
  problem p = pose(n, parts, count);
  if (p.too_large)
    return false;
  table_value *known = remembered(s, &s->empty, &p, NULL);
  /* Most empty sets have two conditions that contradict each other outright. */
  if (known->number == UNKNOWN && domain_excludes(&p.rows, &p.rows))
    known->number = EMPTY;
  if (known->number == UNKNOWN) {
    isl_basic_set *set = to_isl(s, &p);
    isl_bool empty = isl_basic_set_is_empty(set);
    isl_basic_set_free(set);
    if (empty != isl_bool_error)
      known->number = empty ? EMPTY : INHABITED;
  }
  return known->number == EMPTY;
}

bool solver_empty(nest *n, const domain *d) { return solver_disjoint(n, &d, 1); }

bool solver_implies(nest *n, const domain *d, affine condition) {
  if (!condition.broken && !condition.count && condition.constant >= 0)
    return true;
  affine opposite = affine_complement(condition);
  const domain *parts[] = {d, &(domain){&opposite, 1, 1}};
  return domain_lists(d, &condition) || solver_disjoint(n, parts, 2);
}

static bool is_kept(const nest *n, int variable, const variable_list *kept) {
  const nest_variable *v = &n->variables.at[variable];
  bool listed = v->kind != VARIABLE_COUNTER;
  EACH (other, *kept)
    listed |= *other == variable;
  for (int i = 0; v->kind == VARIABLE_FLOOR && i < v->numerator.count; i++)
    listed &= is_kept(n, v->numerator.variable[i], kept) &&
              v->numerator.variable[i] != (kept->count ? kept->at[kept->count - 1] : NO_VARIABLE);
  return listed;
}

static affine read_row(isl_mat *m, int row, const problem *p) {
  affine result = affine_constant(0);
  for (int column = 0; column <= p->columns; column++) {
    isl_val *cell = isl_mat_get_element_val(m, row, column);
    bool fits = cell && isl_val_cmp_si(cell, LONG_MAX) < 0 && isl_val_cmp_si(cell, LONG_MIN) > 0;
    long value = fits ? isl_val_get_num_si(cell) : 0;
    isl_val_free(cell);
    if (value)
      result = affine_add(result, value,
                          column ? affine_variable(p->variables[column - 1]) : affine_constant(1));
    result.broken |= !fits;
  }
  return result;
}

static domain from_isl(arena *a, isl_basic_set *set, const problem *p) {
  domain d = {0};
  isl_mat *equal =
      isl_basic_set_equalities_matrix(set, isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div);
  isl_mat *unequal =
      isl_basic_set_inequalities_matrix(set, isl_dim_cst, isl_dim_set, isl_dim_param, isl_dim_div);
  if (!equal || !unequal || isl_basic_set_dim(set, isl_dim_div) != 0)
    domain_require(a, &d, (affine){.broken = true});
  for (int row = 0; row < isl_mat_rows(equal); row++)
    domain_require_zero(a, &d, read_row(equal, row, p));
  for (int row = 0; row < isl_mat_rows(unequal); row++)
    domain_require(a, &d, read_row(unequal, row, p));
  isl_mat_free(equal);
  isl_mat_free(unequal);
  isl_basic_set_free(set);
  return d;
}

static void drop_column(problem *p, int column) {
  p->columns--;
  memmove(&p->variables[column], &p->variables[column + 1],
          (p->columns - column) * sizeof *p->variables);
}

static isl_basic_set *keep_columns(const nest *n, isl_basic_set *set, problem *p,
                                   const variable_list *kept) {
  for (int column = p->columns - 1; column >= 0; column--)
    if (!is_kept(n, p->variables[column], kept)) {
      set = isl_basic_set_remove_dims(set, isl_dim_set, column, 1);
      drop_column(p, column);
    }
  return isl_basic_set_remove_redundancies(set);
}

domain solver_project(nest *n, const domain *d, const variable_list *kept) {
  solver *s = n->solver;
  problem p = pose(n, &d, 1);
  bool drops = p.too_large;
  for (int column = 0; column < p.columns; column++)
    drops |= !is_kept(n, p.variables[column], kept);
  if (!drops)
    return *d;
  table_value *known = remembered(s, &s->shadows, &p, kept);
  if (known->pointer && !p.too_large)
    return *(const domain *)known->pointer;
  isl_basic_set *set = keep_columns(n, to_isl(s, &p), &p, kept);
  bool answered = set != NULL;
  domain shadow = from_isl(s->arena, set, &p);
  if (answered)
    known->pointer = arena_copy(s->arena, &shadow, sizeof shadow);
  return shadow;
}

domain solver_bounds(nest *n, const domain *d, affine e, const variable_list *kept) {
  domain defined = domain_meet(n->arena, d, &(domain){0});
  domain_require_zero(n->arena, &defined, affine_subtract(e, affine_variable(n->probe)));
  variable_list all = *kept;
  CLONE_LIST(n->arena, all);
  PUSH(n->arena, all, n->probe);
  return solver_project(n, &defined, &all);
}

/* A primed floor may be made of parameters that nothing else mentions. */
static void add_unprimed_columns(nest *n, problem *p, int variable) {
  const nest_variable *v = &n->variables.at[variable % PRIME];
  affine numerator =
      v->kind == VARIABLE_FLOOR ? primed_like(n, v->numerator, variable) : affine_constant(0);
  for (int i = 0; i < numerator.count; i++)
    add_unprimed_columns(n, p, numerator.variable[i]);
  if (variable < PRIME)
    add_column(n, p, variable);
}

static isl_set *uncovered(nest *n, const domain *d, const domain_list *pieces, problem *posed) {
  problem whole = pose(n, &d, 1);
  EACH (piece, *pieces)
    EACH (row, *piece)
      for (int i = 0; i < row->count; i++)
        add_unprimed_columns(n, &whole, row->variable[i]);
  domain shared = domain_meet(n->arena, &whole.rows, &(domain){0});
  isl_set *rest = isl_set_from_basic_set(to_isl(n->solver, &whole));
  EACH (piece, *pieces) {
    problem p = whole;
    memcpy(p.rows.at, shared.at, shared.count * sizeof *shared.at);
    EACH (row, *piece)
      add_row(n, &p, *row);
    isl_set *covered = isl_set_from_basic_set(to_isl(n->solver, &p));
    covered = isl_set_project_out(covered, isl_dim_set, whole.columns, p.columns - whole.columns);
    rest = isl_set_subtract(rest, covered);
    if (isl_set_plain_is_empty(rest) != isl_bool_false)
      break;
  }
  *posed = whole;
  return rest;
}

bool solver_covers(nest *n, const domain *d, const domain_list *pieces) {
  isl_set *rest = uncovered(n, d, pieces, &(problem){0});
  isl_bool empty = isl_set_is_empty(rest);
  isl_set_free(rest);
  return empty == isl_bool_true;
}

bool solver_gaps(nest *n, const domain *d, const domain_list *pieces, domain_list *gaps) {
  problem whole;
  isl_set *rest = uncovered(n, d, pieces, &whole);
  isl_basic_set_list *parts = isl_set_get_basic_set_list(rest);
  isl_size count = isl_basic_set_list_size(parts);
  for (int i = 0; i < count; i++) {
    problem p = whole;
    isl_basic_set *part = isl_basic_set_list_get_at(parts, i);
    if (isl_basic_set_is_empty(part) == isl_bool_true) {
      isl_basic_set_free(part);
      continue;
    }
    part = keep_columns(n, isl_basic_set_remove_divs(part), &p, &(variable_list){0});
    PUSH(n->arena, *gaps, from_isl(n->arena, part, &p));
  }
  isl_basic_set_list_free(parts);
  isl_set_free(rest);
  return count >= 0;
}
