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

/* Until code is moved, block numbers follow the source. */
using block_map = std::map<int, basic_block>;

block_map blocks_of(class loop *loop) {
  std::vector<basic_block> found(loop->num_nodes);
  found.resize(dfs_enumerate_from(loop->header, 0, is_inside, found.data(),
                                  static_cast<int>(found.size()), loop));
  block_map blocks;
  for (basic_block block : found)
    blocks[block->index] = block;
  return blocks;
}

/* The statement of that kind that ends a block from which control comes to this one. */
gimple *statement_before(basic_block block, enum gimple_code code) {
  for (edge e : block->preds) {
    gimple *last = last_stmt(e->src);
    if (last && gimple_code(last) == code)
      return last;
  }
  return nullptr;
}

/* The number of the last block of the OpenMP loop that starts with this one, or 0. */
int openmp_loop_end(basic_block block) {
  gimple *latch = statement_before(block, GIMPLE_OMP_CONTINUE);
  return latch && gimple_bb(latch)->index >= block->index ? gimple_bb(latch)->index : 0;
}

void note_line(written_loop &loop, gimple *statement) {
  int line = statement ? LOCATION_LINE(gimple_location(statement)) : 0;
  if (line && (!loop.line || line < loop.line))
    loop.line = line;
}

void add_statements(written_loop &loop, basic_block block) {
  for (auto at = gsi_start_nondebug_after_labels_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at))
    if (!gimple_clobber_p(gsi_stmt(at))) {
      loop.statements.push_back(gsi_stmt(at));
      note_line(loop, gsi_stmt(at));
    }
}

bool is_exit_test(gimple *statement) {
  basic_block block = gimple_bb(statement);
  return is_a<gcond *>(statement) && loop_exits_from_bb_p(block->loop_father, block);
}

/* Takes those of `loop`'s blocks whose numbers go up to `last`. */
written_loop take_blocks(class loop *loop, block_map &blocks, int last) {
  written_loop result;
  while (!blocks.empty() && blocks.begin()->first <= last) {
    basic_block block = blocks.begin()->second;
    class loop *owner = block->loop_father;
    int end = owner == loop ? openmp_loop_end(block) : 0;
    if (end && end != last) {
      result.inner.push_back(take_blocks(loop, blocks, end));
      result.inner.back().is_openmp = true;
      result.inner.back().openmp = statement_before(block, GIMPLE_OMP_FOR);
      note_line(result.inner.back(), result.inner.back().openmp);
      continue;
    }
    blocks.erase(blocks.begin());
    if (owner == loop)
      add_statements(result, block);
    else if (loop_outer(owner) == loop && owner->header == block)
      result.inner.push_back(source_tree(owner));
  }
  std::stable_partition(result.statements.begin(), result.statements.end(), is_exit_test);
  if (!result.line)
    result.line = result.inner.empty() ? DECL_SOURCE_LINE(cfun->decl) : result.inner[0].line;
  return result;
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

std::string structure_of(const written_loop &loop) {
  tally features;
  for (gimple *statement : loop.statements) {
    if (is_gimple_call(statement) && gimple_call_internal_p(statement))
      continue;
    for (unsigned i = 0; i < gimple_num_ops(statement); i++)
      walk_tree(gimple_op_ptr(statement, i), note_name, &features, nullptr);
    if (const char *operation = arithmetic_of(statement))
      features[operation]++;
  }
  std::string text = "{";
  for (const auto &[feature, count] : features)
    text += feature + " " + std::to_string(count) + " ";
  for (const written_loop &inner : loop.inner)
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

written_loop source_tree(class loop *loop) {
  block_map blocks = blocks_of(loop);
  return take_blocks(loop, blocks, INT_MAX);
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

const char *source_fingerprint(arena *a, const written_loop &loop) {
  std::string structure = structure_of(loop);
  return text_hash(a, structure.data(), structure.size());
}
