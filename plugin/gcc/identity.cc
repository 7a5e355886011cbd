/* An early pass lists each function's loops, with the source locations of their statements, in an
   attribute of the function. Attributes follow a function into its clones and through LTO, and an
   inlined statement's block leads back to the function that it came from. So any later loop can
   be looked up by its statements, and the code itself carries no marker. */
#include "gcc/gcc-common.h"

#include "gcc/identity-source.h"
#include "gcc/identity.h"
#include "gcc/lift.h"
#include "gcc/pragma-source.h"
#include "gcc/pragma.h"

extern "C" {
#include "recipe/name.h"
}

namespace {

/* The table is text: a line "POSITION FINGERPRINT LINE LAST_LINE SITE SITE... " for each loop,
   outer ones first. A site is "LINE:COLUMN", or "omp" to mark an OpenMP loop. Then come, each after
   a tab, the function's name, its file, and "POSITION=RECIPE" for each loop that has pragmas.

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

int last_line(const written_loop &loop) {
  int last = loop.line;
  for (location_t location : locations_of(loop))
    last = MAX(last, LOCATION_LINE(location));
  for (const written_loop &inner : loop.inner)
    last = MAX(last, last_line(inner));
  return last;
}

void list_loops(arena *a, const written_loop &outer, const std::string &prefix, std::string &table,
                std::string &pragmas) {
  int number = 0;
  for (const written_loop &loop : outer.inner) {
    std::string position = prefix + std::to_string(++number);
    table += position + " " + source_fingerprint(a, loop) + " " + std::to_string(loop.line) + " " +
             std::to_string(last_line(loop));
    if (!loop.pragmas.empty())
      pragmas += "\t" + position + "=" + loop.pragmas;
    std::set<std::string> sites;
    for (location_t location : locations_of(loop))
      if (sites.size() < max_sites && sites.insert(site_of(location)).second)
        table += site_of(location);
    table += std::string(loop.is_openmp ? openmp_site : "") + "\n";
    list_loops(a, loop, position + ".", table, pragmas);
  }
}

/* The function that OpenMP is about to move the statement's region into, if there is one. */
tree outlined_function(gimple *statement) {
  if (auto *target = safe_dyn_cast<gomp_target *>(statement))
    return gimple_omp_target_child_fn(target);
  auto *region = safe_dyn_cast<gimple_statement_omp_taskreg *>(statement);
  return region ? gimple_omp_taskreg_child_fn(region) : NULL_TREE;
}

void record_loops(function *fn, const written_loop &whole) {
  arena *a = arena_new();
  std::string text, pragmas;
  list_loops(a, whole, "", text, pragmas);
  arena_free(a);
  text += "\t" + source_distinct_name(fn->decl) + "\t" + file_of(fn->decl) + pragmas;
  tree table = get_identifier(text.c_str());
  attach_table(fn->decl, table);
  /* Inlined code refers to this one, which for a C++ constructor is never compiled itself. */
  attach_table(DECL_ORIGIN(fn->decl), table);
  basic_block block;
  FOR_EACH_BB_FN(block, fn) { attach_table(outlined_function(last_stmt(block)), table); }
}

const pass_data record_data = {
    GIMPLE_PASS, "cmic-names", OPTGROUP_LOOP, TV_NONE, PROP_cfg, 0, 0, 0, 0};

struct record_pass : gimple_opt_pass {
  record_pass() : gimple_opt_pass(record_data, g) {}
  unsigned execute(function *fn) final {
    bool may_loop = number_of_loops(fn) > 1 || flag_openmp || flag_openmp_simd;
    if (!(optimize && may_loop) && !pragma_unit_at(DECL_SOURCE_LOCATION(fn->decl)))
      return 0;
    written_loop whole = source_tree(loops_for_fn(fn)->tree_root);
    pragma_annotate(whole);
    if (optimize && !whole.inner.empty())
      record_loops(fn, whole);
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
  id->file = copy_until(a, strchr(function, '\t') + 1, "\t");
}

identity recorded_identity(arena *a, const match &m) {
  identity id = {};
  const char *fingerprint = strchr(m.rows[0], ' ') + 1;
  id.position = copy_until(a, m.rows[0], " ");
  id.fingerprint = copy_until(a, fingerprint, " ");
  char *rest = nullptr;
  id.line = static_cast<int>(strtol(strchr(fingerprint, ' '), &rest, 10));
  id.last_line = static_cast<int>(strtol(rest, nullptr, 10));
  id.path =
      DECL_SOURCE_FILE(TREE_CODE(m.scope) == BLOCK ? block_ultimate_origin(m.scope) : m.scope);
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
  id.line = id.last_line = source.line;
  id.function = arena_printf(a, "%s", source_function_name(current_function_decl).c_str());
  id.file = file_of(current_function_decl);
  if (const char *table = table_of(current_function_decl))
    read_function(a, table, &id);
  return id;
}

/* Pragmas. */

bool table_has_pragmas(tree function) {
  const char *table = function && DECL_P(function) ? table_of(function) : nullptr;
  return table && strchr(strchr(strchr(table, '\t') + 1, '\t') + 1, '\t');
}

bool block_has_pragmas(tree block) {
  for (; block && TREE_CODE(block) == BLOCK; block = BLOCK_CHAIN(block))
    if ((inlined_function_outer_scope_p(block) &&
         table_has_pragmas(block_ultimate_origin(block))) ||
        block_has_pragmas(BLOCK_SUBBLOCKS(block)))
      return true;
  return false;
}

/* Looking up each loop of each nest is slow, and few functions need it. */
bool function_has_pragmas() {
  static unsigned function;
  static bool answer;
  if (function != DECL_UID(current_function_decl)) {
    function = DECL_UID(current_function_decl);
    answer = table_has_pragmas(current_function_decl) ||
             block_has_pragmas(DECL_INITIAL(current_function_decl));
  }
  return answer;
}

/* Each text counts once, though inlining may have made several copies of its loop. */
void add_pragmas(arena *a, const match &m, bool is_inner, std::set<const char *> &seen,
                 identity *id) {
  const char *entry =
      m.rows.empty() ? nullptr : strstr(m.table, ("\t" + position_in(m.rows[0]) + "=").c_str());
  if (!entry || !seen.insert(entry).second)
    return;
  const char *text = copy_until(a, strchr(entry, '=') + 1, "\t");
  recipe own = {}, *all = id->pragmas ? const_cast<recipe *>(id->pragmas) : NEW(a, recipe);
  recipe_scope scope = {nullptr, 0, true};
  if (recipe_parse_in(a, text, &scope, &own) || all->off)
    return;
  id->steered_inside |= is_inner && own.stated && (own.off || !all->stated);
  if (!id->steered_inside || !own.stated)
    recipe_parse_in(a, text, &scope, all);
  id->pragmas = all;
}

void add_directions(arena *a, class loop *loop, bool is_inner, std::set<const char *> &seen,
                    identity *id) {
  if (function_has_pragmas())
    add_pragmas(a, find_loop(loop), is_inner, seen, id);
  if (loop->safelen > 1 || loop->force_vectorize)
    PUSH(a, id->simd_lines, LOCATION_LINE(loop_place(loop)));
  for (class loop *inner : source_inner_loops(loop))
    add_directions(a, inner, true, seen, id);
}

} // namespace

/* After "cfg" the loops are known, and OpenMP regions are still in their function. */
void identity_register(const char *plugin_name) {
  add_pass(plugin_name, new record_pass, PASS_POS_INSERT_AFTER, "cfg");
}

identity identity_of(arena *a, class loop *loop) {
  match m = find_loop(loop);
  identity id = m.rows.empty() ? made_up_identity(a, loop) : recorded_identity(a, m);
  id.name = arena_printf(a, "%s:%s:%s", id.file, id.function, id.position);
  id.key = name_key(a, id.name);
  std::set<const char *> seen;
  add_directions(a, loop, false, seen, &id);
  return id;
}
