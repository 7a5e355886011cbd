/* Memory that a loop allocates for one iteration: a variable-length array, a block from malloc, or
   an automatic array or temporary in Fortran. It becomes a local, and has no address any more. */
#include "lift/lifter.h"

#include "nest/footprint.h"
#include "nest/local.h"

#include <limits.h>

enum { NO_BLOCK = -1, ESCAPES = -2 };

void source_allocate(source *s, int input) {
  s->ops.at[input].pointer = true;
  s->ops.at[input].fresh = s->loop - TOP_LEVEL + 1;
}

/* The block that an operation points into, given those of the earlier ones. */
static int block_of(const source *s, int at, const int *blocks) {
  const op *o = &s->ops.at[at].op;
  int in[OP_ARGUMENTS];
  for (int i = 0; i < OP_ARGUMENTS; i++)
    in[i] = o->arg[i] == NO_OP || (i && o->code == OP_CARRY) ? NO_BLOCK : blocks[o->arg[i]];
  if (s->ops.at[at].fresh)
    return at;
  if (o->code == OP_LOAD || (in[0] == NO_BLOCK && in[1] == NO_BLOCK && in[2] == NO_BLOCK))
    return NO_BLOCK;
  if (o->code == OP_SELECT)
    return in[1] == in[2] ? in[1] : ESCAPES;
  if (o->code == OP_STORE)
    return in[1] != NO_BLOCK && source_is_live_store(s, at) ? ESCAPES : NO_BLOCK;
  if (opcode_is_comparison(o->code) || (o->code == OP_SUBTRACT && in[1] != NO_BLOCK))
    return in[0] == in[1] || op_is_zero(&s->ops.at[o->arg[1]].op) ? NO_BLOCK : ESCAPES;
  bool moves = o->code == OP_ADD || o->code == OP_SUBTRACT || o->code == OP_CARRY ||
               o->code == OP_EXIT || (o->code == OP_CONVERT && o->type != T_BOOL);
  return moves && in[1] == NO_BLOCK && scalar_is_integer(o->type) &&
                 scalar_bytes(o->type) == sizeof(void *)
             ? in[0]
             : ESCAPES;
}

/* Whether the operation's use of a block, if any, shows in the references to its array. */
static bool is_plain_use(const lifter *l, int at, const int *blocks) {
  const op *o = &lift_op(l, at)->op;
  const op_facts *facts = &l->ops[at];
  if (o->code == OP_CARRY)
    return blocks[o->arg[1]] == blocks[at];
  if (!opcode_is_memory(o->code) || blocks[o->arg[0]] == NO_BLOCK)
    return true;
  if ((facts->invariant_progress != UNSEEN && facts->invariant != NO_OP) || facts->first > 1)
    return false;
  int base = facts->address ? l->addresses.at[facts->address - 1].base : NO_ATOM;
  return base == NO_ATOM || (base < DATA_ATOM && l->nest->variables.at[base].invariant ==
                                                     l->ops[blocks[o->arg[0]]].invariant);
}

/* The first operation that needs a block's address, or NO_OP. */
static int find_escape(lifter *l) {
  const source *s = l->source;
  int *blocks = NEW_ARRAY(l->arena, int, s->ops.count);
  for (int at = 0; at < s->ops.count; at++)
    if ((blocks[at] = block_of(s, at, blocks)) == ESCAPES)
      return at;
  for (int at = 0; at < s->ops.count; at++)
    if (!is_plain_use(l, at, blocks))
      return at;
  return NO_OP;
}

/* A local's subscripts name its cells, so the source's must stay within their rows. */
static void assume_within_rows(lifter *l, reference r, const nest_array *array) {
  domain where = footprint_domain(l->nest, r);
  for (int d = 0; d + 1 < array->rank; d++) {
    affine subscript = reference_memref(r)->subscripts[d];
    affine end = affine_offset(subscript, d ? 1 : scalar_bytes(reference_op(r)->type));
    const array_stride *own = &array->strides[d];
    assumption fits = {.where = where, .high = LONG_MAX};
    PUSH(l->arena, fits.terms, (range_term){own[1].invariant, affine_constant(own[1].bytes)});
    PUSH(l->arena, fits.terms, (range_term){own->invariant, affine_scale(end, -own->bytes)});
    PUSH(l->arena, l->nest->assumptions, fits);
    lift_assume(l, &where, subscript);
    l->nest->guessed = true;
  }
}

static bool make_local(lifter *l, int number, int loop) {
  nest *n = l->nest;
  nest_array array = n->arrays.at[number];
  variable_list counters = lift_counters(l, loop);
  reference_list references = depend_list(n, n->root, number);
  if (!local_can_replace(n, &references, counters.count))
    return !references.count;
  EACH (r, references) {
    variable_list around = tree_counters(n, r->leaf);
    bool is_inside = !counters.count;
    EACH (counter, around)
      is_inside = is_inside || *counter == counters.at[counters.count - 1];
    if (!is_inside)
      return false;
    assume_within_rows(l, *r, &array);
  }
  int local = nest_add_local(n, array.name, reference_op(references.at[0])->type,
                             counters.count + array.rank);
  node_list leaves = tree_statements(n, n->root);
  EACH (leaf, leaves)
    local_redirect(n, *leaf, number, local, &counters);
  n->arrays.at[number].written = false;
  n->arrays.at[number].name = lift_name(l, "allocated");
  return true;
}

static bool localise(lifter *l, int block) {
  int count = 0;
  bool done = true;
  for (int number = 0; number < l->nest->arrays.count; number++) {
    const nest_array *array = &l->nest->arrays.at[number];
    if (array->kind == ARRAY_MEMORY && array->base == lift_invariant(l, block))
      done &= !count++ && make_local(l, number, lift_op(l, block)->fresh - 1 + TOP_LEVEL);
  }
  return done;
}

void lift_temporaries(lifter *l) {
  int trouble = NO_OP;
  bool any = false;
  for (int at = 0; at < l->source->ops.count; at++)
    if (lift_op(l, at)->fresh) {
      any = true;
      trouble = localise(l, at) ? trouble : at;
    }
  trouble = any && trouble == NO_OP ? find_escape(l) : trouble;
  if (trouble != NO_OP)
    lift_refuse(l, lift_op(l, trouble)->line,
                "it allocates memory that is more than a plain array for one iteration; allocate "
                "it before the nest");
}
