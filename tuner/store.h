/* The measurements, in SQLite. Each is on disk when store_put returns. */
#ifndef CMIC_TUNER_STORE_H
#define CMIC_TUNER_STORE_H

#include "base/arena.h"
#include "tuner/support/error.h"

enum { STORE_VERSION = 1 };

typedef struct store store;

typedef struct {
  const char *recipe, *why;
} failure;

typedef LIST(failure) failures;

store *store_open(const char *path, GError **error);
void store_close(store *s);

/* Says what a nest's times depend on, and discards those that were taken under something else.
   Adds their number to `discarded`. */
bool store_set_context(store *s, const char *nest, const char *context, int *discarded,
                       GError **error);

/* Records a time, or else `why` the recipe failed. A recipe that is already there stays as it is.
 */
bool store_put(store *s, const char *nest, const char *recipe, double seconds, const char *why,
               GError **error);

/* Returns false if the recipe was not measured. The time of a failure is infinite. */
bool store_get(store *s, const char *nest, const char *recipe, double *seconds);

failures store_failures(store *s, arena *a, const char *nest);

#endif
