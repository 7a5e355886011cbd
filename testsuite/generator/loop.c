#include "loop.h"

#include "access.h"
#include "expression.h"

/* From `low` to under `high`. */
typedef struct {
  string low, high, size;
  int least, step;
  bool downward, high_is_natural;
} range;

scalar new_scalar(string stem, type t, int result_chance) {
  scalar s = {TEXT("%s%d", stem, ++current.names), t};
  ADD(current.declarations, SPELL("%s %s", "%s :: %s"), type_name(t), s.name);
  string start = TEXT("%s = %s%s", s.name, constant(t), SPELL(";", ""));
  PUSH(current.arena, current.body, start);
  for (int i = current.body.count - 1; i > 0; i--)
    current.body.at[i] = current.body.at[i - 1];
  current.body.at[0] = start;
  if (!is_complex(t) && current.results.count < MOST_RESULTS && chance(result_chance))
    PUSH(current.arena, current.results, s);
  return s;
}

string any_size(void) { return held(ONE_OF(string, "n", "m", "p")); }

static range plain_range(string size) {
  return (range){.low = "0",
                 .high = size,
                 .size = size,
                 .step = 1,
                 .high_is_natural = !current.shape.negative};
}

static void make_triangular(range *r) {
  const counter *outer = any_counter();
  string i = signed_name(outer);
  switch (below(6)) {
  case 0 ... 1:
    r->high = chance(50) ? i : TEXT("%s + 1", i);
    r->size = outer->size;
    r->high_is_natural = true;
    break;
  case 2 ... 3:
    r->low = chance(50) ? i : TEXT("%s + 1", i);
    r->least = outer->least;
    break;
  case 4:
    r->low = TEXT(SPELL("(%1$s > 3 ? %1$s - 3 : 0)", "max(int(%s) - 3, 0)"), i);
    r->high =
        TEXT(SPELL("(%1$s + 4 < %2$s ? %1$s + 4 : %2$s)", "min(int(%s) + 4, %s)"), i, r->high);
    r->least = 0;
    break;
  default:
    r->high = TEXT("%s - %s", r->high, i);
    r->high_is_natural = false;
  }
}

static void make_unusual(range *r) {
  switch (below(5)) {
  case 0:
    r->step = 2 + below(3);
    break;
  case 1:
    r->high = TEXT("(%s + 1) / 2", r->high);
    break;
  case 2:
    *r = plain_range(TEXT("%d", 2 + below(LEAST_SIZE - 1)));
    break;
  case 3:
    if (current.open_loops > 0)
      r->low =
          TEXT(SPELL("%d + %s %% 2", "%d + mod(int(%s), 2)"), r->least, signed_name(any_counter()));
    r->step = 2;
    break;
  default:
    r->downward = true;
  }
}

static range random_range(void) {
  range r = plain_range(any_size());
  if (chance(35)) {
    r.least = 1 + below(2);
    r.low = TEXT("%d", r.least);
    r.high = TEXT("%s - %d", r.high, below(3));
    r.high_is_natural = false;
  }
  if (current.open_loops > 0 && chance(18))
    make_triangular(&r);
  if (chance(2 * current.irregular))
    make_unusual(&r);
  r.downward |= chance(5);
  return r;
}

static void print_fortran_header(string i, const range *r) {
  if (r->downward)
    LINE("do %s = %s - 1, %s, -%d", i, r->high, r->low, r->step);
  else
    LINE("do %s = %s, %s - 1, %d", i, r->low, r->high, r->step);
}

static void print_c_header(string declared, const counter *c, const range *r, bool canonical) {
  string i = c->name;
  if (r->downward && c->is_unsigned)
    LINE("for (%s = %s; %s-- > %s;) {", declared, r->high, i, r->low);
  else if (r->downward)
    LINE("for (%s = %s - 1; %s >= %s; %s -= %d) {", declared, r->high, i, r->low, i, r->step);
  else if (!canonical && r->high_is_natural && r->step == 1 && *r->low == '0' && unusual())
    LINE("for (%s = 0; %s != %s; ++%s) {", declared, i, r->high, i);
  else if (!c->is_unsigned && chance(15))
    LINE("for (%s = %s; %s <= %s - 1; %s += %d) {", declared, r->low, i, r->high, i, r->step);
  else
    LINE("for (%s = %s; %s < %s; %s += %d) {", declared, r->low, i, r->high, i, r->step);
}

/* An unsigned counter needs a bound that cannot be negative. */
static type counter_type(const range *r) {
  if (chance(80) && !unusual())
    return I32;
  if (current.language == FORTRAN)
    return I64;
  return r->high_is_natural ? ONE_OF(type, U64, U64, U32, U32, U16, U8, I64)
                            : ONE_OF(type, I64, I64, I64, I16, I8);
}

/* A team of one thread runs any loop in order, whatever its dependences. */
static bool open_openmp_region(const range *r) {
  if (current.open_loops > 0 || r->downward || current.swaps || !chance(10))
    return false;
  LINE("%s num_threads(1)", SPELL("#pragma omp parallel for", "!$omp parallel do"));
  return true;
}

static void open_range(range r) {
  type t = counter_type(&r);
  string stem = TEXT("%c", "ijkl"[current.open_loops]);
  bool region = open_openmp_region(&r), outlives = !region && unusual();
  counter c = {.is_unsigned = t >= U8, .least = r.least, .size = r.size};
  c.name =
      outlives || current.language == FORTRAN ? new_scalar(stem, t, 100 * outlives).name : stem;
  if (current.language == FORTRAN)
    print_fortran_header(c.name, &r);
  else
    print_c_header(outlives ? c.name : TEXT("%s %s", type_name(t), stem), &c, &r, region);
  current.loops[current.open_loops++] = c;
  current.indent++;
}

void open_loop(void) { open_range(random_range()); }
void open_plain_loop(string size) { open_range(plain_range(size)); }

void close_loop(void) {
  current.open_loops--;
  current.indent--;
  LINE(SPELL("}", "end do"));
}

void open_branch(string test) {
  LINE(SPELL("if (%s) {", "if (%s) then"), test);
  current.indent++;
}

void close_branch(void) {
  current.indent--;
  LINE(SPELL("}", "end if"));
}
