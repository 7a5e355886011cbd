/* Buffers that the outermost loop hands round in each iteration.

   Pointers that trade places in memory, as those of two std::vectors do, are carried in registers
   and stored once at the end. That store has an input of its own for its address, so the guard
   tests it against everything else that the nest touches. Three or more pointers that go round are
   read from a table, whose rows they become. */
#include "gcc/lift.h"

namespace {

const size_t most_buffers = 24;
const size_t most_stores = 200;

/* A variable, or a pointer that the loop does not change, and a distance from it. */
struct location {
  tree base = NULL_TREE;
  long offset = 0, bytes = 0;

  bool operator==(const location &other) const {
    return base && base == other.base && offset == other.offset && bytes == other.bytes;
  }
};

location location_of(tree reference, class loop *loop) {
  tree type = TREE_TYPE(reference);
  bool is_candidate = (DECL_P(reference) || REFERENCE_CLASS_P(reference)) &&
                      !TREE_THIS_VOLATILE(reference) &&
                      !contains_bitfld_component_ref_p(reference) &&
                      (POINTER_TYPE_P(type) || TREE_CODE(type) == INTEGER_TYPE);
  poly_int64 offset = 0;
  tree base = is_candidate ? get_addr_base_and_unit_offset(reference, &offset) : NULL_TREE;
  if (base && TREE_CODE(base) == MEM_REF) {
    offset += mem_ref_offset(base).force_shwi();
    base = TREE_OPERAND(base, 0);
  }
  if (!base || (TREE_CODE(base) == SSA_NAME ? is_defined_in(loop, base) : !VAR_P(base)))
    return {};
  return {base, offset.to_constant(), int_size_in_bytes(type)};
}

/* Follows, through one iteration, which places the stored values come from. */
class shuffle {
public:
  explicit shuffle(class loop *loop) : loop(loop) {}

  struct cell {
    tree reference;
    int holds; /* the first value of this cell, or -1 for another */
    std::vector<gimple *> stores;
  };
  std::vector<cell> cells;

  void follow(gimple *statement) {
    tree target = is_gimple_assign(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    if (!target || (!gimple_assign_single_p(statement) && !is_pointer_cast(statement)))
      return;
    tree from = gimple_assign_rhs1(statement);
    int loaded = TREE_CODE(from) == SSA_NAME ? -1 : number_of(from);
    int value = loaded >= 0 ? cells[loaded].holds : names.count(from) ? names[from] : -1;
    if (TREE_CODE(target) == SSA_NAME) {
      names[target] = value;
    } else if (int stored = number_of(target); stored >= 0) {
      cells[stored].holds = value;
      cells[stored].stores.push_back(statement);
    }
  }

  /* Whether following the values from a cell leads back to it, by way of another. */
  bool goes_round(int start) const {
    int at = cells[start].holds;
    for (size_t step = 0; at >= 0 && at != start && step < cells.size(); step++)
      at = cells[at].holds;
    return at == start && cells[start].holds != start;
  }

private:
  class loop *loop;
  std::map<tree, int> names;

  static bool is_pointer_cast(gimple *statement) {
    return gimple_assign_cast_p(statement) &&
           POINTER_TYPE_P(TREE_TYPE(gimple_assign_lhs(statement))) &&
           POINTER_TYPE_P(TREE_TYPE(gimple_assign_rhs1(statement)));
  }

  int number_of(tree reference) {
    location wanted = location_of(reference, loop);
    size_t number = 0;
    while (wanted.base && number < cells.size() &&
           !(location_of(cells[number].reference, loop) == wanted))
      number++;
    if (!wanted.base || number > 2 * most_buffers)
      return -1;
    if (number == cells.size())
      cells.push_back({reference, static_cast<int>(number), {}});
    return static_cast<int>(number);
  }
};

bool is_read_anyway(tree pointer, class loop *loop) {
  if (SSA_NAME_IS_DEFAULT_DEF(pointer) && TREE_CODE(TREE_TYPE(pointer)) == REFERENCE_TYPE)
    return true;
  use_operand_p use = nullptr;
  imm_use_iterator uses;
  FOR_EACH_IMM_USE_FAST(use, uses, pointer)
  if (gimple *user = USE_STMT(use); gimple_assign_load_p(user) &&
                                    TREE_CODE(gimple_assign_rhs1(user)) == COMPONENT_REF &&
                                    location_of(gimple_assign_rhs1(user), loop).base == pointer &&
                                    dominated_by_p(CDI_DOMINATORS, loop->header, gimple_bb(user)))
    return true;
  return false;
}

tree value_on_entry(tree value, class loop *loop) {
  if (!is_defined_in(loop, value))
    return value;
  auto *phi = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(value));
  return phi ? PHI_ARG_DEF_FROM_EDGE(phi, loop_preheader_edge(loop)) : NULL_TREE;
}

/* Whether the loop gets as far as `store`, as an expression of the host; or null. */
tree is_reached(gimple *store, class loop *loop) {
  edge exit = single_exit(loop);
  if (!exit || dominated_by_p(CDI_DOMINATORS, exit->src, gimple_bb(store)))
    return exit ? boolean_true_node : NULL_TREE;
  auto *test = as_a<gcond *>(last_stmt(exit->src));
  tree a = exit->src == loop->header ? value_on_entry(gimple_cond_lhs(test), loop) : NULL_TREE;
  tree b = a ? value_on_entry(gimple_cond_rhs(test), loop) : NULL_TREE;
  if (!b || FLOAT_TYPE_P(TREE_TYPE(a)))
    return NULL_TREE;
  tree_code code = gimple_cond_code(test);
  return fold_build2(exit->flags & EDGE_TRUE_VALUE ? invert_tree_comparison(code, false) : code,
                     boolean_type_node, a, b);
}

/* A load that the host can make even if the loop would not; or null. */
tree harmless_load(tree reference, class loop *loop, tree runs) {
  location cell = location_of(reference, loop);
  if (VAR_P(cell.base))
    return tree_could_trap_p(reference) ? NULL_TREE : reference;
  if (runs == boolean_true_node || is_read_anyway(cell.base, loop))
    return reference;
  if (!runs)
    return NULL_TREE;
  const char spare[] = "unused.";
  tree address =
      fold_build3(COND_EXPR, ptr_type_node, runs,
                  fold_convert(ptr_type_node, fold_build_pointer_plus_hwi(cell.base, cell.offset)),
                  fold_convert(ptr_type_node, build_string_literal(sizeof spare, spare)));
  return build2(MEM_REF, build_aligned_type(TREE_TYPE(reference), BITS_PER_UNIT), address,
                build_int_cst(build_pointer_type(char_type_node), 0));
}

/* The header's names that hand a pointer round with `phi`, if they are over two. */
std::vector<gphi *> rotation_of(gphi *phi, class loop *loop) {
  std::vector<gphi *> round = {phi};
  while (POINTER_TYPE_P(TREE_TYPE(gimple_phi_result(phi))) && round.size() <= most_buffers) {
    tree next = PHI_ARG_DEF_FROM_EDGE(round.back(), loop_latch_edge(loop));
    auto *from = is_defined_in(loop, next) ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(next)) : nullptr;
    if (from == phi && round.size() > 2)
      return round;
    if (!from || from == phi || gimple_bb(from) != loop->header)
      break;
    round.push_back(from);
  }
  return {};
}

} // namespace

translation::buffer *translation::buffer_at(tree place) {
  location wanted = buffers.empty() ? location() : location_of(place, root);
  for (buffer &b : buffers)
    if (b.place == place || (location_of(b.place, root) == wanted &&
                             type_of(TREE_TYPE(b.place)) == type_of(TREE_TYPE(place))))
      return &b;
  return nullptr;
}

void translation::find_buffers(const block_list &blocks) {
  if (!root->inner || stores.size() > most_stores)
    return;
  find_swapped_cells(blocks);
  for (gphi_iterator at = gsi_start_phis(root->header); !gsi_end_p(at); gsi_next(&at)) {
    if (buffer_at(gimple_phi_result(at.phi())))
      continue;
    std::vector<gphi *> round = rotation_of(at.phi(), root);
    size_t first = buffers.size();
    for (size_t i = 0; i < round.size(); i++)
      buffers.push_back({gimple_phi_result(round[i]),
                         PHI_ARG_DEF_FROM_EDGE(round[i], loop_preheader_edge(root)),
                         first + (i + 1) % round.size()});
  }
  code->guessed |= !buffers.empty();
}

void translation::find_swapped_cells(const block_list &blocks) {
  shuffle moves(root);
  for (basic_block block : blocks)
    if (block->loop_father == root && dominated_by_p(CDI_DOMINATORS, root->latch, block))
      for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        moves.follow(gsi_stmt(at));
  std::map<size_t, size_t> numbers;
  bool usable = true;
  bool has_pointer = false;
  for (size_t i = 0; i < moves.cells.size(); i++) {
    tree reference = moves.cells[i].reference;
    if (!moves.goes_round(static_cast<int>(i)))
      continue;
    numbers[i] = buffers.size();
    buffers.push_back({reference,
                       harmless_load(reference, root, is_reached(moves.cells[i].stores[0], root)),
                       static_cast<size_t>(moves.cells[i].holds)});
    buffer_stores.insert(moves.cells[i].stores.begin(), moves.cells[i].stores.end());
    has_pointer |= POINTER_TYPE_P(TREE_TYPE(reference));
    usable &= buffers.back().initial && std::none_of(stores.begin(), stores.end(), [&](gimple *s) {
                return gimple_clobber_p(s) && stmt_may_clobber_ref_p(s, reference);
              });
  }
  for (buffer &b : buffers)
    b.next = numbers[b.next];
  for (gimple *store : buffer_stores)
    usable &= buffer_at(gimple_assign_lhs(store)) != nullptr;
  if (!usable || !has_pointer) {
    buffers.clear();
    buffer_stores.clear();
  }
}

void translation::begin_rotation(size_t first) {
  std::vector<size_t> round = {first};
  while (buffers[round.back()].next != first)
    round.push_back(buffers[round.back()].next);
  tree variable =
      create_tmp_var_raw(build_array_type_nelts(ptr_type_node, round.size()), "buffers");
  DECL_CONTEXT(variable) = current_function_decl;
  TREE_ADDRESSABLE(variable) = 1;
  tables.emplace_back(variable, std::vector<tree>());
  place table;
  int start = object_address(variable, &table);
  auto constant = [&](size_t value) {
    return source_constant(code, T_I64, static_cast<long>(value));
  };
  for (size_t i = 0; i < round.size(); i++) {
    tables.back().second.push_back(buffers[round[i]].initial);
    int slot = apply(OP_REMAINDER, apply(OP_ADD, turn, constant(i)), constant(round.size()));
    table.address = moved(start, apply(OP_MULTIPLY, slot, constant(sizeof(void *))));
    buffers[round[i]].first = access(table, 0, T_U64, NO_OP);
  }
}

/* Sizes that go round with the pointers must be equal, and then stay where they are. */
void translation::begin_buffers() {
  std::vector<int> initial;
  for (const buffer &b : buffers)
    initial.push_back(input(b.initial, type_of(TREE_TYPE(b.place))));
  turn = buffers.empty() ? NO_OP : source_count(code);
  for (size_t i = 0; i < buffers.size(); i++) {
    buffer &b = buffers[i];
    bool is_pointer = POINTER_TYPE_P(TREE_TYPE(b.place));
    code->ops.at[initial[i]].pointer = is_pointer;
    note_name(initial[i], b.place);
    if (!is_pointer) {
      b.first = initial[i];
      source_assume(
          code, apply(OP_EQUAL, b.first, convert(type_of(TREE_TYPE(b.place)), initial[b.next])));
    } else if (buffers[b.next].next == i) {
      b.first = source_carry(code, initial[i]);
    } else if (b.first == NO_OP) {
      begin_rotation(i);
    }
    b.now = b.first;
    code->ops.at[b.first].pointer = is_pointer;
    if (TREE_CODE(b.place) == SSA_NAME)
      define(b.place, {b.first});
  }
}

void translation::end_buffers() {
  for (const buffer &b : buffers)
    if (code->ops.at[b.first].op.code == OP_CARRY)
      source_set_next(code, b.first, buffers[b.next].first);
}

void translation::store_buffers() {
  for (const buffer &b : buffers) {
    if (TREE_CODE(b.place) == SSA_NAME)
      continue;
    location cell = location_of(b.place, root);
    place target = locate(b.place);
    int base = input(VAR_P(cell.base) ? build_fold_addr_expr(cell.base) : cell.base, T_U64);
    code->ops.at[base].pointer = true;
    target.address = base;
    target.facts.object_bytes = 0;
    if (!code->loops.at[0].tests_last)
      code->guard = apply(OP_LESS, source_constant(code, T_I64, 0), source_current(code, turn));
    access(target, cell.offset, type_of(TREE_TYPE(b.place)), b.last);
    code->guard = NO_OP;
  }
}

void translation::fill_tables() {
  gimple_seq all = nullptr;
  for (const auto &[variable, pointers] : tables) {
    DECL_CONTEXT(variable) = NULL_TREE;
    gimple_add_tmp_var(variable);
    for (size_t i = 0; i < pointers.size(); i++) {
      gimple_seq more = nullptr;
      tree value = force_gimple_operand(fold_convert(ptr_type_node, unshare_expr(pointers[i])),
                                        &more, true, NULL_TREE);
      gimple_seq_add_seq(&all, more);
      gimple_seq_add_stmt(&all, gimple_build_assign(build4(ARRAY_REF, ptr_type_node, variable,
                                                           size_int(i), NULL_TREE, NULL_TREE),
                                                    value));
    }
  }
  if (all)
    gsi_insert_seq_on_edge_immediate(loop_preheader_edge(root), all);
}
