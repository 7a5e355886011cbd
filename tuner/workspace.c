#include "tuner/workspace.h"

#include "tuner/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <unistd.h>

/* Beside the program, as in a build folder or a moved installation; else where configure said. */
static bool find_plugin(workspace *w, GError **error) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", error);
  if (!self)
    return false;
  g_autofree char *beside = g_canonicalize_filename("../../lib", self);
  const char *folders[] = {beside, CMIC_LIBDIR};
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
    w->plugin = arena_printf(w->arena, "%s/cmic.so", folders[i]);
    char real[PATH_MAX]; /* the private files are beside the plugin itself, and not a link to it */
    if (realpath(w->plugin, real)) {
      w->private_folder = arena_printf(w->arena, "%s/cmic", dirname(real));
      return true;
    }
  }
  return error_set(error, ERROR_FATAL, "cmic.so is in neither %s nor %s: install cmic again",
                   folders[0], folders[1]);
}

static bool take_lock(workspace *w, GError **error) {
  const char *path = arena_printf(w->arena, "%s/lock", w->folder);
  if (g_mkdir_with_parents(w->folder, 0777) != 0 ||
      (w->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
    return error_set(error, ERROR_FATAL, "cannot create %s: %s", w->folder, g_strerror(errno));
  if (flock(w->lock, LOCK_EX | LOCK_NB) == 0)
    return true;
  if (errno == EWOULDBLOCK)
    return error_set(error, ERROR_FATAL, "another cmic-tuner is already running in this folder");
  return error_set(error, ERROR_FATAL, "cannot lock %s: %s", path, g_strerror(errno));
}

bool workspace_open(workspace *w, GError **error) {
  g_autofree char *folder = g_canonicalize_filename(WORKSPACE_FOLDER, NULL);
  *w = (workspace){.arena = arena_new(), .lock = -1};
  w->folder = arena_printf(w->arena, "%s", folder);
  if (!find_plugin(w, error) || !take_lock(w, error))
    return false;
  /* The name is new each time, because the commands of a killed tuner may still be writing. */
  const char *all_scratch = arena_printf(w->arena, "%s/scratch", folder);
  files_remove(all_scratch);
  w->scratch = arena_printf(w->arena, "%s/%d", all_scratch, getpid());
  return files_reset_folder(w->scratch, error) &&
         g_file_set_contents_full(arena_printf(w->arena, "%s/.gitignore", folder), "*\n", -1,
                                  G_FILE_SET_CONTENTS_NONE, 0666, error);
}

void workspace_close(workspace *w) {
  if (!w->arena)
    return;
  if (w->scratch)
    files_remove(w->scratch);
  if (w->lock >= 0)
    close(w->lock);
  arena_free(w->arena);
}

const char *workspace_scratch(const workspace *w, const char *name) {
  return arena_printf(w->arena, "%s/%s", w->scratch, name);
}
