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

using block_list = std::vector<basic_block>;
using edge_set = std::set<edge>;

struct loop_exits;

/* lift-onward.cc. Where control goes on from one exit of a loop that may have others. */
class onward_region {
public:
  onward_region() = default;
  onward_region(class loop *loop, const edge_set &exits);
  bool has(use_operand_p use) const;
  bool uses(tree name) const;
  bool shares_use(tree name, const onward_region &other) const;

private:
  class loop *loop = nullptr;
  edge_set exits;
  std::set<basic_block> blocks; /* listed only if there are other exits */
};

class translation {
public:
  translation(arena *a, const block_order &order) : code(source_new(a)), order(order) {}

  /* lift-flow.cc. A loop, or the whole of the current function. */
  void translate_nest(class loop *nest);
  void translate_function();

  /* lift-buffers.cc. Before the inputs are used, fills the tables that are among them. */
  void fill_tables();

  source *code;
  edge way_out = nullptr;    /* the exit that a kernel takes, if the nest has several */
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
  edge_set untaken; /* while the assumed conditions hold */
  onward_region after_nest, after_errors;
  std::map<edge, int> edge_guards;
  std::map<basic_block, int> block_guards;

  /* A name in the outermost loop's header, or a place in memory, whose value the loop hands round.
   */
  struct buffer {
    tree place, initial;
    size_t next; /* the one whose value it has in the next iteration */
    /* Its value when an iteration begins, here, and at the exit. */
    int first = NO_OP, now = NO_OP, last = NO_OP;
  };
  std::vector<buffer> buffers;
  std::set<gimple *> buffer_stores;
  std::vector<std::pair<tree, std::vector<tree>>> tables;
  int turn = NO_OP;

  int refuse(const char *format, ...) ATTRIBUTE_PRINTF_2;

  /* lift-flow.cc */
  void translate_loop(class loop *loop);
  void translate_blocks(loop_exits &exits);
  void translate_block(basic_block block, loop_exits &exits);
  void translate_statement(gimple *statement);
  void leave_out(class loop *loop, const block_list &blocks);
  void find_way_out(const loop_exits &exits);
  void store_outputs();
  void define(tree name, lifted value);

  /* lift-branch.cc */
  std::vector<edge> ways_into(basic_block block) const;
  bool is_bypassed(basic_block block) const;
  void enter_block(basic_block block);
  void merge(gphi *phi);
  void translate_branch(basic_block block, loop_exits &exits);
  void translate_switch(gswitch *choice);

  /* lift-exits.cc */
  void begin_exits(loop_exits &exits);
  int pass_test(loop_exits &exits, int goes_on);
  void leave_early(loop_exits &exits, edge e);
  void end_exits(loop_exits &exits, int entered);

  /* lift-list.cc */
  bool unroll_list(const loop_exits &exits);
  bool unroll_turn(const loop_exits &exits);

  /* lift-buffers.cc */
  void find_buffers(const block_list &blocks);
  void find_swapped_cells(const block_list &blocks);
  void begin_buffers();
  void begin_rotation(size_t first);
  buffer *buffer_at(tree place);
  void end_buffers();
  void store_buffers();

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
    bool safe = false, exists = false, may_overlap = false;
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
  void note_expectation(tree name, int value);
  void note_contents(tree address, int value);
  void note_name(int value, tree reference);
  bool aligns_bounds(gassign *assignment) const;

  /* lift-copy.cc */
  void copy_aggregate(tree to, tree from);
  void copy_block(gcall *call);
  tree element_of(tree pointer) const;
  void copy_cells(place target, place origin, int fill, scalar type, int count);
  int count_cells(int bytes, scalar type);
  place block_at(tree pointer);

  /* lift-allocation.cc */
  int allocate();
  void withhold_unread_variables();
  void translate_allocation(gcall *call);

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

/* Whether a call is neither to a library function that cmic knows nor to a kept body. */
bool is_opaque(gcall *call);

/* lift-bypass.cc. Edges among a loop's ordered `blocks` that lead only to calls which never return,
   as a failed assertion's does. */
edge_set error_edges(class loop *loop, const block_list &blocks);

/* Those, and the edges that lead to its opaque calls or from them, and begin at tests which look
   the same in each iteration. None of the latter unless all such calls have one. */
edge_set bypass_calls(class loop *loop, const block_list &blocks, const edge_set &errors);

/* lift-copy.cc: whether it calls memcpy, memmove or memset. */
bool is_block_copy(gcall *call);

/* lift-allocation.cc: whether it takes memory that the same iteration gives back, or gives it. */
bool is_temporary_allocation(gcall *call);

/* Adds the edges by which a loop would go without such memory. */
void add_failed_allocations(const block_list &blocks, edge_set *untaken);

/* lift-flow.cc. Whether a value is an SSA name that is computed in the loop. */
bool is_defined_in(class loop *loop, tree value);
block_list blocks_of(class loop *loop, const block_order &order);

/* The other way of a test. */
inline edge other_edge(edge e) { return EDGE_SUCC(e->src, e == EDGE_SUCC(e->src, 0)); }

/* Where a loop's test is in the source. */
location_t loop_place(class loop *loop);

/* The user's name for a variable, member or SSA name, or null. */
const char *user_name(arena *a, tree t);

#endif
