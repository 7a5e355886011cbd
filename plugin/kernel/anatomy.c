#include "kernel/anatomy.h"

value_list anatomy_operands(const kernel *k, int at) {
  const instruction *i = kernel_at(k, at);
  value_list all = {0};
  for (int which = 0; which < OP_OPERANDS; which++)
    if (op_operand(&i->op, which) != NO_OP)
      PUSH(k->arena, all, op_operand(&i->op, which));
  if (i->kind == K_GET || i->kind == K_SET)
    PUSH(k->arena, all, (int)i->op.value);
  if (i->kind == K_BUILD || i->kind == K_PRODUCT || i->kind == K_LIBRARY)
    EACH (item, i->items)
      PUSH(k->arena, all, *item);
  return all;
}

void anatomy_mark_operands(const kernel *k, bool *marks) {
  value_list pending = {0};
  for (int at = 0; at < k->instructions.count; at++)
    if (marks[at])
      PUSH(k->arena, pending, at);
  while (pending.count) {
    value_list operands = anatomy_operands(k, pending.at[--pending.count]);
    EACH (operand, operands)
      if (!marks[*operand]) {
        marks[*operand] = true;
        PUSH(k->arena, pending, *operand);
      }
  }
}

bool *anatomy_live(const kernel *k) {
  bool *live = NEW_ARRAY(k->arena, bool, k->instructions.count);
  for (int at = 0; at < k->instructions.count; at++) {
    const instruction *i = kernel_at(k, at);
    live[at] = i->kind == K_OP ? i->op.code == OP_STORE || i->op.code == OP_CALL
                               : i->kind == K_SET || i->kind >= K_PREFETCH;
  }
  anatomy_mark_operands(k, live);
  return live;
}

typedef struct {
  bool loops, prefetches, stores, computes, vectors;
} contents;

/* Arithmetic on single 64-bit integers is taken for that of indices. */
static void look_through(const kernel *k, const value_list *items, contents *found) {
  EACH (at, *items) {
    const instruction *i = kernel_at(k, *at);
    bool computes = i->kind == K_OP && i->op.code >= OP_NEGATE && i->op.type != T_BOOL &&
                    (i->lanes > 1 || i->op.type != T_I64);
    found->loops |= i->kind == K_LOOP;
    found->prefetches |= i->kind == K_PREFETCH;
    found->stores |= i->kind == K_OP && i->op.code == OP_STORE;
    found->computes |= computes;
    found->vectors |= computes && i->lanes > 1;
    if (i->kind == K_IF) {
      look_through(k, &i->items, found);
      look_through(k, &i->otherwise, found);
    }
  }
}

const char *anatomy_codelet(const kernel *k, int at) {
  contents found = {0};
  if (kernel_at(k, at)->kind != K_LOOP)
    return NULL;
  look_through(k, &kernel_at(k, at)->items, &found);
  if (found.loops)
    return NULL;
  if (!found.computes && (found.stores || found.prefetches))
    return found.stores ? "copy" : "prefetch";
  return found.vectors ? "tile" : "edge";
}
