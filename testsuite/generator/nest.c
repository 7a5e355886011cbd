#include "nest.h"

#include "access.h"
#include "expression.h"
#include "loop.h"

static void loop(void);

static type main_type(void) { return current.shape.arrays[0].type; }
static bool is_innermost(void) { return current.open_loops >= current.depth; }
static string innermost_counter(void) { return current.loops[current.open_loops - 1].name; }
static void show(scalar s) { PUSH(current.arena, current.visible, s); }

static scalar target(void) {
  int array = below(current.outputs);
  bool elsewhere = chance(current.tangle / 2 + current.irregular / 2);
  return (scalar){elsewhere ? other_cell(array) : own_cell(array),
                  current.shape.arrays[array].type};
}

static void store(void) {
  scalar to = target();
  bool reduces = current.open_loops > current.shape.arrays[0].rank;
  if (chance(reduces ? 90 : 50))
    STATEMENT("%s", update(to));
  else
    STATEMENT("%s = %s", to.name, fresh_value(to.type));
}

static void store_from(scalar value) {
  scalar to = target();
  STATEMENT("%s = %s", to.name, combined_value(to.type, value));
}

static scalar temporary(type t) {
  scalar s = new_scalar("t", t, 15);
  STATEMENT("%s = %s", s.name, fresh_value(t));
  return s;
}

static void struct_temporary(void) {
  type t = main_type();
  string name = TEXT("r%d", ++current.names);
  if (current.language == FORTRAN)
    ADD(current.declarations, "type(pair%d) :: %s", t, name);
  else
    ADD(current.declarations, "pair%d %s", t, name);
  string x = cast(t, fresh_value(t)), y = cast(t, fresh_value(t));
  STATEMENT(SPELL("%s = (pair%d){%s, %s}", "%s = pair%d(%s, %s)"), name, t, x, y);
  show((scalar){TEXT(SPELL("%s.x", "%s%%x"), name), t});
  store_from((scalar){TEXT(SPELL("%s.y", "%s%%y"), name), t});
}

static void branch(void) {
  open_branch(condition());
  store();
  if (chance(40)) {
    current.indent--;
    LINE(SPELL("} else {", "else"));
    current.indent++;
    store();
  }
  close_branch();
}

static void skip_rest(void) { LINE(SPELL("if (%s) continue;", "if (%s) cycle"), condition()); }

/* The outermost loop may belong to OpenMP, which forbids leaving it. */
static void perhaps_leave(void) {
  if (current.open_loops > 1 && chance(current.irregular / 2 + 2))
    LINE(SPELL("if (%s) break;", "if (%s) exit"), condition());
}

/* One sum over all the loops. */
static void grand_total(void) { STATEMENT("%s", update(new_scalar("total", main_type(), 100))); }

static void statement(void) {
  if (chance(20))
    show(temporary(main_type()));
  if (unusual())
    skip_rest();
  perhaps_leave();
  if (chance(2 * current.irregular))
    ONE_OF(__typeof__(&store), branch, branch, branch, struct_temporary, grand_total)();
  else
    store();
}

static void statements(void) {
  int count = current.outputs > 3 ? 20 + below(30) : ONE_OF(int, 1, 1, 1, 2, 2, 3);
  while (count-- > 0)
    statement();
}

static void statements_on_one_colour(void) {
  string own = signed_name(&current.loops[current.open_loops - 1]);
  open_branch(TEXT(SPELL("(%s + %s) %% %d == %d", "mod(int(%s) + int(%s), %d) == %d"), own,
                   signed_name(any_counter()), ONE_OF(int, 2, 2, 3), below(2)));
  statements();
  close_branch();
}

static void plain_body_loop(void) {
  int visible = current.visible.count;
  open_loop();
  if (is_innermost()) {
    (chance(5) ? statements_on_one_colour : statements)();
    perhaps_leave();
  } else {
    if (chance(20))
      statement();
    bool tested = unusual();
    if (tested)
      open_branch(condition());
    loop();
    if (tested)
      close_branch();
    if (chance(15))
      loop();
    if (chance(15))
      statement();
  }
  close_loop();
  current.visible.count = visible;
}

/* A sum over the remaining loops, or a recurrence whose every value is stored. */
static void accumulation(void) {
  scalar sum = temporary(main_type());
  int outside = current.open_loops;
  while (!is_innermost())
    open_loop();
  bool conditional = unusual();
  if (conditional)
    open_branch(condition());
  STATEMENT("%s", update(sum));
  if (conditional)
    close_branch();
  perhaps_leave();
  if (chance(25))
    store_from(sum);
  while (current.open_loops > outside)
    close_loop();
  store_from(sum);
}

static void running_minimum(void) {
  type t = is_complex(main_type()) ? F64 : main_type();
  scalar best = temporary(t), where = new_scalar("at", I32, 30);
  STATEMENT("%s = -1", where.name);
  open_loop();
  scalar candidate = temporary(t);
  open_branch(TEXT("%s %s %s", candidate.name, ONE_OF(string, "<", "<=", ">"), best.name));
  STATEMENT("%s = %s", best.name, candidate.name);
  STATEMENT("%s = %s", where.name, cast(I32, innermost_counter()));
  close_branch();
  close_loop();
  store_from(best);
  store_from(where);
}

/* A loop that only data ends, after at most eight turns. */
static void halving(void) {
  scalar sum = temporary(main_type()), left = temporary(I32), turns = new_scalar("turns", I32, 30);
  STATEMENT("%s = 0", turns.name);
  LINE(SPELL("while (%s > %d) {", "do while (%s > %d)"), left.name, below(4));
  current.indent++;
  STATEMENT("%s = %s / 2", left.name, left.name);
  STATEMENT("%s", update(sum));
  perhaps_leave();
  STATEMENT("%s = %s + 1", turns.name, turns.name);
  current.indent--;
  LINE(SPELL("}", "end do"));
  store_from(sum);
  store_from(turns);
}

/* A small array that lives in one iteration, sorted by a triangle of exchanges. */
static void small_sort(void) {
  type t = is_complex(main_type()) ? F64 : main_type();
  int count = 2 + below(4);
  string w = TEXT("w%d", ++current.names);
  STATEMENT("%s %s[%d]", type_name(t), w, count);
  for (int i = 0; i < count; i++)
    STATEMENT("%s[%d] = %s", w, i, fresh_value(t));
  LINE("for (int x = 0; x < %d; x++) for (int y = x + 1; y < %d; y++)", count - below(2), count);
  LINE("  if (%1$s[y] < %1$s[x]) { %2$s z = %1$s[x]; %1$s[x] = %1$s[y]; %1$s[y] = z; }", w,
       type_name(t));
  store_from((scalar){TEXT("%s[%d]", w, below(count)), t});
}

static string scratch_cell(string name, int array, string subscript) {
  return array < 0 ? TEXT(SPELL("%s[%s]", "%s(%s)"), name, subscript)
                   : cell_at(array, (string[]){subscript, NULL});
}

/* One loop fills a local or static array, and the next reads it. */
static void scratch(void) {
  type t = main_type();
  int array = current.shape.array_count < MOST_ARRAYS && chance(50) ? add_array(t, STATIC, 1) : -1;
  string size = any_size(), name = TEXT("w%d", ++current.names);
  if (array < 0)
    ADD(current.declarations, SPELL("%s %s[%d]", "%s :: %s(0:%d)"), type_name(t), name,
        current.shape.limit);
  open_plain_loop(size);
  STATEMENT("%s = %s", scratch_cell(name, array, innermost_counter()), fresh_value(t));
  close_loop();
  open_plain_loop(size);
  string at = chance(50) ? innermost_counter() : TEXT("%s - 1 - %s", size, innermost_counter());
  store_from((scalar){scratch_cell(name, array, at), t});
  close_loop();
}

static void pointer_walk(void) {
  int array = below(current.inputs_end);
  const array_shape *shape = &current.shape.arrays[array];
  string subscripts[] = {any_counter()->name, any_counter()->name, NULL, NULL};
  subscripts[shape->rank] = NULL;
  subscripts[shape->rank - 1] = "0";
  string name = TEXT("q%d", ++current.names);
  ADD(current.declarations, "%s *%s", type_name(shape->type), name);
  STATEMENT("%s = &%s", name, cell_at(array, subscripts));
  open_plain_loop(any_size());
  scalar cell = {TEXT("(*%s)", name), shape->type};
  if (array < current.outputs)
    STATEMENT("%s", update(cell));
  else
    store_from(cell);
  STATEMENT("%s++", name);
  close_loop();
}

static void array_statement(void) {
  current.loops[current.open_loops++] =
      (counter){.least = 1, .first = "1", .last = TEXT("%s - 1", any_size())};
  int array = below(current.outputs);
  STATEMENT("%s", update((scalar){own_cell(array), current.shape.arrays[array].type}));
  current.open_loops--;
}

static bool any_array(layout l, int fields) {
  for (int i = 0; i < current.inputs_end; i++)
    if (current.shape.arrays[i].layout == (int)l || current.shape.arrays[i].fields == fields)
      return true;
  return false;
}

static void loop(void) {
  bool inside = current.open_loops > current.swaps, last = current.open_loops == current.depth - 1;
  if (inside && chance(18))
    accumulation();
  else if (inside && last && unusual())
    (chance(50) ? running_minimum : scratch)();
  else if (inside && last && chance(8))
    ONE_OF(__typeof__(&halving), running_minimum, halving, SPELL(small_sort, halving))();
  else if (inside && last && current.language == FORTRAN && !any_array(FLAT, 0) && chance(20))
    array_statement();
  else if (inside && last && current.language != FORTRAN && !any_array(POINTER, 2) && unusual())
    pointer_walk();
  else
    plain_body_loop();
}

static void time_loop(void) {
  open_plain_loop(TEXT("(%s + 9) / 10", any_size()));
  loop();
  STATEMENT("__typeof__(%1$s) swapped = %1$s; %1$s = %2$s; %2$s = swapped", array_name(0),
            array_name(1));
  close_loop();
}

void generate_nest(void) {
  if (current.swaps)
    time_loop();
  else
    loop();
  for (int i = 0; i < current.results.count; i++) {
    scalar result = current.results.at[i];
    STATEMENT(SPELL("%s[%d] = %s", "%s(%d) = %s"), is_real(result.type) ? "reals" : "wholes", i,
              result.name);
  }
}
