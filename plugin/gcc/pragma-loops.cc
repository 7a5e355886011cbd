/* Shows a function's loops to the pragmas: where each stands, and what its counter is called. */
#include "gcc/pragma-source.h"
#include "gcc/pragma.h"

namespace {

tree user_variable(tree t) {
  t = t && TREE_CODE(t) == SSA_NAME ? SSA_NAME_VAR(t) : t;
  bool named = t && (VAR_P(t) || TREE_CODE(t) == PARM_DECL || TREE_CODE(t) == RESULT_DECL) &&
               DECL_NAME(t) && !DECL_ARTIFICIAL(t) && ISALPHA(*IDENTIFIER_POINTER(DECL_NAME(t)));
  return named ? t : NULL_TREE;
}

/* The variables that a loop's test reads, and those whose address it passes, as of an iterator. */
struct tested {
  std::vector<tree> read, passed;
};

/* The test of a `for` or `while` loop, or null. */
gimple *header_test(const written_loop &loop) {
  for (gimple *statement : loop.statements) {
    basic_block block = gimple_bb(statement);
    if (is_a<gcond *>(statement) && !loop.is_openmp && block == block->loop_father->header &&
        loop_exits_from_bb_p(block->loop_father, block) && !find_edge(block, block))
      return statement;
  }
  return nullptr;
}

tested tested_variables(const written_loop &loop) {
  tested found;
  if (loop.statements.empty() || !is_a<gcond *>(loop.statements[0]))
    return found;
  for (gimple *statement : loop.statements) {
    if (gimple_bb(statement) != gimple_bb(loop.statements[0]))
      continue;
    for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
      tree operand = gimple_op(statement, i);
      bool is_address = operand && TREE_CODE(operand) == ADDR_EXPR;
      if (tree variable = user_variable(is_address ? TREE_OPERAND(operand, 0) : operand))
        (is_address ? found.passed : found.read).push_back(variable);
    }
  }
  return found;
}

/* The copy of its index that `do concurrent` or `forall` steps, and does not test. */
tree shadow_index(const written_loop &loop) {
  gimple *test = header_test(loop);
  for (gimple *statement : loop.statements) {
    tree set = is_gimple_assign(statement) ? gimple_assign_lhs(statement) : NULL_TREE;
    if (test && set && VAR_P(set) && DECL_NAME(set) && gimple_assign_rhs1(statement) == set &&
        set != gimple_cond_lhs(test) && ISLOWER(*IDENTIFIER_POINTER(DECL_NAME(set))))
      return set;
  }
  return NULL_TREE;
}

/* A variable that the loop both tests and sets. Fortran may count the turns in one of its own, and
   then steps the user's last. */
tree counter_of(const written_loop &loop) {
  if (loop.openmp)
    return user_variable(gimple_omp_for_index(loop.openmp, 0));
  tested test = tested_variables(loop);
  tree last_set = NULL_TREE, counter = NULL_TREE;
  for (gimple *statement : loop.statements)
    if (tree variable = user_variable(gimple_get_lhs(statement))) {
      last_set = variable;
      if (std::count(test.read.begin(), test.read.end(), variable))
        counter = variable;
    }
  if (!counter && !test.passed.empty())
    return test.passed[0];
  if (counter || !lang_GNU_Fortran())
    return counter;
  return last_set ? last_set : shadow_index(loop);
}

class survey {
public:
  survey(pragma_unit *unit, location_t start) : unit(unit) {
    function.place = function.end = pragma_unit_at(start) == unit ? pragma_place(start) : 0;
    function.is_nested = !lang_GNU_Fortran() && decl_function_context(current_function_decl);
  }

  void bind(written_loop &whole) {
    pragma_loop body = extent(whole);
    function.end = MAX(function.end, body.end);
    if (!lang_GNU_Fortran())
      function.end = MAX(function.end, pragma_place(cfun->function_end_locus));
    add_inner(whole, NO_LOOP);
    pragma_bind(unit, &function);
    for (int i = 0; i < function.loops.count; i++) {
      const recipe &r = function.loops.at[i].recipe;
      if (r.stated || r.facts.count)
        written[i]->pragmas += std::string(written[i]->pragmas.empty() ? "" : "; ") +
                               recipe_text(unit->arena, &r, false);
    }
  }

private:
  pragma_unit *unit;
  pragma_function function = {};
  std::vector<written_loop *> written;

  /* Default arguments and the like stand before the function, and do not count. */
  void include(pragma_loop &loop, gimple *statement) const {
    location_t location = gimple_location(statement);
    if (LOCATION_LOCUS(location) <= BUILTINS_LOCATION || pragma_unit_at(location) != unit ||
        pragma_place(location) < function.place)
      return;
    loop.place = MIN(loop.place, pragma_place(location));
    if (pragma_place(location) > loop.end) {
      loop.end = pragma_place(location);
      loop.last_line = LOCATION_LINE(location);
    }
  }

  void include_all(pragma_loop &loop, const written_loop &source) const {
    if (source.openmp)
      include(loop, source.openmp);
    for (gimple *statement : source.statements)
      include(loop, statement);
    for (const written_loop &inner : source.inner)
      include_all(loop, inner);
  }

  /* A loop stands at its test, if that comes first: a lambda's captures stand before it. Fortran
     keeps no location of an OpenMP loop's `do`, which must be before all that is inside. */
  pragma_loop extent(const written_loop &source) const {
    pragma_loop loop = {}, test = {};
    loop.place = test.place = LONG_MAX;
    include_all(loop, source);
    if (gimple *own = header_test(source))
      include(test, own);
    loop.place = test.place == LONG_MAX ? loop.place : test.place;
    if (source.openmp && lang_GNU_Fortran() && loop.place != LONG_MAX)
      loop.place -= static_cast<long>(gimple_omp_for_collapse(source.openmp));
    return loop;
  }

  void add_loop(written_loop &source, pragma_loop loop, tree counter) {
    const char *name = counter ? IDENTIFIER_POINTER(DECL_NAME(counter)) : nullptr;
    if (name)
      loop.counter = arena_printf(unit->arena, "%.*s", static_cast<int>(strcspn(name, ".")), name);
    PUSH(unit->arena, function.loops, loop);
    written.push_back(&source);
  }

  /* The loops that OpenMP merges with this one keep their names, so that naming them is no error.
   */
  void add_collapsed(written_loop &source, pragma_loop loop) {
    for (size_t d = 1; source.openmp && d < gimple_omp_for_collapse(source.openmp); d++) {
      loop.parent = function.loops.count - 1;
      loop.place++;
      add_loop(source, loop, user_variable(gimple_omp_for_index(source.openmp, d)));
    }
  }

  void add_inner(written_loop &outer, int parent) {
    std::multimap<long, written_loop *> in_order;
    for (written_loop &source : outer.inner)
      in_order.emplace(extent(source).place, &source);
    for (auto &[place, source] : in_order) {
      pragma_loop loop = extent(*source);
      bool has_test = !source->openmp && !source->statements.empty();
      loop.parent = parent;
      loop.line = has_test ? gimple_lineno(source->statements[0]) : source->line;
      if (place != LONG_MAX) {
        add_loop(*source, loop, counter_of(*source));
        add_collapsed(*source, loop);
      }
      add_inner(*source, place != LONG_MAX ? function.loops.count - 1 : parent);
    }
  }
};

void find_units(const written_loop &loop, std::set<pragma_unit *> &units) {
  if (!loop.statements.empty())
    units.insert(pragma_unit_at(gimple_location(loop.statements[0])));
  for (const written_loop &inner : loop.inner)
    find_units(inner, units);
}

} // namespace

/* GCC would merge functions that differ only in their pragmas, or in those of what they inline. */
void pragma_annotate(written_loop &function) {
  tree declaration = current_function_decl;
  location_t start = DECL_SOURCE_LOCATION(declaration);
  std::set<pragma_unit *> units = {pragma_unit_at(start)};
  find_units(function, units);
  units.erase(nullptr);
  for (pragma_unit *unit : units)
    survey(unit, start).bind(function);
  if (!units.empty() && !lookup_attribute("no_icf", DECL_ATTRIBUTES(declaration)))
    DECL_ATTRIBUTES(declaration) =
        tree_cons(get_identifier("no_icf"), NULL_TREE, DECL_ATTRIBUTES(declaration));
}
