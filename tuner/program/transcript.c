#include "tuner/program/transcript.h"

/* Any further lines share the last one's hash. */
enum { MOST_LINES = 1 << 20 };

static const guint64 fnv_basis = 14695981039346656037U, fnv_prime = 1099511628211U;

struct expectation {
  transcript *original, *usual;
  GPtrArray *allowed; /* transcripts, those two among them */
  bool *varies;       /* for each line of `usual` */
  bool any_varies, length_varies;
};

static guint64 line_at(const transcript *t, guint index) {
  return index < t->len ? g_array_index(t, guint64, index) : 0;
}

transcript *transcript_read(const char *path, GError **error) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
  if (!file)
    return NULL;
  transcript *t = g_array_new(FALSE, FALSE, sizeof(guint64));
  const char *bytes = g_mapped_file_get_contents(file);
  size_t size = g_mapped_file_get_length(file);
  guint64 hash = fnv_basis;
  for (size_t i = 0; i < size; i++) {
    hash = (hash ^ (unsigned char)bytes[i]) * fnv_prime;
    if ((bytes[i] == '\n' && t->len < MOST_LINES) || i == size - 1) {
      g_array_append_val(t, hash);
      hash = fnv_basis;
    }
  }
  return t;
}

expectation *expectation_new(transcript *original, transcript *with_default) {
  expectation *e = g_new0(expectation, 1);
  e->original = g_array_ref(original);
  e->usual = g_array_ref(with_default);
  e->allowed = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  g_ptr_array_add(e->allowed, e->original);
  g_ptr_array_add(e->allowed, e->usual);
  e->varies = g_new0(bool, with_default->len + 1);
  return e;
}

void expectation_free(expectation *e) {
  g_ptr_array_unref(e->allowed);
  g_free(e->varies);
  g_free(e);
}

static bool counts(const expectation *e, guint index) {
  if (e->length_varies || e->varies[index])
    return false;
  return !e->any_varies || line_at(e->usual, index) == line_at(e->original, index);
}

guint expectation_counted_lines(const expectation *e) {
  guint count = 0;
  for (guint i = 0; i < e->usual->len; i++)
    count += counts(e, i);
  return count;
}

bool expectation_learn(expectation *e, const transcript *with_default) {
  guint before = expectation_counted_lines(e) + !e->length_varies;
  e->length_varies |= with_default->len != e->usual->len;
  for (guint i = 0; i < e->usual->len; i++)
    if (line_at(with_default, i) != line_at(e->usual, i))
      e->varies[i] = e->any_varies = true;
  return expectation_counted_lines(e) + !e->length_varies < before;
}

static bool is_allowed(const expectation *e, const transcript *t, guint index) {
  for (guint i = 0; i < e->allowed->len; i++)
    if (line_at(t, index) == line_at(e->allowed->pdata[i], index))
      return true;
  return false;
}

guint expectation_first_mismatch(const expectation *e, const transcript *t) {
  for (guint i = 0; i <= e->usual->len; i++)
    if (counts(e, i) && !is_allowed(e, t, i))
      return i + 1;
  return 0;
}

bool expectation_allow(expectation *e, transcript *other) {
  if (!expectation_first_mismatch(e, other))
    return false;
  g_ptr_array_add(e->allowed, g_array_ref(other));
  return true;
}

bool expectation_differs_from_original(const expectation *e) {
  for (guint i = 0; i <= e->usual->len; i++)
    if (counts(e, i) && line_at(e->usual, i) != line_at(e->original, i))
      return true;
  return false;
}

guint64 expectation_hash(const expectation *e) {
  guint64 hash = fnv_basis;
  for (guint i = 0; i < e->usual->len; i++)
    if (counts(e, i))
      hash = (hash ^ line_at(e->usual, i)) * fnv_prime;
  return hash;
}
