/* References: their addresses as arithmetic, and what GCC knows of their aliasing. */
#include "gcc/lift.h"

#include <alias.h>

namespace {

const size_t most_members = 128;
const size_t most_stores_to_ask = 1000;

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

/* Accesses of different scalar types do not meet, unless a character type or a union is involved.
 */
int type_class(tree reference) {
  tree type = TREE_TYPE(reference);
  alias_set_type set = get_alias_set(reference);
  for (tree part = reference; handled_component_p(part); part = TREE_OPERAND(part, 0))
    if (TREE_CODE(TREE_TYPE(TREE_OPERAND(part, 0))) == UNION_TYPE ||
        TREE_CODE(part) == VIEW_CONVERT_EXPR)
      return 0;
  tree base = get_base_address(reference);
  if (!flag_strict_aliasing || !set || set != get_alias_set(type) || AGGREGATE_TYPE_P(type) ||
      (TREE_CODE(base) == MEM_REF && !get_deref_alias_set(TREE_OPERAND(base, 1))))
    return 0;
  if (TREE_CODE(type) == COMPLEX_TYPE)
    type = TREE_TYPE(type);
  long bytes = int_size_in_bytes(type);
  return bytes == 1             ? 0
         : POINTER_TYPE_P(type) ? 1
                                : static_cast<int>(2 * bytes + FLOAT_TYPE_P(type));
}

bool is_member(tree reference, const char *name) {
  tree field = TREE_CODE(reference) == COMPONENT_REF ? TREE_OPERAND(reference, 1) : NULL_TREE;
  return field && DECL_NAME(field) && id_equal(DECL_NAME(field), name);
}

tree loaded_reference(tree name) {
  gimple *definition = TREE_CODE(name) == SSA_NAME ? SSA_NAME_DEF_STMT(name) : nullptr;
  return definition && gimple_assign_load_p(definition) ? gimple_assign_rhs1(definition)
                                                        : NULL_TREE;
}

bool is_first_stride(tree reference) {
  tree dimension =
      reference && is_member(reference, "stride") ? TREE_OPERAND(reference, 0) : NULL_TREE;
  return dimension && TREE_CODE(dimension) == ARRAY_REF &&
         integer_zerop(TREE_OPERAND(dimension, 1)) && is_member(TREE_OPERAND(dimension, 0), "dim");
}

/* The size of what is accessed through an address that is computed from `name`, or zero. */
long accessed_bytes(tree name, int depth) {
  if (POINTER_TYPE_P(TREE_TYPE(name)))
    return MAX(0, int_size_in_bytes(TREE_TYPE(TREE_TYPE(name))));
  use_operand_p use = nullptr;
  imm_use_iterator uses;
  FOR_EACH_IMM_USE_FAST(use, uses, name) {
    tree result = is_gimple_assign(USE_STMT(use)) ? gimple_assign_lhs(USE_STMT(use)) : NULL_TREE;
    long bytes =
        depth && result && TREE_CODE(result) == SSA_NAME ? accessed_bytes(result, depth - 1) : 0;
    if (bytes)
      return bytes;
  }
  return 0;
}

bool is_defined_in(class loop *loop, tree name) {
  basic_block block = gimple_bb(SSA_NAME_DEF_STMT(name));
  return block && flow_bb_inside_loop_p(loop, block);
}

byte_list constant_contents(arena *a, tree object) {
  const long largest_table = 1024;
  long size = int_size_in_bytes(TREE_TYPE(object));
  tree initial =
      VAR_P(object) && size > 0 && size <= largest_table ? ctor_for_folding(object) : NULL_TREE;
  if (!initial || initial == error_mark_node)
    return {};
  byte_list bytes = {NEW_ARRAY(a, unsigned char, size), static_cast<int>(size),
                     static_cast<int>(size)};
  return native_encode_initializer(initial, bytes.at, bytes.count) == size ? bytes : byte_list();
}

} // namespace

/* Fortran's descriptors nearly always describe arrays whose first dimension is contiguous. */
void translation::note_expectation(tree name, int value) {
  const int span_uses_depth = 4;
  tree reference = loaded_reference(name);
  auto *choice = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(name));
  for (unsigned i = 0; choice && gimple_phi_num_args(choice) == 2 && i < 2; i++)
    if (integer_onep(gimple_phi_arg_def(choice, i)))
      reference = loaded_reference(gimple_phi_arg_def(choice, 1 - i));
  source_op *noted = &code->ops.at[value];
  if (noted->op.code == OP_CONSTANT)
    return;
  if (is_first_stride(reference))
    noted->expected = 1;
  else if (reference && is_member(reference, "span") && is_fortran(current_function_decl))
    noted->expected = accessed_bytes(name, span_uses_depth);
  while (reference &&
         (is_member(reference, "data") || is_member(reference, "_M_start") ||
          (TREE_CODE(reference) == COMPONENT_REF && noted->pointer &&
           (!DECL_NAME(TREE_OPERAND(reference, 1)) || is_member(reference, "_M_impl")))))
    reference = TREE_OPERAND(reference, 0);
  if (reference && !noted->name)
    noted->name =
        user_name(code->arena, TREE_CODE(reference) == COMPONENT_REF ? TREE_OPERAND(reference, 1)
                               : TREE_CODE(reference) == MEM_REF     ? TREE_OPERAND(reference, 0)
                                                                     : reference);
}

int translation::moved(int address, int bytes) {
  int sum = apply(OP_ADD, address, convert(T_U64, bytes));
  code->ops.at[sum].pointer |= code->ops.at[sum].op.code != OP_CONSTANT;
  return sum;
}

int translation::object_address(tree object, place *where) {
  bool is_data = VAR_P(object) || TREE_CODE(object) == PARM_DECL ||
                 TREE_CODE(object) == RESULT_DECL || TREE_CODE(object) == CONST_DECL ||
                 TREE_CODE(object) == STRING_CST;
  if (!is_data ||
      (VAR_P(object) && (DECL_HARD_REGISTER(object) || DECL_HAS_VALUE_EXPR_P(object))) ||
      (!root && !VAR_P(object) && DECL_P(object) && TREE_CODE(object) != CONST_DECL))
    return refuse("it uses a bit-field, a register variable or the address of code");
  if (DECL_P(object) && TREE_CODE(object) != CONST_DECL &&
      (!is_global_var(object) ||
       (!TREE_PUBLIC(object) && !lookup_attribute("alias", DECL_ATTRIBUTES(object)) &&
        !lookup_attribute("weakref", DECL_ATTRIBUTES(object))))) {
    where->facts.object = static_cast<int>(DECL_UID(object));
    where->facts.object_bytes = MAX(0, int_size_in_bytes(TREE_TYPE(object)));
    if (TREE_CODE(TREE_TYPE(object)) != ARRAY_TYPE)
      where->facts.object_bytes = 0;
  }
  if (!object_addresses.count(object)) {
    int address = input(build_fold_addr_expr(object), T_U64);
    code->ops.at[address].pointer = true;
    code->ops.at[address].name = user_name(code->arena, object);
    code->ops.at[address].contents = constant_contents(code->arena, object);
    code->ops.at[address].facts.object = where->facts.object;
    object_addresses[object] = address;
  }
  return object_addresses[object];
}

int translation::address_of(tree reference, place *where) {
  tree_code kind = TREE_CODE(reference);
  if (kind == MEM_REF) {
    tree pointer = TREE_OPERAND(reference, 0);
    int base = TREE_CODE(pointer) == ADDR_EXPR ? address_of(TREE_OPERAND(pointer, 0), where)
                                               : scalar_of(pointer);
    return moved(
        base, source_constant(code, T_I64, mem_ref_offset(reference).force_shwi().to_constant()));
  }
  if (!handled_component_p(reference) || kind == BIT_FIELD_REF || kind == ARRAY_RANGE_REF ||
      (kind == COMPONENT_REF && DECL_BIT_FIELD(TREE_OPERAND(reference, 1))))
    return object_address(reference, where);
  int outer = address_of(TREE_OPERAND(reference, 0), where);
  if (kind == ARRAY_REF) {
    int index = apply(OP_SUBTRACT, convert(T_I64, scalar_of(TREE_OPERAND(reference, 1))),
                      convert(T_I64, scalar_of(array_ref_low_bound(reference))));
    return moved(outer, apply(OP_MULTIPLY, index,
                              convert(T_I64, scalar_of(array_ref_element_size(reference)))));
  }
  if (kind != COMPONENT_REF)
    return moved(outer, source_constant(
                            code, T_I64,
                            kind == IMAGPART_EXPR ? int_size_in_bytes(TREE_TYPE(reference)) : 0));
  tree field = TREE_OPERAND(reference, 1);
  int offset = apply(
      OP_ADD, convert(T_I64, scalar_of(component_ref_field_offset(reference))),
      source_constant(code, T_I64, tree_to_shwi(DECL_FIELD_BIT_OFFSET(field)) / BITS_PER_UNIT));
  bool fixed =
      code->ops.at[outer].op.code == OP_INPUT && code->ops.at[offset].op.code == OP_CONSTANT;
  int address = moved(outer, offset);
  if (fixed && TREE_CODE(TREE_TYPE(field)) == ARRAY_TYPE &&
      TREE_CODE(DECL_CONTEXT(field)) == RECORD_TYPE) {
    code->ops.at[address].member_array = address != outer;
    if (address != outer)
      code->ops.at[address].name = user_name(code->arena, field);
    /* A last member may be longer than its type says, unless it has more than a token length. */
    long bytes = int_size_in_bytes(TREE_TYPE(field));
    bool open_ended = array_ref_flexible_size_p(reference) &&
                      bytes <= 4 * int_size_in_bytes(TREE_TYPE(TREE_TYPE(field)));
    where->facts.object_bytes = open_ended || bytes < 0 ? 0 : bytes;
  }
  return address;
}

translation::place translation::locate(tree reference) {
  place where;
  tree base = get_base_address(reference);
  if (!base || reverse_storage_order_for_component_p(reference) ||
      (AGGREGATE_TYPE_P(TREE_TYPE(reference)) &&
       TYPE_REVERSE_STORAGE_ORDER(TREE_TYPE(reference))) ||
      !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base)))) {
    where.address = refuse("it uses memory with another byte order or address space");
    return where;
  }
  where.address = address_of(reference, &where);
  where.safe = !tree_could_trap_p(reference);
  where.facts.type_class = type_class(reference);
  /* Clique 1 is the function's own; those of inlined calls hold for one call only. */
  if (TREE_CODE(base) == MEM_REF && MR_DEPENDENCE_CLIQUE(base) == 1)
    where.facts.restrict_base = MR_DEPENDENCE_BASE(base) + 1;
  if (TREE_CODE(base) == MEM_REF && base != reference && TREE_CODE(TREE_TYPE(base)) == RECORD_TYPE)
    where.record = static_cast<int>(TYPE_UID(TYPE_MAIN_VARIANT(TREE_TYPE(base))));
  return where;
}

int translation::access(const place &where, long offset, scalar type, int stored) {
  scalar kept = type == T_BOOL ? T_U8 : type;
  int address = moved(where.address, source_constant(code, T_I64, offset));
  source_op model = {};
  model.facts = where.facts;
  model.safe = where.safe;
  model.record = where.record;
  int value =
      source_access(code, model, kept, address, stored == NO_OP ? NO_OP : convert(kept, stored));
  return stored == NO_OP ? convert(type, value) : value;
}

/* A load that GCC itself could move out of the nest is made by the host. The variable's address
   then stays private, and the host's own loops are optimised as before. */
int translation::steady_load(tree reference, scalar type) {
  poly_int64 offset = 0;
  tree base = root ? get_addr_base_and_unit_offset(reference, &offset) : NULL_TREE;
  tree pointer = base && TREE_CODE(base) == MEM_REF ? TREE_OPERAND(base, 0) : NULL_TREE;
  if (!base ||
      (pointer ? TREE_CODE(pointer) != SSA_NAME || is_defined_in(root, pointer) : !VAR_P(base)) ||
      tree_could_trap_p(reference) || TREE_CODE(TREE_TYPE(reference)) == COMPLEX_TYPE ||
      (VAR_P(base) && !is_global_var(base) && DECL_CONTEXT(base) != current_function_decl) ||
      stores.size() > most_stores_to_ask)
    return NO_OP;
  for (const auto &[known, value] : steady_loads)
    if (operand_equal_p(known, reference, 0) &&
        types_compatible_p(TREE_TYPE(known), TREE_TYPE(reference)))
      return value;
  bool steady = std::none_of(stores.begin(), stores.end(), [&](gimple *store) {
    return stmt_may_clobber_ref_p(store, reference);
  });
  steady_loads.emplace_back(reference, steady ? input(reference, type) : NO_OP);
  return steady_loads.back().second;
}

/* Fortran's logicals are wider than their one bit. */
lifted translation::load(tree reference) {
  tree type = TREE_TYPE(reference);
  scalar kind = type_of(type);
  if (int steady = refused.text ? NO_OP : steady_load(reference, kind); steady != NO_OP)
    return {steady};
  place where = locate(reference);
  if (refused.text)
    return {where.address, TREE_CODE(type) == COMPLEX_TYPE ? where.address : NO_OP};
  if (kind == T_BOOL)
    return {convert(
        T_BOOL,
        access(where, 0, scalar_integer(static_cast<int>(int_size_in_bytes(type)), false), NO_OP))};
  lifted value = {access(where, 0, kind, NO_OP)};
  if (TREE_CODE(type) == COMPLEX_TYPE)
    value.imaginary = access(where, scalar_bytes(kind), kind, NO_OP);
  return value;
}

void translation::store(tree reference, lifted value) {
  tree type = TREE_TYPE(reference);
  scalar kind = type_of(type);
  place where = locate(reference);
  if (refused.text)
    return;
  if (kind == T_BOOL)
    kind = scalar_integer(static_cast<int>(int_size_in_bytes(type)), false);
  access(where, 0, kind, value.real);
  if (value.imaginary != NO_OP)
    access(where, scalar_bytes(kind), kind, value.imaginary);
}

/* Padding is copied with the rest, so a type with padding is left to GCC. */
void translation::copy_aggregate(tree to, tree from) {
  std::vector<member> members;
  long covered = 0;
  bool regular = list_members(TREE_TYPE(to), 0, &members);
  for (const member &m : members)
    covered += int_size_in_bytes(m.type);
  if (!regular || covered != int_size_in_bytes(TREE_TYPE(to)) || TREE_CODE(from) == STRING_CST ||
      TREE_CODE(from) == WITH_SIZE_EXPR) {
    refuse("it copies a structure that is large, or has padding, unions or bit-fields; copy its "
           "members");
    return;
  }
  bool clears = TREE_CODE(from) == CONSTRUCTOR;
  place target = locate(to);
  place origin = clears ? target : locate(from);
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
