/* What the user asked for, through the plugin's arguments and the parameter file. */
#ifndef CMIC_RECIPE_SETTINGS_H
#define CMIC_RECIPE_SETTINGS_H

#include "recipe/params.h"

/* A nest as its source names it. `name` is "file:function:position" and `key` is its hash. */
typedef struct {
  const char *name, *key, *fingerprint, *file, *function, *position;
  int line;
  const char *path; /* of its file, as the compiler was given it; or NULL */
  int last_line;
  const struct recipe *pragmas; /* what they say of it and of the loops in it; or NULL */
  bool steered_inside;          /* only loops in it have steps, or one of them is off */
  LIST(int) simd_lines;         /* of the loops in it that a pragma lets GCC vectorise */
} identity;

/* One argument that sets a recipe or a value. */
typedef struct {
  const char *selector; /* a key or "function.position"; NULL for all nests */
  bool has_recipe;      /* if not, `recipe` holds one value */
  struct recipe recipe;
} settings_override;

/* Zeroed, it asks for nothing. */
typedef struct {
  bool stress, trace, profile;
  unsigned long seed;
  const char *describe;    /* a folder, or NULL */
  const char *codelet;     /* a file with a nest's text, or NULL */
  const char *params_path; /* or NULL */
  bool spaces_only;        /* the file's recipes and values are ignored */
  params file;
  const char *machine_path;          /* or NULL */
  const struct calibration *machine; /* what that file holds */
  LIST(settings_override) overrides;
} settings;

typedef struct {
  bool has_recipe;
  struct recipe recipe; /* steps if has_recipe; parameters are the values given, with no range */
  const char *origin;   /* "cmic.cfg:12" or "the command line"; NULL if nothing was asked */
  const char *stale;    /* a message if the file's entry no longer matches, else NULL */
  bool from_pragma;
  const struct recipe *space; /* what the tuner is to search in place of the model's; or NULL */
  recipe_steps facts;
  const char *passed_over; /* why the loops inside are to be taken by themselves, or NULL */
} request;

/* Takes what follows -fplugin-arg-cmic-. Returns NULL, or what is wrong with it. Files are only
   named: the caller reads them into `file` and `machine`. */
const char *settings_add_argument(arena *a, settings *s, const char *argument);

/* Whether the argument names the parameter file, whose definitions the others may use. */
bool settings_names_file(const char *argument);

/* The arguments, as --help lists them. */
const char *settings_help(arena *a);

/* What is asked for one nest. The result's lists are its own. */
request settings_request(arena *a, const settings *s, const identity *nest);

/* Whether an argument switches every nest off. */
bool settings_all_off(const settings *s);

#endif
