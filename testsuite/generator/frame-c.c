/* C and C++. */
#include "frame.h"

#include "program.h"

#include <stdio.h>

/* What the nest is given, and what its caller does before and after. */
typedef struct {
  strings declarations, names, values, before, after;
} interface;

static const char containers[] =
    "#include <complex>\n"
    "#include <vector>\n"
    "template <class T> using Vector = std::vector<T>;\n"
    "template <class T> using Nested = std::vector<std::vector<T>>;\n"
    "template <class T> struct Grid {\n"
    "  Vector<T> cells;\n"
    "  size_t width;\n"
    "  T &operator()(size_t i, size_t j) { return cells[i * width + j]; }\n"
    "};\n"
    "#define APART template <class T> __attribute__((noipa, optimize(0))) void\n"
    "APART load(Vector<T> &v, void *from, size_t, size_t cells) {\n"
    "  v.assign((T *)from, (T *)from + cells);\n"
    "}\n"
    "APART load(Grid<T> &g, void *from, size_t e, size_t cells) {\n"
    "  load(g.cells, from, g.width = e, cells);\n"
    "}\n"
    "APART load(Nested<T> &v, void *from, size_t e, size_t) {\n"
    "  v.resize(e);\n"
    "  for (size_t i = 0; i < e; i++) load(v[i], (T *)from + i * e, e, e);\n"
    "}\n"
    "APART save(Vector<T> &v, void *to) { std::copy(v.begin(), v.end(), (T *)to); }\n"
    "APART save(Grid<T> &g, void *to) { save(g.cells, to); }\n"
    "APART save(Nested<T> &v, void *to) {\n"
    "  for (size_t i = 0; i < v.size(); i++) save(v[i], (T *)to + i * v.size());\n"
    "}\n";

static void print_prologue(void) {
  string linkage = current.language == CXX ? "extern \"C\" " : "";
  printf("#include <math.h>\n#include <stdlib.h>\n%s", current.language == CXX ? containers : "");
  printf("%svoid check_program(const int *, void (*)(const int *, void **, double *, long *));\n"
         "%svoid array_load(int, void *), array_store(int, const void *);\n",
         linkage, linkage);
  for (type t = 0; t < TYPES; t++)
    printf("typedef struct { %s x, y; } pair%d;\n", type_name(t), t);
}

static string repeated(string text, int count) {
  return count > 0 ? TEXT("%s%s", text, repeated(text, count - 1)) : "";
}

static string declaration(const array_shape *a, string name) {
  string cell = a->fields == 2 ? TEXT("pair%d", a->type) : type_name(a->type);
  string fixed = TEXT("[%d]", extent_for(&current.shape, current.shape.limit));
  string pointer = TEXT("*%s%s", current.restricted && *name ? "__restrict " : "", name);
  switch (a->layout) {
  case SHAPED:
  case FIXED:
    return TEXT("%s (%s)%s", cell, pointer,
                repeated(a->layout == FIXED ? fixed : "[e]", a->rank - 1));
  case STATIC:
    return TEXT("%s %s%s", cell, name, repeated(fixed, a->rank));
  case ROWS:
    return TEXT("%s %s%s", cell, repeated("*", a->rank - 1), pointer);
  case FLAT:
    return TEXT("%s %s", cell, pointer);
  default:
    return TEXT("%s<%s> %s",
                a->layout == VECTOR ? "Vector"
                : a->layout == GRID ? "Grid"
                                    : "Nested",
                cell, name);
  }
}

static string declared_name(string name) { return current.holder == GLOBALS ? held(name) : name; }

static void give(interface *to, string name, string declared, string value) {
  ADD(to->names, "%s", name);
  ADD(to->declarations, "%s", declared);
  ADD(to->values, "%s", value);
}

static void give_array(interface *to, int i) {
  const array_shape *a = &current.shape.arrays[i];
  string name = declared_name(TEXT("a%d", i));
  if (a->layout == STATIC) {
    printf("static %s;\n", declaration(a, array_name(i)));
    ADD(to->before, "array_load(%d, %s)", i, array_name(i));
    ADD(to->after, "array_store(%d, %s)", i, array_name(i));
  } else if (a->layout >= VECTOR) {
    ADD(to->before, "%s", declaration(a, name));
    ADD(to->before, "load(%s, arrays[%d], sizes[3], 1%s)", name, i,
        repeated(" * sizes[3]", a->rank));
    ADD(to->after, "save(%s, arrays[%d])", name, i);
    give(to, name, declaration(a, TEXT("&%s", name)), name);
  } else {
    string conversion = current.language == CXX ? TEXT("(%s)", declaration(a, "")) : "";
    give(to, name, declaration(a, name), TEXT("%sarrays[%d]", conversion, i));
  }
}

static interface make_interface(void) {
  static const string sizes[] = {SIZE_NAMES};
  interface made = {0};
  for (int i = 0; i < COUNT(sizes); i++) {
    string name = declared_name(sizes[i]);
    give(&made, name, TEXT("int %s", name), TEXT("sizes[%d]", i));
  }
  give(&made, declared_name("alpha"), TEXT("double %s", declared_name("alpha")), "reals[0]");
  for (int i = 0; i < current.shape.array_count; i++)
    give_array(&made, i);
  return made;
}

/* Prints what holds the data and the head of the nest's function, and returns the call. */
static string print_head(interface *given) {
  int seed = current.shape.seed;
  string values = join(&given->values, ", "), members = join(&given->declarations, "; ");
  string scope = "", object = "", parameters = "", arguments = "";
  if (current.holder == PARAMETERS) {
    parameters = TEXT("%s, ", join(&given->declarations, ", "));
    arguments = TEXT("%s, ", values);
  } else if (current.holder == GLOBALS) {
    print_lines(&given->declarations, "", ";");
    for (int i = 0; i < given->names.count; i++)
      ADD(given->before, "%s = %s", given->names.at[i], given->values.at[i]);
  } else if (current.holder == STRUCT) {
    printf("struct data_%d { %s; };\n", seed, members);
    parameters = TEXT("struct data_%d *d, ", seed);
    arguments = "&d, ";
  } else {
    printf("struct data_%d { %s; void nest_%d(double *, long *); };\n", seed, members, seed);
    scope = TEXT("data_%d::", seed);
    object = "d.";
  }
  if (current.holder == STRUCT || current.holder == CLASS)
    ADD(given->before, "struct data_%d d = {%s}", seed, values);
  printf("__attribute__((noipa)) void %snest_%d(%sdouble *reals, long *wholes) {\n", scope, seed,
         parameters);
  return TEXT("%snest_%d(%sreals, wholes)", object, seed, arguments);
}

static void print_program(void) {
  int seed = current.shape.seed;
  putchar('\n');
  if (current.calls)
    printf("%sstatic double helper_%d(double x, double y) { return x > y ? x - y : 0.3 * y; }\n",
           chance(50) ? "__attribute__((noinline)) " : "", seed);
  interface given = make_interface();
  string call = print_head(&given);
  print_lines(&current.declarations, "  ", ";");
  print_lines(&current.body, "  ", "");
  printf("}\n__attribute__((optimize(0)))\n"
         "static void call_%d(const int *sizes, void **arrays, double *reals, long *wholes) {\n",
         seed);
  print_lines(&given.before, "  ", ";");
  printf("  %s;\n", call);
  print_lines(&given.after, "  ", ";");
  printf("}\nstatic const int shape_%d[] = {%s};\n", seed, shape_text());
}

static void print_main(int first, int count) {
  puts("\nint main(void) {");
  for (int seed = first; seed < first + count; seed++)
    printf("  check_program(shape_%d, call_%d);\n", seed, seed);
  puts("}");
}

const frame c_frame = {print_prologue, print_program, print_main};
