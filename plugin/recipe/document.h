/* Files in libconfig's syntax, as people save them. Both functions return NULL, or a message that
   starts with the path. */
#ifndef CMIC_RECIPE_DOCUMENT_H
#define CMIC_RECIPE_DOCUMENT_H

#include "base/arena.h"

#include <libconfig.h>

/* `what` names the kind of file, for messages. */
const char *document_read(arena *a, const char *path, const char *what, size_t limit, char **text);

/* Replaces `text` by what libconfig was given. */
const char *document_parse(arena *a, const char *path, const char **text, config_t *config);

/* The member of that name in any letter case, or NULL. */
const config_setting_t *document_member(const config_setting_t *group, const char *name);

#endif
