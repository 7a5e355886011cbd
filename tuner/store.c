#include "tuner/store.h"

#include <math.h>
#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

enum { READER_PATIENCE_MS = 30000 };

struct store {
  sqlite3 *database;
  char *path;
};

static const char schema[] =
    "CREATE TABLE contexts (nest TEXT PRIMARY KEY, context TEXT NOT NULL);"
    "CREATE TABLE measurements (nest TEXT, recipe TEXT, failure TEXT, seconds REAL,"
    "  PRIMARY KEY (nest, recipe));";

static bool refuse(const store *s, GError **error) {
  int code = sqlite3_errcode(s->database);
  bool damaged = code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR;
  return error_set(error, ERROR_FATAL, "%s: %s%s", s->path, sqlite3_errmsg(s->database),
                   damaged ? "; delete it to start afresh" : "");
}

/* A statement whose parameters are the texts, up to the first NULL. */
G_GNUC_NULL_TERMINATED static sqlite3_stmt *prepare(const store *s, const char *sql, ...) {
  sqlite3_stmt *statement = NULL;
  va_list texts;
  va_start(texts, sql);
  sqlite3_prepare_v2(s->database, sql, -1, &statement, NULL);
  const char *text;
  for (int i = 1; statement && (text = va_arg(texts, const char *)); i++)
    sqlite3_bind_text(statement, i, text, -1, SQLITE_STATIC);
  va_end(texts);
  return statement;
}

/* Runs a statement and frees it. */
static bool execute(const store *s, sqlite3_stmt *statement, GError **error) {
  bool done = (statement && sqlite3_step(statement) == SQLITE_DONE) || refuse(s, error);
  sqlite3_finalize(statement);
  return done;
}

static bool check_version(const store *s, GError **error) {
  g_autoptr(sqlite3_stmt) query = prepare(s, "PRAGMA user_version", NULL);
  if (!query || sqlite3_step(query) != SQLITE_ROW)
    return refuse(s, error);
  int version = sqlite3_column_int(query, 0);
  sqlite3_reset(query);
  if (version != 0)
    return version == STORE_VERSION ||
           error_set(error, ERROR_FATAL,
                     "%s has format version %d, and this tuner reads %d; delete it to start afresh",
                     s->path, version, STORE_VERSION);
  g_autofree char *sql =
      g_strdup_printf("BEGIN; %s PRAGMA user_version = %d; COMMIT;", schema, STORE_VERSION);
  return sqlite3_exec(s->database, sql, NULL, NULL, NULL) == SQLITE_OK || refuse(s, error);
}

store *store_open(const char *path, GError **error) {
  store *s = g_new0(store, 1);
  s->path = g_strdup(path);
  /* Someone may be looking at the measurements. */
  if (((sqlite3_open(path, &s->database) == SQLITE_OK &&
        sqlite3_busy_timeout(s->database, READER_PATIENCE_MS) == SQLITE_OK) ||
       refuse(s, error)) &&
      check_version(s, error))
    return s;
  store_close(s);
  return NULL;
}

void store_close(store *s) {
  sqlite3_close(s->database);
  g_free(s->path);
  g_free(s);
}

bool store_set_context(store *s, const char *nest, const char *context, int *discarded,
                       GError **error) {
  const char *discard = "DELETE FROM measurements WHERE nest = ?1 AND NOT EXISTS"
                        " (SELECT * FROM contexts WHERE nest = ?1 AND context = ?2)";
  if (!execute(s, prepare(s, discard, nest, context, NULL), error))
    return false;
  *discarded += sqlite3_changes(s->database);
  return execute(s, prepare(s, "REPLACE INTO contexts VALUES (?, ?)", nest, context, NULL), error);
}

bool store_put(store *s, const char *nest, const char *recipe, double seconds, const char *why,
               GError **error) {
  sqlite3_stmt *insert =
      prepare(s, "INSERT OR IGNORE INTO measurements VALUES (?, ?, ?, ?)", nest, recipe, why, NULL);
  if (insert && !why)
    sqlite3_bind_double(insert, sqlite3_bind_parameter_count(insert), seconds);
  return execute(s, insert, error);
}

bool store_get(store *s, const char *nest, const char *recipe, double *seconds) {
  g_autoptr(sqlite3_stmt) query = prepare(
      s, "SELECT seconds FROM measurements WHERE nest = ? AND recipe = ?", nest, recipe, NULL);
  if (!query || sqlite3_step(query) != SQLITE_ROW)
    return false;
  *seconds =
      sqlite3_column_type(query, 0) == SQLITE_NULL ? INFINITY : sqlite3_column_double(query, 0);
  return true;
}

failures store_failures(store *s, arena *a, const char *nest) {
  failures found = {0};
  g_autoptr(sqlite3_stmt) query = prepare(
      s,
      "SELECT recipe, failure FROM measurements WHERE nest = ? AND failure NOTNULL ORDER BY rowid",
      nest, NULL);
  while (query && sqlite3_step(query) == SQLITE_ROW)
    PUSH(a, found,
         (failure){arena_printf(a, "%s", (const char *)sqlite3_column_text(query, 0)),
                   arena_printf(a, "%s", (const char *)sqlite3_column_text(query, 1))});
  return found;
}
