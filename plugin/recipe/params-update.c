/* Writing the parameter file. libconfig's writer drops comments, so entries are spliced into the
   file's own text instead. */
#include "recipe/params.h"

#include "recipe/file.h"
#include "recipe/scan.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEW_FILE                                                                                   \
  "# Recipes and values for cmic's loop nests: -fplugin-arg-cmic-params=FILE\n"                    \
  "# Edit freely. The recipe \"off\" leaves a nest alone.\n"                                       \
  "version = %d;\n"

static void print_string(FILE *out, const char *name, const char *text) {
  if (!text)
    return;
  fprintf(out, "    %s = \"", name);
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    if (*c < ' ')
      fprintf(out, "\\x%02x", *c);
    else
      fprintf(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
  fputs("\";\n", out);
}

static void print_entry(arena *a, FILE *out, const params_entry *entry, const char *space) {
  fputs("{\n", out);
  print_string(out, "nest", entry->nest);
  print_string(out, "fingerprint", entry->fingerprint);
  print_string(out, "note", entry->note);
  print_string(out, "space", space);
  recipe steps = {.off = entry->recipe.off, .steps = entry->recipe.steps};
  if (entry->has_recipe)
    print_string(out, "recipe", recipe_text(a, &steps, false));
  if (entry->recipe.parameters.count) {
    fputs("    values = {", out);
    EACH (p, entry->recipe.parameters) {
      fprintf(out, " %s = %ld;", p->name, p->value);
    }
    fputs(" };\n", out);
  }
  fputs("  }", out);
}

static void copy(FILE *out, const char *from, const char *to) {
  fwrite(from, 1, (size_t)(to - from), out);
}

/* Prints the text up to the end of its last entry, and returns the rest. In a valid file the
   outermost groups are the entries, in order. */
static const char *replace_entries(arena *a, FILE *out, const params *old, const params *changes) {
  const char *at = old->text;
  EACH (entry, old->entries) {
    const char *start = scan_find(at, "{"), *end = scan_skip_group(start);
    const params_entry *change = params_find(changes, entry->nest);
    copy(out, at, change ? start : end);
    if (change)
      print_entry(a, out, change, entry->space_text);
    at = end;
  }
  return at;
}

/* Prints `rest`, which holds the end of the list of nests, with the new entries inserted. */
static void add_entries(arena *a, FILE *out, const char *rest, const params *old,
                        const params *changes) {
  const char *end = scan_find(rest, ")");
  bool first = true;
  EACH (change, changes->entries) {
    if (params_find(old, change->nest))
      continue;
    if (!first || old->entries.count)
      fputc(',', out);
    if (first)
      copy(out, rest, end);
    fputs(first && end[-1] == '\n' ? "  " : "\n  ", out);
    print_entry(a, out, change, NULL);
    first = false;
  }
  fprintf(out, "%s%s", first ? "" : "\n", first ? rest : end);
}

static const char *updated_text(arena *a, params *old, const params *changes) {
  if (!*scan_find(old->text, "("))
    old->text = arena_printf(a, "%snests = (\n);\n", old->text);
  char *buffer;
  size_t length;
  FILE *out = open_memstream(&buffer, &length);
  if (!out)
    return NULL;
  add_entries(a, out, replace_entries(a, out, old, changes), old, changes);
  const char *text = fclose(out) == 0 ? arena_copy(a, buffer, length + 1) : NULL;
  free(buffer);
  return text;
}

const char *params_update(arena *a, const char *path, const params *changes) {
  params old = {0}, check = {0};
  const char *error = NULL;
  if (access(path, F_OK) == 0)
    error = params_read(a, path, &old);
  else
    old.text = arena_printf(a, NEW_FILE, PARAMS_VERSION);
  if (error)
    return error;
  const char *text = updated_text(a, &old, changes);
  if (!text || strlen(text) > PARAMS_MAX_BYTES)
    error = strerror(text ? EFBIG : errno);
  else
    error = params_parse(a, "the new text", text, &check);
  if (!error)
    error = file_replace(a, path, text);
  return error ? arena_printf(a, "%s: cannot write the parameter file: %s", path, error) : NULL;
}
