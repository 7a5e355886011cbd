/* Arithmetic on scalars and vectors. */
#include "gcc/emit.h"

/* Their headers need one that GCC does not install. */
bool supportable_convert_operation(tree_code, tree, tree, tree_code *);
bool have_insn_for(rtx_code, machine_mode);

namespace {

tree element_of(tree type) { return VECTOR_TYPE_P(type) ? TREE_TYPE(type) : type; }
int lanes_of(tree type) {
  return VECTOR_TYPE_P(type) ? static_cast<int>(TYPE_VECTOR_SUBPARTS(type).to_constant()) : 1;
}
int bytes_of(tree type) { return static_cast<int>(int_size_in_bytes(element_of(type))); }

tree literal(scalar type, long value) {
  if (!scalar_is_float(type))
    return build_int_cst(type_for(type), value);
  REAL_VALUE_TYPE number;
  long halves[] = {value & 0xffffffff, value >> 32 & 0xffffffff};
  real_from_target(&number, halves, DFmode);
  return build_real(type_for(type), real_value_truncate(TYPE_MODE(type_for(type)), number));
}

tree_code code_for(opcode code, bool is_float) {
  static const std::map<opcode, tree_code> codes = {
      {OP_NEGATE, NEGATE_EXPR},    {OP_NOT, BIT_NOT_EXPR},         {OP_ABS, ABS_EXPR},
      {OP_ADD, PLUS_EXPR},         {OP_SUBTRACT, MINUS_EXPR},      {OP_MULTIPLY, MULT_EXPR},
      {OP_DIVIDE, TRUNC_DIV_EXPR}, {OP_REMAINDER, TRUNC_MOD_EXPR}, {OP_MIN, MIN_EXPR},
      {OP_MAX, MAX_EXPR},          {OP_AND, BIT_AND_EXPR},         {OP_OR, BIT_IOR_EXPR},
      {OP_XOR, BIT_XOR_EXPR},      {OP_SHIFT_LEFT, LSHIFT_EXPR},   {OP_SHIFT_RIGHT, RSHIFT_EXPR},
      {OP_LESS, LT_EXPR},          {OP_LESS_EQUAL, LE_EXPR},       {OP_EQUAL, EQ_EXPR},
      {OP_NOT_EQUAL, NE_EXPR}};
  return code == OP_DIVIDE && is_float ? RDIV_EXPR : codes.at(code);
}

built_in_function builtin_for(opcode code, bool single) {
  static const std::map<opcode, std::pair<built_in_function, built_in_function>> builtins = {
      {OP_SQRT, {BUILT_IN_SQRT, BUILT_IN_SQRTF}},
      {OP_FLOOR, {BUILT_IN_FLOOR, BUILT_IN_FLOORF}},
      {OP_CEIL, {BUILT_IN_CEIL, BUILT_IN_CEILF}},
      {OP_TRUNC, {BUILT_IN_TRUNC, BUILT_IN_TRUNCF}},
      {OP_RINT, {BUILT_IN_RINT, BUILT_IN_RINTF}},
      {OP_COPYSIGN, {BUILT_IN_COPYSIGN, BUILT_IN_COPYSIGNF}}};
  auto found = builtins.find(code);
  return found == builtins.end() ? BUILT_IN_NONE
         : single                ? found->second.second
                                 : found->second.first;
}

/* GCC withholds its vector roundings while exceptions matter, though they raise none. */
tree vector_builtin(built_in_function function, tree type) {
  int trapping = flag_trapping_math;
  flag_trapping_math = 0;
  tree found = targetm.vectorize.builtin_vectorized_function(as_combined_fn(function), type, type);
  flag_trapping_math = trapping;
  return found;
}

/* The instruction that collects the sign bits of a vector's bytes, or NULL_TREE. GIMPLE has no
   operation for it, and plugins are not given the numbers of the target's built-in functions. */
tree sign_collector([[maybe_unused]] int bytes) {
#ifdef TARGET_SSE2
  tree name =
      get_identifier(bytes == 32 ? "__builtin_ia32_pmovmskb256" : "__builtin_ia32_pmovmskb128");
  for (unsigned code = 0; bytes == 16 || bytes == 32; code++) {
    tree function = targetm.builtin_decl(code, true);
    if (function == error_mark_node)
      break;
    if (function && DECL_NAME(function) == name)
      return function;
  }
#endif
  return NULL_TREE;
}

} // namespace

tree type_for(scalar type, int lanes, int mask_bytes) {
  if (type == T_BOOL && lanes > 1)
    return truth_type_for(type_for(scalar_integer(mask_bytes, true), lanes));
  tree element = type == T_BOOL      ? boolean_type_node
                 : type == T_POINTER ? ptr_type_node
                 : type == T_F32     ? float_type_node
                 : type == T_F64     ? double_type_node
                                     : build_nonstandard_integer_type(
                                           scalar_bytes(type) * BITS_PER_UNIT, !scalar_is_signed(type));
  return lanes > 1 ? build_vector_type(element, lanes) : element;
}

tree function_type(tree result, const std::vector<tree> &arguments) {
  std::vector<tree> types;
  for (tree argument : arguments)
    types.push_back(POINTER_TYPE_P(TREE_TYPE(argument)) ? ptr_type_node
                                                        : TYPE_MAIN_VARIANT(TREE_TYPE(argument)));
  return build_function_type_array(result, static_cast<int>(types.size()), types.data());
}

tree emitter::temporary(tree type) {
  return gimple_in_ssa_p(cfun) ? make_ssa_name(type) : create_tmp_reg(type);
}

tree emitter::assign(tree_code operation, tree type, tree a, tree b, tree c) {
  tree result = temporary(type);
  bool single = get_gimple_rhs_class(operation) == GIMPLE_SINGLE_RHS;
  gimple_seq_add_stmt(&code, single ? gimple_build_assign(result, a)
                                    : gimple_build_assign(result, operation, a, b, c));
  return result;
}

tree emitter::call(tree function, const std::vector<tree> &arguments) {
  auto_vec<tree> list;
  for (tree argument : arguments)
    list.safe_push(argument);
  gcall *statement = gimple_build_call_vec(function, list);
  tree type = TREE_TYPE(TREE_TYPE(function));
  if (!VOID_TYPE_P(type))
    gimple_call_set_lhs(statement, temporary(type));
  gimple_seq_add_stmt(&code, statement);
  return gimple_call_lhs(statement);
}

/* The Fortran front end declares only the built-in functions that it needs itself. */
tree emitter::call(built_in_function function, const char *name, tree type,
                   const std::vector<tree> &arguments) {
  if (!builtin_decl_explicit_p(function)) {
    tree made = add_builtin_function(name, function_type(type, arguments), function,
                                     BUILT_IN_NORMAL, nullptr, NULL_TREE);
    TREE_NOTHROW(made) = 1;
    TREE_READONLY(made) = function == BUILT_IN_EXPECT_WITH_PROBABILITY;
    set_builtin_decl(function, made, false);
  }
  return call(builtin_decl_explicit(function), arguments);
}

tree emitter::call(internal_fn function, tree type, const std::vector<tree> &arguments) {
  auto_vec<tree> list;
  for (tree argument : arguments)
    list.safe_push(argument);
  gcall *statement = gimple_build_call_internal_vec(function, list);
  gimple_call_set_nothrow(statement, true);
  if (!VOID_TYPE_P(type))
    gimple_call_set_lhs(statement, temporary(type));
  gimple_seq_add_stmt(&code, statement);
  return gimple_call_lhs(statement);
}

tree emitter::extract(tree vector, tree type, int place) {
  long bits = int_size_in_bytes(type) * BITS_PER_UNIT;
  return assign(BIT_FIELD_REF, type,
                build3(BIT_FIELD_REF, type, vector, bitsize_int(bits), bitsize_int(place * bits)));
}

tree emitter::build_vector_of(tree type, const std::vector<tree> &elements) {
  vec<constructor_elt, va_gc> *list = nullptr;
  bool constant = true;
  for (tree element : elements) {
    CONSTRUCTOR_APPEND_ELT(list, NULL_TREE, element);
    constant &= CONSTANT_CLASS_P(element);
  }
  return constant ? build_vector_from_ctor(type, list)
                  : assign(CONSTRUCTOR, type, build_constructor(type, list));
}

tree emitter::reinterpret(tree type, tree value) {
  return useless_type_conversion_p(type, TREE_TYPE(value))
             ? value
             : assign(VIEW_CONVERT_EXPR, type, build1(VIEW_CONVERT_EXPR, type, value));
}

/* GCC converts vectors well only if their elements at most double or halve in size. */
tree emitter::convert_lanes(tree type, tree value) {
  tree from = TREE_TYPE(value);
  int bytes = bytes_of(from);
  bool to_float = FLOAT_TYPE_P(type);
  bool from_float = FLOAT_TYPE_P(from);
  if (!to_float && !from_float && bytes == bytes_of(type))
    return reinterpret(type, value);
  tree_code operation = to_float == from_float ? NOP_EXPR : to_float ? FLOAT_EXPR : FIX_TRUNC_EXPR;
  tree_code supported = ERROR_MARK;
  /* GCC 12 would fold a plain conversion to float away if the next one widens again. */
  bool rounds = to_float && from_float && bytes > bytes_of(type);
  if (!rounds && supportable_convert_operation(operation, type, from, &supported))
    return assign(supported, type, value);
  tree between = NULL_TREE;
  if (to_float != from_float && bytes_of(to_float ? from : type) < 4)
    between = type_for(T_I32, lanes_of(type));
  else if (to_float == from_float && (bytes > 2 * bytes_of(type) || 2 * bytes < bytes_of(type)))
    between = type_for(
        scalar_integer(bytes > bytes_of(type) ? bytes / 2 : 2 * bytes, !TYPE_UNSIGNED(from)),
        lanes_of(type));
  return between ? convert_lanes(type, convert_lanes(between, value))
                 : call(IFN_VEC_CONVERT, type, {value});
}

tree emitter::convert(tree type, tree value) {
  tree from = TREE_TYPE(value);
  if (useless_type_conversion_p(type, from))
    return value;
  if (VECTOR_TYPE_P(type))
    return convert_lanes(type, value);
  if (TREE_CODE(value) == INTEGER_CST && !FLOAT_TYPE_P(type))
    return wide_int_to_tree(type, wi::to_widest(value));
  bool to_float = FLOAT_TYPE_P(type);
  return assign(to_float == FLOAT_TYPE_P(from) ? NOP_EXPR
                : to_float                     ? FLOAT_EXPR
                                               : FIX_TRUNC_EXPR,
                type, value);
}

tree emitter::mask_as_integers(tree mask, int bytes) {
  tree type = type_for(scalar_integer(bytes, true), lanes_of(TREE_TYPE(mask)));
  return assign(VEC_COND_EXPR, type, mask, build_minus_one_cst(type), build_zero_cst(type));
}

tree emitter::emit_vector_operation(const instruction &i) {
  tree type = type_for(i.op.type, i.lanes, i.mask_bytes);
  std::vector<tree> elements;
  switch (i.kind) {
  case K_SPLAT:
    return build_vector_of(type, std::vector<tree>(i.lanes, argument(i, 0)));
  case K_BUILD:
    EACH (item, i.items)
      elements.push_back(values[*item]);
    return build_vector_of(type, elements);
  case K_PRODUCT: {
    tree complex = build_complex_type(type);
    for (int at = 0; at < i.items.count; at += 2)
      elements.push_back(
          assign(COMPLEX_EXPR, complex, values[i.items.at[at]], values[i.items.at[at + 1]]));
    tree_code part = i.op.value ? IMAGPART_EXPR : REALPART_EXPR;
    return assign(part, type,
                  build1(part, type, assign(MULT_EXPR, complex, elements[0], elements[1])));
  }
  case K_EXTRACT:
    return extract(argument(i, 0), type, static_cast<int>(i.op.value));
  case K_SHUFFLE: {
    scalar index = scalar_integer(scalar_bytes(i.op.type), false);
    EACH (pick, i.items)
      elements.push_back(literal(index, *pick));
    return assign(VEC_PERM_EXPR, type, argument(i, 0), argument(i, 1),
                  build_vector_of(type_for(index, i.lanes), elements));
  }
  case K_RESIZE: {
    tree integers = type_for(scalar_integer(i.mask_bytes, true), i.lanes);
    tree resized =
        convert(integers, mask_as_integers(argument(i, 0), kernel_at(k, i.op.arg[0])->mask_bytes));
    return assign(LT_EXPR, type, resized, build_zero_cst(integers));
  }
  default: {
    const instruction *mask = kernel_at(k, i.op.arg[0]);
    tree bits = mask_as_integers(argument(i, 0), mask->mask_bytes);
    int bytes = mask->lanes * mask->mask_bytes;
    for (; bytes > static_cast<int>(sizeof(long)); bytes /= 2) {
      if (tree signs =
              bytes <= k->machine->integer_vector_bytes ? sign_collector(bytes) : NULL_TREE) {
        bits = call(signs, {reinterpret(TREE_VALUE(TYPE_ARG_TYPES(TREE_TYPE(signs))), bits)});
        return assign(NE_EXPR, type, bits, build_zero_cst(TREE_TYPE(bits)));
      }
      tree half = type_for(T_U64, bytes / 16);
      bits = reinterpret(type_for(T_U64, bytes / 8), bits);
      bits = assign(BIT_IOR_EXPR, half, extract(bits, half, 0), extract(bits, half, 1));
    }
    tree word = type_for(scalar_integer(bytes, false));
    return assign(NE_EXPR, type, reinterpret(word, bits), build_zero_cst(word));
  }
  }
}

tree emitter::emit_math(built_in_function function, tree type, tree a, tree b) {
  tree library = builtin_decl_explicit(function);
  std::vector<tree> arguments = b ? std::vector<tree>{a, b} : std::vector<tree>{a};
  internal_fn instruction = associated_internal_fn(library);
  if (direct_internal_fn_supported_p(instruction, type, OPTIMIZE_FOR_SPEED))
    return call(instruction, type, arguments);
  if (!VECTOR_TYPE_P(type))
    return call(library, arguments);
  if (tree builtin = vector_builtin(function, type))
    return reinterpret(type, call(builtin, {reinterpret(TREE_TYPE(TREE_TYPE(builtin)), a)}));
  std::vector<tree> results;
  tree element = element_of(type);
  for (int lane = 0; lane < lanes_of(type); lane++)
    results.push_back(
        emit_math(function, element, extract(a, element, lane), b ? extract(b, element, lane) : b));
  return build_vector_of(type, results);
}

/* Signed arithmetic is done unsigned, since lanes that are switched off may overflow. */
tree emitter::emit_wrapping(const instruction &i, tree_code operation, tree type) {
  tree bits = unsigned_type_for(type);
  if (operation == ABS_EXPR) {
    /* Where GCC takes a vector ABSU_EXPR apart, it reads the lanes as unsigned. */
    bool whole = !VECTOR_TYPE_P(type) ||
                 (VECTOR_MODE_P(TYPE_MODE(type)) && have_insn_for(ABS, TYPE_MODE(type)));
    return whole ? convert(type, assign(ABSU_EXPR, bits, argument(i, 0)))
                 : assign(MAX_EXPR, type, argument(i, 0), emit_wrapping(i, NEGATE_EXPR, type));
  }
  tree b = i.op.arg[1] == NO_OP       ? NULL_TREE
           : operation == LSHIFT_EXPR ? argument(i, 1)
                                      : convert(bits, argument(i, 1));
  return convert(type, assign(operation, bits, convert(bits, argument(i, 0)), b));
}

tree emitter::emit_operation(const instruction &i) {
  const op &o = i.op;
  tree type = type_for(o.type, i.lanes, i.mask_bytes);
  tree a = o.arg[0] == NO_OP ? NULL_TREE : argument(i, 0);
  tree b = o.arg[1] == NO_OP ? NULL_TREE : argument(i, 1);
  switch (o.code) {
  case OP_CONSTANT:
    return literal(o.type, o.value);
  case OP_INPUT:
    return convert(type, inputs[o.value]);
  case OP_CONVERT:
    return convert(type, a);
  case OP_BITCAST:
    return reinterpret(type, a);
  case OP_SELECT:
    if (!VECTOR_TYPE_P(TREE_TYPE(a)))
      return assign(COND_EXPR, type, a, b, argument(i, 2));
    return assign(VEC_COND_EXPR, type, a, b, argument(i, 2));
  case OP_CALL:
    return call(
        builtin_decl_explicit(static_cast<built_in_function>(k->nest->functions.at[o.value].id)),
        b ? std::vector<tree>{a, b} : std::vector<tree>{a});
  case OP_FMA:
    return call(o.value == FMA_NEGATES_PRODUCT  ? IFN_FNMA
                : o.value == FMA_NEGATES_ADDEND ? IFN_FMS
                                                : IFN_FMA,
                type, {a, b, argument(i, 2)});
  default:
    break;
  }
  if (builtin_for(o.code, false) != BUILT_IN_NONE)
    return emit_math(builtin_for(o.code, o.type == T_F32), type, a, b);
  tree_code operation = code_for(o.code, scalar_is_float(o.type));
  bool can_overflow = o.code == OP_NEGATE || o.code == OP_ABS || o.code == OP_SHIFT_LEFT ||
                      (o.code >= OP_ADD && o.code <= OP_MULTIPLY);
  if (scalar_is_signed(o.type) && can_overflow && o.value != NO_OVERFLOW)
    return emit_wrapping(i, operation, type);
  return assign(operation, type, a, b);
}
