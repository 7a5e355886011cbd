/* The inverse of print.c. Everything is defined before it is used, so each line is checked as it is
   read. */
#include "nest/text.h"

#include "nest/statement.h"
#include "nest/tree.h"
#include "nest/words.h"

#include <limits.h>
#include <string.h>

enum { MOST_BYTES = 4 << 20, MOST_VARIABLES = PRIME / 2, MOST_LOOPS = 2000 };

typedef struct {
  words *words;
  nest *nest;
  node *loop;           /* the innermost that is open, or the root */
  statement *statement; /* the one that takes `ref` and `op` lines, or NULL */
  bool *known;          /* the variables that have a value inside `loop` */
  int depth, loops;
} parser;

static int read_kind(words *w, const char *what, const char *const *kinds) {
  for (int kind = 0; kinds[kind]; kind++)
    if (words_accept(w, kinds[kind]))
      return kind;
  words_unexpected(w, what);
}

static scalar read_type(words *w) {
  for (scalar type = 0; type < T_POINTER; type++)
    if (words_accept(w, scalar_name(type)))
      return type;
  words_unexpected(w, "a type");
}

static opcode read_opcode(words *w) {
  for (opcode code = 0; code < OPCODE_COUNT; code++)
    if (code != OP_CARRY && code != OP_EXIT && words_accept(w, opcode_name(code)))
      return code;
  words_unexpected(w, "an operation");
}

static int read_int(words *w, const char *what) {
  return (int)words_number(w, what, INT_MIN, INT_MAX);
}

static int read_source_line(words *w) {
  words_expect(w, "line");
  return (int)words_number(w, "source line", 0, INT_MAX);
}

static int read_invariant_number(parser *p) {
  const op_list *ops = &p->nest->invariants.ops;
  int number = words_reference(p->words, "invariant", "%", ops->count);
  if (scalar_is_float(ops->at[number].type))
    words_fail(p->words, "invariant %%%d is not an integer", number);
  return number;
}

static int read_factor(parser *p) {
  return words_accept(p->words, "*") ? read_invariant_number(p) : NO_OP;
}

static int read_variable_number(parser *p) {
  int number = words_reference(p->words, "variable", "v", p->nest->variables.count);
  if (number == p->nest->probe)
    words_fail(p->words, "v%d is reserved", number);
  return number;
}

static affine read_affine(parser *p) {
  words *w = p->words;
  words_expect(w, "(");
  affine e = affine_constant(words_number(w, "constant", LONG_MIN, LONG_MAX));
  while (words_at_number(w)) {
    long factor = words_number(w, "factor", LONG_MIN, LONG_MAX);
    int variable = read_variable_number(p);
    if (p->known && !p->known[variable])
      words_fail(w, "v%d has no value here: it needs a loop that is not open", variable);
    e = affine_add(e, factor, affine_variable(variable));
  }
  if (e.broken)
    words_fail(w, "an expression has over %d terms, or a number beyond 2^60", AFFINE_TERMS);
  e.broken = words_accept(w, "broken");
  words_expect(w, ")");
  return e;
}

static domain read_affines(parser *p, const char *label) {
  domain list = {0};
  for (bool more = words_accept(p->words, label); more; more = *p->words->word == '(')
    PUSH(p->nest->arena, list, read_affine(p));
  return list;
}

static alias_facts read_facts(words *w) {
  alias_facts facts;
  words_expect(w, "facts");
  facts.type_class = read_int(w, "type class");
  facts.restrict_base = read_int(w, "restrict base");
  facts.object = read_int(w, "object");
  facts.object_bytes = words_number(w, "object size", 0, LONG_MAX);
  return facts;
}

static int argument_count(const op *o) {
  if (opcode_is_memory(o->code) || o->code == OP_CALL)
    return o->code == OP_STORE ? 2 : 1;
  if (!opcode_is_arithmetic(o->code))
    return 0;
  return o->code < OP_ADD ? 1 : o->code < OP_RECOVER ? 2 : 3;
}

static void check_arguments(parser *p, const op *o) {
  int count = argument_count(o);
  for (int i = 0; i < OP_ARGUMENTS; i++) {
    bool may_follow = (o->code == OP_CALL && i) || (o->code == OP_SQRT && i == 2);
    bool optional = may_follow || (i == 0 && opcode_is_memory(o->code) && p->statement);
    if (!optional && (o->arg[i] != NO_OP) != (i < count))
      words_fail(p->words, "%s takes %d argument%s", opcode_name(o->code), count,
                 count == 1 ? "" : "s");
  }
}

static bool argument_suits(const op *o, int which, const op *ops) {
  scalar type = ops[o->arg[which]].type;
  if (opcode_is_comparison(o->code))
    return o->type == T_BOOL && type == ops[o->arg[0]].type;
  if (which == 0 && opcode_is_memory(o->code))
    return scalar_is_integer(type);
  if (which == 0 && o->code == OP_SELECT)
    return type == T_BOOL;
  if (o->code == OP_SHIFT_LEFT || o->code == OP_SHIFT_RIGHT)
    return scalar_is_integer(type) && (which || type == o->type);
  if (o->code == OP_BITCAST)
    return scalar_bytes(type) == scalar_bytes(o->type);
  return o->code == OP_CONVERT || o->code == OP_CALL || (o->code == OP_SQRT && which) ||
         type == o->type;
}

static void check_types(words *w, const op *o, const op *ops) {
  for (int i = 0; i < OP_ARGUMENTS; i++)
    if (o->arg[i] != NO_OP && !argument_suits(o, i, ops))
      words_fail(w, "%s %s cannot take %%%d, which is %s", opcode_name(o->code),
                 scalar_name(o->type), o->arg[i], scalar_name(ops[o->arg[i]].type));
  if (o->guard != NO_OP && ops[o->guard].type != T_BOOL)
    words_fail(w, "the guard %%%d is not bool", o->guard);
}

static long read_value(parser *p, opcode code) {
  words *w = p->words;
  const nest *n = p->nest;
  const statement *s = p->statement;
  if (code == OP_INPUT)
    return words_reference(w, "input", "", n->inputs.count);
  if (code == OP_INVARIANT)
    return words_reference(w, "invariant", "", n->invariants.ops.count);
  if (code == OP_INDEX && s)
    return words_reference(w, "index", "", s->indices.count);
  if (code == OP_CALL)
    return words_reference(w, "function", "", n->functions.count);
  if (opcode_is_memory(code) && s)
    return words_reference(w, "ref", "", s->refs.count);
  if (code != OP_CONSTANT && !words_at_number(w))
    return 0;
  if (code == OP_SQRT || code == OP_FMA)
    return words_number(w, "value", 0,
                        code == OP_SQRT ? n->functions.count
                                        : FMA_NEGATES_PRODUCT | FMA_NEGATES_ADDEND);
  return words_number(w, "value", LONG_MIN, LONG_MAX);
}

static void check_value(parser *p, const op *o) {
  const nest *n = p->nest;
  if (o->code == OP_CONSTANT && !scalar_is_float(o->type) &&
      scalar_wrap(o->type, o->value) != o->value)
    words_fail(p->words, "%ld does not fit in %s", o->value, scalar_name(o->type));
  if ((o->code == OP_INPUT && n->inputs.at[o->value] != o->type) ||
      (o->code == OP_INVARIANT && n->invariants.ops.at[o->value].type != o->type))
    words_fail(p->words, "%s %ld is not %s", opcode_name(o->code), o->value, scalar_name(o->type));
}

/* The operation that follows `ops`, in a statement or among the invariants. */
static op read_op(parser *p, const op_list *ops) {
  words *w = p->words;
  words_label(w, "%", ops->count);
  opcode code = read_opcode(w);
  bool in_invariants =
      code == OP_CONSTANT || code == OP_INPUT || code == OP_LOAD || opcode_is_arithmetic(code);
  if (p->statement ? code == OP_INPUT : !in_invariants)
    words_fail(w, "%s cannot be in %s", opcode_name(code),
               p->statement ? "a statement" : "an invariant");
  op o = op_leaf(code, read_type(w), 0);
  o.value = read_value(p, code);
  for (int i = 0; i < OP_ARGUMENTS && (*w->word == '%' || *w->word == '_'); i++)
    o.arg[i] = words_accept(w, "_") ? NO_OP : words_reference(w, "operation", "%", ops->count);
  if (p->statement && words_accept(w, "if"))
    o.guard = words_reference(w, "operation", "%", ops->count);
  check_arguments(p, &o);
  check_types(w, &o, ops->at);
  check_value(p, &o);
  return o;
}

static void read_input(parser *p) {
  words_label(p->words, "", p->nest->inputs.count);
  PUSH(p->nest->arena, p->nest->inputs, read_type(p->words));
}

static void read_function(parser *p) {
  words_label(p->words, "", p->nest->functions.count);
  math_function f = {.name = words_name(p->words, "a name")};
  f.id = read_int(p->words, "function's id");
  f.sets_errno = words_accept(p->words, "errno");
  PUSH(p->nest->arena, p->nest->functions, f);
}

static void read_invariant(parser *p) {
  op_graph *g = &p->nest->invariants;
  int number = g->ops.count;
  int same = graph_add(g, read_op(p, &g->ops));
  if (same != number)
    words_fail(p->words, "invariant %%%d is the same as %%%d", number, same);
}

static void read_variable(parser *p) {
  words *w = p->words;
  nest *n = p->nest;
  if (n->variables.count >= MOST_VARIABLES)
    words_fail(w, "there are over %d variables", MOST_VARIABLES);
  words_label(w, "v", n->variables.count);
  nest_variable v = {.kind = read_kind(w, "counter, parameter or floor", variable_kind_words)};
  if (v.kind == VARIABLE_PARAMETER) {
    v.invariant = read_invariant_number(p);
  } else if (v.kind == VARIABLE_FLOOR || *w->word) {
    v.numerator = read_affine(p);
    words_expect(w, "/");
    v.divisor = words_number(w, "divisor", 1, LONG_MAX);
  }
  PUSH(n->arena, n->variables, v);
}

static void read_strides(parser *p, nest_array *array) {
  words_expect(p->words, "strides");
  do {
    if (array->rank == MAX_RANK)
      words_fail(p->words, "an array has over %d dimensions", MAX_RANK);
    array_stride *stride = &array->strides[array->rank++];
    stride->bytes = words_number(p->words, "stride", -LONG_MAX, LONG_MAX);
    stride->invariant = read_factor(p);
  } while (*p->words->word);
}

static void read_array(parser *p) {
  words *w = p->words;
  words_label(w, "@", p->nest->arrays.count);
  nest_array array = {.name = words_name(w, "a name")};
  array.kind = read_kind(w, "memory, rows or local", array_kind_words);
  if (array.kind == ARRAY_LOCAL) {
    scalar type = read_type(w);
    words_expect(w, "rank");
    nest_add_local(p->nest, array.name, type, (int)words_number(w, "rank", 0, MAX_RANK));
    if (words_accept(w, "stops"))
      p->nest->variables.at[read_variable_number(p)].flag = p->nest->arrays.count;
    return;
  }
  array.base = array.kind == ARRAY_MEMORY ? read_invariant_number(p) : NO_OP;
  array.written = words_accept(w, "written");
  array.dies = words_accept(w, "dies");
  for (long left = words_accept(w, "holds") ? words_number(w, "a size", 1, SHRT_MAX) : 0; left > 0;
       left--)
    PUSH(p->nest->arena, array.contents, (unsigned char)words_number(w, "a byte", 0, UCHAR_MAX));
  array.facts = read_facts(w);
  read_strides(p, &array);
  PUSH(p->nest->arena, p->nest->arrays, array);
}

static void read_hoisted(parser *p) {
  hoisted_load load = {.invariant = read_invariant_number(p)};
  if (p->nest->invariants.ops.at[load.invariant].code != OP_LOAD)
    words_fail(p->words, "invariant %%%d is not a load", load.invariant);
  load.safe = words_accept(p->words, "safe");
  if (words_accept(p->words, "awaits"))
    load.awaits = (int)words_number(p->words, "number of assumptions", 1, INT_MAX);
  load.facts = read_facts(p->words);
  load.where = read_affines(p, "where");
  PUSH(p->nest->arena, p->nest->hoisted, load);
}

static void read_assumption(parser *p) {
  assumption a = {.low = words_number(p->words, "lower bound", LONG_MIN, LONG_MAX)};
  a.high = words_number(p->words, "upper bound", LONG_MIN, LONG_MAX);
  while (*p->words->word == '(') {
    range_term term = {.value = read_affine(p)};
    term.invariant = read_factor(p);
    PUSH(p->nest->arena, a.terms, term);
  }
  a.where = read_affines(p, "where");
  PUSH(p->nest->arena, p->nest->assumptions, a);
}

/* Counters are marked as their loops open and close; a floor follows its numerator. */
static void update_known(parser *p) {
  const nest *n = p->nest;
  if (!p->known)
    p->known = NEW_ARRAY(n->arena, bool, n->variables.count);
  for (int number = 0; number < n->variables.count; number++) {
    const nest_variable *v = &n->variables.at[number];
    p->known[number] |= v->kind != VARIABLE_COUNTER;
    for (int i = 0; v->kind == VARIABLE_FLOOR && i < v->numerator.count; i++)
      p->known[number] &= p->known[v->numerator.variable[i]];
  }
}

static void close_statement(parser *p) {
  if (!p->known)
    update_known(p);
  if (!p->statement)
    return;
  bool stores = false;
  EACH (o, p->statement->ops)
    stores |= o->code == OP_STORE;
  if (p->nest->premises ? stores || !p->statement->expects : !stores)
    words_fail(p->words, p->nest->premises ? "a premise must expect, and not store"
                                           : "the last statement stores nothing");
  p->statement = NULL;
}

static void read_loop(parser *p) {
  words *w = p->words;
  close_statement(p);
  if (++p->depth > MAX_DEPTH || ++p->loops > MOST_LOOPS)
    words_fail(w, "there are over %d levels of loops, or over %d loops", MAX_DEPTH, MOST_LOOPS);
  const char *name = words_name(w, "a name");
  if (!p->nest->premises && tree_find_loop(p->nest->root, name))
    words_fail(w, "there is already a loop %.40s", name);
  int counter = read_variable_number(p);
  if (p->nest->variables.at[counter].kind != VARIABLE_COUNTER || p->known[counter])
    words_fail(w, "v%d is not a free counter", counter);
  node *loop = tree_new_loop(p->nest, name, counter, read_source_line(w));
  tree_append(p->nest, p->loop, loop);
  p->loop = loop;
  p->known[counter] = true;
  update_known(p);
}

static void read_end(parser *p) {
  close_statement(p);
  if (!p->depth--)
    words_fail(p->words, "no loop is open");
  if (!p->loop->body.count)
    words_fail(p->words, "loop %.40s is empty", p->loop->name);
  p->known[p->loop->counter] = false;
  update_known(p);
  p->loop = p->loop->parent;
}

static void read_premises(parser *p) {
  close_statement(p);
  if (p->depth || !p->loops || p->nest->premises)
    words_fail(p->words, "the premises must come once, after all loops");
  p->loop = p->nest->premises = tree_new_root(p->nest);
}

static void read_statement(parser *p) {
  close_statement(p);
  statement *s = statement_derive(p->nest, &(statement){.line = read_source_line(p->words)});
  s->thin = words_accept(p->words, "thin");
  s->skippable = words_accept(p->words, "skippable");
  s->domain = read_affines(p, "where");
  domain indices = read_affines(p, "indices");
  EACH (e, indices)
    PUSH(p->nest->arena, s->indices, *e);
  tree_append(p->nest, p->loop, tree_new_statement(p->nest, s));
  p->statement = s;
}

static void read_ref(parser *p) {
  words *w = p->words;
  words_label(w, "", p->statement->refs.count);
  memref ref = {.array = words_reference(w, "array", "@", p->nest->arrays.count)};
  ref.line = read_source_line(w);
  ref.scattered = words_accept(w, "scattered");
  ref.reduces = words_accept(w, "reduces");
  if (ref.reduces)
    ref.reduction = read_opcode(w);
  domain subscripts = read_affines(p, "at");
  const nest_array *array = &p->nest->arrays.at[ref.array];
  if (subscripts.count != array->rank)
    words_fail(w, "%.40s takes %d subscripts, not %d", array->name, array->rank, subscripts.count);
  ref.subscripts = subscripts.at;
  ref.conditions = read_affines(p, "where");
  PUSH(p->nest->arena, p->statement->refs, ref);
}

static void check_access(parser *p, const op *o) {
  const memref *ref = statement_ref(p->statement, o);
  const nest_array *array = &p->nest->arrays.at[ref->array];
  if (o->code == OP_STORE && !array->written)
    words_fail(p->words, "%.40s is not marked as written", array->name);
  if (array->kind == ARRAY_LOCAL && array->type != o->type)
    words_fail(p->words, "%.40s does not hold %s", array->name, scalar_name(o->type));
  if (o->arg[0] == NO_OP && (ref->scattered || array->kind == ARRAY_ROWS))
    words_fail(p->words, "this use of %.40s needs an address", array->name);
}

static void read_statement_op(parser *p) {
  op o = read_op(p, &p->statement->ops);
  if (opcode_is_memory(o.code))
    check_access(p, &o);
  statement_append(p->nest, p->statement, o);
}

static void read_independence(parser *p) {
  independence claim = {read_variable_number(p), NO_OP};
  if (words_accept(p->words, "in"))
    claim.array = words_reference(p->words, "array", "@", p->nest->arrays.count);
  PUSH(p->nest->arena, p->nest->independences, claim);
}

static void read_section(parser *p) {
  line_section s = {.first = read_source_line(p->words)};
  s.last = read_source_line(p->words);
  words_expect(p->words, "followers");
  s.followers = words_number(p->words, "set of sections", 0, LONG_MAX);
  PUSH(p->nest->arena, p->nest->sections, s);
}

static void read_expectation(parser *p) {
  int test = words_reference(p->words, "operation", "%", p->statement->ops.count);
  if (p->statement->ops.at[test].type != T_BOOL)
    words_fail(p->words, "%%%d is not bool", test);
  p->statement->expects = test + 1;
}

typedef enum { BEFORE_TREE, IN_TREE, IN_STATEMENT } place;

static const struct {
  const char *word;
  place place;
  void (*read)(parser *p);
} line_kinds[] = {
    {"input", BEFORE_TREE, read_input},
    {"function", BEFORE_TREE, read_function},
    {"invariant", BEFORE_TREE, read_invariant},
    {"variable", BEFORE_TREE, read_variable},
    {"array", BEFORE_TREE, read_array},
    {"hoisted", BEFORE_TREE, read_hoisted},
    {"assume", BEFORE_TREE, read_assumption},
    {"independent", BEFORE_TREE, read_independence},
    {"section", BEFORE_TREE, read_section},
    {"loop", IN_TREE, read_loop},
    {"end", IN_TREE, read_end},
    {"premises", IN_TREE, read_premises},
    {"statement", IN_TREE, read_statement},
    {"ref", IN_STATEMENT, read_ref},
    {"op", IN_STATEMENT, read_statement_op},
    {"expect", IN_STATEMENT, read_expectation},
};

static void read_line(parser *p) {
  for (size_t i = 0; i < sizeof line_kinds / sizeof *line_kinds; i++) {
    if (!words_accept(p->words, line_kinds[i].word))
      continue;
    if (line_kinds[i].place == BEFORE_TREE && p->known)
      words_fail(p->words, "'%s' must come before the loops and statements", line_kinds[i].word);
    if (line_kinds[i].place == IN_STATEMENT && !p->statement)
      words_fail(p->words, "'%s' must follow a statement", line_kinds[i].word);
    line_kinds[i].read(p);
    return;
  }
  words_unexpected(p->words, "a definition, a loop or a statement");
}

static void read_nest(words *w, nest *n) {
  n->root = tree_new_root(n);
  parser p = {.words = w, .nest = n, .loop = n->root};
  words_next_line(w);
  words_expect(w, "nest");
  long version = words_number(w, "version", 0, LONG_MAX);
  if (version != NEST_TEXT_VERSION)
    words_fail(w, "the format is version %ld, but cmic reads %d", version, NEST_TEXT_VERSION);
  n->trapping_math = words_accept(w, "trapping");
  while (words_next_line(w))
    read_line(&p);
  close_statement(&p);
  if (p.depth)
    words_fail(w, "loop %.40s has no end", p.loop->name);
  if (!p.loops)
    words_fail(w, "the nest has no loop");
  EACH (load, n->hoisted)
    if (load->awaits > n->assumptions.count)
      words_fail(w, "a hoisted load awaits more assumptions than there are");
}

const char *nest_parse(arena *a, const char *text, nest **result) {
  *result = NULL;
  if (strnlen(text, MOST_BYTES + 1) > MOST_BYTES)
    return "the text is over 4 MiB long";
  words *w = arena_copy(a, &(words){.arena = a, .rest = text}, sizeof *w);
  nest *n = nest_new(a);
  if (setjmp(w->escape)) {
    nest_release(n);
    return w->mistake;
  }
  read_nest(w, n);
  *result = n;
  return NULL;
}
