/* Writes a kernel's instructions as GIMPLE. */
#ifndef CMIC_GCC_EMIT_H
#define CMIC_GCC_EMIT_H

#include "gcc/core.h"

class emitter {
public:
  /* `versions` are the functions that K_VERSION calls. */
  emitter(const kernel *k, std::vector<tree> inputs, std::vector<tree> versions = {})
      : k(k), inputs(std::move(inputs)), versions(std::move(versions)),
        values(k->instructions.count) {}

  /* Appends to `code` what the kernel's effects, and `result` if there is one, need. */
  void emit_body(int result = NO_OP);
  tree value_of(int instruction) const { return values[instruction]; }

  gimple_seq code = nullptr;

private:
  const kernel *k;
  std::vector<tree> inputs, versions, values;
  std::vector<bool> needed;

  /* emit.cc */
  void mark_needed(int instruction);
  void emit_block(const value_list &items);
  void emit_branch(const instruction &i);
  void emit_loop(const instruction &i);
  void jump_if(tree condition, tree yes, tree no);
  tree emit_instruction(const instruction &i);
  tree emit_memory(const instruction &i);
  tree emit_library_call(const instruction &i);
  tree hidden(tree pointer);
  tree argument(const instruction &i, int which) const { return values[i.op.arg[which]]; }

  /* emit-op.cc */
  tree temporary(tree type);
  tree assign(tree_code operation, tree type, tree a, tree b = NULL_TREE, tree c = NULL_TREE);
  tree call(tree function, const std::vector<tree> &arguments);
  tree call(built_in_function function, const char *name, tree type,
            const std::vector<tree> &arguments);
  tree call(internal_fn function, tree type, const std::vector<tree> &arguments);
  tree extract(tree vector, tree type, int place);
  tree build_vector_of(tree type, const std::vector<tree> &elements);
  tree reinterpret(tree type, tree value);
  tree convert(tree type, tree value);
  tree convert_lanes(tree type, tree value);
  tree mask_as_integers(tree mask, int bytes);
  tree emit_vector_operation(const instruction &i);
  tree emit_math(built_in_function function, tree type, tree a, tree b);
  tree emit_wrapping(const instruction &i, tree_code operation, tree type);
  tree emit_operation(const instruction &i);
};

/* For a vector of truth values, `mask_bytes` is the size of the elements that it selects. */
tree type_for(scalar type, int lanes = 1, int mask_bytes = 0);

/* The type of a function that takes these values. */
tree function_type(tree result, const std::vector<tree> &arguments);

#endif
