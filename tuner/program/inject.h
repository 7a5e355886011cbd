/* Gets the plugin into a build that knows nothing of it. GCC looks for a `specs` file along
   LIBRARY_PATH; the tuner's makes the driver start its tools through wrap.c. */
#ifndef CMIC_TUNER_INJECT_H
#define CMIC_TUNER_INJECT_H

#include "tuner/workspace.h"

/* The environment for such builds, or NULL. `folder` and `journal` are described in wrap.h. */
char **inject_environment(const workspace *w, const char *folder, const char *journal,
                          GError **error);

#endif
