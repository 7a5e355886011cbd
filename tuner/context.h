/* Decides when stored measurements have gone stale. */
#ifndef CMIC_TUNER_CONTEXT_H
#define CMIC_TUNER_CONTEXT_H

#include "tuner/session.h"

/* A hash of what a nest's times depend on: its code and flags, the commands and what they
   reproducibly print, the plugin, the machine, and whether codelets gave them. The caller frees it.
 */
char *context_of(const session *s, const description *nest, bool is_captured);

#endif
