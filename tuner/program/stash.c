#include "tuner/program/stash.h"

#include "tuner/support/files.h"

static bool copy_all(const stash *kept, bool into_place, GError **error) {
  for (int i = 0; i < kept->modules.count; i++) {
    g_autofree char *copy = g_strdup_printf("%s/%d", kept->folder, i);
    const char *module = kept->modules.at[i];
    if (!files_copy(into_place ? copy : module, into_place ? module : copy, error))
      return false;
  }
  return true;
}

bool stash_take(const workspace *w, texts modules, stash *result, GError **error) {
  static int serial;
  *result = (stash){arena_printf(w->arena, "%s/stash-%d", w->scratch, serial++), modules};
  return files_reset_folder(result->folder, error) && copy_all(result, false, error);
}

bool stash_put_in_place(const stash *kept, GError **error) { return copy_all(kept, true, error); }

bool stash_same_modules(const stash *kept, const stash *other) {
  int found = 0;
  EACH (wanted, other->modules)
    EACH (module, kept->modules)
      found += strcmp(*module, *wanted) == 0;
  return found == other->modules.count && found == kept->modules.count;
}

void stash_remove(const stash *kept) {
  if (kept->folder)
    files_remove(kept->folder);
}
