#include "gcc/core.h"

#include "gcc/host.h"
#include "gcc/padding.h"

namespace {

const long crowded_stride = 1024; /* such rows use 4 of a level 1 cache's 64 sets */
const long line_bytes = 64;
const long least_rows = 16;
const long most_growth = 16L << 20; /* of a file's data, which must stay within the code model */

long length_of(tree array) {
  long element = int_size_in_bytes(TREE_TYPE(array));
  return element > 0 ? int_size_in_bytes(array) / element : 0;
}

/* A row grows by a cache line, and a plane by a row. `rows` counts those in the whole array. */
tree padded_type(tree type, long rows) {
  if (TREE_CODE(type) != ARRAY_TYPE)
    return type;
  long length = length_of(type);
  tree element = padded_type(TREE_TYPE(type), rows * length);
  long bytes = int_size_in_bytes(element);
  if (rows >= least_rows && length >= least_rows && length * bytes % crowded_stride == 0 &&
      bytes % crowded_stride)
    length += CEIL(line_bytes, bytes);
  return element == TREE_TYPE(type) && length == length_of(type)
             ? type
             : build_array_type_nelts(element, length);
}

bool has_plain_attributes(tree variable) {
  for (tree attribute = DECL_ATTRIBUTES(variable); attribute; attribute = TREE_CHAIN(attribute))
    if (!is_attribute_p("aligned", get_attribute_name(attribute)))
      return false;
  return true;
}

/* Whether it is an array of zeros that only this file's functions can name. */
bool is_private_array(varpool_node *node) {
  tree variable = node->decl;
  ipa_ref *mention = nullptr;
  for (unsigned i = 0; node->iterate_referring(i, mention); i++)
    if (mention->use != IPA_REF_LOAD && mention->use != IPA_REF_STORE)
      return false;
  return TREE_CODE(TREE_TYPE(variable)) == ARRAY_TYPE && node->referred_to_p() &&
         node->definition && !node->alias && !node->force_output && !node->no_reorder &&
         !node->offloadable && !node->get_section() && !node->get_comdat_group() &&
         !TREE_PUBLIC(variable) && !TREE_THIS_VOLATILE(variable) &&
         !DECL_THREAD_LOCAL_P(variable) && !is_fortran(variable) &&
         has_plain_attributes(variable) &&
         ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(variable))) &&
         (!DECL_INITIAL(variable) || initializer_zerop(DECL_INITIAL(variable)));
}

/* What the functions of the file do with such arrays. */
class survey {
public:
  struct array {
    tree type;
    std::vector<tree> elements;
    std::set<function *> users;
    bool is_seen;
  };
  std::map<tree, array> arrays;

  void visit(function *fn) {
    push_cfun(fn);
    /* That flag is how programs that run off their rows are built. */
    may_pad = !host_objection() && flag_aggressive_loop_optimizations;
    walk_stmt_info walk = {};
    walk.info = this;
    basic_block block = nullptr;
    FOR_EACH_BB_FN(block, fn)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      is_asm = gimple_code(gsi_stmt(at)) == GIMPLE_ASM;
      walk_gimple_op(gsi_stmt(at), on_operand, &walk);
    }
    pop_cfun();
  }

private:
  bool may_pad = false, is_asm = false;

  static tree on_operand(tree *operand, int *descends, void *data) {
    auto *self = static_cast<survey *>(static_cast<walk_stmt_info *>(data)->info);
    bool is_address = TREE_CODE(*operand) == ADDR_EXPR;
    tree base = is_address ? get_base_address(TREE_OPERAND(*operand, 0)) : *operand;
    while (base && TREE_CODE(base) == ARRAY_REF)
      base = TREE_OPERAND(base, 0);
    auto found = self->arrays.find(base);
    if (found == self->arrays.end())
      return NULL_TREE;
    found->second.is_seen |= is_address || TREE_CODE(TREE_TYPE(*operand)) == ARRAY_TYPE ||
                             self->is_asm || !self->may_pad;
    found->second.elements.push_back(*operand);
    found->second.users.insert(cfun);
    *descends = 0;
    return NULL_TREE;
  }
};

bool covers_all_mentions(varpool_node *node, const survey::array &array) {
  ipa_ref *mention = nullptr;
  for (unsigned i = 0; node->iterate_referring(i, mention); i++)
    if (!array.users.count(DECL_STRUCT_FUNCTION(mention->referring->decl)))
      return false;
  return !array.is_seen;
}

/* Gives the reference's new type. */
tree redirect(tree *reference, tree variable) {
  if (TREE_CODE(*reference) != ARRAY_REF)
    return TREE_TYPE(*reference = variable);
  tree element = TREE_TYPE(redirect(&TREE_OPERAND(*reference, 0), variable));
  if (TREE_CODE(element) == ARRAY_TYPE)
    TREE_TYPE(*reference) = element;
  return element;
}

/* The debugger has been told the old layout already, so it must not find the new variable. */
void replace(tree old, const survey::array &array) {
  tree variable = build_decl(DECL_SOURCE_LOCATION(old), VAR_DECL, DECL_NAME(old), array.type);
  SET_DECL_ASSEMBLER_NAME(variable, clone_function_name_numbered(old, "padded"));
  TREE_STATIC(variable) = TREE_USED(variable) = DECL_ARTIFICIAL(variable) = 1;
  DECL_IGNORED_P(variable) = DECL_USER_ALIGN(variable) = 1;
  TREE_ADDRESSABLE(variable) = TREE_ADDRESSABLE(old);
  SET_DECL_ALIGN(variable, MAX(DECL_ALIGN(old), line_bytes * BITS_PER_UNIT));
  varpool_node::finalize_decl(variable);
  varpool_node::get(variable)->analyze();
  for (tree element : array.elements)
    redirect(&element, variable);
  cgraph_node *node = nullptr;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
  if (array.users.count(DECL_STRUCT_FUNCTION(node->decl))) {
    push_cfun(DECL_STRUCT_FUNCTION(node->decl));
    cgraph_edge::rebuild_references();
    pop_cfun();
  }
  if (dump_enabled_p())
    dump_printf_loc(MSG_OPTIMIZED_LOCATIONS | MSG_PRIORITY_USER_FACING,
                    dump_user_location_t::from_location_t(DECL_SOURCE_LOCATION(old)),
                    "cmic: padded the rows of %T\n", old);
}

const pass_data padding_data = {
    SIMPLE_IPA_PASS, "cmic-padding", OPTGROUP_LOOP, TV_NONE, 0, 0, 0, 0, 0};

struct padding_pass : simple_ipa_opt_pass {
  padding_pass() : simple_ipa_opt_pass(padding_data, g) {}
  bool gate(function *) final { return !seen_error() && !settings_all_off(cmic_settings); }

  unsigned execute(function *) final {
    survey uses;
    std::vector<varpool_node *> candidates;
    varpool_node *variable = nullptr;
    FOR_EACH_VARIABLE(variable)
    if (tree type =
            is_private_array(variable) ? padded_type(TREE_TYPE(variable->decl), 1) : NULL_TREE;
        type && type != TREE_TYPE(variable->decl)) {
      uses.arrays[variable->decl].type = type;
      candidates.push_back(variable);
    }
    cgraph_node *node = nullptr;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
    if (!candidates.empty() && DECL_STRUCT_FUNCTION(node->decl)->cfg)
      uses.visit(DECL_STRUCT_FUNCTION(node->decl));
    long room = most_growth;
    for (varpool_node *candidate : candidates) {
      const survey::array &array = uses.arrays[candidate->decl];
      long bytes = int_size_in_bytes(array.type);
      long growth = bytes - int_size_in_bytes(TREE_TYPE(candidate->decl));
      if (growth <= room && bytes <= warn_larger_than_size &&
          covers_all_mentions(candidate, array)) {
        room -= growth;
        replace(candidate->decl, array);
      }
    }
    return 0;
  }
};

} // namespace

/* Here all bodies are at hand, and no optimisation has turned subscripts into offsets yet. */
void padding_register(const char *plugin_name) {
  add_pass(plugin_name, new padding_pass, PASS_POS_INSERT_AFTER, "visibility");
}
