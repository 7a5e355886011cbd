#include "nest/text.h"

#include "base/number.h"
#include "nest/tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const variable_kind_words[] = {"counter", "parameter", "floor", NULL};
const char *const array_kind_words[] = {"memory", "rows", "local", NULL};

/* Compilers make up names with spaces and brackets in them. */
static void print_name(FILE *out, const char *name) {
  fputs(*name ? " " : " _", out);
  for (const char *c = name; *c; c++)
    fputc((unsigned char)*c <= ' ' || strchr("()[]#", *c) ? '_' : *c, out);
}

static void print_flag(FILE *out, bool set, const char *word) {
  if (set)
    fprintf(out, " %s", word);
}

static void print_operand(FILE *out, int number) {
  if (number == NO_OP)
    fputs(" _", out);
  else
    fprintf(out, " %%%d", number);
}

static void print_affine(FILE *out, const affine *e) {
  fprintf(out, " (%ld", e->constant);
  for (int i = 0; i < e->count; i++)
    fprintf(out, " %+ld v%d", e->factor[i], e->variable[i]);
  print_flag(out, e->broken, "broken");
  fputc(')', out);
}

/* An empty list is left out, with its label. */
static void print_affines(FILE *out, const char *label, const affine *list, int count) {
  print_flag(out, count, label);
  for (int i = 0; i < count; i++)
    print_affine(out, &list[i]);
}

static void print_facts(FILE *out, const alias_facts *f) {
  fprintf(out, " facts %d %d %d %ld", f->type_class, f->restrict_base, f->object, f->object_bytes);
}

static void print_op(FILE *out, int number, const op *o) {
  fprintf(out, " %%%d %s %s", number, opcode_name(o->code), scalar_name(o->type));
  if (o->value || !opcode_is_arithmetic(o->code))
    fprintf(out, " %ld", o->value);
  int count = OP_ARGUMENTS;
  while (count && o->arg[count - 1] == NO_OP)
    count--;
  for (int i = 0; i < count; i++)
    print_operand(out, o->arg[i]);
  if (o->guard != NO_OP)
    fprintf(out, " if %%%d", o->guard);
  fputc('\n', out);
}

static void print_ref(FILE *out, const nest *n, const memref *ref) {
  fprintf(out, " @%d line %d", ref->array, ref->line);
  print_flag(out, ref->scattered, "scattered");
  if (ref->reduces)
    fprintf(out, " reduces %s", opcode_name(ref->reduction));
  print_affines(out, "at", ref->subscripts, n->arrays.at[ref->array].rank);
  print_affines(out, "where", ref->conditions.at, ref->conditions.count);
  fputc('\n', out);
}

static void print_statement(FILE *out, const nest *n, const statement *s, int indent) {
  fprintf(out, "%*sstatement line %d", indent, "", s->line);
  print_flag(out, s->thin, "thin");
  print_flag(out, s->skippable, "skippable");
  print_affines(out, "where", s->domain.at, s->domain.count);
  print_affines(out, "indices", s->indices.at, s->indices.count);
  fputc('\n', out);
  for (int i = 0; i < s->refs.count; i++) {
    fprintf(out, "%*sref %d", indent + 2, "", i);
    print_ref(out, n, &s->refs.at[i]);
  }
  for (int i = 0; i < s->ops.count; i++) {
    fprintf(out, "%*sop", indent + 2, "");
    print_op(out, i, &s->ops.at[i]);
  }
  if (s->expects)
    fprintf(out, "%*sexpect %%%d\n", indent + 2, "", s->expects - 1);
}

static void print_body(FILE *out, const nest *n, const node *parent, int indent) {
  EACH (child, parent->body) {
    if ((*child)->statement) {
      print_statement(out, n, (*child)->statement, indent);
      continue;
    }
    fprintf(out, "%*sloop", indent, "");
    print_name(out, (*child)->name);
    fprintf(out, " v%d line %d\n", (*child)->counter, (*child)->line);
    print_body(out, n, *child, indent + 2);
    fprintf(out, "%*send\n", indent, "");
  }
}

static void print_variable(FILE *out, int number, const nest_variable *v) {
  fprintf(out, "variable v%d %s", number, variable_kind_words[v->kind]);
  if (v->kind == VARIABLE_PARAMETER)
    print_operand(out, v->invariant);
  if (v->divisor) {
    print_affine(out, &v->numerator);
    fprintf(out, " / %ld", v->divisor);
  }
  fputc('\n', out);
}

/* Planning leaves tile counters and locals behind, after those that the tree has a use for. */
static int variables_to_print(nest *n, const node *root) {
  int count = n->variables.count;
  while (n->variables.at[count - 1].kind == VARIABLE_COUNTER && n->variables.at[count - 1].divisor)
    count--;
  node_list loops = tree_loops(n, root);
  EACH (loop, loops)
    count = (int)greater(count, (*loop)->counter + 1);
  return count;
}

static int arrays_to_print(nest *n, const node *root) {
  int count = n->arrays.count;
  while (count && n->arrays.at[count - 1].kind == ARRAY_LOCAL)
    count--;
  node_list leaves = tree_statements(n, root);
  EACH (leaf, leaves)
    EACH (ref, (*leaf)->statement->refs)
      count = (int)greater(count, ref->array + 1);
  return count;
}

static void print_values(FILE *out, const nest *n) {
  for (int i = 0; i < n->inputs.count; i++)
    fprintf(out, "input %d %s\n", i, scalar_name(n->inputs.at[i]));
  for (int i = 0; i < n->functions.count; i++) {
    const math_function *f = &n->functions.at[i];
    fprintf(out, "function %d", i);
    print_name(out, f->name);
    fprintf(out, " %d%s\n", f->id, f->sets_errno ? " errno" : "");
  }
  for (int i = 0; i < n->invariants.ops.count; i++) {
    fputs("invariant", out);
    print_op(out, i, &n->invariants.ops.at[i]);
  }
}

static void print_array(FILE *out, const nest *n, int number) {
  const nest_array *a = &n->arrays.at[number];
  fprintf(out, "array @%d", number);
  print_name(out, a->name);
  fprintf(out, " %s", array_kind_words[a->kind]);
  if (a->kind == ARRAY_LOCAL) {
    fprintf(out, " %s rank %d", scalar_name(a->type), a->rank);
    EACH (v, n->variables)
      if (v->flag == number + 1)
        fprintf(out, " stops v%d", (int)(v - n->variables.at));
    fputc('\n', out);
    return;
  }
  if (a->kind == ARRAY_MEMORY)
    print_operand(out, a->base);
  print_flag(out, a->written, "written");
  print_flag(out, a->dies, "dies");
  if (a->contents.count)
    fprintf(out, " holds %d", a->contents.count);
  EACH (byte, a->contents)
    fprintf(out, " %d", *byte);
  print_facts(out, &a->facts);
  fputs(" strides", out);
  for (int d = 0; d < a->rank; d++) {
    fprintf(out, " %ld", a->strides[d].bytes);
    if (a->strides[d].invariant != NO_OP)
      fprintf(out, " * %%%d", a->strides[d].invariant);
  }
  fputc('\n', out);
}

static void print_needs(FILE *out, const nest *n) {
  EACH (load, n->hoisted) {
    fprintf(out, "hoisted %%%d", load->invariant);
    print_flag(out, load->safe, "safe");
    if (load->awaits)
      fprintf(out, " awaits %d", load->awaits);
    print_facts(out, &load->facts);
    print_affines(out, "where", load->where.at, load->where.count);
    fputc('\n', out);
  }
  EACH (a, n->assumptions) {
    fprintf(out, "assume %ld %ld", a->low, a->high);
    EACH (term, a->terms) {
      print_affine(out, &term->value);
      if (term->invariant != NO_OP)
        fprintf(out, " * %%%d", term->invariant);
    }
    print_affines(out, "where", a->where.at, a->where.count);
    fputc('\n', out);
  }
}

static void print_directions(FILE *out, const nest *n) {
  EACH (claim, n->independences) {
    fprintf(out, "independent v%d", claim->counter);
    if (claim->array != NO_OP)
      fprintf(out, " in @%d", claim->array);
    fputc('\n', out);
  }
  EACH (s, n->sections)
    fprintf(out, "section line %d line %d followers %ld\n", s->first, s->last, s->followers);
}

const char *nest_text(nest *n, const node *root) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  fprintf(out, "nest %d%s\n", NEST_TEXT_VERSION, n->trapping_math ? " trapping" : "");
  print_values(out, n);
  for (int i = n->probe + 1, count = variables_to_print(n, root); i < count; i++)
    print_variable(out, i, &n->variables.at[i]);
  for (int i = 0, count = arrays_to_print(n, root); i < count; i++)
    print_array(out, n, i);
  print_needs(out, n);
  print_directions(out, n);
  print_body(out, n, root, 0);
  if (n->premises) {
    fputs("premises\n", out);
    print_body(out, n, n->premises, 0);
  }
  fclose(out);
  const char *kept = arena_copy(n->arena, text, size + 1);
  free(text);
  return kept;
}
