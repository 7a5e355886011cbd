#include "kernel/print.h"

#include "kernel/anatomy.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { INDENT = 1, XMM_BYTES = 16 };

static const char prelude[] =
    "#pragma GCC optimize(\"fp-contract=off\", \"wrapv\", \"no-tree-vectorize\")\n"
    "#pragma GCC diagnostic ignored \"-Wunused-variable\"\n"
    "#pragma GCC diagnostic ignored \"-Wunused-but-set-variable\"\n\n"
    "#include <errno.h>\n#include <stdbool.h>\n#include <sys/mman.h>\n"
    "#ifdef __x86_64__\n#include <immintrin.h>\n#endif\n\n"
    "/* A type that ends in _at is for memory of any type and alignment. */\n"
    "#define TYPE(name, ...) \\\n"
    "  typedef __VA_ARGS__ name; \\\n"
    "  typedef name name##_at __attribute__((may_alias, aligned(1)))\n"
    "#define VECTOR(type, lanes) \\\n"
    "  TYPE(type##x##lanes, type __attribute__((vector_size(lanes * sizeof(type)))))\n"
    "#define BITS(type, x) ((union { __typeof__(x) from; type to; }){x}.to)\n"
    "#define BLEND(bits, mask, yes, no) \\\n"
    "  ((__typeof__(yes))(((bits)(mask) & (bits)yes) | (~(bits)(mask) & (bits)no)))\n"
    "#define ANY(mask) (__builtin_memcmp(&mask, &(__typeof__(mask)){0}, sizeof mask) != 0)\n"
    "#define HIDDEN(pointer) ({ char *hidden = pointer; __asm__(\"\" : \"+r\"(hidden)); hidden; "
    "})\n"
    "#define PRODUCT(part, a, b, c, d) ({ \\\n"
    "  __auto_type whole = __builtin_complex(a, b) * __builtin_complex(c, d); \\\n"
    "  part ? __imag__ whole : __real__ whole; })\n\n"
    "TYPE(i8, signed char); TYPE(i16, short); TYPE(i32, int); TYPE(i64, long);\n"
    "TYPE(u8, unsigned char); TYPE(u16, unsigned short); TYPE(u32, unsigned); "
    "TYPE(u64, unsigned long);\n"
    "TYPE(f32, float); TYPE(f64, double); TYPE(truth, bool); TYPE(address, char *);\n";

typedef struct {
  FILE *out;
  const kernel *k;
  const bool *live;
  const char *failure;
  bool has_vector[SCALAR_COUNT][MOST_LANES + 1];
} printer;

static scalar element_of(const instruction *i) {
  return i->op.type == T_BOOL && i->lanes > 1 ? scalar_integer(i->mask_bytes, true) : i->op.type;
}

static scalar bits_of(const instruction *i) {
  return scalar_integer(scalar_bytes(element_of(i)), true);
}

static void print_type(const printer *p, scalar type, int lanes) {
  fputs(type == T_POINTER ? "address" : type == T_BOOL ? "truth" : scalar_name(type), p->out);
  if (lanes > 1)
    fprintf(p->out, "x%d", lanes);
}

static void print_constant(const printer *p, scalar type, long value) {
  if (scalar_is_float(type) && !isfinite(scalar_to_double(value)))
    fprintf(p->out, "(%s)BITS(f64, %#lxUL)", scalar_name(type), value);
  else if (scalar_is_float(type))
    fprintf(p->out, "(%a%s)", scalar_to_double(value), type == T_F32 ? "f" : "");
  else if (type == T_I64 && value >= 0)
    fprintf(p->out, "%ldL", value);
  else {
    fputs("((", p->out);
    print_type(p, type, 1);
    fprintf(p->out, value == LONG_MIN ? ")%#lx)" : ")%ld)", value);
  }
}

static void print_value(const printer *p, int value, bool by_lane) {
  long number = 0;
  if (kernel_is_constant(p->k, value, &number))
    print_constant(p, kernel_type(p->k, value), number);
  else
    fprintf(p->out, "v%d%s", value, by_lane && kernel_lanes(p->k, value) > 1 ? "[lane]" : "");
}

static void print_items(const printer *p, const instruction *i, bool as_numbers) {
  for (int at = 0; at < (i->kind == K_SPLAT ? i->lanes : i->items.count); at++) {
    fputs(at ? ", " : "", p->out);
    if (as_numbers)
      fprintf(p->out, "%d", i->items.at[at]);
    else
      print_value(p, i->kind == K_SPLAT ? i->op.arg[0] : i->items.at[at], false);
  }
}

static void print_placeholder(const printer *p, const instruction *i, char which, bool by_lane) {
  int bits = CHAR_BIT * i->lanes * scalar_bytes(i->op.type);
  bool single = i->op.type == T_F32;
  if (which >= '0' && which <= '2')
    print_value(p, i->op.arg[which - '0'], by_lane);
  else if (which == 'g')
    print_value(p, i->op.guard, by_lane);
  else if (which == 'i' || which == 'p')
    print_items(p, i, which == 'p');
  else if (which == 'T' || which == 'E' || which == 'M')
    print_type(p, which == 'M' ? bits_of(i) : element_of(i),
               which == 'E' || by_lane ? 1 : i->lanes);
  else if (which == 'v' || which == 'w')
    fprintf(p->out, "%ld", which == 'v' ? i->op.value : bits);
  else if (which == 'x')
    fprintf(p->out, "_mm%.0d_", bits > CHAR_BIT * XMM_BYTES ? bits : 0);
  else
    fputs(which == 's'   ? i->text
          : which == 'f' ? (single ? "f" : "")
          : single       ? "_ps"
                         : "_pd",
          p->out);
}

static bool gives_value(const instruction *i) {
  return i->kind == K_OP ? i->op.code != OP_STORE
                         : i->kind != K_SET && i->kind != K_PREFETCH && i->kind != K_RETURN;
}

static void print_simple(printer *p, int at) {
  const instruction *i = kernel_at(p->k, at);
  print_form form = print_form_of(p->k, i);
  if (gives_value(i)) {
    print_type(p, element_of(i), i->lanes);
    fprintf(p->out, " v%d%s", at, i->kind == K_VARIABLE ? "" : form.by_lane ? " = {0}; " : " = ");
  }
  if (form.by_lane && i->kind != K_VARIABLE) {
    fprintf(p->out, "for (int lane = 0; lane < %d; lane++) ", i->lanes);
    if (gives_value(i))
      fprintf(p->out, "v%d[lane] = ", at);
  }
  if (!form.text && i->kind != K_VARIABLE)
    p->failure = arena_printf(p->k->arena, "there is no C for instructions of kind %d (%s)",
                              i->kind, opcode_name(i->op.code));
  for (const char *c = form.text; c && *c; c++)
    if (*c == '$')
      print_placeholder(p, i, *++c, form.by_lane);
    else
      fputc(*c, p->out);
  fputs(";\n", p->out);
}

static void print_block(printer *p, const value_list *items, int depth);

static void print_branch(printer *p, const instruction *i, int depth) {
  fputs("if (", p->out);
  print_value(p, i->op.arg[0], false);
  fputs(") {\n", p->out);
  print_block(p, &i->items, depth + INDENT);
  if (i->otherwise.count) {
    fprintf(p->out, "%*s} else {\n", depth, "");
    print_block(p, &i->otherwise, depth + INDENT);
  }
  fprintf(p->out, "%*s}\n", depth, "");
}

static void print_loop(printer *p, int at, int depth) {
  const char *kind = anatomy_codelet(p->k, at);
  fputs("for (;;) {", p->out);
  if (kind)
    fprintf(p->out, " /* codelet %d: %s */", at, kind);
  fputc('\n', p->out);
  print_block(p, &kernel_at(p->k, at)->items, depth + INDENT);
  fprintf(p->out, "%*sif (!", depth + INDENT, "");
  print_value(p, kernel_at(p->k, at)->op.arg[0], false);
  fprintf(p->out, ") break;\n%*s}\n", depth, "");
}

static void print_block(printer *p, const value_list *items, int depth) {
  EACH (at, *items) {
    const instruction *i = kernel_at(p->k, *at);
    if (!p->live[*at] || i->kind == K_SLOT || kernel_is_constant(p->k, *at, &(long){0}))
      continue;
    fprintf(p->out, "%*s", depth, "");
    if (i->kind == K_IF)
      print_branch(p, i, depth);
    else if (i->kind == K_LOOP)
      print_loop(p, *at, depth);
    else
      print_simple(p, *at);
  }
}

/* A word that kernels share may be declared again. Returns whether the kernel fuses products. */
static bool print_needs(printer *p) {
  bool fuses = false;
  const char *word = "";
  EACH (i, p->k->instructions) {
    fuses |= i->kind == K_OP && i->op.code == OP_FMA;
    if (i->kind == K_STATIC && strcmp(word, i->text) != 0)
      fprintf(p->out, "static i64 kept_%s;\n", word = i->text);
    for (int as_bits = 0; as_bits <= 1 && i->lanes > 1; as_bits++) {
      scalar type = as_bits ? bits_of(i) : element_of(i);
      if (!p->has_vector[type][i->lanes])
        fprintf(p->out, "VECTOR(%s, %d);\n", scalar_name(type), i->lanes);
      p->has_vector[type][i->lanes] = true;
    }
  }
  return fuses;
}

static void print_function(printer *p, const kernel *k, const char *name, bool is_version) {
  p->k = k;
  p->live = anatomy_live(k);
  fputc('\n', p->out);
  bool fuses = print_needs(p) && strcmp(k->machine->name, "neon") != 0;
  if (is_version && k->machine->target)
    fprintf(p->out, "__attribute__((target(\"%s%s\")))\n", k->machine->target, fuses ? ",fma" : "");
  fprintf(p->out, "static i64 %s(const u64 *inputs, i64 ticket) {\n (void)inputs, (void)ticket;\n",
          name);
  for (int at = 0; at < k->instructions.count; at++)
    if (p->live[at] && kernel_at(k, at)->kind == K_SLOT)
      fprintf(p->out, " _Alignas(64) char v%d[%ld];\n", at, kernel_at(k, at)->op.value);
  print_block(p, kernel_body(k), INDENT);
  fputs("}\n", p->out);
}

const char *program_print(FILE *out, const program *code) {
  printer p = {.out = out};
  fputs(prelude, out);
  EACH (k, code->versions)
    print_function(&p, *k, arena_printf((*k)->arena, "version_%td", k - code->versions.at), true);
  if (code->run)
    print_function(&p, code->run, "run", false);
  print_function(&p, code->guard, "guard", false);
  fprintf(out,
          "\nstatic int nest(const u64 *inputs) {\n  i64 ticket = guard(inputs, 0);\n"
          "  if (ticket)\n    %s(inputs, ticket);\n  return ticket != 0;\n}\n",
          code->run ? "run" : "version_0");
  return p.failure;
}
