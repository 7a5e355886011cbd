/* Translates GIMPLE into the core's source form, one statement at a time. */
#ifndef CMIC_GCC_LIFT_H
#define CMIC_GCC_LIFT_H

#include "gcc/core.h"

/* A complex value is two operations; others have no imaginary part. */
struct lifted {
  int real = NO_OP, imaginary = NO_OP;
};

/* The place of each block of the current function in an order where only back edges go back. */
using block_order = std::vector<int>;
block_order order_blocks();

struct loop_exits;

class translation {
public:
  translation(arena *a, const block_order &order) : code(source_new(a)), order(order) {}

  /* lift-flow.cc. A loop with one exit, or the whole of the current function. */
  void translate_nest(class loop *nest);
  void translate_function();

  source *code;
  std::vector<tree> inputs;  /* expressions of the host; a null one is the address of the outputs */
  std::vector<tree> outputs; /* names used after the nest, stored OUTPUT_BYTES apart */
  lifted result;             /* what a whole function returns */
  refusal refused = {};

  enum { OUTPUT_BYTES = 16 };

private:
  const block_order &order;
  class loop *root = nullptr;
  std::map<tree, lifted> values;
  std::map<tree, int> object_addresses;
  std::vector<gimple *> stores; /* the nest's statements that may write memory */
  std::vector<std::pair<tree, int>> steady_loads;
  std::set<edge> untaken; /* while the assumed conditions hold */
  std::map<edge, int> edge_guards;
  std::map<basic_block, int> block_guards;

  int refuse(const char *format, ...) ATTRIBUTE_PRINTF_2;

  /* lift-flow.cc */
  void translate_loop(class loop *loop);
  void translate_blocks(loop_exits &exits);
  void translate_block(basic_block block, loop_exits &exits);
  void translate_branch(basic_block block, loop_exits &exits);
  void translate_statement(gimple *statement);
  std::vector<edge> ways_into(basic_block block) const;
  bool is_bypassed(basic_block block) const;
  void enter_block(basic_block block);
  void merge(gphi *phi);
  void store_outputs();
  void define(tree name, lifted value);

  /* lift-exits.cc */
  void begin_exits(loop_exits &exits);
  int pass_test(loop_exits &exits, int goes_on);
  void leave_early(loop_exits &exits, edge e);
  void end_exits(loop_exits &exits, int entered);

  /* lift-value.cc */
  scalar type_of(tree type);
  int input(tree expression, scalar type);
  lifted value_of(tree expression);
  lifted outside_value(tree name, int depth);
  lifted constant(tree literal);
  int scalar_of(tree expression) { return value_of(expression).real; }
  int apply(opcode operation, int a, int b = NO_OP);
  int convert(scalar type, int value);
  int compare(tree_code kind, lifted left, lifted right);
  int arithmetic(tree_code kind, tree type, int a, int b);
  lifted complex_arithmetic(tree_code kind, tree type, lifted a, lifted b);
  lifted operation(tree_code kind, tree type, lifted a, lifted b, lifted c);
  lifted assignment_value(gassign *assignment);

  /* lift-memory.cc */
  struct place {
    int address = NO_OP, record = 0;
    bool safe = false;
    alias_facts facts = {};
  };
  int moved(int address, int bytes);
  int address_of(tree reference, place *where);
  int object_address(tree object, place *where);
  place locate(tree reference);
  int access(const place &where, long offset, scalar type, int stored);
  int steady_load(tree reference, scalar type);
  lifted load(tree reference);
  void store(tree reference, lifted value);
  void copy_aggregate(tree to, tree from);
  void note_expectation(tree name, int value);

  /* lift-call.cc */
  void translate_call(gcall *call);
  int builtin_value(gcall *call);
  void inline_callee(gcall *call);
};

/* Keeps the current function's body for nests that call it, if it can be translated. */
void remember_callee(const block_order &order);

/* For a function whose own nests were transformed: calling it is as good as planning them again. */
void forget_callee();
void kept_callees_register(const char *plugin_name);

/* Whether a call is neither to a known built-in function nor to a kept body. */
bool is_opaque(gcall *call);

/* lift-bypass.cc. Edges among a loop's ordered `blocks` that lead to its opaque calls or from them,
   and begin at tests which look the same in each iteration. None unless all such calls have one. */
std::set<edge> bypass_calls(class loop *loop, const std::vector<basic_block> &blocks);

/* Where a loop's test is in the source. */
location_t loop_place(class loop *loop);

/* The user's name for a variable, member or SSA name, or null. */
const char *user_name(arena *a, tree t);

#endif
