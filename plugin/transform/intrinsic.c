/* intrinsic(f): instructions compute the math function f, with the library's bits. Lifting has
   already made it so wherever that is possible.
   libcall(f): the library is called instead, one lane at a time. */
#include "transform/transform.h"

#include "nest/statement.h"

#include <string.h>

static bool names(const char *name, const char *stem, scalar type) {
  size_t length = strlen(stem);
  return strncasecmp(name, stem, length) == 0 &&
         strcasecmp(name + length, type == T_F32 ? "f" : "") == 0;
}

/* `round` stands for `roundf` too. */
static bool is_wanted(const math_function *f, const char *wanted) {
  return names(f->name, wanted, T_F64) || names(f->name, wanted, T_F32);
}

/* The library's function that an operation calls or stands for, if it is wanted; else NO_OP. */
static int function_of(const nest *n, const op *o, const char *wanted) {
  for (int i = 0; i < n->functions.count; i++) {
    const math_function *f = &n->functions.at[i];
    bool stands_for =
        o->code >= OP_SQRT && o->code <= OP_ROUND && names(f->name, opcode_name(o->code), o->type);
    if ((o->code == OP_CALL ? o->value == i : stands_for) && is_wanted(f, wanted))
      return i;
  }
  return NO_OP;
}

static const op *first_use(schedule *s, const char *wanted) {
  node_list leaves = tree_statements(s->nest, s->root);
  EACH (leaf, leaves)
    EACH (o, (*leaf)->statement->ops)
      if (function_of(s->nest, o, wanted) != NO_OP)
        return o;
  return NULL;
}

static const char unused[] = "the nest makes no call of this function";

const char *transform_intrinsic(schedule *s, const operand *operands, int count) {
  (void)count;
  const op *use = first_use(s, operands[0].function);
  if (!use)
    return unused;
  return use->code == OP_CALL ? "no instructions give the same bits as the library" : NULL;
}

const char *transform_libcall(schedule *s, const operand *operands, int count) {
  (void)count;
  nest *n = s->nest;
  node_list leaves = tree_statements(n, s->root);
  EACH (leaf, leaves) {
    statement *calling = statement_derive(n, (*leaf)->statement);
    CLONE_LIST(n->arena, calling->ops);
    EACH (o, calling->ops) {
      int function = function_of(n, o, operands[0].function);
      if (function == NO_OP)
        continue;
      o->code = OP_CALL;
      o->value = function;
      (*leaf)->statement = calling;
    }
  }
  return first_use(s, operands[0].function) ? NULL : unused;
}
