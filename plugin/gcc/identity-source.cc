#include "gcc/identity-source.h"

extern "C" {
#include "recipe/text.h"
}

namespace {

tree scope_name(tree scope) {
  tree name = TYPE_P(scope) ? TYPE_IDENTIFIER(scope) : DECL_NAME(scope);
  return name && !IDENTIFIER_ANON_P(name) ? name : NULL_TREE;
}

tree enclosing_scope(tree scope) {
  tree outer = TYPE_P(scope) ? TYPE_CONTEXT(scope) : DECL_CONTEXT(scope);
  return outer && (TYPE_P(outer) || DECL_P(outer)) && TREE_CODE(outer) != TRANSLATION_UNIT_DECL
             ? outer
             : NULL_TREE;
}

std::string own_name(tree scope) {
  tree name = scope_name(scope), outer = enclosing_scope(scope);
  if (!name)
    return "";
  std::string text = IDENTIFIER_POINTER(name);
  if (TREE_CODE(scope) == FUNCTION_DECL && outer && TYPE_P(outer)) {
    if (DECL_CXX_CONSTRUCTOR_P(scope) || DECL_CXX_DESTRUCTOR_P(scope))
      return (DECL_CXX_DESTRUCTOR_P(scope) ? "~" : "") + own_name(outer);
    if (DECL_LAMBDA_FUNCTION_P(scope))
      return "lambda";
  }
  return text.substr(0, text.find_first_of(". "));
}

using place = std::pair<int, int>;

place place_of(location_t location) {
  expanded_location where = expand_location(location);
  return {where.line, where.column};
}

std::string name_in_file(tree function) {
  const char *file = DECL_SOURCE_FILE(function);
  return source_function_name(function) + "/" + (file ? file : "");
}

std::map<std::string, std::set<place>> definitions_by_name() {
  std::map<std::string, std::set<place>> found;
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION(node) {
    tree function = DECL_ORIGIN(node->decl);
    if (!DECL_ARTIFICIAL(function) || DECL_LAMBDA_FUNCTION_P(function))
      found[name_in_file(function)].insert(place_of(DECL_SOURCE_LOCATION(function)));
  }
  return found;
}

bool is_inside(const_basic_block block, const void *loop) {
  return flow_bb_inside_loop_p(static_cast<const class loop *>(loop), block);
}

using tally = std::map<std::string, int>;

tree note_name(tree *operand, int *, void *data) {
  tree t = TREE_CODE(*operand) == SSA_NAME ? SSA_NAME_VAR(*operand) : *operand;
  bool is_data = t && (VAR_P(t) || TREE_CODE(t) == PARM_DECL || TREE_CODE(t) == FIELD_DECL);
  /* Names with a dot are the compiler's, and are numbered through the whole file. */
  if (is_data && !DECL_ARTIFICIAL(t) && DECL_NAME(t) &&
      !strchr(IDENTIFIER_POINTER(DECL_NAME(t)), '.'))
    (*static_cast<tally *>(data))[IDENTIFIER_POINTER(DECL_NAME(t))] = 1;
  return NULL_TREE;
}

/* Operations with a constant are skipped: they scale addresses, and flags rewrite them. */
const char *arithmetic_of(gimple *statement) {
  if (!is_gimple_assign(statement) || gimple_assign_rhs_class(statement) != GIMPLE_BINARY_RHS ||
      CONSTANT_CLASS_P(gimple_assign_rhs1(statement)) ||
      CONSTANT_CLASS_P(gimple_assign_rhs2(statement)))
    return nullptr;
  switch (gimple_assign_rhs_code(statement)) {
  case PLUS_EXPR:
    return "+";
  case MINUS_EXPR:
    return "-";
  case MULT_EXPR:
    return "*";
  case RDIV_EXPR:
  case TRUNC_DIV_EXPR:
    return "/";
  default:
    return nullptr;
  }
}

std::string structure_of(class loop *loop) {
  tally features;
  for (gimple *statement : source_statements(loop)) {
    if (gimple_clobber_p(statement) ||
        (is_gimple_call(statement) && gimple_call_internal_p(statement)))
      continue;
    for (unsigned i = 0; i < gimple_num_ops(statement); i++)
      walk_tree(gimple_op_ptr(statement, i), note_name, &features, nullptr);
    if (const char *operation = arithmetic_of(statement))
      features[operation]++;
  }
  std::string text = "{";
  for (const auto &[feature, count] : features)
    text += feature + " " + std::to_string(count) + " ";
  for (class loop *inner : source_inner_loops(loop))
    text += structure_of(inner);
  return text + "}";
}

} // namespace

std::string source_function_name(tree function) {
  function = DECL_ORIGIN(function);
  std::string name = own_name(function);
  for (tree scope = function; lang_GNU_CXX() && (scope = enclosing_scope(scope));) {
    std::string part = own_name(scope);
    if (!part.empty() && part != "::")
      name.insert(0, part + "::");
  }
  return name.empty() ? "unnamed" : name;
}

std::string source_distinct_name(tree function) {
  static auto definitions = definitions_by_name();
  function = DECL_ORIGIN(function);
  const std::set<place> &places = definitions[name_in_file(function)];
  auto earlier =
      std::distance(places.begin(), places.lower_bound(place_of(DECL_SOURCE_LOCATION(function))));
  return source_function_name(function) + (earlier ? "-" + std::to_string(earlier + 1) : "");
}

std::vector<gimple *> source_statements(class loop *loop) {
  std::vector<basic_block> blocks(loop->num_nodes);
  blocks.resize(dfs_enumerate_from(loop->header, 0, is_inside, blocks.data(),
                                   static_cast<int>(blocks.size()), loop));
  std::vector<gimple *> tests, others;
  for (basic_block block : blocks) {
    if (block->loop_father != loop)
      continue;
    for (auto at = gsi_start_nondebug_after_labels_bb(block); !gsi_end_p(at);
         gsi_next_nondebug(&at)) {
      bool is_test = is_a<gcond *>(gsi_stmt(at)) && loop_exits_from_bb_p(loop, block);
      (is_test ? tests : others).push_back(gsi_stmt(at));
    }
  }
  tests.insert(tests.end(), others.begin(), others.end());
  return tests;
}

std::vector<class loop *> source_inner_loops(class loop *loop) {
  std::map<int, class loop *> by_header;
  for (class loop *inner = loop->inner; inner; inner = inner->next)
    if (inner->header)
      by_header[inner->header->index] = inner;
  std::vector<class loop *> loops;
  loops.reserve(by_header.size());
  for (const auto &item : by_header)
    loops.push_back(item.second);
  return loops;
}

const char *source_fingerprint(arena *a, class loop *loop) {
  std::string structure = structure_of(loop);
  return text_hash(a, structure.data(), structure.size());
}
