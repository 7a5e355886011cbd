/* Fortran: one module per program. */
#include "frame.h"

#include "program.h"

#include <stdio.h>

/* What the nest is given, and what its caller declares and does before and after. */
typedef struct {
  strings declarations, names, values, locals, before, after;
} interface;

static void print_prologue(void) {
  puts("module harness\n  use iso_c_binding\n  implicit none");
  for (type t = 0; t < TYPES; t++)
    if (type_name(t))
      printf("  type pair%d\n    %s :: x, y\n  end type\n", t, type_name(t));
  puts("  interface\n"
       "    subroutine check_program(shape, entry) bind(c)\n"
       "      import\n"
       "      integer(c_int) :: shape(*)\n"
       "      type(c_funptr), value :: entry\n"
       "    end subroutine");
  for (int i = 0; i < 2; i++)
    printf("    subroutine array_%s(array, cells) bind(c)\n"
           "      import\n"
           "      integer(c_int), value :: array\n"
           "      type(*) :: cells(*)\n"
           "    end subroutine\n",
           i ? "store" : "load");
  puts("  end interface\nend module");
}

static string each(string dimension, int rank) {
  return rank > 1 ? TEXT("%s, %s", dimension, each(dimension, rank - 1)) : dimension;
}

static string cell_type(const array_shape *a) {
  return a->fields == 2 ? TEXT("type(pair%d)", a->type) : type_name(a->type);
}

static string declaration(const array_shape *a, string name) {
  static const string attributes[] = {[POINTER] = ", pointer", [ALLOCATED] = ", allocatable"};
  string fixed = TEXT("0:%d", extent_for(&current.shape, current.shape.limit) - 1);
  string dimensions[] = {[FLAT] = "0:*",   [SHAPED] = "0:e - 1", [STATIC] = fixed,
                         [ASSUMED] = "0:", [POINTER] = ":",      [ALLOCATED] = ":"};
  return TEXT("%s%s :: %s(%s)", cell_type(a), a->layout >= POINTER ? attributes[a->layout] : "",
              name, each(dimensions[a->layout], a->layout == FLAT ? 1 : a->rank));
}

static void declare(interface *to, string name, string declared) {
  ADD(to->names, "%s", name);
  ADD(to->declarations, "%s", declared);
}

static string declared_name(string name) { return current.holder == GLOBALS ? held(name) : name; }

static void give_scalar(interface *to, string kind, string name, string value) {
  declare(to, name, TEXT("%s :: %s", kind, declared_name(name)));
  ADD(to->values, "%s", value);
  if (current.holder != PARAMETERS)
    ADD(to->before, "%s = %s", held(name), value);
}

static void copy_in_and_out(interface *to, int i) {
  ADD(to->before, "call array_load(%d, %s)", i, array_name(i));
  ADD(to->after, "call array_store(%d, %s)", i, array_name(i));
}

/* Points at the harness's memory; an assumed-shape argument may get it backwards. */
static string view(interface *to, int i) {
  const array_shape *a = &current.shape.arrays[i];
  ADD(to->locals, "%s, pointer, contiguous :: v%d(%s)", cell_type(a), i, each(":", a->rank));
  ADD(to->before, "call c_f_pointer(arrays(%d), v%d, [%s])", i, i, each("sizes(3)", a->rank));
  if (a->layout == POINTER)
    ADD(to->before, "%s(%s) => v%d", array_name(i), each("0:", a->rank), i);
  if (a->layout == ASSUMED && chance(15))
    return TEXT("v%d(%s)", i, each("sizes(3):1:-1", a->rank));
  return TEXT("v%d", i);
}

static void give_array(interface *to, int i) {
  const array_shape *a = &current.shape.arrays[i];
  string name = declared_name(TEXT("a%d", i)), value = name;
  if (a->layout == STATIC) {
    printf("  %s\n", declaration(a, array_name(i)));
    copy_in_and_out(to, i);
    return;
  }
  declare(to, name, declaration(a, name));
  if (a->layout >= POINTER && current.holder == PARAMETERS)
    ADD(to->locals, "%s", declaration(a, name));
  if (a->layout == ALLOCATED) {
    ADD(to->before, "allocate (%s(%s))", array_name(i), each("0:sizes(3) - 1", a->rank));
    copy_in_and_out(to, i);
    ADD(to->after, "deallocate (%s)", array_name(i));
  } else {
    string viewed = view(to, i);
    value = a->layout == POINTER ? name : viewed;
  }
  ADD(to->values, "%s", value);
}

/* Prints the module's own declarations too. */
static interface make_interface(void) {
  static const string sizes[] = {SIZE_NAMES};
  interface made = {0};
  for (int i = 0; i < COUNT(sizes); i++)
    give_scalar(&made, "integer", sizes[i], TEXT("sizes(%d)", i));
  give_scalar(&made, "real(8)", "alpha", "(reals(0))");
  for (int i = 0; i < current.shape.array_count; i++)
    give_array(&made, i);
  if (current.holder == PARAMETERS)
    return made;
  if (current.holder == STRUCT)
    printf("  type data\n    %s\n  end type\n", join(&made.declarations, "\n    "));
  else
    print_lines(&made.declarations, "  ", "");
  made.declarations.count = made.names.count = made.values.count = 0;
  if (current.holder == STRUCT) {
    declare(&made, "d", "type(data) :: d");
    ADD(made.values, "d");
    ADD(made.locals, "type(data) :: d");
  }
  return made;
}

static void print_caller(const interface *given) {
  int seed = current.shape.seed;
  printf("  subroutine call_%d(sizes, arrays, reals, wholes) bind(c)\n"
         "    integer(c_int) :: sizes(0:*)\n"
         "    type(c_ptr) :: arrays(0:*)\n"
         "    real(c_double) :: reals(0:*)\n"
         "    integer(c_long) :: wholes(0:*)\n",
         seed);
  print_lines(&given->locals, "    ", "");
  print_lines(&given->before, "    ", "");
  printf("    call not_inlined_%d(%s)\n", seed, join(&given->values, ", "));
  print_lines(&given->after, "    ", "");
  puts("  end subroutine");
}

static void print_program(void) {
  int seed = current.shape.seed;
  printf("\nmodule program_%d\n  use harness\n  implicit none\n"
         "  private\n  public call_%d, shape_%d\n  integer :: shape_%d(%d) = [%s]\n",
         seed, seed, seed, seed,
         (int)((offsetof(program_shape, arrays) + current.shape.array_count * sizeof(array_shape)) /
               sizeof(int)),
         shape_text());
  printf("  procedure(nest_%1$d), pointer, public :: not_inlined_%1$d => nest_%1$d\n", seed);
  interface given = make_interface();
  declare(&given, "reals", "real(8) :: reals(0:*)");
  declare(&given, "wholes", "integer(8) :: wholes(0:*)");
  ADD(given.values, "reals, wholes");
  puts("contains");
  if (current.calls)
    printf("  elemental real(8) function helper_%d(x, y) result(z)\n"
           "    real(8), intent(in) :: x, y\n"
           "    z = 0.3d0 * y\n"
           "    if (x > y) z = x - y\n"
           "  end function\n",
           seed);
  printf("  subroutine nest_%d(%s)\n", seed, join(&given.names, ", "));
  print_lines(&given.declarations, "    ", "");
  print_lines(&current.declarations, "    ", "");
  print_lines(&current.body, "    ", "");
  puts("  end subroutine");
  print_caller(&given);
  puts("end module");
}

static void print_main(int first, int count) {
  puts("\nprogram main\n  use harness");
  for (int seed = first; seed < first + count; seed++)
    printf("  use program_%d\n", seed);
  for (int seed = first; seed < first + count; seed++)
    printf("  call check_program(shape_%d, c_funloc(call_%d))\n", seed, seed);
  puts("end program");
}

const frame fortran_frame = {print_prologue, print_program, print_main};
