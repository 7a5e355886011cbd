/* Copies of structures and of blocks of memory, member by member or as loops. */
#include "gcc/lift.h"

namespace {

const long most_cells_without_loop = 16;
const size_t most_members = 128;

struct member {
  long offset;
  tree type;
};

/* The scalars of an aggregate; false if it has too many, or parts that are not scalars. */
bool list_members(tree type, long offset, std::vector<member> *members) {
  if (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(type) == COMPLEX_TYPE) {
    long size = int_size_in_bytes(type);
    long step = int_size_in_bytes(TREE_TYPE(type));
    for (long at = 0; at < size; at += step)
      if (step <= 0 || !list_members(TREE_TYPE(type), offset + at, members))
        return false;
    return size >= 0;
  }
  if (TREE_CODE(type) == RECORD_TYPE) {
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
      if (TREE_CODE(field) == FIELD_DECL &&
          (DECL_BIT_FIELD_TYPE(field) || int_size_in_bytes(type) < 0 ||
           !list_members(TREE_TYPE(field), offset + int_byte_position(field), members)))
        return false;
    return true;
  }
  members->push_back({offset, type});
  return !AGGREGATE_TYPE_P(type) && members->size() <= most_members;
}

/* Padding is copied with the rest. False if members overlap, as a C++ base's padding can. */
bool add_padding(long size, std::vector<member> *members) {
  std::vector<member> all;
  long at = 0;
  members->push_back({size, NULL_TREE});
  for (const member &m : *members) {
    while (at < m.offset) {
      tree type = at % 4 || at + 4 > m.offset ? unsigned_char_type_node : uint32_type_node;
      all.push_back({at, type});
      at += int_size_in_bytes(type);
    }
    if (at > m.offset)
      return false;
    all.push_back(m);
    at += m.type ? int_size_in_bytes(m.type) : 0;
  }
  members->assign(all.begin(), all.end() - 1);
  return true;
}

/* The first number in an object of this type, if it is one that has lanes. */
tree first_scalar(tree type) {
  if (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(type) == COMPLEX_TYPE)
    return first_scalar(TREE_TYPE(type));
  for (tree field = TREE_CODE(type) == RECORD_TYPE ? TYPE_FIELDS(type) : NULL_TREE; field;
       field = DECL_CHAIN(field))
    if (TREE_CODE(field) == FIELD_DECL)
      return first_scalar(TREE_TYPE(field));
  bool has_lanes =
      TREE_CODE(type) == INTEGER_TYPE
          ? type_has_mode_precision_p(type) && int_size_in_bytes(type) <= 8
          : SCALAR_FLOAT_TYPE_P(type) && (TYPE_MODE(type) == SFmode || TYPE_MODE(type) == DFmode);
  return has_lanes ? type : NULL_TREE;
}

tree pointed_scalar(tree pointer, int depth) {
  if (TREE_CODE(pointer) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(pointer, 0)) == MEM_REF)
    return pointed_scalar(TREE_OPERAND(TREE_OPERAND(pointer, 0), 0), depth);
  tree type =
      POINTER_TYPE_P(TREE_TYPE(pointer)) ? first_scalar(TREE_TYPE(TREE_TYPE(pointer))) : NULL_TREE;
  auto *made =
      TREE_CODE(pointer) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(pointer)) : nullptr;
  return type || !made || !depth || gimple_assign_load_p(made)
             ? type
             : pointed_scalar(gimple_assign_rhs1(made), depth - 1);
}

} // namespace

bool is_block_copy(gcall *call) {
  return gimple_call_builtin_p(call, BUILT_IN_MEMCPY) ||
         gimple_call_builtin_p(call, BUILT_IN_MEMMOVE) ||
         gimple_call_builtin_p(call, BUILT_IN_MEMSET);
}

/* Any type gives the same bytes, but lanes want the one that the other loops use. */
tree translation::element_of(tree pointer) const {
  const int deepest = 4;
  tree type = pointed_scalar(pointer, deepest);
  for (gimple *store : stores)
    if (!type && is_gimple_assign(store) && !gimple_clobber_p(store))
      type = first_scalar(TREE_TYPE(gimple_assign_lhs(store)));
  return type ? type : unsigned_char_type_node;
}

/* From `origin`, or if it has no address with the value `fill`. */
void translation::copy_cells(place target, place origin, int fill, scalar type, int count) {
  if (!root || !root->inner)
    refuse("it copies or fills blocks of memory, which the C library does as well");
  if (refused.text)
    return;
  source_begin_loop(code);
  int cell = source_count(code);
  code->guard = source_continue_if(code, apply(OP_LESS, cell, count));
  int offset = apply(OP_MULTIPLY, cell, source_constant(code, T_I64, scalar_bytes(type)));
  auto at_cell = [&](place block) {
    block.address = moved(block.address, offset);
    block.safe = block.exists = false;
    block.record = 0;
    return block;
  };
  int value = origin.address == NO_OP ? fill : access(at_cell(origin), 0, type, NO_OP);
  access(at_cell(target), 0, type, value);
  source_end_loop(code);
}

int translation::count_cells(int bytes, scalar type) {
  int all = convert(T_I64, bytes);
  int rest = apply(OP_AND, all, source_constant(code, T_I64, scalar_bytes(type) - 1));
  source_assume(code, apply(OP_EQUAL, rest, source_constant(code, T_I64, 0)));
  return apply(OP_DIVIDE, all, source_constant(code, T_I64, scalar_bytes(type)));
}

/* A block may reach past the member of a structure that it starts in. */
translation::place translation::block_at(tree pointer) {
  place block;
  bool is_object = TREE_CODE(pointer) == ADDR_EXPR;
  block.address = is_object ? address_of(TREE_OPERAND(pointer, 0), &block) : scalar_of(pointer);
  if (is_object && !DECL_P(TREE_OPERAND(pointer, 0)))
    block.facts.object_bytes = 0;
  return block;
}

void translation::copy_block(gcall *call) {
  tree to = gimple_call_arg(call, 0);
  tree from = gimple_call_arg(call, 1);
  bool fills = gimple_call_builtin_p(call, BUILT_IN_MEMSET);
  scalar type = type_of(element_of(to));
  place target = block_at(to);
  place origin = fills ? place() : block_at(from);
  int fill = source_constant(code, type, 0);
  if (fills && !integer_zerop(from)) {
    type = scalar_integer(scalar_bytes(type), false);
    fill = apply(OP_MULTIPLY, convert(type, convert(T_U8, scalar_of(from))),
                 source_constant(code, type, static_cast<long>(~0UL / UCHAR_MAX)));
  }
  target.may_overlap = gimple_call_builtin_p(call, BUILT_IN_MEMMOVE);
  copy_cells(target, origin, fill, type, count_cells(scalar_of(gimple_call_arg(call, 2)), type));
  if (gimple_call_lhs(call))
    refuse("it uses the result of %s", user_name(code->arena, gimple_call_fndecl(call)));
}

void translation::copy_aggregate(tree to, tree from) {
  long size = int_size_in_bytes(TREE_TYPE(to));
  bool clears = TREE_CODE(from) == CONSTRUCTOR;
  bool is_plain = size >= 0 && TREE_CODE(from) != STRING_CST && TREE_CODE(from) != WITH_SIZE_EXPR;
  tree element = first_scalar(TREE_TYPE(to));
  if (element && TREE_CODE(to) == MEM_REF && int_size_in_bytes(element) == 1)
    element = element_of(TREE_OPERAND(to, 0));
  long step = element ? int_size_in_bytes(element) : size;
  bool is_loop =
      element && root && root->inner && size % step == 0 && size > most_cells_without_loop * step;
  std::vector<member> members;
  if (!is_plain ||
      (!is_loop && (!list_members(TREE_TYPE(to), 0, &members) || !add_padding(size, &members)))) {
    refuse("it copies a structure that is large, or has unions or bit-fields; copy its members");
    return;
  }
  place target = locate(to);
  place origin = clears ? place() : locate(from);
  if (is_loop) {
    copy_cells(target, origin, source_constant(code, type_of(element), 0), type_of(element),
               source_constant(code, T_I64, size / step));
    return;
  }
  std::vector<int> copied;
  for (const member &m : members) {
    scalar type = type_of(m.type);
    if (type == T_BOOL)
      type = scalar_integer(static_cast<int>(int_size_in_bytes(m.type)), false);
    copied.push_back(clears ? source_constant(code, type, 0)
                            : access(origin, m.offset, type, NO_OP));
  }
  for (size_t i = 0; i < members.size(); i++)
    access(target, members[i].offset, code->ops.at[copied[i]].op.type, copied[i]);
}
