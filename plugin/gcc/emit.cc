/* Control flow, memory and calls. */
#include "gcc/emit.h"

#include <gimple-predict.h>

namespace {

const int slot_alignment = 64;

bool has_effect(const instruction &i) {
  if (i.kind == K_OP)
    return i.op.code == OP_STORE || i.op.code == OP_CALL;
  return i.kind == K_SET || i.kind >= K_PREFETCH;
}

/* One declaration for each name in a unit. The symbol table keeps them alive. */
tree shared_word(const char *name, bool external) {
  static std::map<std::string, tree> words;
  tree &word = words[name];
  if (word)
    return word;
  tree type = external ? build_array_type_nelts(unsigned_type_node, 4) : long_integer_type_node;
  word = build_decl(UNKNOWN_LOCATION, VAR_DECL,
                    external ? get_identifier(name) : create_tmp_var_name("cmic_word"), type);
  SET_DECL_ASSEMBLER_NAME(word, DECL_NAME(word));
  TREE_ADDRESSABLE(word) = TREE_USED(word) = DECL_ARTIFICIAL(word) = DECL_IGNORED_P(word) = 1;
  TREE_PUBLIC(word) = DECL_EXTERNAL(word) = external;
  TREE_STATIC(word) = !external;
  if (external)
    varpool_node::get_create(word)->force_output = true;
  else
    varpool_node::add(word);
  return word;
}

} // namespace

void emitter::mark_needed(int instruction_number) {
  std::vector<int> pending = {instruction_number};
  while (!pending.empty()) {
    int at = pending.back();
    pending.pop_back();
    if (at == NO_OP || needed[at])
      continue;
    needed[at] = true;
    const instruction &i = *kernel_at(k, at);
    for (int which = 0; which < OP_OPERANDS; which++)
      pending.push_back(op_operand(&i.op, which));
    if (i.kind == K_GET || i.kind == K_SET)
      pending.push_back(static_cast<int>(i.op.value));
    if (i.kind == K_BUILD || i.kind == K_PRODUCT || i.kind == K_LIBRARY)
      pending.insert(pending.end(), i.items.at, i.items.at + i.items.count);
  }
}

void emitter::emit_body(int result) {
  needed.assign(values.size(), false);
  mark_needed(result);
  for (int at = 0; at < k->instructions.count; at++)
    if (has_effect(*kernel_at(k, at)))
      mark_needed(at);
  emit_block(*kernel_body(k));
}

void emitter::emit_block(const value_list &items) {
  EACH (at, items)
    if (needed[*at])
      values[*at] = emit_instruction(*kernel_at(k, *at));
}

void emitter::jump_if(tree condition, tree yes, tree no) {
  gimple_seq_add_stmt(&code, gimple_build_cond(NE_EXPR, condition, boolean_false_node, yes, no));
}

void emitter::emit_branch(const instruction &i) {
  tree condition = argument(i, 0);
  if (TREE_CODE(condition) == INTEGER_CST) {
    emit_block(integer_zerop(condition) ? i.otherwise : i.items);
    return;
  }
  tree yes = create_artificial_label(UNKNOWN_LOCATION);
  tree no = create_artificial_label(UNKNOWN_LOCATION);
  tree end = create_artificial_label(UNKNOWN_LOCATION);
  /* GCC's guesses would make an inner loop under a few tests look cold. */
  tree chance =
      fold_build2(RDIV_EXPR, double_type_node,
                  build_real_from_int_cst(
                      double_type_node, build_int_cst(integer_type_node, i.op.value          ? 1
                                                                         : i.otherwise.count ? 7
                                                                                             : 9)),
                  build_real_from_int_cst(double_type_node, build_int_cst(integer_type_node, 10)));
  tree expected = call(
      BUILT_IN_EXPECT_WITH_PROBABILITY, "__builtin_expect_with_probability", long_integer_type_node,
      {convert(long_integer_type_node, condition), build_one_cst(long_integer_type_node), chance});
  jump_if(assign(NE_EXPR, boolean_type_node, expected, build_zero_cst(long_integer_type_node)), yes,
          no);
  gimple_seq_add_stmt(&code, gimple_build_label(yes));
  emit_block(i.items);
  gimple_seq_add_stmt(&code, gimple_build_goto(end));
  gimple_seq_add_stmt(&code, gimple_build_label(no));
  emit_block(i.otherwise);
  gimple_seq_add_stmt(&code, gimple_build_label(end));
}

void emitter::emit_loop(const instruction &i) {
  tree top = create_artificial_label(UNKNOWN_LOCATION);
  tree end = create_artificial_label(UNKNOWN_LOCATION);
  gimple_seq_add_stmt(&code, gimple_build_label(top));
  emit_block(i.items);
  jump_if(argument(i, 0), top, end);
  gimple_seq_add_stmt(&code, gimple_build_label(end));
}

/* Every access may alias every other, and be unaligned: lowering has already used what it knew. */
tree emitter::emit_memory(const instruction &i) {
  tree type = type_for(i.op.type, i.lanes);
  tree any_bytes = build_pointer_type_for_mode(char_type_node, ptr_mode, true);
  bool stores = i.op.code == OP_STORE;
  if (i.op.guard != NO_OP) {
    tree pointer = assign(POINTER_PLUS_EXPR, ptr_type_node, argument(i, 0), size_int(i.op.value));
    std::vector<tree> arguments = {pointer, build_int_cst(any_bytes, BITS_PER_UNIT),
                                   values[i.op.guard]};
    if (stores)
      arguments.push_back(argument(i, 1));
    else if (mask_load_takes_else)
      arguments.push_back(build_zero_cst(type));
    return call(stores ? IFN_MASK_STORE : IFN_MASK_LOAD, stores ? void_type_node : type, arguments);
  }
  tree pointer = argument(i, 0);
  if (!is_gimple_mem_ref_addr(pointer))
    pointer = assign(TREE_CODE(pointer), TREE_TYPE(pointer), pointer);
  tree cell = build2(MEM_REF, build_aligned_type(type, BITS_PER_UNIT), pointer,
                     build_int_cst(any_bytes, i.op.value));
  if (!stores)
    return assign(MEM_REF, type, cell);
  gimple_seq_add_stmt(&code, gimple_build_assign(cell, argument(i, 1)));
  return NULL_TREE;
}

/* asm ("" : "=r" (result) : "0" (pointer)) */
tree emitter::hidden(tree pointer) {
  auto operands = [](const char *constraint, tree value) {
    vec<tree, va_gc> *list = nullptr;
    tree text = build_string((unsigned)strlen(constraint) + 1, constraint);
    vec_safe_push(list, build_tree_list(build_tree_list(NULL_TREE, text), value));
    return list;
  };
  tree result = temporary(ptr_type_node);
  gimple_seq_add_stmt(&code, gimple_build_asm_vec("", operands("0", pointer),
                                                  operands("=r", result), nullptr, nullptr));
  return result;
}

tree emitter::emit_library_call(const instruction &i) {
  std::vector<tree> arguments;
  EACH (item, i.items)
    arguments.push_back(values[*item]);
  tree function = build_fn_decl(i.text, function_type(type_for(i.op.type), arguments));
  SET_DECL_ASSEMBLER_NAME(function, DECL_NAME(function));
  return call(function, arguments);
}

tree emitter::emit_instruction(const instruction &i) {
  switch (i.kind) {
  case K_OP:
    return opcode_is_memory(i.op.code) ? emit_memory(i) : emit_operation(i);
  case K_VARIABLE:
    return temporary(type_for(i.op.type, i.lanes));
  case K_GET:
    return assign(VAR_DECL, TREE_TYPE(values[i.op.value]), values[i.op.value]);
  case K_SET:
    gimple_seq_add_stmt(&code, gimple_build_assign(values[i.op.value], argument(i, 0)));
    return NULL_TREE;
  case K_SLOT: {
    tree slot = create_tmp_var(build_array_type_nelts(char_type_node, i.op.value), "room");
    SET_DECL_ALIGN(slot,
                   MIN(slot_alignment, MIN(k->machine->vector_bytes, 1 << floor_log2(i.op.value))) *
                       BITS_PER_UNIT);
    DECL_USER_ALIGN(slot) = TREE_ADDRESSABLE(slot) = 1;
    suppress_warning(slot);
    return build_fold_addr_expr_with_type(slot, ptr_type_node);
  }
  case K_HIDDEN:
    return hidden(argument(i, 0));
  case K_STATIC:
  case K_SYMBOL:
    return build_fold_addr_expr_with_type(shared_word(i.text, i.kind == K_SYMBOL), ptr_type_node);
  case K_TEXT:
    return build_string_literal(strlen(i.text) + 1, i.text);
  case K_OFFSET:
    return assign(POINTER_PLUS_EXPR, ptr_type_node, argument(i, 0),
                  convert(sizetype, argument(i, 1)));
  case K_PREFETCH:
    return call(BUILT_IN_PREFETCH, "__builtin_prefetch", void_type_node,
                {assign(POINTER_PLUS_EXPR, ptr_type_node, argument(i, 0), size_int(i.op.value))});
  case K_EXCHANGE:
    return convert(type_for(T_I64),
                   call(BUILT_IN_ATOMIC_EXCHANGE_8, "__atomic_exchange_8", type_for(T_U64),
                        {argument(i, 0), convert(type_for(T_U64), argument(i, 1)),
                         build_int_cst(integer_type_node, MEMMODEL_ACQ_REL)}));
  case K_LIBRARY:
    return emit_library_call(i);
  case K_VERSION:
    return call(versions[i.op.value], inputs);
  case K_IF:
    emit_branch(i);
    return NULL_TREE;
  case K_LOOP:
    emit_loop(i);
    return NULL_TREE;
  case K_RETURN:
    gimple_seq_add_stmt(&code, gimple_build_return(argument(i, 0)));
    return NULL_TREE;
  default:
    return emit_vector_operation(i);
  }
}
