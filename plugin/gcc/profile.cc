/* A timed loop becomes
     token = hooks.enter ? hooks.enter(&site) : 0;  LOOP;  if (token) hooks.leave(&site, token);
   and its unit gets a constructor that has the runtime fill in `hooks`. */
#include "gcc/gcc-common.h"

#include "../../runtime/abi.h"
#include "gcc/profile.h"

#include <dlfcn.h>

namespace {

enum hook { ENTER, LEAVE };

tree hooks; /* the unit's runtime_hooks, once a loop needs them */
const ggc_root_tab roots[] = {{&hooks, 1, sizeof(tree), gt_ggc_mx_tree_node, gt_pch_nx_tree_node},
                              LAST_GGC_ROOT_TAB};

tree string_literal(const char *text) { return build_string_literal(strlen(text) + 1, text); }

/* A static pair of pointers, which is the layout of both runtime_hooks and runtime_site. */
tree new_pair(const char *prefix, tree first) {
  tree type = build_array_type_nelts(ptr_type_node, 2);
  tree pair = build_decl(UNKNOWN_LOCATION, VAR_DECL, create_tmp_var_name(prefix), type);
  SET_DECL_ASSEMBLER_NAME(pair, DECL_NAME(pair));
  TREE_STATIC(pair) = TREE_ADDRESSABLE(pair) = TREE_USED(pair) = 1;
  DECL_ARTIFICIAL(pair) = DECL_IGNORED_P(pair) = 1;
  DECL_INITIAL(pair) =
      build_constructor_va(type, 1, size_zero_node, fold_convert(ptr_type_node, first));
  TREE_STATIC(DECL_INITIAL(pair)) = 1;
  varpool_node::add(pair);
  return pair;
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

tree find_attach() {
  tree pointer = ptr_type_node, text = const_ptr_type_node;
  tree open =
      build_fn_decl("dlopen", build_function_type_list(pointer, text, integer_type_node, nullptr));
  tree find = build_fn_decl("dlsym", build_function_type_list(pointer, pointer, text, nullptr));
  tree library = save_expr(build_call_expr(open, 2, string_literal(runtime_path().c_str()),
                                           build_int_cst(integer_type_node, RTLD_NOW)));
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
  tree type = build_pointer_type(build_function_type_list(void_type_node, ptr_type_node, nullptr));
  tree call =
      build_call_nary(void_type_node, fold_convert(type, attach), 1, build_fold_addr_expr(hooks));
  cgraph_build_static_cdtor('I', if_set(attach, call, report_failure()),
                            MAX_RESERVED_INIT_PRIORITY);
  pop_cfun();
  current_pass = pass;
}

void need_hooks() {
  if (hooks)
    return;
  hooks = new_pair("cmic_hooks", null_pointer_node);
  register_callback("cmic", PLUGIN_REGISTER_GGC_ROOTS, nullptr, const_cast<ggc_root_tab *>(roots));
  register_callback("cmic", PLUGIN_PASS_EXECUTION, add_constructor, nullptr);
}

void append(basic_block block, gimple *statement) {
  gimple_stmt_iterator end = gsi_last_bb(block);
  gsi_insert_after(&end, statement, GSI_NEW_STMT);
}

tree load_hook(basic_block block, hook which) {
  tree value = make_ssa_name(ptr_type_node);
  append(block, gimple_build_assign(value, build4(ARRAY_REF, ptr_type_node, hooks, size_int(which),
                                                  NULL_TREE, NULL_TREE)));
  return value;
}

/* Appends a call of `pointer`, as a function of the given type. */
void append_call(basic_block block, tree pointer, tree type, const vec<tree> &arguments,
                 tree result) {
  tree callee = make_ssa_name(build_pointer_type(type));
  append(block, gimple_build_assign(callee, NOP_EXPR, pointer));
  gcall *call = gimple_build_call_vec(callee, arguments);
  gimple_call_set_nothrow(call, true);
  gimple_call_set_lhs(call, result);
  append(block, call);
}

/* Ends `test`, which has one successor, with a branch. Returns a block that runs only if `value`
   is not zero; both ways then meet in a new block. */
basic_block add_branch(basic_block test, tree value) {
  basic_block join = split_edge(single_succ_edge(test));
  basic_block body = split_edge(single_succ_edge(test));
  append(test,
         gimple_build_cond(NE_EXPR, value, build_zero_cst(TREE_TYPE(value)), NULL_TREE, NULL_TREE));
  edge taken = single_succ_edge(test);
  taken->flags = EDGE_TRUE_VALUE | (taken->flags & EDGE_IRREDUCIBLE_LOOP);
  taken->probability = profile_probability::very_likely();
  body->count = taken->count();
  edge skipped = make_edge(test, join, EDGE_FALSE_VALUE | (taken->flags & EDGE_IRREDUCIBLE_LOOP));
  skipped->probability = taken->probability.invert();
  if (dom_info_available_p(CDI_DOMINATORS))
    set_immediate_dominator(CDI_DOMINATORS, join, test);
  return body;
}

/* Returns the token. */
tree add_enter(edge entry, tree site) {
  tree token_type = long_long_integer_type_node;
  basic_block test = split_edge(entry);
  tree enter = load_hook(test, ENTER), result = make_ssa_name(token_type);
  basic_block body = add_branch(test, enter), join = single_succ(body);
  auto_vec<tree> arguments;
  arguments.safe_push(build_fold_addr_expr(site));
  append_call(body, enter, build_function_type_list(token_type, ptr_type_node, nullptr), arguments,
              result);
  gphi *token = create_phi_node(make_ssa_name(token_type), join);
  add_phi_arg(token, result, single_succ_edge(body), UNKNOWN_LOCATION);
  add_phi_arg(token, build_zero_cst(token_type), find_edge(test, join), UNKNOWN_LOCATION);
  split_edge(single_succ_edge(join));
  return gimple_phi_result(token);
}

void add_leave(edge exit, tree site, tree token) {
  basic_block landing = split_edge(exit);
  basic_block body = add_branch(split_edge(single_succ_edge(landing)), token);
  auto_vec<tree> arguments;
  arguments.safe_push(build_fold_addr_expr(site));
  arguments.safe_push(token);
  append_call(body, load_hook(body, LEAVE),
              build_function_type_list(void_type_node, ptr_type_node, TREE_TYPE(token), nullptr),
              arguments, NULL_TREE);
}

} // namespace

void profile_wrap(class loop *loop, const identity &nest) {
  edge entry = loop_preheader_edge(loop);
  if (entry->flags & EDGE_COMPLEX)
    return;
  need_hooks();
  tree site = new_pair("cmic_site", string_literal(nest.name));
  auto_vec<edge> exits = get_loop_exit_edges(loop);
  tree token = add_enter(entry, site);
  for (edge exit : exits)
    if (!(exit->flags & EDGE_COMPLEX))
      add_leave(exit, site, token);
}
