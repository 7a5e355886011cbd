#include "program.h"

#include <stdio.h>

program current;

static const struct {
  string c, cxx, fortran;
  int kind;
} spellings[TYPES] = {
    [I8] = {"signed char", NULL, "integer", 1},
    [I16] = {"short", NULL, "integer", 2},
    [I32] = {"int", NULL, "integer", 4},
    [I64] = {"long", NULL, "integer", 8},
    [U8] = {.c = "unsigned char"},
    [U16] = {.c = "unsigned short"},
    [U32] = {.c = "unsigned"},
    [U64] = {.c = "unsigned long"},
    [F32] = {"float", NULL, "real", 4},
    [F64] = {"double", NULL, "real", 8},
    [F80] = {"long double", NULL, "real", 10},
    [C32] = {"float _Complex", "std::complex<float>", "complex", 4},
    [C64] = {"double _Complex", "std::complex<double>", "complex", 8},
};

int below(int count) { return (int)(random_next(&current.random) % (unsigned)count); }
bool chance(int in_100) { return below(100) < in_100; }
bool unusual(void) { return chance(current.irregular); }

string join(const strings *items, string separator) {
  string joined = "";
  for (int i = 0; i < items->count; i++)
    joined = TEXT("%s%s%s", joined, i ? separator : "", items->at[i]);
  return joined;
}

void print_lines(const strings *lines, string before, string after) {
  EACH (line, *lines)
    printf("%s%s%s\n", before, *line, after);
}

bool is_real(type t) { return t >= F32 && t <= F80; }
bool is_complex(type t) { return t >= C32; }

string type_name(type t) {
  if (current.language == FORTRAN)
    return spellings[t].fortran ? TEXT("%s(%d)", spellings[t].fortran, spellings[t].kind) : NULL;
  return current.language == CXX && spellings[t].cxx ? spellings[t].cxx : spellings[t].c;
}

string cast(type t, string value) {
  if (current.language != FORTRAN)
    return TEXT("((%s)%s)", type_name(t), value);
  string function = is_complex(t) ? "cmplx" : is_real(t) ? "real" : "int";
  return TEXT("%s(%s, kind=%d)", function, value, spellings[t].kind);
}

string held(string name) {
  if (current.holder == STRUCT)
    return TEXT(SPELL("d->%s", "d%%%s"), name);
  return current.holder == GLOBALS ? TEXT("%s_%d", name, current.shape.seed) : name;
}

string array_name(int array) {
  if (current.shape.arrays[array].layout == STATIC)
    return TEXT("a%d_%d", array, current.shape.seed);
  return held(TEXT("a%d", array));
}

string shape_text(void) {
  const program_shape *p = &current.shape;
  string text =
      TEXT("%d, %d, %d, %d, %d", p->seed, p->limit, p->reach, p->negative, p->array_count);
  for (const array_shape *a = p->arrays; a < p->arrays + p->array_count; a++)
    text = TEXT("%s,  %d, %d, %d, %d, %d, %d", text, a->type, a->layout, a->rank, a->fields,
                a->is_index, a->may_overlap);
  return text;
}

static type random_type(void) {
  type t = chance(55) ? ONE_OF(type, F64, F64, F32) : (type)below(TYPES);
  return type_name(t) ? t : random_type();
}

static layout random_layout(void) {
  bool parameters = current.holder == PARAMETERS;
  if (current.language == FORTRAN)
    return parameters ? ONE_OF(layout, FLAT, SHAPED, SHAPED, ASSUMED, ASSUMED, POINTER, ALLOCATED)
                      : ONE_OF(layout, POINTER, ALLOCATED, ALLOCATED, STATIC);
  if (current.language == CXX && current.holder != GLOBALS && chance(75))
    return ONE_OF(layout, VECTOR, NESTED, GRID);
  if (current.language == C && parameters && chance(35))
    return SHAPED;
  return ONE_OF(layout, FLAT, FLAT, FLAT, FIXED, FIXED, STATIC, ROWS);
}

static bool is_c_pointer(layout l) {
  return current.language != FORTRAN && l <= ROWS && l != STATIC;
}

int add_array(type t, layout l, int rank) {
  if ((l == NESTED || l == GRID) && rank != 2)
    l = VECTOR;
  bool may_overlap = l == POINTER || (is_c_pointer(l) && !current.restricted);
  current.shape.arrays[current.shape.array_count] =
      (array_shape){.type = t, .layout = l, .rank = rank, .fields = 1, .may_overlap = may_overlap};
  return current.shape.array_count++;
}

/* Most arrays are like the first, as in real code; only those can overlap it. */
static void choose_arrays(int count, int rank) {
  array_shape *arrays = current.shape.arrays;
  type t = random_type();
  layout l = random_layout();
  int fields = (is_c_pointer(l) || l >= ASSUMED) && chance(10) ? 2 : 1;
  for (int i = 0; i < count; i++)
    if (i == 0 || (i == 1 && current.swaps) || chance(60))
      arrays[add_array(t, l, rank)].fields = fields;
    else
      add_array(chance(50) ? t : random_type(), chance(70) ? l : random_layout(), 1 + below(rank));
  current.swaps &= is_c_pointer(l) && !current.restricted;
  current.inputs_end = count;
  arrays[add_array(I32, l, 1)].is_index = true;
  arrays[count].may_overlap = false;
}

void program_start(language l, int seed) {
  if (current.arena)
    arena_free(current.arena);
  current = (program){.arena = arena_new(), .random = (uint64_t)seed, .language = l};
  current.holder = ONE_OF(holder, PARAMETERS, PARAMETERS, PARAMETERS, PARAMETERS, STRUCT, GLOBALS);
  if (l == CXX && chance(30))
    current.holder = CLASS;
  current.depth = ONE_OF(int, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4);
  current.tangle = ONE_OF(int, 0, 0, 0, 0, 10, 40);
  current.irregular = ONE_OF(int, 0, 0, 5, 10, 10, 25);
  current.restricted = l != FORTRAN && chance(10);
  current.swaps = current.depth > 1 && chance(8);
  int rank = current.depth == 1 ? 1 : current.depth > 2 && chance(30) ? 3 : 2;
  current.shape.seed = seed;
  current.shape.limit = rank == 3 || current.depth == 4 ? 21 : 75;
  current.shape.reach = chance(20) ? 2 : 1;
  current.shape.negative = chance(30);
  bool many = current.depth == 2 && chance(2);
  current.outputs = current.swaps ? 1 : many ? 12 : ONE_OF(int, 1, 1, 2, 3);
  choose_arrays(current.outputs + (many ? 14 : 1 + below(3)), rank);
}
