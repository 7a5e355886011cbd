#include "nest/prefix.h"

#include "nest/statement.h"

enum { MOST_OPERATIONS = 150, TRIALS = 40 };

int prefix_load_of(nest *n, reference store) {
  const statement *s = store.leaf->statement;
  const op *own = reference_op(store);
  int counter = store.leaf->parent->counter;
  for (int at = 0; own->code == OP_STORE && own->guard == NO_OP && at < store.op; at++) {
    const op *o = &s->ops.at[at];
    if (o->code != OP_LOAD || o->type != own->type)
      continue;
    memref next = memref_substitute(n, statement_ref(s, o), counter,
                                    affine_offset(affine_variable(counter), 1));
    if (memref_same_cell(n, &next, reference_memref(store)))
      return at;
  }
  return NO_OP;
}

/* Whether the pair is all that links the iterations, and nothing in its own reads a stored cell. */
static bool is_only_link(nest *n, const node *leaf, const prefix *p) {
  domain later = depend_carried(n, leaf->parent);
  reference_list references = depend_list(n, leaf, NO_OP);
  EACH (a, references)
    EACH (b, references) {
      if (!reference_writes(*a) || reference_memref(*a)->array != reference_memref(*b)->array)
        continue;
      bool is_link = a->op == p->store && (b->op == p->load || b->op == p->store);
      if (b->op > a->op || (!is_link && depend_references(n, *a, *b, &later)))
        return false;
    }
  return true;
}

typedef struct {
  nest *nest;
  statement *to;
  prefix *prefix;
  bool *follows; /* from x */
  bool failed;
} derivation;

static bool is_harmless(const statement *s, const op *o) {
  if (o->code == OP_STORE)
    return o->arg[0] == NO_OP && o->guard == NO_OP;
  const op *arguments[OP_ARGUMENTS];
  ops_arguments(s->ops.at, o, arguments);
  return !op_can_trap(o, arguments);
}

/* A wrong forecast must do no harm before it is found out. */
static void find_followers(derivation *d) {
  const statement *s = d->to;
  prefix *p = d->prefix;
  d->follows = NEW_ARRAY(d->nest->arena, bool, s->ops.count);
  d->follows[p->load] = true;
  for (int at = p->load + 1; at < s->ops.count; at++) {
    const op *o = &s->ops.at[at];
    d->follows[at] |= op_reads_marked(o, d->follows);
    d->failed |= d->follows[at] && !is_harmless(s, o);
    if (d->follows[at] && scalar_bytes(o->type) > scalar_bytes(p->type))
      p->type = scalar_integer(scalar_bytes(o->type), true);
  }
}

static int append(derivation *d, opcode code, int a, int b) {
  scalar type = code == OP_NOT || code == OP_AND || code == OP_OR ? T_BOOL : d->prefix->type;
  return statement_append(d->nest, d->to, op_make(code, type, a, b, NO_OP));
}

static int combine(derivation *d, opcode code, int maybe, int value) {
  return maybe == NO_OP ? value : append(d, code, maybe, value);
}

static int operand(derivation *d, int at) {
  return d->to->ops.at[at].type == d->prefix->type ? at : append(d, OP_CONVERT, at, NO_OP);
}

static int either(derivation *d, int test, int yes, int no) {
  return statement_append(d->nest, d->to, op_make(OP_SELECT, d->prefix->type, test, yes, no));
}

static prefix_form form_of(derivation *d, int at);

/* Which of two arguments follows from x. */
static int following(derivation *d, const int *pair) {
  d->failed |= d->follows[pair[0]] == d->follows[pair[1]];
  return d->follows[pair[1]];
}

static prefix_form form_of_sum(derivation *d, op o) {
  int which = following(d, o.arg);
  prefix_form f = form_of(d, o.arg[which]);
  int amount = operand(d, o.arg[!which]);
  if (o.code == OP_SUBTRACT)
    amount = append(d, OP_NEGATE, amount, NO_OP);
  f.step = combine(d, OP_ADD, f.step, amount);
  f.bound = f.bound == NO_OP ? NO_OP : append(d, OP_ADD, f.bound, amount);
  return f;
}

static prefix_form form_of_extreme(derivation *d, opcode choice, const int *pair) {
  int which = following(d, pair);
  prefix_form f = form_of(d, pair[which]);
  d->prefix->choice = choice;
  f.bound = combine(d, choice, f.bound, operand(d, pair[!which]));
  return f;
}

/* Whether a test of x turns true as x grows. */
static bool rises(const derivation *d, int test) {
  const op *o = &d->to->ops.at[test];
  if (o->code == OP_NOT)
    return !rises(d, o->arg[0]);
  if (o->code == OP_AND || o->code == OP_OR)
    return rises(d, o->arg[!d->follows[o->arg[0]]]);
  return !d->follows[o->arg[0]];
}

static prefix_form form_of_restart(derivation *d, op o) {
  int which = following(d, o.arg + 1);
  prefix_form f = form_of(d, o.arg[1 + which]);
  int test = which ? o.arg[0] : append(d, OP_NOT, o.arg[0], NO_OP);
  int value = operand(d, o.arg[2 - which]);
  f.bound = f.bound == NO_OP ? value : either(d, test, value, f.bound);
  f.restart = combine(d, OP_OR, f.restart, test);
  return f;
}

static int or_else(derivation *d, int at, long constant) {
  return at != NO_OP
             ? at
             : statement_append(d->nest, d->to, op_leaf(OP_CONSTANT, d->prefix->type, constant));
}

static prefix_form form_of_either(derivation *d, op o) {
  prefix_form yes = form_of(d, o.arg[1]);
  prefix_form no = form_of(d, o.arg[2]);
  prefix_form f = {NO_OP, NO_OP, NO_OP};
  long none = opcode_neutral(d->prefix->choice, d->prefix->type) / 2;
  if (yes.step != NO_OP || no.step != NO_OP) {
    yes.step = or_else(d, yes.step, 0);
    f.step = either(d, o.arg[0], yes.step, or_else(d, no.step, 0));
  }
  if (yes.bound != NO_OP || no.bound != NO_OP) {
    yes.bound = or_else(d, yes.bound, none);
    f.bound = either(d, o.arg[0], yes.bound, or_else(d, no.bound, none));
  }
  d->failed |= yes.restart != NO_OP || no.restart != NO_OP;
  return f;
}

static prefix_form form_of(derivation *d, int at) {
  op o = d->to->ops.at[at];
  d->failed |= d->to->ops.count > 2 * MOST_OPERATIONS;
  if (d->failed || at == d->prefix->load)
    return (prefix_form){NO_OP, NO_OP, NO_OP};
  if (o.code == OP_CONVERT)
    return form_of(d, o.arg[0]);
  if (o.code == OP_ADD || o.code == OP_SUBTRACT)
    return form_of_sum(d, o);
  if (o.code == OP_MIN || o.code == OP_MAX)
    return form_of_extreme(d, o.code, o.arg);
  d->failed = o.code != OP_SELECT;
  if (d->failed)
    return form_of(d, at);
  if (d->follows[o.arg[0]])
    return form_of_extreme(d, rises(d, o.arg[0]) == d->follows[o.arg[1]] ? OP_MAX : OP_MIN,
                           o.arg + 1);
  return d->follows[o.arg[1]] && d->follows[o.arg[2]] ? form_of_either(d, o)
                                                      : form_of_restart(d, o);
}

/* The constants that the operations give if whatever they start from is a small number. */
static void try_out(const statement *s, unsigned trial, op *values) {
  for (int at = 0; at < s->ops.count; at++) {
    op o = s->ops.at[at];
    const op *arguments[OP_ARGUMENTS];
    ops_arguments(values, &o, arguments);
    int same = op_simplify(&o, arguments);
    values[at] = same != NO_OP ? values[same] : o;
    trial = trial * 1103515245 + 12345;
    if (values[at].code != OP_CONSTANT)
      values[at] = op_leaf(OP_CONSTANT, o.type, scalar_wrap(o.type, 16 + (trial >> 16) % 8));
  }
}

/* A choice that only looks like an extreme would send most vectors the slow way. */
static bool forecasts_well(nest *n, const statement *s, const prefix *p) {
  op *values = NEW_ARRAY(n->arena, op, s->ops.count);
  const op *store = &s->ops.at[p->store];
  for (unsigned trial = 0; trial < TRIALS; trial++) {
    try_out(s, trial * 7919, values);
    const prefix_form *f = &p->form;
    unsigned long step = f->step == NO_OP ? 0 : values[f->step].value;
    long x = scalar_wrap(p->type, (long)(values[p->load].value + step));
    long bound = f->bound == NO_OP ? x : values[f->bound].value;
    if ((f->restart != NO_OP && values[f->restart].value) || (p->choice == OP_MIN && bound < x) ||
        (p->choice == OP_MAX && bound > x))
      x = bound;
    if (scalar_wrap(store->type, x) != values[store->arg[1]].value)
      return false;
  }
  return true;
}

static const prefix *derive(nest *n, const statement *s, prefix p) {
  derivation d = {n, statement_derive(n, s), &p, NULL, false};
  const op *store = &s->ops.at[p.store];
  CLONE_LIST(n->arena, d.to->ops);
  p.type = scalar_integer(scalar_bytes(store->type), true);
  find_followers(&d);
  p.is_copy = !d.follows[store->arg[1]];
  if (!p.is_copy) {
    d.failed |= !scalar_is_integer(store->type);
    p.form = form_of(&d, store->arg[1]);
    if (d.failed || !forecasts_well(n, d.to, &p))
      return NULL;
  }
  d.to->ops.at[p.load] = op_leaf(OP_CONSTANT, store->type, 0);
  p.statement = d.to;
  return d.failed ? NULL : arena_copy(n->arena, &p, sizeof p);
}

static const prefix *find_prefix(nest *n, const node *leaf) {
  const statement *s = leaf->statement;
  for (int at = 0; at < s->ops.count && s->ops.count <= MOST_OPERATIONS; at++) {
    prefix p = {.load = prefix_load_of(n, (reference){leaf, at}), .store = at};
    if (p.load == NO_OP || !is_only_link(n, leaf, &p))
      continue;
    arena *own = n->arena;
    n->arena = n->lasting;
    const prefix *found = derive(n, s, p);
    n->arena = own;
    return found;
  }
  return NULL;
}

const prefix *prefix_find(nest *n, const node *leaf) {
  static const prefix none;
  if (leaf->parent->lanes == 1)
    return NULL;
  int key[] = {leaf->statement->id, leaf->parent->counter};
  table_value *known = table_slot(n->lasting, &n->prefixes, key, sizeof key);
  if (!known->pointer) {
    const prefix *found = find_prefix(n, leaf);
    known->pointer = (void *)(found ? found : &none);
  }
  return known->pointer == &none ? NULL : known->pointer;
}
