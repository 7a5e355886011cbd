/* Makes a build tool compile again, without touching sources or removing anything: binary files
   get a time in 1970. */
#ifndef CMIC_TUNER_OUTDATE_H
#define CMIC_TUNER_OUTDATE_H

#include "tuner/support/error.h"

/* The files that were outdated, with the times that they had. */
typedef GHashTable outdated;

outdated *outdated_new(void);

/* Does nothing unless `path` is a regular file. */
void outdate_file(outdated *o, const char *path);

/* The objects, libraries and programs in the folders where `command` seems to build: the current
   one and those that it names, if they hold a makefile or the like. With `anywhere`, the current
   folder needs none. */
void outdate_build(outdated *o, const char *command, bool anywhere);

/* Gives the files that were not rebuilt their times back, if those are earlier than `before` or
   that is NULL. Frees `o`. */
void outdate_undo(outdated *o, const struct timespec *before);

bool outdate_is_earlier(struct timespec a, struct timespec b);

#endif
