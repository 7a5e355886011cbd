/* Small operations on files and folders. */
#ifndef CMIC_TUNER_FILES_H
#define CMIC_TUNER_FILES_H

#include "tuner/support/error.h"

/* The sorted paths of the entries whose names end in `suffix`; none if there is no such folder. */
char **files_list(const char *folder, const char *suffix);

/* Removes a file or a whole folder. It does not follow symbolic links. */
void files_remove(const char *path);

/* Leaves an empty folder at `path`. */
bool files_reset_folder(const char *path, GError **error);

/* Fails if the disk is as good as full, where other programs fail in ways that hide the cause. */
bool files_check_room(const char *folder, GError **error);

/* Replaces `to` at once by a copy of `from`, with its permissions. */
bool files_copy(const char *from, const char *to, GError **error);

/* Writes a result into a file. It goes to standard output if there is no path, or if the file
   cannot be written, so that the work was not in vain. */
bool files_deliver(const char *path, const char *text, GError **error);

/* A list of strings as a file, each ended by a zero byte. A missing file is an empty list. */
bool files_append_string(const char *path, const char *text, GError **error);
char **files_read_strings(const char *path);

#endif
