#include "gcc/gcc-common.h"

#include "gcc/depend.h"
#include "gcc/plugin.h"

extern "C" {
#include "recipe/file.h"
#include "recipe/text.h"
}

#include <dlfcn.h>

/* Each of these exists in only some of cc1, cc1plus, f951 and lto1. */
#define WEAK __attribute__((weak))
extern cpp_reader *parse_in WEAK;
mkdeps *cpp_get_deps(cpp_reader *) WEAK;                          // NOLINT(*-redundant-declaration)
void cpp_change_file(cpp_reader *, lc_reason, const char *) WEAK; // NOLINT(*-redundant-declaration)
cpp_options *cpp_get_options(cpp_reader *) WEAK;                  // NOLINT(*-redundant-declaration)
void deps_add_dep(mkdeps *, const char *) WEAK;
bool gfc_cpp_makedep() WEAK;
void gfc_cpp_add_dep(const char *, bool) WEAK;

/* ccache finds its inputs in the line markers of preprocessed text. It watches each file named
   there, and when one changes it compares the text itself: so one marker names the file, and a
   second holds the hash of its contents. The front end goes on to set the file name anew. */
static void mark_input(const char *path) {
  arena *a = arena_new();
  char *bytes;
  size_t length;
  if (!file_read(a, path, INT_MAX - 1, &bytes, &length)) {
    const char *hash = arena_printf(a, "<cmic %s>", text_hash(a, bytes, length));
    cpp_change_file(parse_in, LC_RENAME, ggc_strdup(path));
    cpp_change_file(parse_in, LC_RENAME, ggc_strdup(hash));
  }
  arena_free(a);
}

static std::vector<const char *> named_files() {
  std::vector<const char *> paths;
  for (const char *path : {cmic_settings->params_path, cmic_settings->machine_path})
    if (path)
      paths.push_back(path);
  return paths;
}

static void start_c_unit(void *, void *) {
  if (mkdeps *deps = cpp_get_deps(parse_in))
    for (const char *path : named_files())
      deps_add_dep(deps, path);
  if (!flag_preprocess_only || cpp_get_options(parse_in)->preprocessed)
    return;
  Dl_info bridge;
  if (dladdr(reinterpret_cast<void *>(start_c_unit), &bridge))
    mark_input(bridge.dli_fname);
  for (const char *path : named_files())
    mark_input(path);
}

static void start_fortran_unit(void *, void *) {
  if (gfc_cpp_makedep())
    for (const char *path : named_files())
      gfc_cpp_add_dep(path, false);
}

void depend_register(const char *plugin_name) {
  /* Of the events in C and C++, only this one also happens under -E and -M. */
  register_callback(plugin_name, PLUGIN_PRAGMAS, start_c_unit, nullptr);
  if (gfc_cpp_add_dep)
    register_callback(plugin_name, PLUGIN_START_UNIT, start_fortran_unit, nullptr);
}
