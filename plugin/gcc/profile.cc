/* A timed loop becomes
     token = passes(gate, size) || !hooks.enter ? 0 : hooks.enter(&site, &gate, size, inputs...);
     LOOP;
     if (token) hooks.leave(&site, token);
   and its unit gets a constructor that has the runtime fill in `hooks`. */
#include "gcc/gcc-common.h"

#include "../../runtime/abi.h"
#include "gcc/emit.h"
#include "gcc/profile.h"

extern "C" {
#include "nest/capture.h"
#include "nest/text.h"
}

#include <dlfcn.h>

namespace {

enum hook { ENTER, LEAVE };

tree hooks; /* the unit's runtime_hooks, once a loop needs them */
const ggc_root_tab roots[] = {{&hooks, 1, sizeof(tree), gt_ggc_mx_tree_node, gt_pch_nx_tree_node},
                              LAST_GGC_ROOT_TAB};

tree string_literal(const char *text) {
  return text ? build_string_literal(strlen(text) + 1, text) : null_pointer_node;
}

/* A static variable of pointers, the first of which have these values. */
tree new_pointers(const char *prefix, size_t bytes, const std::vector<tree> &values = {},
                  bool per_thread = false) {
  tree type = build_array_type_nelts(ptr_type_node, bytes / sizeof(void *));
  tree variable = build_decl(UNKNOWN_LOCATION, VAR_DECL, create_tmp_var_name(prefix), type);
  SET_DECL_ASSEMBLER_NAME(variable, DECL_NAME(variable));
  TREE_STATIC(variable) = TREE_ADDRESSABLE(variable) = TREE_USED(variable) = 1;
  DECL_ARTIFICIAL(variable) = DECL_IGNORED_P(variable) = 1;
  vec<constructor_elt, va_gc> *elements = nullptr;
  for (tree value : values)
    CONSTRUCTOR_APPEND_ELT(elements, size_int(vec_safe_length(elements)),
                           fold_convert(ptr_type_node, value));
  DECL_INITIAL(variable) = build_constructor(type, elements);
  TREE_STATIC(DECL_INITIAL(variable)) = 1;
  if (per_thread)
    set_decl_tls_model(variable, decl_default_tls_model(variable));
  varpool_node::add(variable);
  return variable;
}

std::string runtime_path() {
  Dl_info bridge;
  dladdr(&hooks, &bridge);
  std::string path = bridge.dli_fname;
  return path.substr(0, path.rfind('/') + 1) + RUNTIME_FILE;
}

tree if_set(tree pointer, tree then, tree otherwise) {
  tree is_set = build2(NE_EXPR, boolean_type_node, pointer, null_pointer_node);
  return build3(COND_EXPR, TREE_TYPE(then), is_set, then, otherwise);
}

/* Any mention of dlopen makes the linker warn about a static program. There glibc has it under a
   second name too, and elsewhere it can be looked up. */
tree find_dlopen(tree find) {
  tree alias = build_fn_decl("___dlopen", build_function_type_list(ptr_type_node, nullptr));
  declare_weak(alias);
  tree address = fold_convert(ptr_type_node, build_fold_addr_expr(alias));
  return save_expr(if_set(address, unshare_expr(address),
                          build_call_expr(find, 2, null_pointer_node, string_literal("dlopen"))));
}

tree find_attach() {
  tree pointer = ptr_type_node, text = const_ptr_type_node;
  tree find = build_fn_decl("dlsym", build_function_type_list(pointer, pointer, text, nullptr));
  tree open = find_dlopen(find);
  tree type =
      build_pointer_type(build_function_type_list(pointer, text, integer_type_node, nullptr));
  tree opening =
      build_call_nary(pointer, fold_convert(type, open), 2, string_literal(runtime_path().c_str()),
                      build_int_cst(integer_type_node, RTLD_NOW));
  tree library = save_expr(if_set(open, opening, null_pointer_node));
  return save_expr(if_set(library,
                          build_call_expr(find, 2, library, string_literal(RUNTIME_ATTACH)),
                          null_pointer_node));
}

tree report_failure() {
  tree why = build_fn_decl("dlerror", build_function_type_list(ptr_type_node, nullptr));
  tree print =
      build_fn_decl("dprintf", build_varargs_function_type_list(void_type_node, integer_type_node,
                                                                const_ptr_type_node, nullptr));
  return build_call_expr(print, 3, build_int_cst(integer_type_node, STDERR_FILENO),
                         string_literal("cmic: no profile: %s\n"), build_call_expr(why, 0));
}

#define SPELL(...) #__VA_ARGS__
#define SPELL_OUT(...) SPELL(__VA_ARGS__)

tree new_libc() {
  char names[] = SPELL_OUT(RUNTIME_LIBC);
  tree type = build_varargs_function_type_list(integer_type_node, nullptr);
  std::vector<tree> functions;
  for (char *rest = names, *name; (name = strtok_r(rest, ", ", &rest));)
    functions.push_back(build_fold_addr_expr(build_fn_decl(name, type)));
  return new_pointers("cmic_libc", sizeof(runtime_libc), functions);
}

/* Runs between two passes: making a function in the middle of one is not safe. */
void add_constructor(void *, void *) {
  static bool added;
  if (added)
    return;
  added = true;
  /* GCC analyses a late function between two others, when it would have released this memory. */
  bitmap_obstack_initialize(nullptr);
  opt_pass *pass = current_pass;
  push_cfun(nullptr);
  tree attach = find_attach();
  tree type = build_pointer_type(
      build_function_type_list(void_type_node, ptr_type_node, ptr_type_node, nullptr));
  tree call = build_call_nary(void_type_node, fold_convert(type, attach), 2,
                              build_fold_addr_expr(hooks), build_fold_addr_expr(new_libc()));
  cgraph_build_static_cdtor('I', if_set(attach, call, report_failure()),
                            MAX_RESERVED_INIT_PRIORITY);
  pop_cfun();
  current_pass = pass;
}

void need_hooks() {
  if (hooks)
    return;
  hooks = new_pointers("cmic_hooks", sizeof(runtime_hooks));
  register_callback("cmic", PLUGIN_REGISTER_GGC_ROOTS, nullptr, const_cast<ggc_root_tab *>(roots));
  register_callback("cmic", PLUGIN_PASS_EXECUTION, add_constructor, nullptr);
}

void append(basic_block block, gimple *statement) {
  gimple_stmt_iterator end = gsi_last_bb(block);
  gsi_insert_after(&end, statement, GSI_NEW_STMT);
}

tree compute(basic_block block, tree expression) {
  gimple_seq code = nullptr;
  tree value = force_gimple_operand(expression, &code, true, NULL_TREE);
  for (gimple_stmt_iterator at = gsi_start(code); !gsi_end_p(at); gsi_next(&at))
    gimple_set_no_warning(gsi_stmt(at), true);
  gimple_stmt_iterator end = gsi_last_bb(block);
  gsi_insert_seq_after(&end, code, GSI_CONTINUE_LINKING);
  return value;
}

tree member(tree type, tree pointer, size_t offset) {
  tree cell = build2(MEM_REF, type, pointer, build_int_cst(build_pointer_type(type), offset));
  TREE_THIS_NOTRAP(cell) = 1;
  return cell;
}

tree load_hook(basic_block block, hook which) {
  return compute(block, member(ptr_type_node, build_fold_addr_expr(hooks), which * sizeof(void *)));
}

/* Appends a call of `pointer`, as a function of the given type. */
void append_call(basic_block block, tree pointer, tree type, const vec<tree> &arguments,
                 tree result) {
  tree callee = make_ssa_name(build_pointer_type(type));
  append(block, gimple_build_assign(callee, NOP_EXPR, pointer));
  gcall *call = gimple_build_call_vec(callee, arguments);
  gimple_call_set_nothrow(call, true);
  gimple_set_no_warning(call, true);
  gimple_call_set_lhs(call, result);
  append(block, call);
}

/* Ends `test`, which has one successor, with a branch. Returns a block that runs only if `value`
   is not zero; both ways then meet in a new block. */
basic_block add_branch(basic_block test, tree value, profile_probability chance) {
  basic_block join = split_edge(single_succ_edge(test));
  basic_block body = split_edge(single_succ_edge(test));
  append(test,
         gimple_build_cond(NE_EXPR, value, build_zero_cst(TREE_TYPE(value)), NULL_TREE, NULL_TREE));
  edge taken = single_succ_edge(test);
  taken->flags = EDGE_TRUE_VALUE | (taken->flags & EDGE_IRREDUCIBLE_LOOP);
  taken->probability = chance;
  body->count = taken->count();
  edge skipped = make_edge(test, join, EDGE_FALSE_VALUE | (taken->flags & EDGE_IRREDUCIBLE_LOOP));
  skipped->probability = taken->probability.invert();
  if (dom_info_available_p(CDI_DOMINATORS))
    set_immediate_dominator(CDI_DOMINATORS, join, test);
  return body;
}

/* Code with branches that gives a value, which is zero if one of them is not taken. */
class chain {
public:
  explicit chain(basic_block start) : block(start) {}
  basic_block block; /* where the next statements go */

  void require(tree condition, profile_probability chance = profile_probability::very_likely()) {
    basic_block test = block;
    block = add_branch(test, compute(test, condition), chance);
    joins.push_back({single_succ(block), test});
  }

  tree finish(tree value) {
    for (; !joins.empty(); joins.pop_back()) {
      auto [join, test] = joins.back();
      gphi *merged = create_phi_node(make_ssa_name(TREE_TYPE(value)), join);
      for (edge way : join->preds)
        add_phi_arg(merged, way->src == test ? build_zero_cst(TREE_TYPE(value)) : value, way,
                    UNKNOWN_LOCATION);
      value = gimple_phi_result(merged);
      block = join;
    }
    return value;
  }

private:
  std::vector<std::pair<basic_block, basic_block>> joins;
};

tree is_less(tree a, tree b) { return build2(LT_EXPR, boolean_type_node, a, b); }

/* Gives whether the call has passed the gate. */
tree add_gate(chain &code, tree variable, tree size) {
  tree word = uint64_type_node;
  tree gate = compute(code.block, member(ptr_type_node, build_fold_addr_expr(variable), 0));
  code.require(gate);
  code.require(is_less(size, member(word, gate, offsetof(runtime_gate, limit))));
  tree counter = compute(code.block, member(ptr_type_node, gate, offsetof(runtime_gate, calls)));
  tree calls = compute(code.block, member(word, counter, 0));
  code.require(is_less(calls, member(word, gate, offsetof(runtime_gate, due))));
  tree more = compute(code.block, build2(PLUS_EXPR, word, calls, build_one_cst(word)));
  append(code.block, gimple_build_assign(member(word, counter, 0), more));
  return code.finish(boolean_true_node);
}

bool dies_in(class loop *loop, tree object) {
  basic_block *body = get_loop_body(loop);
  bool dies = false;
  for (unsigned i = 0; i < loop->num_nodes; i++)
    for (gimple_stmt_iterator at = gsi_start_bb(body[i]); !gsi_end_p(at); gsi_next(&at))
      dies |= gimple_clobber_p(gsi_stmt(at)) && gimple_assign_lhs(gsi_stmt(at)) == object;
  free(body);
  return dies;
}

/* Taking the address of a small local would keep it out of registers, unless a kernel has it. */
bool has_real_address(class loop *loop, tree object, bool transformed) {
  const HOST_WIDE_INT never_in_registers = 256;
  if (!DECL_P(object) || is_global_var(object))
    return true;
  return DECL_CONTEXT(object) == current_function_decl &&
         (transformed || (TREE_ADDRESSABLE(object) && !dies_in(loop, object)) ||
          int_size_in_bytes(TREE_TYPE(object)) >= never_in_registers);
}

tree input_value(class loop *loop, const translation &source, long number, bool transformed) {
  tree input = source.inputs[number];
  tree object =
      input && TREE_CODE(input) == ADDR_EXPR ? get_base_address(TREE_OPERAND(input, 0)) : NULL_TREE;
  if (!input || (object && !has_real_address(loop, object, transformed)))
    return build_int_cst(uint64_type_node, RUNTIME_INVENTED + number * RUNTIME_INVENTED_BYTES);
  if (object)
    mark_addressable(object);
  input = unshare_expr(input);
  scalar type = source.code->inputs.at[number];
  if (scalar_is_float(type))
    input = fold_build1(VIEW_CONVERT_EXPR, type_for(scalar_integer(scalar_bytes(type), false)),
                        fold_convert(type_for(type), input));
  return fold_convert(uint64_type_node, input);
}

tree join_sizes(basic_block block, const std::vector<tree> &sizes) {
  tree word = uint64_type_node, all = build_zero_cst(word);
  for (tree size : sizes) {
    tree bits = fold_convert(word, fold_convert(unsigned_type_for(TREE_TYPE(size)), size));
    all = compute(block, fold_build2(BIT_IOR_EXPR, word, all, bits));
  }
  return all;
}

/* Returns the token. */
tree add_enter(class loop *loop, tree site, const std::vector<tree> &sizes,
               const std::vector<tree> &values) {
  tree token_type = long_long_integer_type_node, word = uint64_type_node;
  chain code(split_edge(loop_preheader_edge(loop)));
  tree size = join_sizes(code.block, sizes);
  tree gate = new_pointers("cmic_gate", sizeof(runtime_gate *), {}, true);
  tree passed = add_gate(code, gate, size);
  code.require(build2(EQ_EXPR, boolean_type_node, passed, boolean_false_node),
               profile_probability::very_unlikely());
  tree enter = load_hook(code.block, ENTER), token = make_ssa_name(token_type);
  code.require(enter);
  auto_vec<tree> arguments;
  for (tree argument : {build_fold_addr_expr(site), build_fold_addr_expr(gate), size})
    arguments.safe_push(compute(code.block, argument));
  for (tree value : values)
    arguments.safe_push(compute(code.block, value));
  tree type =
      build_varargs_function_type_list(token_type, ptr_type_node, ptr_type_node, word, nullptr);
  append_call(code.block, enter, type, arguments, token);
  token = code.finish(token);
  split_edge(single_succ_edge(code.block));
  return token;
}

void add_leave(edge exit, tree site, tree token) {
  basic_block landing = split_edge(exit);
  basic_block body = add_branch(split_edge(single_succ_edge(landing)), token,
                                profile_probability::very_unlikely());
  auto_vec<tree> arguments;
  arguments.safe_push(build_fold_addr_expr(site));
  arguments.safe_push(token);
  append_call(body, load_hook(body, LEAVE),
              build_function_type_list(void_type_node, ptr_type_node, TREE_TYPE(token), nullptr),
              arguments, NULL_TREE);
}

std::string about(const identity &name, nest *lifted, const decision &outcome) {
  char kind = !lifted ? SITE_NOT_LIFTED : outcome.reason ? SITE_ORIGINAL : SITE_TRANSFORMED;
  return std::to_string(name.line) + kind + '\n' +
         (lifted ? nest_text(lifted, lifted->root) : outcome.reason);
}

} // namespace

void profile_wrap(class loop *loop, const identity &name, const translation &source, nest *lifted,
                  const decision &outcome) {
  if (loop_preheader_edge(loop)->flags & EDGE_COMPLEX)
    return;
  need_hooks();
  const char *script = lifted ? capture_script(lifted, RUNTIME_MOST_VALUES) : nullptr;
  std::vector<tree> sizes, values;
  bool is_bounded = profile_find_sizes(loop, &sizes);
  for (long i = 0; script && i < lifted->inputs.count; i++)
    values.push_back(input_value(loop, source, i, !outcome.reason));
  tree site =
      new_pointers("cmic_site", sizeof(runtime_site),
                   {string_literal(name.name), string_literal(about(name, lifted, outcome).c_str()),
                    string_literal(script), size_int(is_bounded)});
  auto_vec<edge> exits = get_loop_exit_edges(loop);
  tree token = add_enter(loop, site, sizes, values);
  for (edge exit : exits)
    if (!(exit->flags & EDGE_COMPLEX))
      add_leave(exit, site, token);
}
