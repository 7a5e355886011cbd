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
   first, then a tab, the function's name, a tab and its file. A site is "LINE:COLUMN", or "omp" to
   mark an OpenMP loop.

   It is kept as the attribute's namespace. GCC compares the values of attributes, so as a value it
   would stop identical functions from being merged. */
const char attribute_name[] = "cmic loops";
const char openmp_site[] = " omp ";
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

std::string site_of(location_t location) {
  expanded_location where = expand_location(location);
  return " " + std::to_string(where.line) + ":" + std::to_string(where.column) + " ";
}

std::vector<location_t> locations_of(const written_loop &loop) {
  std::vector<location_t> locations;
  for (gimple *statement : loop.statements)
    if (LOCATION_LOCUS(gimple_location(statement)) > BUILTINS_LOCATION)
      locations.push_back(gimple_location(statement));
  return locations;
}

const char *file_of(tree function) {
  const char *path = DECL_SOURCE_FILE(DECL_ORIGIN(function));
  return path ? lbasename(path) : "unknown";
}

/* Recording. */

void list_loops(arena *a, const written_loop &outer, const std::string &prefix,
                std::string &table) {
  int number = 0;
  for (const written_loop &loop : outer.inner) {
    std::string position = prefix + std::to_string(++number);
    table += position + " " + source_fingerprint(a, loop) + " " + std::to_string(loop.line);
    std::set<std::string> sites;
    for (location_t location : locations_of(loop))
      if (sites.size() < max_sites && sites.insert(site_of(location)).second)
        table += site_of(location);
    table += std::string(loop.is_openmp ? openmp_site : "") + "\n";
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
  list_loops(a, source_tree(loops_for_fn(fn)->tree_root), "", text);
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

std::vector<const char *> rows_with(const char *table, const std::string &site) {
  std::vector<const char *> rows;
  for (const char *at = table; at && (at = strstr(at, site.c_str())); at++) {
    const void *newline = memrchr(table, '\n', at - table);
    rows.push_back(newline ? static_cast<const char *>(newline) + 1 : table);
  }
  return rows;
}

match match_site(tree scope, tree function, location_t location) {
  const char *table = function && DECL_P(function) ? table_of(function) : nullptr;
  return {scope, table, rows_with(table, site_of(location))};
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

std::string position_in(const char *row) { return {row, strcspn(row, " ")}; }

/* Keeps the outermost of the rows that lie inside `outer`'s. */
match narrow(match m, const match &outer) {
  std::string prefix =
      outer.scope && outer.scope == m.scope ? position_in(outer.rows[0]) + "." : "";
  std::map<long, std::vector<const char *>> by_depth;
  for (const char *row : m.rows)
    if (strncmp(row, prefix.c_str(), prefix.size()) == 0)
      by_depth[std::count(row, strchr(row, ' '), '.')].push_back(row);
  m.rows = by_depth.empty() ? std::vector<const char *>() : by_depth.begin()->second;
  return m;
}

match match_statements(const written_loop &loop, const match &outer) {
  for (location_t location : locations_of(loop)) {
    match m = narrow(match_location(location), outer);
    if (!m.rows.empty())
      return m;
  }
  return {};
}

/* The OpenMP loop directly around a match. */
match openmp_parent(const match &inner) {
  if (inner.rows.empty())
    return {};
  std::string position = position_in(inner.rows[0]);
  for (const char *row : rows_with(inner.table, openmp_site))
    if (position_in(row) + "." == position.substr(0, position.rfind('.') + 1))
      return {inner.scope, inner.table, {row}};
  return {};
}

/* The statements that count an OpenMP loop have no location, so its inner loops stand in. */
match match_loop(class loop *loop, const match &outer) {
  written_loop source = source_tree(loop);
  match m = match_statements(source, outer);
  for (size_t i = 0; m.rows.empty() && i < source.inner.size(); i++)
    m = narrow(openmp_parent(match_statements(source.inner[i], outer)), outer);
  return m;
}

/* How many loops beside this one, and before it, have the same match. */
size_t twins_before(class loop *loop, const match &m, const match &outer) {
  size_t count = 0;
  for (class loop *other : source_inner_loops(loop_outer(loop))) {
    if (other == loop)
      break;
    count += match_loop(other, outer) == m;
  }
  return count;
}

/* A match with the loop's own row alone, or with none. Works from the outermost loop inwards. */
match find_loop(class loop *loop) {
  match outer, m;
  for (unsigned depth = 1; depth <= loop_depth(loop); depth++) {
    class loop *level = superloop_at_depth(loop, depth);
    m = match_loop(level, outer);
    if (m.rows.size() > 1)
      m.rows = {m.rows[twins_before(level, m, outer) % m.rows.size()]};
    if (!m.rows.empty())
      outer = m;
  }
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
  written_loop source = source_tree(loop);
  id.fingerprint = source_fingerprint(a, source);
  id.line = source.line;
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
