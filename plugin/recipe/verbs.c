/* The words of the language beyond the table of transformations: facts, and the X-language's
   spellings. */
#include "recipe/verbs.h"

#include "recipe/text.h"

#include <ctype.h>
#include <string.h>

#define COUNT(rows) (sizeof(rows) / sizeof *(rows))
#define FORMALS(...)                                                                               \
  (const char *const[]) { __VA_ARGS__, NULL }

/* Binding adds the first and last line to a section, and the loop to a claim that names none. */
static const verb facts[] = {{"dependence", "ii*i", "dependence(SECTION,SECTION,...)"},
                             {"independent", "l*a", "independent[(LOOP[,ARRAY,...])]"},
                             {"section", "i?ii", "section NUMBER"}};

static const struct {
  const char *spelling, *verb;
} synonyms[] = {{"copy", "pack"},
                {"fission", "distribute"},
                {"fusion", "fuse"},
                {"permute", "order"},
                {"scalarize", "promote"},
                {"scalarpromote", "promote"},
                {"scalarpromotion", "promote"},
                {"stripmine", "tile1D"},
                {"tryintrinsics", "tryintrinsic"},
                {"unrollandjam", "jam"},
                {"unrolljam", "jam"},
                {"vectorise", "lanes"},
                {"vectorize", "lanes"}};

static const recipe_definition idioms[] = {
    {"tile1D", "tile(LOOP,SIZE) as(NEW)", FORMALS("LOOP", "NEW", "SIZE"), NULL},
    {"tile2D", "tile(OUTER,SIZE1,INNER,SIZE2) as(NEW1,NEW2)",
     FORMALS("OUTER", "INNER", "NEW1", "NEW2", "SIZE1", "SIZE2"), NULL},
    {"tryintrinsic", "any(intrinsic(FUNCTION),libcall(FUNCTION))", FORMALS("FUNCTION"), NULL}};

/* Letter case and underscores do not count. */
static bool spells(const char *word, const char *name) {
  for (; *word; word++)
    if (*word != '_' && tolower((unsigned char)*word) != tolower((unsigned char)*name++))
      return false;
  return !*name;
}

static const char *usual_spelling(const char *word) {
  for (size_t i = 0; i < COUNT(synonyms); i++)
    if (spells(word, synonyms[i].spelling))
      return synonyms[i].verb;
  return word;
}

const verb *verb_find(const char *spelling) {
  const char *word = usual_spelling(spelling);
  for (int i = 0; verb_at(i); i++)
    if (spells(word, verb_at(i)->name))
      return verb_at(i);
  for (size_t i = 0; i < COUNT(facts); i++)
    if (spells(word, facts[i].name))
      return &facts[i];
  return NULL;
}

bool verb_is_fact(const verb *v) {
  for (size_t i = 0; i < COUNT(facts); i++)
    if (v == &facts[i])
      return true;
  return false;
}

const recipe_definition *verb_find_idiom(const char *spelling) {
  for (size_t i = 0; i < COUNT(idioms); i++)
    if (spells(usual_spelling(spelling), idioms[i].name))
      return &idioms[i];
  return NULL;
}

const char *verb_nearest(arena *a, const char *word, const recipe_definition *definitions) {
  static const char *const keywords[] = {"off",       "none",      "any",   "define",
                                         "parameter", "transform", "begin", "end"};
  LIST(const char *) names = {0};
  for (; definitions; definitions = definitions->earlier)
    PUSH(a, names, definitions->name);
  for (int i = 0; verb_at(i); i++)
    PUSH(a, names, verb_at(i)->name);
  for (size_t i = 0; i < COUNT(synonyms); i++)
    PUSH(a, names, synonyms[i].spelling);
  for (size_t i = 0; i < COUNT(idioms); i++)
    PUSH(a, names, idioms[i].name);
  for (size_t i = 0; i < COUNT(facts); i++)
    PUSH(a, names, facts[i].name);
  for (size_t i = 0; i < COUNT(keywords); i++)
    PUSH(a, names, keywords[i]);
  PUSH(a, names, NULL);
  return text_nearest(word, names.at);
}

int verb_letter(const char *pattern, int index) {
  int required = (int)strcspn(pattern, "?*");
  if (index < required)
    return pattern[index];
  const char *rest = pattern + required;
  int extra = index - required, group = (int)strlen(rest) - 1;
  return *rest == '*' || extra < group ? rest[1 + extra % group] : 0;
}

bool verb_takes_count(const verb *v, int count) {
  int required = (int)strcspn(v->pattern, "?*");
  const char *rest = v->pattern + required;
  if (count <= required)
    return count == required || (!count && strcmp(v->name, "independent") == 0);
  int extra = count - required, group = (int)strlen(rest) - 1;
  return *rest == '*' ? extra % group == 0 : extra <= group;
}

bool verb_takes_number(const char *name, int index) {
  int letter = verb_letter(verb_find(name)->pattern, index);
  return letter == 'n' || letter == 'i';
}

bool verb_takes_loop(const char *name, int index) {
  return verb_letter(verb_find(name)->pattern, index) == 'l';
}

bool verb_allows_zero(const char *name) {
  return strcmp(name, "unroll") == 0 || strcmp(name, "jam") == 0;
}
