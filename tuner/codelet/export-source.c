/* An exported codelet: the printed program, tables that describe the captured call, and a main. */
#include "tuner/codelet/export.h"

#include "kernel/print.h"

#include <inttypes.h>

static const char introduction[] =
    "\n\n   Build it with `gcc -O2 FILE.c -lm`. It loads the memory of a real call from its "
    "argument "
    "or from\n   DATA, times the kernel, and compares the result with the untransformed nest's. "
    "Without that file\n   it runs on zeros. */\n";

static const char harness[] =
    "\nstatic double now(void) {\n"
    "  struct timespec t;\n"
    "  clock_gettime(CLOCK_MONOTONIC, &t);\n"
    "  return t.tv_sec + 1e-9 * t.tv_nsec;\n"
    "}\n\n"
    "static void read_at(FILE *data, u64 place, void *to, u64 bytes) {\n"
    "  if (!data)\n"
    "    memset(to, 0, bytes);\n"
    "  else if (fseek(data, place, SEEK_SET) != 0 || fread(to, 1, bytes, data) != bytes)\n"
    "    exit((fputs(\"the data is not this codelet's\\n\", stderr), 2));\n"
    "}\n\n"
    "static void load(FILE *data) {\n"
    "  for (const struct piece *p = pieces; p->bytes; p++)\n"
    "    read_at(data, p->before, (void *)p->address, p->bytes);\n"
    "  for (const struct size *s = sizes; s->bytes; s++)\n"
    "    memcpy((void *)s->address, &s->value, s->bytes);\n"
    "}\n\n"
    "static u64 count_differences(FILE *data) {\n"
    "  u64 count = 0;\n"
    "  for (const struct piece *p = pieces; p->bytes; p++) {\n"
    "    char *wanted = malloc(p->bytes);\n"
    "    read_at(data, p->after, wanted, p->bytes);\n"
    "    for (u64 at = 0; at < p->bytes; at++) {\n"
    "      bool differs = wanted[at] != ((char *)p->address)[at];\n"
    "      for (const struct range *d = dead; differs && d->bytes; d++)\n"
    "        differs = p->address + at - d->address >= d->bytes;\n"
    "      count += differs;\n"
    "    }\n"
    "    free(wanted);\n"
    "  }\n"
    "  return count;\n"
    "}\n\n"
    "/* The memory must be where it was in the program. A new process has other places free. */\n"
    "static void reserve(char **argv) {\n"
    "  for (const struct range *r = regions; r->bytes; r++) {\n"
    "    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;\n"
    "    void *wanted = (void *)r->address;\n"
    "    if (mmap(wanted, r->bytes, PROT_READ | PROT_WRITE, flags, -1, 0) == wanted)\n"
    "      continue;\n"
    "    if (!getenv(\"CODELET_MOVED\") && setenv(\"CODELET_MOVED\", \"\", 1) == 0)\n"
    "      execv(\"/proc/self/exe\", argv);\n"
    "    exit((perror(\"the captured addresses are in use; build with -fPIE -pie\"), 2));\n"
    "  }\n"
    "}\n\n"
    "int main(int argc, char **argv) {\n"
    "  reserve(argv);\n"
    "  FILE *data = fopen(argc > 1 ? argv[1] : DATA, \"rb\");\n"
    "  if (!data)\n"
    "    perror(argc > 1 ? argv[1] : DATA);\n"
    "  if (!data && (argc > 1 || NEEDS_DATA))\n"
    "    return 2;\n"
    "#ifdef __SSE__\n"
    "  __builtin_ia32_ldmxcsr(FLOAT_CONTROL);\n"
    "#endif\n"
    "  double least = 1e99, end = now() + 0.2;\n"
    "  for (int call = 0; call < 2 || now() < end; call++) {\n"
    "    load(data);\n"
    "    double start = now();\n"
    "    if (!nest(inputs))\n"
    "      return fputs(\"the guard refuses this call on this processor\\n\", stderr), 2;\n"
    "    double seconds = now() - start;\n"
    "    least = seconds < least ? seconds : least;\n"
    "  }\n"
    "  u64 differences = data ? count_differences(data) : 0;\n"
    "  printf(\"%.3g seconds a call; \", least);\n"
    "  if (differences)\n"
    "    printf(\"%lu bytes differ%s\\n\", differences, REASSOCIATES ? \", as sums are reordered\" "
    ": "
    "\"\");\n"
    "  else\n"
    "    puts(data ? \"same results\" : \"on zeros\");\n"
    "  return differences && !REASSOCIATES;\n"
    "}\n";

static void print_ranges(FILE *out, const char *name, const snapshot_range *all, int count) {
  fprintf(out, "static const struct range %s[] = {\n", name);
  for (const snapshot_range *r = all; r < all + count; r++)
    if (r->bytes)
      fprintf(out, "  {%#" PRIx64 ", %" PRIu64 "},\n", r->address, r->bytes);
  fputs("  {0, 0}};\n", out);
}

static bool follows(const snapshot_piece *a, const snapshot_piece *b) {
  return b->range.address == a->range.address + a->range.bytes &&
         b->before == a->before + a->range.bytes && b->after == a->after + a->range.bytes;
}

static void print_pieces(FILE *out, const snapshot *s) {
  fputs("static const struct piece { u64 address, bytes, before, after; } pieces[] = {\n", out);
  for (const snapshot_piece *p = s->pieces, *end = p + s->call->piece_count; p < end;) {
    snapshot_piece run = *p++;
    while (p < end && follows(&run, p))
      run.range.bytes += p++->range.bytes;
    fprintf(out, "  {%#" PRIx64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 "},\n", run.range.address,
            run.range.bytes, run.before, run.after);
  }
  fputs("  {0, 0, 0, 0}};\n", out);
}

static bool is_captured(const snapshot *s, uint64_t address) {
  for (int i = 0; i < s->call->region_count; i++)
    if (address - s->regions[i].address < s->regions[i].bytes)
      return true;
  return false;
}

/* What the nest loads before its loops, so that it runs as long on zeros. */
static void print_sizes(FILE *out, const nest *n, const snapshot *s) {
  const snapshot_header *call = s->call;
  fputs("static const struct size { u64 address, bytes, value; } sizes[] = {\n", out);
  for (int i = 0; i < call->value_count; i++)
    if (is_captured(s, call->places[i].address) && call->values[i])
      fprintf(out, "  {%#" PRIx64 ", %d, %#lx},\n", call->places[i].address, call->places[i].bytes,
              call->values[i]);
  fputs("  {0, 0, 0}};\nstatic const u64 inputs[] = {", out);
  for (int i = 0; i < n->inputs.count; i++)
    fprintf(out, "%#" PRIx64 ", ", call->inputs[i]);
  fputs("0};\n", out);
}

/* Zeros are no pointers to rows, and may be no valid indices. */
static bool needs_data(const node *t) {
  bool needs = false;
  EACH (child, t->body)
    needs |= needs_data(*child);
  if (t->statement)
    EACH (o, t->statement->ops)
      needs |= opcode_is_memory(o->code) && o->arg[0] != NO_OP;
  return needs;
}

static void print_call(FILE *out, const nest *n, const snapshot *s, const char *data) {
  g_autofree char *absolute = g_canonicalize_filename(data, NULL);
  g_autofree char *escaped = g_strescape(absolute, NULL);
  fputs("\n/* The captured call. */\n\n#include <stdio.h>\n#include <stdlib.h>\n"
        "#include <string.h>\n#include <time.h>\n#include <unistd.h>\n\n",
        out);
  fprintf(
      out,
      "#define DATA \"%s\"\nenum { NEEDS_DATA = %d, REASSOCIATES = %d, FLOAT_CONTROL = %#" PRIx64
      " };\n\nstruct range { u64 address, bytes; };\n",
      escaped, needs_data(n->root), s->call->reassociates, s->call->control);
  print_ranges(out, "regions", s->regions, s->call->region_count);
  print_ranges(out, "dead", s->dead, s->call->dead_count);
  print_pieces(out, s);
  print_sizes(out, n, s);
}

static bool write_private(const char *path, const char *bytes, size_t count, GError **error) {
  remove(path); /* or the new file would get the old one's permissions */
  return g_file_set_contents_full(path, bytes, (gssize)count, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                  error);
}

bool export_write(const program *code, const char *title, const char *snapshot_path,
                  const char *path, const char *data, GError **error) {
  g_auto(snapshot) s = {0};
  if (!snapshot_open(&s, snapshot_path, error))
    return false;
  g_autofree char *text = NULL, *comment = g_strdelimit(g_strdup(title), "/", '|');
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  fprintf(out, "/* %s%s#define _DEFAULT_SOURCE 1\n", comment, introduction);
  const char *wrong = program_print(out, code);
  print_call(out, code->guard->nest, &s, data);
  fputs(harness, out);
  fclose(out);
  if (wrong)
    return error_set(error, ERROR_FATAL, "%s: %s", path, wrong);
  return write_private(data, g_mapped_file_get_contents(s.file), s.call->tables, error) &&
         write_private(path, text, size, error);
}
