/* cmic.so, the file that users name. It opens the bridge that was built for the running GCC and
   hands over to it. It uses nothing from GCC, so every version can load it. */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BRIDGE_PREFIX "bridge-"
#define BRIDGE_SUFFIX ".so"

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

static void report_no_bridge(const char *folder, const char *running) {
  char pattern[2 * PATH_MAX];
  int skip = snprintf(pattern, sizeof pattern, "%s/" BRIDGE_PREFIX "*", folder) - 1;
  glob_t found = {0};
  glob(pattern, 0, NULL, &found);
  fprintf(stderr, "cmic: note: loops are not optimised: this is GCC %s, and %s has a bridge for ",
          running, folder);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    const char *version = found.gl_pathv[i] + skip;
    fprintf(stderr, "%sGCC %.*s", i ? ", " : "", (int)(strlen(version) - strlen(BRIDGE_SUFFIX)),
            version);
  }
  fprintf(stderr, "%s; configure cmic with TARGET_GCC set to this compiler and install it again\n",
          found.gl_pathc ? " only" : "no version");
  globfree(&found);
}

int plugin_init(void *info, gcc_version *version) {
  char buffer[PATH_MAX], path[2 * PATH_MAX];
  const char *folder = private_folder(buffer);
  snprintf(path, sizeof path, "%s/" BRIDGE_PREFIX "%s" BRIDGE_SUFFIX, folder, version->basever);
  if (access(path, F_OK) != 0) {
    report_no_bridge(folder, version->basever);
    return 0;
  }
  void *bridge = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  init_function *init = bridge ? (init_function *)dlsym(bridge, "plugin_init") : NULL;
  if (!init) {
    fprintf(stderr, "cmic: note: loops are not optimised: %s\n", dlerror());
    return 0;
  }
  return init(info, version);
}
