/* The grammar of recipes. Definitions are expanded as they are read.

     sequence:  statement, with ';' between
     statement: off | none | '{' sequence '}' | [transform] step
              | parameter NAME range | define NAME(FORMAL,...) '{' sequence '}'
     step:      [parameter] any(statement,...) | VERB(ARGUMENT,...) [as(NAME,...)] */
#include "recipe/recipe.h"

#include "recipe/text.h"
#include "recipe/tokens.h"
#include "recipe/verbs.h"

#include <ctype.h>
#include <string.h>

enum { MOST_LEVELS = 32, MOST_STATEMENTS = 10000, MOST_VALUES = 256, LONGEST_BODY = 4000 };

typedef struct {
  arena *arena;
  tokens text;
  recipe_scope *scope;
  recipe *recipe;
  int levels, steps, statements;
} parser;

static const char *parse_statement(parser *p, recipe_steps *into);

/* Up to `closer`, or for 0 to the end of the text. */
static const char *parse_sequence(parser *p, char closer, recipe_steps *into) {
  tokens *t = &p->text;
  while (closer ? !tokens_take(t, closer) : !tokens_at_end(t)) {
    const char *error = tokens_at_end(t) ? tokens_expected(t, "'}'") : parse_statement(p, into);
    if (error)
      return error;
    if (t->at[-1] != '}' && !tokens_at_end(t) && !tokens_at(t, closer) && !tokens_at(t, ';'))
      return tokens_expected(t, "';'");
    while (tokens_take(t, ';'))
      continue;
  }
  return NULL;
}

/* Steps. */

/* Turns a token into the argument at `index`. Returns NULL, or what it should have been. */
static const char *convert_argument(const verb *v, int index, recipe_argument *argument) {
  const char *token = argument->name;
  int letter = verb_letter(v->pattern, index);
  long number;
  bool is_number = text_to_number(token, &number);
  if (letter != 'n' && letter != 'i') {
    bool is_name = isalpha((unsigned char)*token) || *token == '_';
    return is_name ? NULL : letter == 'l' ? "a loop" : letter == 'a' ? "an array" : "a function";
  }
  if (text_is_word(token) && !verb_is_fact(v))
    return NULL;
  *argument = (recipe_argument){.number = number};
  if (verb_allows_zero(v->name))
    return is_number && number >= 0 ? NULL : "a parameter or a whole number from 0 to 10^9";
  if (letter == 'n')
    return is_number && number > 0 ? NULL : "a parameter or a whole number from 1 to 10^9";
  if (verb_is_fact(v))
    return is_number ? NULL : "a section's number";
  return is_number ? NULL : "a parameter or a whole number from -10^9 to 10^9";
}

static const char *check_arguments(arena *a, const verb *v, recipe_step *step) {
  if (!verb_takes_count(v, step->arguments.count))
    return arena_printf(a, "wrong number of arguments in '%s'; the form is %s",
                        recipe_step_text(a, step), v->usage);
  for (int i = 0; i < step->arguments.count; i++) {
    const char *token = step->arguments.at[i].name;
    const char *wanted = convert_argument(v, i, &step->arguments.at[i]);
    if (wanted)
      return arena_printf(a, "argument %d of %s must be %s, not '%s'; the form is %s", i + 1,
                          v->name, wanted, token, v->usage);
  }
  return NULL;
}

static const char *parse_names(parser *p, const verb *v, recipe_step *step) {
  token_list names = {0};
  if (!tokens_at(&p->text, '('))
    return tokens_expected(&p->text, "'(' and the new loops' names");
  const char *error = tokens_take_arguments(&p->text, "as", &names);
  if (error)
    return error;
  if (verb_is_fact(v) || *v->pattern != 'l' ||
      (strcmp(v->name, "tile") == 0 && names.count > step->arguments.count / 2))
    return arena_printf(p->arena, "'%s' makes fewer loops than it names",
                        recipe_step_text(p->arena, step));
  EACH (name, names) {
    if (!text_is_word(*name))
      return arena_printf(p->arena, "'%s' cannot name a loop", *name);
    PUSH(p->arena, step->names, *name);
  }
  return NULL;
}

static const char *add_step(parser *p, recipe_step step, recipe_steps *into) {
  if (p->steps++ >= RECIPE_MOST_STEPS)
    return arena_printf(p->arena, "the recipe has over %d steps", RECIPE_MOST_STEPS);
  step.line = p->scope->line;
  p->recipe->stated |= into != &p->recipe->facts;
  PUSH(p->arena, *into, step);
  return NULL;
}

static const char *add_fact(parser *p, recipe_step fact, const recipe_steps *into) {
  if (!p->scope->line)
    return arena_printf(p->arena, "'%s' states a fact about the source: write it as a pragma",
                        fact.verb);
  if (into != &p->recipe->steps)
    return arena_printf(p->arena, "'%s' cannot be an alternative", fact.verb);
  if (!p->scope->is_bound && strcmp(fact.verb, "section") == 0 && fact.arguments.count > 1)
    return "a section has one number";
  return add_step(p, fact, &p->recipe->facts);
}

static const char *parse_verb(parser *p, const verb *v, const token_list *arguments,
                              recipe_steps *into) {
  recipe_step step = {.verb = v->name};
  EACH (token, *arguments)
    PUSH(p->arena, step.arguments, (recipe_argument){.name = *token});
  const char *number =
      !arguments->count && strcmp(v->name, "section") == 0 ? tokens_take_argument(&p->text) : NULL;
  if (number)
    PUSH(p->arena, step.arguments, (recipe_argument){.name = number});
  const char *error = check_arguments(p->arena, v, &step);
  if (!error && tokens_take_word(&p->text, "as"))
    error = parse_names(p, v, &step);
  return error ? error : verb_is_fact(v) ? add_fact(p, step, into) : add_step(p, step, into);
}

static const char *parse_alternatives(parser *p, recipe_steps *into) {
  recipe_step step = {.verb = "any"};
  if (!tokens_take(&p->text, '('))
    return tokens_expected(&p->text, "'(' and the alternatives");
  do {
    recipe_steps alternative = {0};
    const char *error = tokens_take(&p->text, '{') ? parse_sequence(p, '}', &alternative)
                                                   : parse_statement(p, &alternative);
    if (error)
      return error;
    PUSH(p->arena, step.alternatives, alternative);
  } while (tokens_take(&p->text, ','));
  return tokens_take(&p->text, ')') ? add_step(p, step, into)
                                    : tokens_expected(&p->text, "',' or ')'");
}

/* Definitions. */

static const recipe_definition *find_definition(const parser *p, const char *name) {
  const recipe_definition *d = p->scope->definitions;
  while (d && strcasecmp(d->name, name) != 0)
    d = d->earlier;
  return d ? d : verb_find_idiom(name);
}

static const char *expand(parser *p, const recipe_definition *d, const token_list *actuals,
                          recipe_steps *into) {
  const char *form = "";
  int count = 0;
  for (; d->formals[count]; count++)
    form = arena_printf(p->arena, "%s%s%s", form, count ? "," : "", d->formals[count]);
  if (count != actuals->count)
    return arena_printf(p->arena, "wrong number of arguments for %s; the form is %s(%s)", d->name,
                        d->name, form);
  tokens text = p->text;
  const recipe_definition *visible = p->scope->definitions;
  p->text = (tokens){p->arena, d->body, text.has_lines, d->formals, actuals->at};
  p->scope->definitions = d->earlier;
  const char *error = parse_sequence(p, 0, into);
  p->text = text;
  p->scope->definitions = visible;
  return error ? arena_printf(p->arena, "in %s(%s): %s", d->name, form, error) : NULL;
}

/* The body is read once now, so that a mistake in it is reported here. */
static const char *parse_body(parser *p, recipe_definition *d) {
  recipe *outer = p->recipe, trial = {0};
  int steps = p->steps;
  tokens_take(&p->text, '=');
  if (!tokens_at(&p->text, '{'))
    return tokens_expected(&p->text, "'{' and the steps");
  const char *start = p->text.at;
  p->recipe = &trial;
  const char *error = parse_statement(p, &trial.steps);
  p->recipe = outer;
  p->steps = steps;
  if (!error && p->text.at - start > LONGEST_BODY)
    return arena_printf(p->arena, "%s has over %d characters", d->name, LONGEST_BODY);
  d->body = arena_printf(p->arena, "%.*s", (int)(p->text.at - start), start);
  return error;
}

static bool is_keyword(arena *a, const char *name) {
  return verb_find(name) || verb_find_idiom(name) ||
         strcasecmp(verb_nearest(a, name, NULL), name) == 0;
}

static const char *parse_definition(parser *p) {
  recipe_definition d = {.name = tokens_take_any(&p->text), .earlier = p->scope->definitions};
  token_list formals = {0};
  if (p->levels > 1)
    return "a definition cannot stand inside braces or any()";
  if (!d.name || !text_is_word(d.name))
    return "expected a name after 'define', as in define blocked(L,N) { tile(L,N); lanes(L) }";
  if (is_keyword(p->arena, d.name))
    return arena_printf(p->arena, "'%s' is built in, and cannot be defined", d.name);
  const char *error = tokens_take_arguments(&p->text, d.name, &formals);
  EACH (formal, formals)
    if (!error && !text_is_word(*formal))
      error = arena_printf(p->arena, "'%s' cannot name an argument", *formal);
  d.formals = formals.at;
  if (!error)
    error = parse_body(p, &d);
  if (!error)
    p->scope->definitions = arena_copy(p->arena, &d, sizeof d);
  return error;
}

static const char *parse_step(parser *p, recipe_steps *into) {
  const char *name = tokens_take_any(&p->text);
  if (!name)
    return tokens_expected(&p->text, "a transformation");
  const verb *v = verb_find(name);
  const recipe_definition *d = v ? NULL : find_definition(p, name);
  if (!v && !d)
    return arena_printf(p->arena, "unknown transformation '%.40s'; did you mean '%s'?", name,
                        verb_nearest(p->arena, name, p->scope->definitions));
  token_list arguments = {0};
  const char *error = tokens_take_arguments(&p->text, name, &arguments);
  if (error)
    return error;
  /* The X-language's tile(i,II,STRIDE). */
  if (v && strcmp(v->name, "tile") == 0 && arguments.count == 3 && text_is_word(arguments.at[1]))
    d = verb_find_idiom("tile1D");
  return d ? expand(p, d, &arguments, into) : parse_verb(p, v, &arguments, into);
}

/* Ranges. */

static const char *parse_number(parser *p, long *number) {
  tokens before = p->text;
  const char *token = tokens_take_argument(&p->text);
  return token && text_to_number(token, number)
             ? NULL
             : tokens_expected(&before, "a whole number from -10^9 to 10^9");
}

static const char *parse_interval(parser *p, recipe_range *range) {
  const char *error = parse_number(p, &range->high);
  if (!error && tokens_take(&p->text, ':'))
    error = parse_number(p, &range->step);
  if (!error && (range->step < 1 || range->high < range->low))
    return arena_printf(p->arena, "%s has no values: [LOW:HIGH:STEP] must go upwards", range->name);
  return error;
}

static const char *parse_list(parser *p, recipe_range *range) {
  range_list(p->arena, range, range->low);
  for (long value = 0; tokens_take(&p->text, ','); range_list(p->arena, range, value)) {
    const char *error = parse_number(p, &value);
    if (error)
      return error;
    if (range->listed.count == MOST_VALUES)
      return arena_printf(p->arena, "%s lists over %d values", range->name, MOST_VALUES);
  }
  return NULL;
}

static const char *parse_range(parser *p) {
  tokens *t = &p->text;
  recipe_range range = {.name = tokens_take_argument(t), .step = 1};
  if (!range.name || !text_is_word(range.name))
    return "expected a name after 'parameter', as in parameter SIZE [64:256:64]";
  tokens_take(t, '=');
  bool in_braces = tokens_take(t, '{');
  if (!in_braces && !tokens_take(t, '['))
    return tokens_expected(t, "[LOW:HIGH:STEP] or [VALUE,...]");
  const char *error = parse_number(p, &range.low);
  if (!error)
    error = tokens_take(t, ':') ? parse_interval(p, &range) : parse_list(p, &range);
  if (!error && !tokens_take(t, in_braces ? '}' : ']'))
    error = tokens_expected(t, in_braces ? "'}'" : "']'");
  if (!error)
    recipe_set_range(p->arena, p->recipe, &range);
  return error;
}

/* Statements. */

static const char *dispatch(parser *p, recipe_steps *into) {
  tokens *t = &p->text;
  long line = 0;
  if (p->scope->is_bound && tokens_take(t, '@') && !parse_number(p, &line))
    p->scope->line = (int)line;
  if (tokens_take_word(t, "define"))
    return parse_definition(p);
  if (tokens_take_word(t, "parameter"))
    return tokens_take_word(t, "any") ? parse_alternatives(p, into) : parse_range(p);
  tokens_take_word(t, "transform");
  if (tokens_take(t, '{'))
    return parse_sequence(p, '}', into);
  if (tokens_take_word(t, "any"))
    return parse_alternatives(p, into);
  bool off = tokens_take_word(t, "off");
  if (!off && !tokens_take_word(t, "none"))
    return parse_step(p, into);
  p->recipe->off |= off;
  p->recipe->stated = true;
  return off && into != &p->recipe->steps ? "'off' cannot be an alternative" : NULL;
}

static const char *parse_statement(parser *p, recipe_steps *into) {
  if (p->levels == MOST_LEVELS)
    return arena_printf(p->arena, "the recipe is nested over %d levels deep", MOST_LEVELS);
  if (p->statements++ == MOST_STATEMENTS)
    return arena_printf(p->arena, "the recipe expands to over %d statements", MOST_STATEMENTS);
  p->levels++;
  const char *error = dispatch(p, into);
  p->levels--;
  return error;
}

const char *recipe_parse_in(arena *a, const char *text, recipe_scope *scope, recipe *r) {
  parser p = {.arena = a,
              .text = {.arena = a, .at = text, .has_lines = scope->is_bound},
              .scope = scope,
              .recipe = r,
              .steps = r->steps.count};
  if (tokens_at_end(&p.text))
    return "the recipe is empty; write 'off' to leave the nest alone";
  const char *error = parse_sequence(&p, 0, &r->steps);
  return error || !r->off || !r->steps.count ? error
                                             : "'off' cannot be combined with transformations";
}

const char *recipe_parse(arena *a, const char *text, recipe *r) {
  return recipe_parse_in(a, text, &(recipe_scope){0}, r);
}
