#include "nests.h"

#include "nest/narrow.h"

#include <limits.h>

static op folded(opcode code, scalar type, long a, long b) {
  op_graph g = {.arena = arena_new()};
  int at = graph_apply(&g, code, opcode_is_comparison(code) ? T_BOOL : type,
                       graph_constant(&g, type, a), graph_constant(&g, type, b));
  op result = g.ops.at[at];
  arena_free(g.arena);
  return result;
}

static void assert_folds(opcode code, scalar type, long a, long b, long expected) {
  assert_int_equal(folded(code, type, a, b).code, OP_CONSTANT);
  assert_int_equal(folded(code, type, a, b).value, expected);
}

TEST(constants_fold_in_their_own_type) {
  assert_folds(OP_ADD, T_U8, 200, 100, 44);
  assert_folds(OP_ADD, T_I32, INT_MAX, 1, INT_MIN);
  assert_folds(OP_MULTIPLY, T_I64, LONG_MAX, 2, -2);
  assert_folds(OP_DIVIDE, T_I32, -7, 2, -3);
  assert_folds(OP_REMAINDER, T_I32, -7, 2, -1);
  assert_folds(OP_SHIFT_RIGHT, T_I16, -8, 1, -4);
  assert_folds(OP_LESS, T_I64, -1, 0, true);
  assert_folds(OP_LESS, T_U64, -1, 0, false);
}

TEST(undefined_results_are_not_folded) {
  assert_int_equal(folded(OP_DIVIDE, T_I32, 1, 0).code, OP_DIVIDE);
  assert_int_equal(folded(OP_DIVIDE, T_I64, LONG_MIN, -1).code, OP_DIVIDE);
  assert_int_equal(folded(OP_SHIFT_LEFT, T_I32, 1, 32).code, OP_SHIFT_LEFT);
}

TEST(identities_apply_to_integers_only) {
  op_graph g = {.arena = arena_new()};
  int i = graph_add(&g, op_leaf(OP_INPUT, T_I32, 0));
  int zero = graph_constant(&g, T_I32, 0);
  assert_int_equal(graph_apply(&g, OP_ADD, T_I32, zero, i), i);
  assert_int_equal(graph_apply(&g, OP_MULTIPLY, T_I32, i, zero), zero);
  assert_int_not_equal(graph_apply(&g, OP_SUBTRACT, T_I32, zero, i), i);
  int x = graph_add(&g, op_leaf(OP_INPUT, T_F64, 1));
  int sum = graph_apply(&g, OP_ADD, T_F64, x, graph_constant(&g, T_F64, 0));
  assert_int_not_equal(sum, x);
  assert_int_equal(graph_apply(&g, OP_ADD, T_F64, x, graph_constant(&g, T_F64, 0)), sum);
  arena_free(g.arena);
}

static bool keeps_guard(opcode code, scalar type, long second) {
  op_graph g = {.arena = arena_new()};
  op o = op_make(code, type, graph_add(&g, op_leaf(OP_INPUT, type, 0)),
                 graph_constant(&g, type, second), NO_OP);
  o.guard = graph_add(&g, op_leaf(OP_INPUT, T_BOOL, 1));
  int at = graph_add(&g, o);
  bool kept = g.ops.at[at].guard != NO_OP;
  arena_free(g.arena);
  return kept;
}

TEST(only_what_can_trap_keeps_its_guard) {
  assert_false(keeps_guard(OP_ADD, T_I32, 3));
  assert_false(keeps_guard(OP_DIVIDE, T_I32, 3));
  assert_true(keeps_guard(OP_DIVIDE, T_I32, -1));
  assert_true(keeps_guard(OP_ADD, T_F64, scalar_from_double(3)));
}

/* a[i] = (a[i] OPERATION a[i]) >> 1, computed in int as C does. */
static nest *halved(scalar element, opcode code) {
  arena *a = arena_new();
  const char *type = scalar_name(element);
  return parse_nest(a, arena_printf(a,
                                    "nest 1\n input 0 u64\n invariant %%0 input u64 0\n"
                                    "variable v1 counter\n"
                                    "array @0 a memory %%0 written facts 0 0 0 0 strides 1\n"
                                    "loop i v1 line 1\n statement line 2\n"
                                    "ref 0 @0 line 2 at (0 +2 v1)\n"
                                    "op %%0 load %s 0\n op %%1 convert i32 %%0\n"
                                    "op %%2 %s i32 %%1 %%1\n op %%3 constant i32 1\n"
                                    "op %%4 shr i32 %%2 %%3\n op %%5 convert %s %%4\n"
                                    "op %%6 store %s 0 _ %%5\n end\n",
                                    type, opcode_name(code), type, type));
}

static void assert_narrows(scalar element, opcode code, value_range range, scalar expected) {
  nest *n = halved(element, code);
  const statement *s = tree_statements(n, n->root).at[0]->statement;
  assert_int_equal(statement_ranges(n, s)[2].low, range.low);
  assert_int_equal(statement_ranges(n, s)[2].high, range.high);
  const statement *narrowed = statement_narrow(n, s);
  scalar shifted = T_BOOL;
  EACH (o, narrowed->ops)
    shifted = o->code == OP_SHIFT_RIGHT ? o->type : shifted;
  assert_string_equal(scalar_name(shifted), scalar_name(expected));
  free_nest(n);
}

TEST(values_narrow_as_far_as_their_ranges_allow) {
  assert_narrows(T_U8, OP_ADD, (value_range){0, 510}, T_I16);
  assert_narrows(T_U8, OP_SUBTRACT, (value_range){-255, 255}, T_I16);
  assert_narrows(T_U8, OP_MULTIPLY, (value_range){0, 65025}, T_U16);
  assert_narrows(T_I16, OP_ADD, (value_range){-65536, 65534}, T_I32);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(constants_fold_in_their_own_type),
      cmocka_unit_test(undefined_results_are_not_folded),
      cmocka_unit_test(identities_apply_to_integers_only),
      cmocka_unit_test(only_what_can_trap_keeps_its_guard),
      cmocka_unit_test(values_narrow_as_far_as_their_ranges_allow),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
