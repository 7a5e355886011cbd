/* Loops that take their bounds from the rows of a table, as `j < a[i].size()` does. Such rows are
   nearly always equally long, which the guard can see by going down the table. */
#include "lift/lifter.h"

static bool is_pointer_load(const lifter *l, int at) {
  return lift_op(l, at)->op.code == OP_LOAD && lift_op(l, at)->pointer;
}

/* Whether counters alone, and tables that they index, say where an address is. */
static bool is_regular(lifter *l, int address, int user, bool is_in_test) {
  poly p = lift_poly(l, address);
  if (p.base == NO_ATOM || (is_in_test && !lift_is_on_entry(l, user, &p)))
    return false;
  poly offset = poly_add(l->arena, p, -1, poly_atom(l->nest, p.base));
  int table = p.base - DATA_ATOM;
  return !poly_has_data(&offset) &&
         (table < 0 || (is_pointer_load(l, table) &&
                        is_regular(l, lift_op(l, table)->op.arg[0], user, is_in_test)));
}

static bool are_neighbours(lifter *l, int start, int end) {
  poly gap = poly_add(l->arena, lift_poly(l, lift_op(l, end)->op.arg[0]), -1,
                      lift_poly(l, lift_op(l, start)->op.arg[0]));
  long bytes = 0;
  return poly_is_constant(&gap, &bytes) && bytes == sizeof(void *);
}

/* The guard checks them in the source's order, since a later one's domain may rest on them. */
static void list_row(lifter *l, row_length row) {
  PUSH(l->arena, l->row_lengths, row);
  row_length *at = &l->row_lengths.at[l->row_lengths.count - 1];
  for (; at > l->row_lengths.at && at[-1].end > row.end; at--) {
    at[0] = at[-1];
    at[-1] = row;
  }
  l->nest->guessed = true;
}

int lift_row_length(lifter *l, int start, int end) {
  EACH (known, l->row_lengths)
    if (known->start == start && known->end == end)
      return known->bytes;
  int later = start > end ? start : end;
  row_length row = {.start = start, .end = end, .loop = lift_op(l, later)->loop};
  if (l->rows_are_listed || row.loop == TOP_LEVEL || !is_pointer_load(l, start) ||
      !is_pointer_load(l, end))
    return NO_OP;
  lift_loops_around(l, later);
  if (!are_neighbours(l, start, end))
    return NO_OP;
  const source_loop *loop = &l->source->loops.at[row.loop];
  bool is_in_test = later < loop->test_end;
  if (!is_regular(l, lift_op(l, start)->op.arg[0], later, is_in_test))
    return NO_OP;
  bool exactly = false;
  row.where = lift_op_domain(l, later, &exactly);
  row.loop = is_in_test ? loop->parent : row.loop;
  int from = exactly ? lift_first(l, start) : NO_OP;
  int to = from != NO_OP ? lift_first(l, end) : NO_OP;
  if (to == NO_OP)
    return NO_OP;
  op_graph *g = &l->nest->invariants;
  row.bytes = graph_convert(g, T_I64, graph_apply(g, OP_SUBTRACT, T_U64, to, from));
  list_row(l, row);
  return row.bytes;
}

poly lift_even_rows(lifter *l, poly p) {
  EACH (plus, p.terms)
    EACH (minus, p.terms) {
      if (plus->moving < DATA_ATOM || minus->moving < DATA_ATOM || plus->degree || minus->degree ||
          plus->factor != -minus->factor)
        continue;
      int bytes = lift_row_length(l, minus->moving - DATA_ATOM, plus->moving - DATA_ATOM);
      if (bytes == NO_OP)
        continue;
      poly rest = poly_add(l->arena, poly_add(l->arena, p, -1, poly_term(l->arena, *plus)), -1,
                           poly_term(l->arena, *minus));
      return poly_add(l->arena, rest, plus->factor,
                      poly_atom(l->nest, nest_parameter(l->nest, bytes)));
    }
  return p;
}
