/* Calls: math functions, and routines whose bodies were kept when they were compiled. */
#include "gcc/lift.h"

namespace {

const int largest_callee = 8000;
const int static_chain = INT_MAX; /* as a parameter: the variables of the procedure around it */
const long most_kept_operations = 1000000;

/* `parameters` has, for each input, the number of its argument, or -1 for an object's address and
   for the constant that stands for allocated memory. */
struct callee {
  const source *code;
  std::vector<tree> inputs;
  std::vector<int> parameters;
  lifted result;
};

std::map<unsigned, callee> callees;
long kept_operations;
vec<tree, va_gc> *kept_trees;
const ggc_root_tab roots[] = {
    {&kept_trees, 1, sizeof(void *), gt_ggc_mx_vec_tree_va_gc_, gt_pch_nx_vec_tree_va_gc_},
    LAST_GGC_ROOT_TAB};

int parameter_number(tree input) {
  tree name = TREE_CODE(input) == REALPART_EXPR || TREE_CODE(input) == IMAGPART_EXPR
                  ? TREE_OPERAND(input, 0)
                  : input;
  int number = 0;
  for (tree p = DECL_ARGUMENTS(current_function_decl); p && TREE_CODE(name) == SSA_NAME;
       p = DECL_CHAIN(p), number++)
    if (SSA_NAME_VAR(name) == p)
      return number;
  bool is_chain = TREE_CODE(name) == SSA_NAME && cfun->static_chain_decl &&
                  SSA_NAME_VAR(name) == cfun->static_chain_decl;
  return is_chain ? static_chain : -1;
}

tree argument_of(gcall *call, int number) {
  return number == static_chain ? gimple_call_chain(call) : gimple_call_arg(call, number);
}

const callee *kept_body(gcall *call) {
  tree function = gimple_call_fndecl(call);
  cgraph_node *node = function ? cgraph_node::get(function) : nullptr;
  if (!node || !gimple_builtin_call_types_compatible_p(call, function) ||
      (DECL_STATIC_CHAIN(function) && !gimple_call_chain(call)))
    return nullptr;
  availability known = AVAIL_NOT_AVAILABLE;
  tree target = node->ultimate_alias_target(&known)->decl;
  auto found = callees.find(DECL_UID(target));
  bool same = target == function ||
              (known >= AVAIL_AVAILABLE && gimple_builtin_call_types_compatible_p(call, target));
  return found != callees.end() && same ? &found->second : nullptr;
}

const char *way_to_see(tree function) {
  cgraph_node *node = function ? cgraph_node::get(function) : nullptr;
  if (node && node->in_other_partition)
    return ", or link with -flto-partition=one";
  return node && !node->definition && !in_lto_p && !fndecl_built_in_p(function)
             ? ", or define it in this file, or build with -flto"
             : "";
}

const char *builtin_name(tree function) {
  const char prefix[] = "__builtin_";
  const char *name = IDENTIFIER_POINTER(DECL_NAME(function));
  return startswith(name, prefix) ? name + sizeof prefix - 1 : name;
}

bool returns_its_argument(gcall *call) {
  return gimple_call_builtin_p(call, BUILT_IN_EXPECT) ||
         gimple_call_builtin_p(call, BUILT_IN_ASSUME_ALIGNED);
}

bool is_fused_product(gcall *call) {
  return (gimple_call_builtin_p(call, BUILT_IN_FMA) ||
          gimple_call_builtin_p(call, BUILT_IN_FMAF)) &&
         direct_internal_fn_supported_p(IFN_FMA, gimple_call_return_type(call), OPTIMIZE_FOR_SPEED);
}

/* Where the processor has an instruction for it, lanes would not be faster. */
bool is_popcount(gcall *call) {
  return (gimple_call_builtin_p(call, BUILT_IN_POPCOUNT) ||
          gimple_call_builtin_p(call, BUILT_IN_POPCOUNTL) ||
          gimple_call_builtin_p(call, BUILT_IN_POPCOUNTLL)) &&
         !direct_internal_fn_supported_p(IFN_POPCOUNT, TREE_TYPE(gimple_call_arg(call, 0)),
                                         OPTIMIZE_FOR_SPEED);
}

bool is_math(gcall *call) {
  return gimple_call_builtin_p(call, BUILT_IN_NORMAL) &&
         source_knows_math(builtin_name(gimple_call_fndecl(call)));
}

} // namespace

bool is_opaque(gcall *call) {
  return !gimple_call_builtin_p(call, BUILT_IN_PREFETCH) && !returns_its_argument(call) &&
         !is_math(call) && !is_fused_product(call) && !is_block_copy(call) &&
         !is_temporary_allocation(call) && !is_popcount(call) && !kept_body(call);
}

void kept_callees_register(const char *plugin_name) {
  register_callback(plugin_name, PLUGIN_REGISTER_GGC_ROOTS, nullptr,
                    const_cast<ggc_root_tab *>(roots));
}

void remember_callee(const block_order &order) {
  tree function = current_function_decl;
  arena *a = arena_new();
  translation body(a, order);
  body.translate_function();
  callee kept = {body.code, body.inputs, {}, body.result};
  bool usable = !body.refused.text && body.code->ops.count <= largest_callee &&
                kept_operations < most_kept_operations;
  for (tree &input : kept.inputs) {
    kept.parameters.push_back(parameter_number(input));
    usable &= kept.parameters.back() >= 0 || TREE_CODE(input) == ADDR_EXPR ||
              TREE_CODE(input) == INTEGER_CST;
    if (usable && kept.parameters.back() < 0)
      vec_safe_push(kept_trees, input);
    else if (usable)
      input = TREE_CODE(input) == IMAGPART_EXPR ? integer_one_node : integer_zero_node;
  }
  if (!usable) {
    arena_free(a);
    return;
  }
  kept_operations += body.code->ops.count;
  callees[DECL_UID(function)] = kept;
}

void forget_callee() { callees.erase(DECL_UID(current_function_decl)); }

void translation::inline_callee(gcall *call) {
  tree function = gimple_call_fndecl(call);
  tree target = gimple_call_lhs(call);
  if (!kept_body(call) || (target && AGGREGATE_TYPE_P(TREE_TYPE(target)))) {
    refuse("it calls %s, which cmic cannot see into or optimises by itself; move the call out of "
           "the nest%s",
           function ? user_name(code->arena, function) : "a function through a pointer",
           way_to_see(function));
    return;
  }
  const callee &body = *kept_body(call);
  std::vector<int> arguments;
  for (size_t i = 0; i < body.inputs.size(); i++) {
    lifted value = body.parameters[i] >= 0 ? value_of(argument_of(call, body.parameters[i]))
                   : TREE_CODE(body.inputs[i]) == INTEGER_CST ? lifted{allocate()}
                                                              : value_of(body.inputs[i]);
    arguments.push_back(convert(body.code->inputs.at[i],
                                body.inputs[i] == integer_one_node ? value.imaginary : value.real));
  }
  if (refused.text)
    return;
  int line = code->line;
  const int *places = source_inline(code, body.code, arguments.data());
  code->line = line;
  if (!target)
    return;
  if (body.result.real == NO_OP) {
    refuse("it uses the result of a function that returns none");
    return;
  }
  lifted result = {places[body.result.real],
                   body.result.imaginary == NO_OP ? NO_OP : places[body.result.imaginary]};
  if (TREE_CODE(target) == SSA_NAME)
    define(target, result);
  else
    store(target, result);
}

int translation::builtin_value(gcall *call) {
  if (returns_its_argument(call))
    return scalar_of(gimple_call_arg(call, 0));
  if (is_popcount(call))
    return convert(T_I32, source_count_bits(code, scalar_of(gimple_call_arg(call, 0))));
  if (is_fused_product(call)) {
    int a = scalar_of(gimple_call_arg(call, 0));
    int b = scalar_of(gimple_call_arg(call, 1));
    int c = scalar_of(gimple_call_arg(call, 2));
    return source_add(code, op_make(OP_FMA, code->ops.at[a].op.type, a, b, c));
  }
  if (!is_math(call))
    return NO_OP;
  tree function = gimple_call_fndecl(call);
  const char *name = builtin_name(function);
  scalar type = type_of(gimple_call_return_type(call));
  int a = scalar_of(gimple_call_arg(call, 0));
  int b = gimple_call_num_args(call) > 1 ? scalar_of(gimple_call_arg(call, 1)) : NO_OP;
  math_function called = {name, DECL_FUNCTION_CODE(function), gimple_vdef(call) != NULL_TREE};
  return refused.text ? a : source_math(code, called, type, a, b);
}

void translation::translate_call(gcall *call) {
  if (gimple_call_builtin_p(call, BUILT_IN_PREFETCH))
    return;
  if (is_temporary_allocation(call)) {
    translate_allocation(call);
    return;
  }
  if (is_block_copy(call)) {
    copy_block(call);
    return;
  }
  tree target = gimple_call_lhs(call);
  int value = builtin_value(call);
  if (value == NO_OP)
    inline_callee(call);
  else if (target && TREE_CODE(target) == SSA_NAME)
    define(target, {value});
  else if (target)
    store(target, {value});
}
