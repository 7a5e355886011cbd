/* Where the tuner keeps its files: .cmic/ in the current folder, and its own installation. */
#ifndef CMIC_TUNER_WORKSPACE_H
#define CMIC_TUNER_WORKSPACE_H

#include "base/arena.h"
#include "tuner/support/error.h"

#define WORKSPACE_FOLDER ".cmic"

typedef struct {
  arena *arena;        /* for whatever lasts as long as the tuner runs */
  const char *folder;  /* absolute, like the other paths */
  const char *scratch; /* emptied on opening and on closing */
  const char *plugin, *private_folder;
  int lock;
} workspace;

/* Fails if another tuner works in this folder. Close it either way. */
bool workspace_open(workspace *w, GError **error);
void workspace_close(workspace *w);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(workspace, workspace_close)

/* The path of a file in the scratch folder. */
const char *workspace_scratch(const workspace *w, const char *name);

#endif
