#include "tuner/context.h"

#include "tuner/profile/hardware.h"
#include "tuner/program/transcript.h"
#include "tuner/support/files.h"

static void add_text(GChecksum *sum, const char *text) {
  g_checksum_update(sum, (const guchar *)(text ?: ""), (gssize)strlen(text ?: "") + 1);
}

static void add_number(GChecksum *sum, guint64 number) {
  g_checksum_update(sum, (const guchar *)&number, sizeof number);
}

static void add_plugin(GChecksum *sum, const workspace *w) {
  g_auto(GStrv) paths = files_list(w->private_folder, ".so");
  for (char **path = paths; *path; path++) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(*path, FALSE, NULL);
    if (file)
      g_checksum_update(sum, (const guchar *)g_mapped_file_get_contents(file),
                        (gssize)g_mapped_file_get_length(file));
  }
}

static const char *installation_hash(const workspace *w) {
  static GChecksum *sum;
  if (!sum) {
    sum = g_checksum_new(G_CHECKSUM_MD5);
    add_text(sum, hardware_identity());
    add_plugin(sum, w);
  }
  return g_checksum_get_string(sum);
}

char *context_of(const session *s, const description *nest, bool is_captured) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
  guint64 traits = 0; /* a sum, since a parallel build lists them in any order */
  EACH (trait, nest->traits)
    traits += g_str_hash(*trait);
  add_number(sum, traits);
  add_text(sum, nest->fingerprint);
  add_text(sum, installation_hash(s->workspace));
  add_number(sum, is_captured);
  add_text(sum, is_captured ? s->options->launcher : s->options->check);
  for (guint i = 0; i < s->expectations->len; i++) {
    add_text(sum, s->options->runs[i]);
    add_number(sum, expectation_hash(s->expectations->pdata[i]));
  }
  return g_strdup(g_checksum_get_string(sum));
}
