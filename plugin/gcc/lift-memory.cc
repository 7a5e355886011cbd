/* References: their addresses as arithmetic, and what GCC knows of their aliasing. */
#include "gcc/lift.h"

#include <alias.h>

namespace {

const size_t most_stores_to_ask = 1000;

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

/* How the address of a single cell was computed before the loop, if from a pointer that the loop
   uses too. GCC shares it with a test of a pivot, say, and the cell would seem an array of its own.
 */
gassign *find_cell_address(tree reference, class loop *loop) {
  tree pointer = TREE_CODE(reference) == MEM_REF ? TREE_OPERAND(reference, 0) : NULL_TREE;
  if (!loop || !pointer || TREE_CODE(pointer) != SSA_NAME || is_defined_in(loop, pointer) ||
      !integer_zerop(TREE_OPERAND(reference, 1)) || AGGREGATE_TYPE_P(TREE_TYPE(reference)))
    return nullptr;
  auto *sum = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(pointer));
  if (!sum || gimple_assign_rhs_code(sum) != POINTER_PLUS_EXPR ||
      TREE_CODE(gimple_assign_rhs1(sum)) != SSA_NAME)
    return nullptr;
  auto is_moved_inside = [&](tree name) {
    use_operand_p use = nullptr;
    imm_use_iterator uses;
    FOR_EACH_IMM_USE_FAST(use, uses, name)
    if (is_gimple_assign(USE_STMT(use)) && !gimple_vuse(USE_STMT(use)) &&
        flow_bb_inside_loop_p(loop, gimple_bb(USE_STMT(use))))
      return true;
    return false;
  };
  return is_moved_inside(gimple_assign_rhs1(sum)) && !is_moved_inside(pointer) ? sum : nullptr;
}

/* Whether it is a fixed part of what a C++ reference parameter refers to. */
bool is_in_referent(tree reference) {
  poly_int64 offset = 0;
  tree base = get_addr_base_and_unit_offset(reference, &offset);
  tree pointer = base && TREE_CODE(base) == MEM_REF ? TREE_OPERAND(base, 0) : NULL_TREE;
  if (!pointer || TREE_CODE(pointer) != SSA_NAME || !SSA_NAME_IS_DEFAULT_DEF(pointer) ||
      TREE_CODE(TREE_TYPE(pointer)) != REFERENCE_TYPE || is_fortran(current_function_decl))
    return false;
  long at = (offset + mem_ref_offset(base).force_shwi()).to_constant();
  return at >= 0 && at + int_size_in_bytes(TREE_TYPE(reference)) <=
                        int_size_in_bytes(TREE_TYPE(TREE_TYPE(pointer)));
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
  note_name(value, reference);
}

/* A pointer in a descriptor or a std::vector goes by the name of the whole. */
void translation::note_name(int value, tree reference) {
  source_op *noted = &code->ops.at[value];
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

/* Fortran shifts the subscripts of an array statement by the difference of two lower bounds. That
   is nearly always zero, and must be known for the statement to be fused with other loops. */
bool translation::aligns_bounds(gassign *assignment) const {
  auto is_bound = [](tree name) {
    return loaded_reference(name) && is_member(loaded_reference(name), "lbound");
  };
  return root && root->inner && root->inner->next &&
         gimple_assign_rhs_code(assignment) == MINUS_EXPR && is_fortran(current_function_decl) &&
         is_bound(gimple_assign_rhs1(assignment)) && is_bound(gimple_assign_rhs2(assignment));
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
  gassign *sum = find_cell_address(reference, root);
  int array = sum ? scalar_of(gimple_assign_rhs1(sum)) : NO_OP;
  where.address =
      sum ? moved(array, scalar_of(gimple_assign_rhs2(sum))) : address_of(reference, &where);
  where.safe = !tree_could_trap_p(reference);
  where.exists = is_in_referent(reference);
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
  model.may_overlap = where.may_overlap;
  model.exists = where.exists;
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
      (pointer ? TREE_CODE(pointer) != SSA_NAME || is_defined_in(root, pointer)
               : !VAR_P(base) && TREE_CODE(base) != PARM_DECL) ||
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

/* std::min chooses between the addresses of values that the host may have read already. */
void translation::note_contents(tree address, int value) {
  tree object = TREE_CODE(address) == ADDR_EXPR ? TREE_OPERAND(address, 0) : NULL_TREE;
  for (const auto &[known, steady] : steady_loads)
    if (object && steady != NO_OP && operand_equal_p(known, object, 0))
      code->ops.at[value].holds = steady + 1;
}

/* Fortran's logicals are wider than their one bit. */
lifted translation::load(tree reference) {
  tree type = TREE_TYPE(reference);
  scalar kind = type_of(type);
  if (const buffer *held = buffer_at(reference))
    return {held->now};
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
