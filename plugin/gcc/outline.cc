#include "gcc/outline.h"

#include "gcc/emit.h"

namespace {

const char kernel_attribute[] = "cmic kernel";

struct pending_program {
  tree guard, run;
  program code;
  arena *memory;
};

std::vector<pending_program> pending;

/* The kernel is already tiled, unrolled and vectorised: what is left is to clean up and allocate
   registers. Products are fused only where the nest says so. */
tree kernel_options(tree host) {
  gcc_options options = global_options;
  gcc_options given = global_options_set;
  tree own = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(host);
  cl_optimization_restore(&options, &given,
                          TREE_OPTIMIZATION(own ? own : optimization_default_node));
  options.x_flag_fp_contract_mode = FP_CONTRACT_OFF;
  options.x_optimize = 2;
  options.x_flag_expensive_optimizations = 1; /* for vzeroupper */
  for (int *flag : {&options.x_flag_tree_loop_vectorize,
                    &options.x_flag_tree_slp_vectorize,
                    &options.x_flag_tree_loop_distribute_patterns,
                    &options.x_flag_tree_loop_distribution,
                    &options.x_flag_unswitch_loops,
                    &options.x_flag_split_loops,
                    &options.x_flag_split_paths,
                    &options.x_flag_peel_loops,
                    &options.x_flag_unroll_loops,
                    &options.x_flag_unroll_all_loops,
                    &options.x_flag_cunroll_grow_size,
                    &options.x_flag_unroll_jam,
                    &options.x_flag_loop_interchange,
                    &options.x_flag_predictive_commoning,
                    &options.x_flag_version_loops_for_strides,
                    &options.x_flag_tree_partial_pre,
                    &options.x_flag_tree_pre,
                    &options.x_flag_code_hoisting,
                    &options.x_flag_tree_vrp,
                    &options.x_flag_thread_jumps,
                    &options.x_flag_gcse,
                    &options.x_flag_gcse_after_reload,
                    &options.x_flag_schedule_insns_after_reload,
                    &options.x_flag_tree_ch,
                    &options.x_flag_tree_reassoc,
                    &options.x_flag_tree_slsr,
                    &options.x_flag_tree_sink,
                    &options.x_flag_tree_loop_ivcanon,
                    &options.x_flag_tree_scev_cprop,
                    &options.x_flag_loop_nest_optimize,
                    &options.x_flag_graphite_identity,
                    &options.x_flag_var_tracking,
                    &options.x_flag_var_tracking_assignments,
                    &options.x_flag_wrapv,
                    &options.x_flag_tree_tail_merge,
                    &options.x_flag_crossjumping,
                    &options.x_flag_store_merging,
                    &options.x_flag_tree_pta})
    *flag = 0;
  options.x_flag_tree_parallelize_loops = 1;
  /* GCC would analyse the new function between two others, when its bitmaps have no memory. */
  options.x_flag_ipa_cp = options.x_flag_ipa_modref = options.x_flag_ipa_sra = 0;
  return build_optimization_node(&options, &given);
}

tree declare(tree host, tree type, const char *suffix) {
  tree function = build_decl(DECL_SOURCE_LOCATION(host), FUNCTION_DECL,
                             clone_function_name_numbered(host, suffix), type);
  SET_DECL_ASSEMBLER_NAME(function, DECL_NAME(function));
  TREE_STATIC(function) = TREE_USED(function) = TREE_NOTHROW(function) = 1;
  DECL_ARTIFICIAL(function) = DECL_IGNORED_P(function) = DECL_UNINLINABLE(function) = 1;
  DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(function) = 1;
  DECL_ATTRIBUTES(function) = tree_cons(get_identifier(kernel_attribute), NULL_TREE, NULL_TREE);
  DECL_FUNCTION_SPECIFIC_TARGET(function) = DECL_FUNCTION_SPECIFIC_TARGET(host);
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(function) = kernel_options(host);
  cgraph_node::get_create(function);
  return function;
}

std::vector<tree> add_parameters(tree function) {
  std::vector<tree> parameters;
  tree *link = &DECL_ARGUMENTS(function);
  for (tree list = TYPE_ARG_TYPES(TREE_TYPE(function)); list != void_list_node;
       list = TREE_CHAIN(list)) {
    tree parameter = build_decl(UNKNOWN_LOCATION, PARM_DECL, NULL_TREE, TREE_VALUE(list));
    DECL_ARG_TYPE(parameter) = TREE_TYPE(parameter);
    DECL_CONTEXT(parameter) = function;
    DECL_ARTIFICIAL(parameter) = TREE_USED(parameter) = 1;
    parameters.push_back(parameter);
    *link = parameter;
    link = &DECL_CHAIN(parameter);
  }
  return parameters;
}

/* Nothing that cmic writes is the user's to be warned about. */
void silence(gimple_seq code) {
  for (gimple_stmt_iterator at = gsi_start(code); !gsi_end_p(at); gsi_next(&at)) {
    gimple_set_no_warning(gsi_stmt(at), true);
    if (gimple_assign_load_p(gsi_stmt(at)) && EXPR_P(gimple_assign_rhs1(gsi_stmt(at))))
      suppress_warning(gimple_assign_rhs1(gsi_stmt(at)));
  }
}

void define(tree function, const kernel *k, const std::vector<tree> &versions) {
  DECL_RESULT(function) =
      build_decl(UNKNOWN_LOCATION, RESULT_DECL, NULL_TREE, TREE_TYPE(TREE_TYPE(function)));
  DECL_CONTEXT(DECL_RESULT(function)) = function;
  DECL_INITIAL(function) = make_node(BLOCK);
  BLOCK_SUPERCONTEXT(DECL_INITIAL(function)) = function;
  emitter body(k, add_parameters(function), versions);
  push_struct_function(function);
  init_tree_ssa(cfun);
  body.emit_body();
  silence(body.code);
  gimple_set_body(function, gimple_seq_alloc_with_stmt(
                                gimple_build_bind(NULL_TREE, body.code, DECL_INITIAL(function))));
  cfun->curr_properties |= PROP_gimple_any;
  cfun->function_end_locus = DECL_SOURCE_LOCATION(function);
  pop_cfun();
  cgraph_node::add_new_function(function, false);
}

void set_target(tree function, const machine *m) {
  if (m->target)
    targetm.target_option.valid_attribute_p(
        function, NULL_TREE,
        build_tree_list(NULL_TREE, build_string(strlen(m->target) + 1, m->target)), 0);
}

void define_program(const pending_program &p) {
  std::vector<tree> versions;
  EACH (version, p.code.versions) {
    const machine *m = (*version)->machine;
    versions.push_back(p.code.run ? declare(p.run, TREE_TYPE(p.run), m->name) : p.run);
    set_target(versions.back(), m);
    define(versions.back(), *version, {});
  }
  if (p.code.run)
    define(p.run, p.code.run, versions);
  define(p.guard, p.code.guard, {});
  arena_free(p.memory);
}

/* A callee's local array gets a stand-in in the host. */
tree host_address(tree address) {
  tree object = get_base_address(TREE_OPERAND(address, 0));
  if (VAR_P(object) && !is_global_var(object) && DECL_CONTEXT(object) != current_function_decl)
    object = create_tmp_var(TREE_TYPE(object), "callee_local");
  mark_addressable(object);
  return build_fold_addr_expr(object);
}

std::vector<tree> pass_inputs(const translation &source, tree results, gimple_seq *code) {
  std::vector<tree> arguments;
  for (size_t i = 0; i < source.inputs.size(); i++) {
    tree input = source.inputs[i] ? source.inputs[i] : build_fold_addr_expr(results);
    if (TREE_CODE(input) == ADDR_EXPR)
      input = host_address(input);
    tree type =
        POINTER_TYPE_P(TREE_TYPE(input)) ? ptr_type_node : type_for(source.code->inputs.at[i]);
    gimple_seq more = nullptr;
    arguments.push_back(
        force_gimple_operand(fold_convert(type, unshare_expr(input)), &more, true, NULL_TREE));
    gimple_seq_add_seq(code, more);
  }
  return arguments;
}

void append(basic_block block, gimple_seq code) {
  silence(code);
  gimple_stmt_iterator end = gsi_last_bb(block);
  gsi_insert_seq_after(&end, code, GSI_CONTINUE_LINKING);
}

/* Ends `block` with a test, whose false edge is the one that it had. Gives the true edge's block.
 */
basic_block branch_off(basic_block block, tree_code comparison, tree a, tree b) {
  append(block,
         gimple_seq_alloc_with_stmt(gimple_build_cond(comparison, a, b, NULL_TREE, NULL_TREE)));
  edge onward = single_succ_edge(block);
  onward->flags = EDGE_FALSE_VALUE;
  onward->probability = profile_probability::even();
  basic_block taken = create_empty_bb(block);
  add_bb_to_loop(taken, block->loop_father);
  make_edge(block, taken, EDGE_TRUE_VALUE)->probability = profile_probability::even();
  taken->count = block->count.apply_scale(1, 2);
  return taken;
}

void reset_debug_uses_after(class loop *loop) {
  basic_block *body = get_loop_body(loop);
  std::vector<tree> names;
  for (unsigned i = 0; i < loop->num_nodes; i++) {
    for (gphi_iterator at = gsi_start_phis(body[i]); !gsi_end_p(at); gsi_next(&at))
      names.push_back(gimple_phi_result(at.phi()));
    for (gimple_stmt_iterator at = gsi_start_bb(body[i]); !gsi_end_p(at); gsi_next(&at))
      if (tree name = gimple_get_lhs(gsi_stmt(at)); name && TREE_CODE(name) == SSA_NAME)
        names.push_back(name);
  }
  free(body);
  for (tree name : names) {
    gimple *user = nullptr;
    imm_use_iterator uses;
    FOR_EACH_IMM_USE_STMT(user, uses, name)
    if (gimple_debug_bind_p(user) && !flow_bb_inside_loop_p(loop, gimple_bb(user))) {
      gimple_debug_bind_reset_value(user);
      update_stmt(user);
    }
  }
}

/* After the join, a name is what the loop left or what the kernel stored at `offset`. */
void merge_output(const onward_region &onward, tree name, tree results, long offset, edge from_loop,
                  edge from_kernel) {
  tree merged = copy_ssa_name(name);
  gimple *user = nullptr;
  imm_use_iterator uses;
  FOR_EACH_IMM_USE_STMT(user, uses, name) {
    use_operand_p use = nullptr;
    FOR_EACH_IMM_USE_ON_STMT(use, uses)
    if (onward.has(use))
      SET_USE(use, merged);
    update_stmt(user);
  }
  tree type = TREE_TYPE(name);
  tree kept = INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) == 1 ? unsigned_char_type_node : type;
  tree cell = build2(MEM_REF, kept, build_fold_addr_expr(results),
                     build_int_cst(build_pointer_type(char_type_node), offset));
  gimple_seq code = nullptr;
  tree stored = make_ssa_name(kept);
  gimple_seq_add_stmt(&code, gimple_build_assign(stored, cell));
  stored = gimple_convert(&code, type, stored);
  append(from_kernel->src, code);
  gphi *phi = create_phi_node(merged, from_loop->dest);
  add_phi_arg(phi, name, from_loop, UNKNOWN_LOCATION);
  add_phi_arg(phi, stored, from_kernel, UNKNOWN_LOCATION);
}

gcall *call_new_function(basic_block block, location_t place, const std::vector<tree> &arguments,
                         const char *suffix) {
  auto_vec<tree> list;
  for (tree argument : arguments)
    list.safe_push(argument);
  gcall *call = gimple_build_call_vec(
      declare(current_function_decl, function_type(type_for(T_I64), arguments), suffix), list);
  gimple_set_location(call, place);
  append(block, gimple_seq_alloc_with_stmt(call));
  return call;
}

} // namespace

void outline_nest(class loop *loop, const translation &source, const program &replacement,
                  arena *a) {
  location_t place = loop_place(loop);
  if (MAY_HAVE_DEBUG_BIND_STMTS)
    reset_debug_uses_after(loop);
  free_dominance_info(CDI_DOMINATORS);
  basic_block before = split_edge(loop_preheader_edge(loop));
  basic_block original = split_edge(single_succ_edge(before));
  split_edge(single_succ_edge(original));
  edge way_out = source.way_out ? source.way_out : single_exit(loop);
  basic_block after = split_edge(way_out);
  basic_block join = split_edge(single_succ_edge(after));
  onward_region onward(loop, {way_out});

  tree results = NULL_TREE;
  if (!source.outputs.empty())
    results = create_tmp_var(
        build_array_type_nelts(long_integer_type_node,
                               source.outputs.size() * translation::OUTPUT_BYTES / sizeof(long)),
        "results");
  gimple_seq code = nullptr;
  std::vector<tree> arguments = pass_inputs(source, results, &code);
  append(before, code);
  basic_block calling = before;
  if (replacement.test) {
    emitter test(replacement.test, arguments);
    test.emit_body(replacement.test_result);
    append(before, test.code);
    calling =
        branch_off(before, NE_EXPR, test.value_of(replacement.test_result), boolean_false_node);
    make_single_succ_edge(calling, original, EDGE_FALLTHRU);
  }
  /* Nothing that GCC knows of memory is lost on the way to the original loops. A looping call is
     neither moved nor dropped, which matters since the guard may take scratch memory. */
  gcall *guard = call_new_function(calling, place, arguments, "cmic_guard");
  DECL_PURE_P(gimple_call_fndecl(guard)) = DECL_LOOPING_CONST_OR_PURE_P(gimple_call_fndecl(guard)) =
      1;
  tree ticket = make_ssa_name(type_for(T_I64));
  gimple_call_set_lhs(guard, ticket);
  update_stmt(guard);
  basic_block done = branch_off(calling, NE_EXPR, ticket, build_zero_cst(TREE_TYPE(ticket)));
  arguments.push_back(ticket);
  gcall *run = call_new_function(done, place, arguments, "cmic");
  pending.push_back({gimple_call_fndecl(guard), gimple_call_fndecl(run), replacement, a});
  edge from_kernel = make_single_succ_edge(done, join, EDGE_FALLTHRU);
  for (size_t i = 0; i < source.outputs.size(); i++)
    merge_output(onward, source.outputs[i], results,
                 static_cast<long>(i) * translation::OUTPUT_BYTES, single_succ_edge(after),
                 from_kernel);
}

bool outline_is_pending() { return !pending.empty(); }

void outline_finish() {
  opt_pass *running = current_pass;
  for (const pending_program &p : std::exchange(pending, {}))
    define_program(p);
  current_pass = running;
}

bool outline_made(tree function) {
  return lookup_attribute(kernel_attribute, DECL_ATTRIBUTES(function));
}
