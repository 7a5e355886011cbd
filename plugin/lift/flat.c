/* A loop that goes through a whole array at once, as a copy between time steps does, runs off the
   end of the rows that the other loops see. It becomes a loop for each of their dimensions. */
#include "lift/lifter.h"

#include "base/number.h"
#include "nest/statement.h"
#include "nest/tree.h"

/* The degree of a distance from an array's start, such as the size of a std::vector. */
enum { WHOLE = 100 };

typedef struct {
  lifter *lifter;
  nest *nest;
  node *loop;
  const statement *statement;
  affine above_first; /* the counter less its first value */
  int count;          /* the invariant with the number of iterations */
  long multiple;      /* a constant that divides it */
  nest_array model;   /* the array whose dimensions are taken */
  long step;          /* by which the counter moves through it */
  int levels;         /* the dimensions that the loop crosses */
} flat_loop;

static long step_of(const flat_loop *f, const memref *ref) {
  return affine_factor(ref->subscripts, f->loop->counter);
}

static int degree_of(const flat_loop *f, int invariant, int depth) {
  const op *o = &f->nest->invariants.ops.at[invariant];
  EACH (ref, f->statement->refs)
    if (f->nest->arrays.at[ref->array].base == invariant)
      return WHOLE;
  if (!depth || !opcode_is_arithmetic(o->code) || o->code == OP_SELECT)
    return o->code != OP_CONSTANT;
  long a = degree_of(f, o->arg[0], depth - 1);
  long b = o->arg[1] == NO_OP ? 0 : degree_of(f, o->arg[1], depth - 1);
  return (int)lesser(WHOLE, o->code == OP_MULTIPLY ? a + b : greater(a, b));
}

static int stride_degree(const flat_loop *f, const array_stride *stride) {
  enum { DEEPEST = 10 };
  return stride->invariant == NO_OP ? 0 : degree_of(f, stride->invariant, DEEPEST);
}

static bool crosses(const flat_loop *f, const memref *ref, int d) {
  const array_stride *stride = &f->nest->arrays.at[ref->array].strides[d];
  int degree = stride_degree(f, &(array_stride){1, f->count});
  if (!stride->bytes || !nest_is_invariant(f->nest, &ref->subscripts[d]))
    return false;
  if (stride->invariant != NO_OP || degree == WHOLE)
    return degree > stride_degree(f, stride);
  long bytes = f->multiple * step_of(f, ref);
  return bytes % stride->bytes == 0 && (degree || bytes > stride->bytes);
}

static int apply(nest *n, opcode code, int a, int b) {
  return graph_apply(&n->invariants, code, opcode_is_comparison(code) ? T_BOOL : T_I64, a, b);
}

static int constant(nest *n, long value) { return graph_constant(&n->invariants, T_I64, value); }

static bool find_count(flat_loop *f) {
  nest *n = f->nest;
  int counter = f->loop->counter;
  const affine *upper = NULL;
  int bounds = 0;
  EACH (condition, f->statement->domain) {
    bounds += nest_uses(n, condition, counter);
    if (affine_factor(condition, counter) < 0)
      upper = condition;
    else if (affine_factor(condition, counter) == 1)
      f->above_first = *condition;
  }
  if (bounds != 2 || !upper || f->above_first.count != 1)
    return false;
  long scale = -affine_factor(upper, counter);
  affine room = affine_offset(affine_add(*upper, scale, f->above_first), scale);
  poly scaled = poly_from_affine(n, room);
  if (!poly_is_invariant(&scaled))
    return false;
  f->count = apply(n, OP_DIVIDE, poly_invariant(n, &scaled), constant(n, scale));
  EACH (m, scaled.terms)
    f->multiple = scale == 1 ? common_divisor(f->multiple, m->factor) : 1;
  return f->multiple > 0;
}

/* Whether the counter does nothing but move references forward. */
static bool only_walks(const flat_loop *f) {
  const nest *n = f->nest;
  int counter = f->loop->counter;
  bool walks = !n->variables.at[counter].flag;
  EACH (index, f->statement->indices)
    walks &= !nest_uses(n, index, counter);
  EACH (ref, f->statement->refs) {
    const nest_array *array = &n->arrays.at[ref->array];
    EACH (condition, ref->conditions)
      walks &= !nest_uses(n, condition, counter);
    for (int d = 0; d < array->rank; d++)
      walks &= !nest_uses(n, &ref->subscripts[d], counter) ||
               (!d && array->kind == ARRAY_MEMORY && !ref->scattered && step_of(f, ref) > 0 &&
                !nest_uses_in_floor(n, ref->subscripts, counter));
  }
  return walks;
}

static bool walks_array(const flat_loop *f, const memref *ref) {
  return f->nest->arrays.at[ref->array].kind == ARRAY_MEMORY && step_of(f, ref);
}

static bool choose_model(flat_loop *f) {
  EACH (ref, f->statement->refs) {
    const nest_array *array = &f->nest->arrays.at[ref->array];
    int levels = 0;
    while (walks_array(f, ref) && levels + 1 < array->rank && crosses(f, ref, levels + 1))
      levels++;
    if (array->written && levels > f->levels) {
      f->model = *array;
      f->step = step_of(f, ref);
      f->levels = levels;
    }
  }
  bool alike = f->levels > 0;
  EACH (ref, f->statement->refs) {
    const nest_array *array = &f->nest->arrays.at[ref->array];
    for (int d = 1; d <= f->levels && walks_array(f, ref) && array->rank > 1; d++)
      alike &= d < array->rank && crosses(f, ref, d);
  }
  return alike;
}

static void require(nest *n, int condition) { lift_assume_invariant(n, condition, true); }

static int stride_bytes(nest *n, const array_stride *stride) {
  int bytes = constant(n, stride->bytes);
  return stride->invariant == NO_OP
             ? bytes
             : apply(n, OP_MULTIPLY, graph_convert(&n->invariants, T_I64, stride->invariant),
                     bytes);
}

/* In terms of the parameters that the other loops have. */
static poly poly_of(nest *n, int invariant) {
  op o = n->invariants.ops.at[invariant];
  if (o.code == OP_CONSTANT)
    return poly_constant(n->arena, o.value);
  if (o.code == OP_ADD)
    return poly_add(n->arena, poly_of(n, o.arg[0]), 1, poly_of(n, o.arg[1]));
  if (o.code == OP_MULTIPLY && n->invariants.ops.at[o.arg[1]].code == OP_CONSTANT)
    return poly_scale(n->arena, poly_of(n, o.arg[0]), n->invariants.ops.at[o.arg[1]].value);
  EACH (v, n->variables)
    if (v->kind == VARIABLE_PARAMETER && o.code == OP_CONVERT && v->invariant == o.arg[0])
      return poly_atom(n, (int)(v - n->variables.at));
  return poly_atom(n, nest_parameter(n, invariant));
}

/* A positive quotient that leaves no remainder. */
static affine exact_quotient(nest *n, int whole, int part) {
  int quotient = apply(n, OP_DIVIDE, whole, part);
  require(n, apply(n, OP_LESS, constant(n, 0), quotient));
  require(n, apply(n, OP_EQUAL, apply(n, OP_MULTIPLY, quotient, part), whole));
  op divisor = n->invariants.ops.at[part];
  poly terms = divisor.code == OP_CONSTANT && divisor.value ? poly_of(n, whole) : poly_broken();
  if (terms.broken || !poly_divide(n->arena, &terms, divisor.value))
    terms = poly_of(n, quotient);
  return poly_to_affine(n, &terms);
}

static void add_subscripts(nest *n, int number, int rank) {
  node_list leaves = tree_statements(n, n->root);
  EACH (leaf, leaves) {
    statement *wider = statement_derive(n, (*leaf)->statement);
    CLONE_LIST(n->arena, wider->refs);
    EACH (ref, wider->refs)
      if (ref->array == number) {
        affine *subscripts = NEW_ARRAY(n->arena, affine, rank);
        subscripts[0] = ref->subscripts[0];
        ref->subscripts = subscripts;
      }
    (*leaf)->statement = wider;
  }
  n->arrays.at[number].rank = rank;
}

/* An array with no rows of its own takes the model's. Others must have the same. */
static void match_model(const flat_loop *f, int number, long step) {
  nest *n = f->nest;
  nest_array *array = &n->arrays.at[number];
  bool takes = array->rank == 1;
  if (takes)
    add_subscripts(n, number, f->levels + 1);
  for (int d = 1; d <= f->levels; d++) {
    int cells = apply(n, OP_DIVIDE, stride_bytes(n, &f->model.strides[d]), constant(n, f->step));
    int bytes = step == f->step ? stride_bytes(n, &f->model.strides[d])
                                : apply(n, OP_MULTIPLY, cells, constant(n, step));
    op known = n->invariants.ops.at[bytes];
    if (takes)
      array->strides[d] =
          known.code == OP_CONSTANT ? (array_stride){known.value, NO_OP} : (array_stride){1, bytes};
    else if (bytes != stride_bytes(n, &array->strides[d]))
      require(n, apply(n, OP_EQUAL, bytes, stride_bytes(n, &array->strides[d])));
  }
}

/* Constant rows were cut where the middle of the flat loop falls; now its start is what counts. */
static void start_in_first_row(const flat_loop *f, const nest_array *array, affine *subscripts) {
  long start = subscripts[0].constant -
               affine_factor(subscripts, f->loop->counter) * f->above_first.constant;
  for (int d = 1; d <= f->levels && array->strides[d].invariant == NO_OP; d++) {
    long below = array->strides[d - 1].bytes;
    long rows = floor_divide(start * below, array->strides[d].bytes);
    if (array->strides[d].bytes % below)
      return;
    subscripts[d - 1].constant -= rows * (array->strides[d].bytes / below);
    start = subscripts[d].constant += rows;
  }
}

static void move_along(const flat_loop *f, memref *ref, const int *counters) {
  const nest_array *array = &f->nest->arrays.at[ref->array];
  affine *subscripts = arena_copy(f->nest->arena, ref->subscripts, array->rank * sizeof(affine));
  start_in_first_row(f, array, subscripts);
  for (int d = 1; d <= f->levels; d++)
    subscripts[d] = affine_add(subscripts[d], 1, affine_variable(counters[d]));
  ref->subscripts = subscripts;
}

static void split(const flat_loop *f) {
  nest *n = f->nest;
  EACH (ref, f->statement->refs)
    if (walks_array(f, ref))
      match_model(f, ref->array, step_of(f, ref));
  node *leaf = f->loop->body.at[0];
  statement *s = statement_derive(n, leaf->statement);
  CLONE_LIST(n->arena, s->refs);
  s->domain = (domain){0};
  EACH (condition, f->statement->domain)
    if (!affine_factor(condition, f->loop->counter))
      domain_require(n->arena, &s->domain, *condition);
  int counters[MAX_RANK];
  for (int d = f->levels; d > 0; d--) {
    counters[d] = nest_add_counter(n);
    tree_wrap(n, f->loop,
              tree_new_loop(n, lift_name(f->lifter, f->loop->name), counters[d], f->loop->line));
  }
  EACH (ref, s->refs)
    if (walks_array(f, ref))
      move_along(f, ref, counters);
  int step = constant(n, f->step);
  for (int d = f->levels; d >= 0; d--) {
    affine place = d ? affine_variable(counters[d]) : f->above_first;
    affine extent = exact_quotient(n,
                                   d == f->levels ? apply(n, OP_MULTIPLY, f->count, step)
                                                  : stride_bytes(n, &f->model.strides[d + 1]),
                                   d ? stride_bytes(n, &f->model.strides[d]) : step);
    domain_require(n->arena, &s->domain, place);
    domain_require(n->arena, &s->domain, affine_offset(affine_subtract(extent, place), -1));
  }
  leaf->statement = s;
  n->guessed = true;
}

void lift_flat_loops(lifter *l) {
  nest *n = l->nest;
  node_list loops = n->premises ? (node_list){0} : tree_loops(n, n->root);
  EACH (loop, loops) {
    flat_loop f = {.lifter = l, .nest = n, .loop = *loop};
    f.statement = (*loop)->body.count == 1 ? (*loop)->body.at[0]->statement : NULL;
    if (f.statement && loops.count > tree_path(n, *loop).count && only_walks(&f) &&
        find_count(&f) && choose_model(&f))
      split(&f);
  }
}
