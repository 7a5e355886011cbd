/* An early pass lists each function's loops, with the source locations of their statements, in an
   attribute of the function. Attributes follow a function into its clones and through LTO, and an
   inlined statement's block leads back to the function that it came from. So any later loop can
   be looked up by its statements, and the code itself carries no marker. */
#include "gcc/gcc-common.h"

#include "gcc/identity-source.h"
#include "gcc/identity.h"

extern "C" {
#include "recipe/name.h"
}

namespace {

/* The table is text: a line "POSITION FINGERPRINT LINE SITE SITE... " for each loop, outer ones
   first, then a tab, the function's name, a tab and its file. A site is "LINE:COLUMN".

   It is kept as the attribute's namespace. GCC compares the values of attributes, so as a value it
   would stop identical functions from being merged. */
const char attribute_name[] = "cmic loops";
const size_t max_sites = 16;

const char *table_of(tree function) {
  tree attribute = lookup_attribute(attribute_name, DECL_ATTRIBUTES(function));
  return attribute ? IDENTIFIER_POINTER(TREE_PURPOSE(TREE_PURPOSE(attribute))) : nullptr;
}

void attach_table(tree function, tree table) {
  if (function && !table_of(function))
    DECL_ATTRIBUTES(function) = tree_cons(build_tree_list(table, get_identifier(attribute_name)),
                                          NULL_TREE, DECL_ATTRIBUTES(function));
}

bool is_known(location_t location) { return LOCATION_LOCUS(location) > BUILTINS_LOCATION; }

std::string site_of(location_t location) {
  expanded_location where = expand_location(location);
  return " " + std::to_string(where.line) + ":" + std::to_string(where.column) + " ";
}

std::vector<location_t> locations_of(class loop *loop) {
  std::vector<location_t> locations;
  for (gimple *statement : source_statements(loop))
    if (is_known(gimple_location(statement)) && !gimple_clobber_p(statement))
      locations.push_back(gimple_location(statement));
  return locations;
}

/* The line where the loop starts. */
int line_of(class loop *loop) {
  int line = INT_MAX;
  for (location_t location : locations_of(loop))
    line = std::min(line, LOCATION_LINE(location));
  for (class loop *inner = loop->inner; inner && line == INT_MAX; inner = inner->next)
    line = line_of(inner);
  return line == INT_MAX ? DECL_SOURCE_LINE(current_function_decl) : line;
}

const char *file_of(tree function) {
  const char *path = DECL_SOURCE_FILE(DECL_ORIGIN(function));
  return path ? lbasename(path) : "unknown";
}

/* Recording. */

void list_loops(arena *a, class loop *outer, const std::string &prefix, std::string &table) {
  int number = 0;
  for (class loop *loop : source_inner_loops(outer)) {
    std::string position = prefix + std::to_string(++number);
    table += position + " " + source_fingerprint(a, loop) + " " + std::to_string(line_of(loop));
    std::set<std::string> sites;
    for (location_t location : locations_of(loop))
      if (sites.size() < max_sites && sites.insert(site_of(location)).second)
        table += site_of(location);
    table += "\n";
    list_loops(a, loop, position + ".", table);
  }
}

/* The function that OpenMP is about to move the statement's region into, if there is one. */
tree outlined_function(gimple *statement) {
  if (auto *target = safe_dyn_cast<gomp_target *>(statement))
    return gimple_omp_target_child_fn(target);
  auto *region = safe_dyn_cast<gimple_statement_omp_taskreg *>(statement);
  return region ? gimple_omp_taskreg_child_fn(region) : NULL_TREE;
}

void record_loops(function *fn) {
  arena *a = arena_new();
  std::string text;
  list_loops(a, loops_for_fn(fn)->tree_root, "", text);
  arena_free(a);
  text += "\t" + source_distinct_name(fn->decl) + "\t" + file_of(fn->decl);
  tree table = get_identifier(text.c_str());
  attach_table(fn->decl, table);
  /* Inlined code refers to this one, which for a C++ constructor is never compiled itself. */
  attach_table(DECL_ORIGIN(fn->decl), table);
  basic_block block;
  FOR_EACH_BB_FN(block, fn) { attach_table(outlined_function(last_stmt(block)), table); }
}

/* A link without the plugin cannot be noticed, so those who ask for remarks are told here. */
void remark_on_lto(function *fn) {
  static bool done;
  if (done || !flag_generate_lto || !dump_enabled_p())
    return;
  done = true;
  dump_printf_loc(MSG_MISSED_OPTIMIZATION | MSG_PRIORITY_USER_FACING,
                  dump_user_location_t::from_function_decl(fn->decl),
                  "with -flto, cmic works when linking: give its flags there too\n");
}

const pass_data record_data = {
    GIMPLE_PASS, "cmic-names", OPTGROUP_LOOP, TV_NONE, PROP_cfg, 0, 0, 0, 0};

struct record_pass : gimple_opt_pass {
  record_pass() : gimple_opt_pass(record_data, g) {}
  bool gate(function *fn) final { return optimize && number_of_loops(fn) > 1; }
  unsigned execute(function *fn) final {
    record_loops(fn);
    remark_on_lto(fn);
    return 0;
  }
};

/* Looking up. */

/* The loops of one table that a statement may belong to. A macro gives several the same site. */
struct match {
  tree scope = NULL_TREE; /* the inlined block or the function that has the table */
  const char *table = nullptr;
  std::vector<const char *> rows;
  bool operator==(const match &other) const { return scope == other.scope && rows == other.rows; }
};

match match_site(tree scope, tree function, location_t location) {
  match m = {scope, function && DECL_P(function) ? table_of(function) : nullptr, {}};
  std::string site = site_of(location);
  for (const char *at = m.table; at && (at = strstr(at, site.c_str())); at++) {
    const void *newline = memrchr(m.table, '\n', at - m.table);
    m.rows.push_back(newline ? static_cast<const char *>(newline) + 1 : m.table);
  }
  return m;
}

/* Inlined code that was in no loop of its own function counts as the call that it replaced. */
match match_location(location_t location) {
  for (tree block = LOCATION_BLOCK(location); block && TREE_CODE(block) == BLOCK;
       block = BLOCK_SUPERCONTEXT(block)) {
    if (!inlined_function_outer_scope_p(block))
      continue;
    match m = match_site(block, block_ultimate_origin(block), location);
    if (!m.rows.empty())
      return m;
    location = BLOCK_SOURCE_LOCATION(block);
  }
  return match_site(current_function_decl, current_function_decl, location);
}

match match_loop(class loop *loop) {
  for (location_t location : locations_of(loop)) {
    match m = match_location(location);
    if (!m.rows.empty())
      return m;
  }
  return {};
}

std::string position_in(const char *row) { return {row, strcspn(row, " ")}; }

int depth_in(const char *row) {
  return static_cast<int>(std::count(row, row + strcspn(row, " "), '.'));
}

/* How many loops beside this one, and before it, have the same match. */
size_t twins_before(class loop *loop, const match &m) {
  size_t count = 0;
  for (class loop *other : source_inner_loops(loop_outer(loop))) {
    if (other == loop)
      break;
    count += match_loop(other) == m;
  }
  return count;
}

/* The outermost of the rows that lie inside `outer`'s. */
std::vector<const char *> rows_inside(const match &m, const match &outer) {
  std::string prefix = outer.scope == m.scope ? position_in(outer.rows[0]) + "." : "";
  std::map<int, std::vector<const char *>> by_depth;
  for (const char *row : m.rows)
    if (strncmp(row, prefix.c_str(), prefix.size()) == 0)
      by_depth[depth_in(row)].push_back(row);
  return by_depth.empty() ? std::vector<const char *>() : by_depth.begin()->second;
}

/* A match with the loop's own row alone, or an empty one. */
match find_loop(class loop *loop) {
  match m = loop_outer(loop) ? match_loop(loop) : match();
  if (m.rows.empty())
    return {};
  std::vector<const char *> rows = rows_inside(m, find_loop(loop_outer(loop)));
  if (rows.empty())
    return {};
  m.rows = {rows[rows.size() > 1 ? twins_before(loop, m) % rows.size() : 0]};
  return m;
}

const char *copy_until(arena *a, const char *text, const char *stops) {
  return arena_printf(a, "%.*s", static_cast<int>(strcspn(text, stops)), text);
}

void read_function(arena *a, const char *table, identity *id) {
  const char *function = strchr(table, '\t') + 1;
  id->function = copy_until(a, function, "\t");
  id->file = arena_printf(a, "%s", strchr(function, '\t') + 1);
}

identity recorded_identity(arena *a, const match &m) {
  identity id = {};
  const char *fingerprint = strchr(m.rows[0], ' ') + 1;
  id.position = copy_until(a, m.rows[0], " ");
  id.fingerprint = copy_until(a, fingerprint, " ");
  id.line = static_cast<int>(strtol(strchr(fingerprint, ' '), nullptr, 10));
  read_function(a, m.table, &id);
  return id;
}

std::string present_position(class loop *loop) {
  class loop *outer = loop_outer(loop);
  if (!outer)
    return "0";
  std::vector<class loop *> loops = source_inner_loops(outer);
  auto before = std::find(loops.begin(), loops.end(), loop) - loops.begin();
  return present_position(outer) + "." + std::to_string(before + 1);
}

/* For a loop that the source does not have, such as one made from tail recursion. */
identity made_up_identity(arena *a, class loop *loop) {
  identity id = {};
  id.position = arena_printf(a, "%s", present_position(loop).c_str());
  id.fingerprint = source_fingerprint(a, loop);
  id.line = line_of(loop);
  id.function = arena_printf(a, "%s", source_function_name(current_function_decl).c_str());
  id.file = file_of(current_function_decl);
  if (const char *table = table_of(current_function_decl))
    read_function(a, table, &id);
  return id;
}

} // namespace

/* After "cfg" the loops are known, and OpenMP regions are still in their function. */
void identity_register(const char *plugin_name) {
  register_pass_info where = {new record_pass, "cfg", 1, PASS_POS_INSERT_AFTER};
  register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &where);
}

identity identity_of(arena *a, class loop *loop) {
  match m = find_loop(loop);
  identity id = m.rows.empty() ? made_up_identity(a, loop) : recorded_identity(a, m);
  id.name = arena_printf(a, "%s:%s:%s", id.file, id.function, id.position);
  id.key = name_key(a, id.name);
  return id;
}
