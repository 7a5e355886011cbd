/* Types, constants and arithmetic. */
#include "gcc/lift.h"

namespace {

/* Definitions before the nest are followed this far, to see that n-1 and n*n come from one n. */
const int look_through_depth = 8;

bool is_transparent(gimple *definition) {
  auto *assignment = dyn_cast<gassign *>(definition);
  if (!assignment || !INTEGRAL_TYPE_P(TREE_TYPE(gimple_assign_lhs(assignment))))
    return false;
  for (unsigned i = 0; i < gimple_num_ops(assignment); i++) {
    tree operand = gimple_op(assignment, i);
    tree type = TREE_TYPE(operand);
    if (TREE_CODE(type) != INTEGER_TYPE || !type_has_mode_precision_p(type) ||
        TYPE_PRECISION(type) > HOST_BITS_PER_LONG || TYPE_PRECISION(type) < HOST_BITS_PER_INT ||
        (TREE_CODE(operand) == SSA_NAME ? SSA_NAME_OCCURS_IN_ABNORMAL_PHI(operand)
                                        : TREE_CODE(operand) != INTEGER_CST))
      return false;
  }
  tree_code code = gimple_assign_rhs_code(assignment);
  return code == PLUS_EXPR || code == MINUS_EXPR || code == MULT_EXPR || code == NEGATE_EXPR ||
         code == BIT_NOT_EXPR || code == SSA_NAME || CONVERT_EXPR_CODE_P(code);
}

opcode opcode_for(tree_code code) {
  static const std::map<tree_code, opcode> simple = {
      {PLUS_EXPR, OP_ADD},          {POINTER_PLUS_EXPR, OP_ADD},
      {MINUS_EXPR, OP_SUBTRACT},    {MULT_EXPR, OP_MULTIPLY},
      {RDIV_EXPR, OP_DIVIDE},       {TRUNC_DIV_EXPR, OP_DIVIDE},
      {EXACT_DIV_EXPR, OP_DIVIDE},  {TRUNC_MOD_EXPR, OP_REMAINDER},
      {NEGATE_EXPR, OP_NEGATE},     {ABS_EXPR, OP_ABS},
      {MIN_EXPR, OP_MIN},           {MAX_EXPR, OP_MAX},
      {BIT_AND_EXPR, OP_AND},       {BIT_IOR_EXPR, OP_OR},
      {BIT_XOR_EXPR, OP_XOR},       {BIT_NOT_EXPR, OP_NOT},
      {LSHIFT_EXPR, OP_SHIFT_LEFT}, {RSHIFT_EXPR, OP_SHIFT_RIGHT}};
  auto found = simple.find(code);
  return found == simple.end() ? OP_CONSTANT : found->second;
}

} // namespace

const char *user_name(arena *a, tree t) {
  tree name = TREE_CODE(t) == SSA_NAME ? SSA_NAME_IDENTIFIER(t)
              : DECL_P(t)              ? DECL_NAME(t)
                                       : NULL_TREE;
  if (!name)
    return nullptr;
  const char *text = IDENTIFIER_POINTER(name);
  return arena_printf(a, "%.*s", static_cast<int>(strcspn(text, ".")), text);
}

scalar translation::type_of(tree type) {
  if (TREE_CODE(type) == COMPLEX_TYPE)
    type = TREE_TYPE(type);
  if (SCALAR_FLOAT_TYPE_P(type) && (TYPE_MODE(type) == SFmode || TYPE_MODE(type) == DFmode))
    return TYPE_MODE(type) == SFmode ? T_F32 : T_F64;
  if (INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) == 1 && TYPE_UNSIGNED(type))
    return T_BOOL;
  if ((INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) && type_has_mode_precision_p(type) &&
      TYPE_PRECISION(type) <= HOST_BITS_PER_LONG)
    return scalar_integer(TYPE_PRECISION(type) / BITS_PER_UNIT, !TYPE_UNSIGNED(type));
  refuse("it computes with long double, vectors, bit-fields or another type that has no lanes");
  return T_I64;
}

int translation::input(tree expression, scalar type) {
  inputs.push_back(expression);
  return source_input(code, type);
}

lifted translation::constant(tree literal) {
  if (TREE_CODE(literal) == COMPLEX_CST)
    return {constant(TREE_REALPART(literal)).real, constant(TREE_IMAGPART(literal)).real};
  scalar type = type_of(TREE_TYPE(literal));
  if (TREE_CODE(literal) == INTEGER_CST)
    return {source_constant(code, type, static_cast<long>(TREE_INT_CST_LOW(literal)))};
  if (TREE_CODE(literal) != REAL_CST || refused.text)
    return {refuse("it has a constant of a type that has no lanes")};
  long halves[2];
  real_to_target(halves, TREE_REAL_CST_PTR(literal), DFmode);
  unsigned long bits = static_cast<unsigned long>(halves[1]) << 32 | (halves[0] & 0xffffffff);
  return {source_constant(code, type, static_cast<long>(bits))};
}

lifted translation::outside_value(tree name, int depth) {
  if (TREE_CODE(name) != SSA_NAME)
    return constant(name);
  if (values.count(name))
    return values[name];
  scalar type = type_of(TREE_TYPE(name));
  bool is_complex = TREE_CODE(TREE_TYPE(name)) == COMPLEX_TYPE;
  gimple *definition = SSA_NAME_DEF_STMT(name);
  lifted value;
  if (ssa_undefined_value_p(name, false)) {
    value = {source_constant(code, type, 0), is_complex ? source_constant(code, type, 0) : NO_OP};
  } else if (is_complex) {
    tree part = TREE_TYPE(TREE_TYPE(name));
    value.real = input(build1(REALPART_EXPR, part, name), type);
    value.imaginary = input(build1(IMAGPART_EXPR, part, name), type);
  } else if (depth && is_transparent(definition)) {
    lifted a = outside_value(gimple_assign_rhs1(definition), depth - 1);
    lifted b = gimple_num_ops(definition) > 2
                   ? outside_value(gimple_assign_rhs2(definition), depth - 1)
                   : lifted();
    source inside = *code;
    code->loop = TOP_LEVEL;
    code->guard = NO_OP;
    value = operation(gimple_assign_rhs_code(definition), TREE_TYPE(name), a, b, {});
    code->loop = inside.loop;
    code->guard = inside.guard;
  } else {
    value.real = input(name, type);
    source_op *given = &code->ops.at[value.real];
    given->pointer = POINTER_TYPE_P(TREE_TYPE(name));
    given->name = user_name(code->arena, name);
    note_expectation(name, value.real);
  }
  if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name))
    refuse("it uses a variable that setjmp or a computed goto also reaches");
  return values[name] = value;
}

lifted translation::value_of(tree expression) {
  tree_code kind = TREE_CODE(expression);
  if (kind == SSA_NAME || CONSTANT_CLASS_P(expression))
    return outside_value(expression, look_through_depth);
  if (kind == ADDR_EXPR) {
    place unused;
    return {address_of(TREE_OPERAND(expression, 0), &unused)};
  }
  bool of_register =
      (kind == REALPART_EXPR || kind == IMAGPART_EXPR || kind == VIEW_CONVERT_EXPR) &&
      is_gimple_val(TREE_OPERAND(expression, 0));
  if (!of_register && (DECL_P(expression) || REFERENCE_CLASS_P(expression)))
    return load(expression);
  if (!of_register && !UNARY_CLASS_P(expression) && !BINARY_CLASS_P(expression) &&
      !COMPARISON_CLASS_P(expression))
    return {refuse("it has an operation that cmic does not know (%s)", get_tree_code_name(kind))};
  lifted a = value_of(TREE_OPERAND(expression, 0));
  lifted b = TREE_OPERAND_LENGTH(expression) > 1 ? value_of(TREE_OPERAND(expression, 1)) : lifted();
  return operation(kind, TREE_TYPE(expression), a, b, {});
}

int translation::apply(opcode operation, int a, int b) {
  scalar type = opcode_is_comparison(operation) ? T_BOOL : code->ops.at[a].op.type;
  return source_apply(code, operation, type, a, b);
}

int translation::convert(scalar type, int value) {
  scalar from = code->ops.at[value].op.type;
  if (type != T_BOOL || from == T_BOOL)
    return source_apply(code, OP_CONVERT, type, value, NO_OP);
  int lowest_bit = apply(OP_AND, value, source_constant(code, from, 1));
  return apply(OP_NOT_EQUAL, lowest_bit, source_constant(code, from, 0));
}

int translation::compare(tree_code kind, lifted left, lifted right) {
  int a = left.real;
  int b = right.real;
  if (refused.text)
    return source_constant(code, T_BOOL, 0);
  if (left.imaginary != NO_OP)
    return apply(kind == EQ_EXPR ? OP_AND : OP_OR, compare(kind, {a}, {b}),
                 compare(kind, {left.imaginary}, {right.imaginary}));
  if (code->ops.at[a].op.type == T_BOOL && kind != EQ_EXPR && kind != NE_EXPR)
    return compare(kind, {convert(T_U8, a)}, {convert(T_U8, b)});
  switch (kind) {
  case EQ_EXPR:
  case NE_EXPR:
    if (code->ops.at[a].op.type != T_BOOL)
      return apply(kind == EQ_EXPR ? OP_EQUAL : OP_NOT_EQUAL, a, b);
    if (code->ops.at[b].op.code == OP_CONSTANT)
      return (code->ops.at[b].op.value != 0) == (kind == EQ_EXPR) ? a : apply(OP_NOT, a);
    return kind == NE_EXPR ? apply(OP_XOR, a, b) : apply(OP_NOT, apply(OP_XOR, a, b));
  case LT_EXPR:
  case LE_EXPR:
    return apply(kind == LT_EXPR ? OP_LESS : OP_LESS_EQUAL, a, b);
  case GT_EXPR:
  case GE_EXPR:
    return compare(swap_tree_comparison(kind), right, left);
  case UNORDERED_EXPR:
    return apply(OP_OR, apply(OP_NOT_EQUAL, a, a), apply(OP_NOT_EQUAL, b, b));
  case ORDERED_EXPR:
    return apply(OP_NOT, compare(UNORDERED_EXPR, left, right));
  case LTGT_EXPR:
  case UNEQ_EXPR: {
    int equal = apply(OP_OR, compare(UNORDERED_EXPR, left, right), apply(OP_EQUAL, a, b));
    return kind == UNEQ_EXPR ? equal : apply(OP_NOT, equal);
  }
  default: {
    /* These are quiet, so the ordinary comparison runs only on numbers. */
    int outer = code->guard;
    int ordered = compare(ORDERED_EXPR, left, right);
    code->guard = source_both(code, outer, ordered);
    int opposite = compare(invert_tree_comparison(kind, false), left, right);
    code->guard = outer;
    return apply(OP_NOT, apply(OP_AND, ordered, opposite));
  }
  }
}

int translation::arithmetic(tree_code kind, tree type, int a, int b) {
  scalar result_type = type_of(type);
  if (kind == POINTER_DIFF_EXPR)
    return apply(OP_SUBTRACT, convert(result_type, a), convert(result_type, b));
  if (kind == ABSU_EXPR)
    return convert(result_type, apply(OP_ABS, a));
  if (kind == LROTATE_EXPR || kind == RROTATE_EXPR) {
    scalar bits_type = scalar_integer(scalar_bytes(result_type), false);
    int bits = convert(bits_type, a);
    int count = convert(bits_type, b);
    int back = apply(OP_AND, apply(OP_NEGATE, count),
                     source_constant(code, bits_type, TYPE_PRECISION(type) - 1));
    return convert(result_type,
                   apply(OP_OR, apply(OP_SHIFT_LEFT, bits, kind == LROTATE_EXPR ? count : back),
                         apply(OP_SHIFT_RIGHT, bits, kind == LROTATE_EXPR ? back : count)));
  }
  if (kind == FLOOR_MOD_EXPR || kind == FLOOR_DIV_EXPR) {
    int zero = source_constant(code, result_type, 0);
    int rest = apply(OP_REMAINDER, a, b);
    int opposed = apply(OP_AND, apply(OP_NOT_EQUAL, rest, zero),
                        apply(OP_LESS, apply(OP_XOR, rest, b), zero));
    if (kind == FLOOR_DIV_EXPR)
      return apply(OP_SUBTRACT, apply(OP_DIVIDE, a, b), convert(result_type, opposed));
    return source_select(code, opposed, apply(OP_ADD, rest, b), rest);
  }
  opcode operation = opcode_for(kind);
  if (result_type == T_BOOL && (operation == OP_MIN || operation == OP_MAX))
    operation = operation == OP_MIN ? OP_AND : OP_OR;
  if (operation == OP_CONSTANT ||
      (result_type == T_BOOL && operation != OP_NOT && (operation < OP_AND || operation > OP_XOR)))
    return refuse("it has an operation that cmic does not know (%s)", get_tree_code_name(kind));
  int count = code->ops.count;
  int value = apply(operation, a, b == NO_OP ? b : convert(result_type, b));
  if (value >= count)
    code->ops.at[value].no_wrap =
        INTEGRAL_TYPE_P(type) && TYPE_OVERFLOW_UNDEFINED(type) && operation != OP_SHIFT_LEFT;
  return value;
}

lifted translation::complex_arithmetic(tree_code kind, tree type, lifted a, lifted b) {
  tree part = TREE_TYPE(type);
  if (kind == CONJ_EXPR)
    return {a.real, apply(OP_NEGATE, a.imaginary)};
  if (kind == PLUS_EXPR || kind == MINUS_EXPR || kind == NEGATE_EXPR)
    return {arithmetic(kind, part, a.real, b.real),
            arithmetic(kind, part, a.imaginary, b.imaginary)};
  if (kind != MULT_EXPR)
    return {
        refuse("it divides complex numbers; multiply by a reciprocal that is computed before it")};
  int real = apply(OP_SUBTRACT, apply(OP_MULTIPLY, a.real, b.real),
                   apply(OP_MULTIPLY, a.imaginary, b.imaginary));
  int imaginary = apply(OP_ADD, apply(OP_MULTIPLY, a.real, b.imaginary),
                        apply(OP_MULTIPLY, a.imaginary, b.real));
  if (flag_complex_method != 2 || !HONOR_NANS(part))
    return {real, imaginary};
  op recovery = op_make(OP_RECOVER, type_of(part), apply(OP_PAIR, real, imaginary),
                        apply(OP_PAIR, a.real, a.imaginary), apply(OP_PAIR, b.real, b.imaginary));
  real = source_add(code, recovery);
  recovery.value = 1;
  return {real, source_add(code, recovery)};
}

lifted translation::operation(tree_code kind, tree type, lifted a, lifted b, lifted c) {
  scalar result_type = type_of(type);
  if (refused.text)
    return a;
  if (TREE_CODE_CLASS(kind) == tcc_comparison)
    return {convert(result_type, compare(kind, a, b))};
  switch (kind) {
  case PAREN_EXPR:
  case SSA_NAME:
    return a;
  case COMPLEX_EXPR:
    return {a.real, b.real};
  case REALPART_EXPR:
  case IMAGPART_EXPR:
    return {kind == REALPART_EXPR ? a.real : a.imaginary};
  case COND_EXPR:
    return {source_select(code, convert(T_BOOL, a.real), b.real, c.real),
            b.imaginary == NO_OP
                ? NO_OP
                : source_select(code, convert(T_BOOL, a.real), b.imaginary, c.imaginary)};
  case VIEW_CONVERT_EXPR:
    if (a.imaginary != NO_OP || TREE_CODE(type) == COMPLEX_TYPE || result_type == T_BOOL ||
        code->ops.at[a.real].op.type == T_BOOL)
      return {refuse("it takes the bits of a value for another type")};
    return {source_apply(code, OP_BITCAST, result_type, a.real, NO_OP)};
  case FLOAT_EXPR:
  case FIX_TRUNC_EXPR:
  CASE_CONVERT:
    return {convert(result_type, a.real),
            a.imaginary == NO_OP ? NO_OP : convert(result_type, a.imaginary)};
  default:
    return TREE_CODE(type) == COMPLEX_TYPE ? complex_arithmetic(kind, type, a, b)
                                           : lifted{arithmetic(kind, type, a.real, b.real)};
  }
}

lifted translation::assignment_value(gassign *assignment) {
  lifted operands[OP_ARGUMENTS];
  for (unsigned i = 1; i < gimple_num_ops(assignment); i++)
    operands[i - 1] = value_of(gimple_op(assignment, i));
  tree target = gimple_assign_lhs(assignment);
  if (gimple_assign_load_p(assignment) && TREE_CODE(target) == SSA_NAME)
    note_expectation(target, operands[0].real);
  if (aligns_bounds(assignment)) {
    source_assume(code, apply(OP_EQUAL, operands[0].real, operands[1].real));
    code->guessed = true;
    return {source_constant(code, type_of(TREE_TYPE(target)), 0)};
  }
  if (gimple_assign_single_p(assignment))
    return operands[0];
  return operation(gimple_assign_rhs_code(assignment), TREE_TYPE(target), operands[0], operands[1],
                   operands[2]);
}
