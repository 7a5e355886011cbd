/* cmic.so, the file that users name. It opens the bridge that was built for the running GCC and
   hands over to it. It uses nothing from GCC, so every version can load it. */
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <gnu/lib-names.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Between these are GCC's version and its target, as in 12.2.0-x86_64-linux-gnu. */
#define BRIDGE_PREFIX "bridge-"
#define BRIDGE_SUFFIX ".so"

#define NOTE "cmic: note: loops are not optimised: "

/* GCC's plugin_gcc_version has begun with this member since plugins exist. */
typedef struct {
  const char *basever;
} gcc_version;

typedef int init_function(void *info, gcc_version *version);

int plugin_is_GPL_compatible;
init_function plugin_init;

/* The folder of private files: this file's real path without its ".so". */
static const char *private_folder(char path[PATH_MAX]) {
  Dl_info self;
  if (!dladdr((void *)private_folder, &self) || !realpath(self.dli_fname, path))
    return "cmic";
  char *name = strrchr(path, '/') + 1;
  snprintf(name, (size_t)(path + PATH_MAX - name), "cmic");
  return path;
}

/* The compiler proper is installed as TARGET/VERSION/cc1. */
static const char *running_target(char path[PATH_MAX]) {
  return realpath(program_invocation_name, path) ? basename(dirname(dirname(path))) : "unknown";
}

static void report_no_bridge(const char *folder, const char *version, const char *target) {
  char pattern[2 * PATH_MAX];
  int skip = snprintf(pattern, sizeof pattern, "%s/" BRIDGE_PREFIX "*", folder) - 1;
  glob_t found = {0};
  glob(pattern, 0, NULL, &found);
  fprintf(stderr, NOTE "this is GCC %s-%s, and %s has a bridge for ", version, target, folder);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    const char *name = found.gl_pathv[i] + skip;
    fprintf(stderr, "%sGCC %.*s", i ? ", " : "", (int)(strlen(name) - strlen(BRIDGE_SUFFIX)), name);
  }
  fprintf(stderr, "%s; configure cmic with this compiler in OTHER_GCCS and install it again\n",
          found.gl_pathc ? " only" : "no version");
  globfree(&found);
}

/* Some compilers export a part of an isl of their own, which must not be mixed with the bridge's.
 */
static bool compiler_exports_isl(const void *part_of_compiler) {
  Dl_info compiler, isl;
  return dladdr(part_of_compiler, &compiler) &&
         dladdr(dlsym(RTLD_DEFAULT, "isl_ctx_alloc"), &isl) && compiler.dli_fbase == isl.dli_fbase;
}

/* Asking for free would give the stub that the compiler has for taking its address. */
static bool allocator_is_replaced(void) {
  const char *name = "malloc_usable_size";
  return dlsym(RTLD_DEFAULT, name) != dlsym(dlopen(LIBC_SO, RTLD_LAZY), name);
}

/* Gives NULL after a note. A bridge that prefers its own libraries also bypasses a preloaded
   allocator, and could then not free what GCC allocates. */
static init_function *open_bridge(const char *path, bool own_libraries_first) {
  if (own_libraries_first && allocator_is_replaced()) {
    fputs(NOTE "this GCC has an isl of its own, and malloc is replaced; unset LD_PRELOAD\n",
          stderr);
    return NULL;
  }
  void *bridge = dlopen(path, RTLD_NOW | RTLD_LOCAL | (own_libraries_first ? RTLD_DEEPBIND : 0));
  init_function *init = bridge ? (init_function *)dlsym(bridge, "plugin_init") : NULL;
  if (!init)
    fprintf(stderr, NOTE "%s\n", dlerror());
  return init;
}

int plugin_init(void *info, gcc_version *version) {
  char own_path[PATH_MAX], compiler_path[PATH_MAX], path[3 * PATH_MAX];
  const char *folder = private_folder(own_path), *target = running_target(compiler_path);
  snprintf(path, sizeof path, "%s/" BRIDGE_PREFIX "%s-%s" BRIDGE_SUFFIX, folder, version->basever,
           target);
  if (access(path, F_OK) != 0) {
    report_no_bridge(folder, version->basever, target);
    return 0;
  }
  init_function *init = open_bridge(path, compiler_exports_isl(version));
  return init ? init(info, version) : 0;
}
