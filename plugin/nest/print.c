#include "nest/text.h"

#include "nest/tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_affine(FILE *out, const affine *e) {
  fprintf(out, " (%ld", e->constant);
  for (int i = 0; i < e->count; i++)
    fprintf(out, " %+ld v%d", e->factor[i], e->variable[i]);
  fputc(')', out);
}

static void print_affines(FILE *out, const affine *list, int count) {
  fputs(" [", out);
  for (int i = 0; i < count; i++)
    print_affine(out, &list[i]);
  fputs(" ]", out);
}

static void print_facts(FILE *out, const alias_facts *f) {
  fprintf(out, " %d %d %d %ld", f->type_class, f->restrict_base, f->object, f->object_bytes);
}

static void print_op(FILE *out, const op *o) {
  fprintf(out, " %s %s %ld %d %d %d %d", opcode_name(o->code), scalar_name(o->type), o->value,
          o->arg[0], o->arg[1], o->arg[2], o->guard);
}

static void print_statement(FILE *out, const nest *n, const statement *s, int indent) {
  fprintf(out, "%*sstatement %d %d %d", indent, "", s->line, s->thin, s->skippable);
  print_affines(out, s->domain.at, s->domain.count);
  print_affines(out, s->indices.at, s->indices.count);
  EACH (ref, s->refs) {
    fprintf(out, "\n%*sref %d %d %d %s", indent + 2, "", ref->array, ref->line, ref->scattered,
            opcode_name(ref->reduces ? ref->reduction : OP_CONSTANT));
    print_affines(out, ref->subscripts, n->arrays.at[ref->array].rank);
    print_affines(out, ref->conditions.at, ref->conditions.count);
  }
  EACH (o, s->ops) {
    fprintf(out, "\n%*sop", indent + 2, "");
    print_op(out, o);
  }
  fputc('\n', out);
}

static void print_body(FILE *out, const nest *n, const node *parent, int indent) {
  EACH (child, parent->body) {
    if ((*child)->statement) {
      print_statement(out, n, (*child)->statement, indent);
      continue;
    }
    fprintf(out, "%*sloop %s v%d %d\n", indent, "", (*child)->name, (*child)->counter,
            (*child)->line);
    print_body(out, n, *child, indent + 2);
    fprintf(out, "%*send\n", indent, "");
  }
}

static void print_values(FILE *out, const nest *n) {
  static const char *const kinds[] = {"counter", "parameter", "floor"};
  EACH (type, n->inputs)
    fprintf(out, "input %s\n", scalar_name(*type));
  EACH (f, n->functions)
    fprintf(out, "function %s %d %d\n", f->name, f->id, f->sets_errno);
  EACH (o, n->invariants.ops) {
    fputs("invariant", out);
    print_op(out, o);
    fputc('\n', out);
  }
  EACH (v, n->variables) {
    fprintf(out, "variable %s %d %ld", kinds[v->kind], v->invariant, v->divisor);
    print_affine(out, &v->numerator);
    fputc('\n', out);
  }
}

static void print_memory(FILE *out, const nest *n) {
  static const char *const kinds[] = {"memory", "rows", "local"};
  EACH (a, n->arrays) {
    fprintf(out, "array %s %s %d %s %d", a->name, kinds[a->kind], a->base, scalar_name(a->type),
            a->written);
    print_facts(out, &a->facts);
    fprintf(out, " %d", a->rank);
    for (int d = 0; d < a->rank; d++)
      fprintf(out, " %ld %d", a->strides[d].bytes, a->strides[d].invariant);
    fputc('\n', out);
  }
  EACH (load, n->hoisted) {
    fprintf(out, "hoisted %d %d", load->invariant, load->safe);
    print_facts(out, &load->facts);
    print_affines(out, load->where.at, load->where.count);
    fputc('\n', out);
  }
  EACH (a, n->assumptions) {
    fprintf(out, "assume %ld %ld", a->low, a->high);
    print_affines(out, a->where.at, a->where.count);
    fprintf(out, " %d", a->terms.count);
    EACH (term, a->terms) {
      fprintf(out, " %d", term->invariant);
      print_affine(out, &term->value);
    }
    fputc('\n', out);
  }
}

const char *nest_text(nest *n, const node *root) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  fprintf(out, "nest 1 %d\n", n->trapping_math);
  print_values(out, n);
  print_memory(out, n);
  print_body(out, n, root, 0);
  fclose(out);
  const char *kept = arena_copy(n->arena, text, size + 1);
  free(text);
  return kept;
}
