#include "nests.h"

#include "recipe/verbs.h"

/* A tree on one line: `S` is a statement and `s` a serial one; a loop may have *COPIES, /LANES and
   + for a pack. */
static const char *outline(arena *a, const node *t) {
  if (t->statement)
    return t->serial ? "s" : "S";
  const char *body = "";
  EACH (child, t->body)
    body = arena_printf(a, "%s%s%s", body, *body ? " " : "", outline(a, *child));
  if (!tree_is_loop(t))
    return body;
  return arena_printf(
      a, "%s%s%s%s(%s)", t->name, t->copies > 1 ? arena_printf(a, "*%d", t->copies) : "",
      t->lanes > 1 ? arena_printf(a, "/%d", t->lanes) : "", t->packs ? "+" : "", body);
}

typedef struct {
  const char *nest, *recipe, *expected;
} example;

static const example legal[] = {
    {"ahead", "distribute(i)", "i(j(S)) i.2(k(S))"},
    {"pair", "separate(j); distribute(j)", "i(j(S) j.2(S))"},
    {"upwind", "fork(j)", "i(j(S))"},
    {"cheapest", "lanes(j)", "i(j/8(s S))"},
    {"ahead", "fuse(j,k,1)", "i(j(S S))"},
    {"product", "jam(i,3); jam(j,2)", "i*3(j*2(k(S)))"},
    {"slant", "jam(j,2)", "i(j*2(S))"},
    {"product", "lanes(j,2)", "i(j*2/4(k(S)))"},
    {"pair", "lanes(j)", "i(j/4(S s))"},
    {"tally", "lanes(j)", "i(j/8(S))"},
    {"product", "order(k,i,j)", "k(i(j(S)))"},
    {"product", "ORDER(K,I)", "k(j(i(S)))"},
    {"product", "pack(i)", "i+(j(k(S)))"},
    {"product", "decompose(1)", "i(j(k(S)))"},
    {"product", "interchange(k,i)", "k(j(i(S)))"},
    {"product", "promote(k,c)", "i(j(k(S)))"},
    {"product", "pad(b)", "k.2(j.2(S)) i(j(k(S)))"},
    {"product", "pad(c,i)", "i(j.2(S) j(k(S)) j.3(S))"},
    {"product", "prefetch(j,4)", "i(j(k(S)))"},
    {"product", "reverse(j)", "i(j(k(S)))"},
    {"diagonal", "speculate(i)", "i(j(S S S))"},
    {"rounded", "intrinsic(round)", "i(j(S))"},
    {"rounded", "libcall(round)", "i(j(S))"},
    {"ring", "peel(j)", "i(j.2(S) j(S) j.3(S))"},
    {"scratch", "privatize(i,work); jam(i,2)", "i*2(j(S) k(S) j.2(S))"},
    {"cycle", "separate(j)", "i(j(S S))"},
    {"dots", "sink(k); order(k,j)", "i(k(j(S S S)))"},
    {"slant", "skew(j,i,1); order(j,i)", "j(i(S))"},
    {"slant", "skew(j,i,1); tile(i,8,j,8)", "i.t(j.t(i(j(S))))"},
    {"paths", "split(j)", "k(i(j(S) j.2(S) j.3(S)))"},
    {"product", "tile(k,32,j,16)", "i(k.t(j.t(j(k(S)))))"},
    {"product", "tile(i,64); tile(i,8)", "i.t(i.t2(i(j(k(S)))))"},
    {"taps", "unroll(k,5)", "i(j(S))"},
    {"taps", "unroll(k,2)", "i(j(k*2(S)))"},
    {"ring", "unswitch(j)", "i(j(S S S S))"},
};

#define SLANT "it would reorder the uses of a, written at line 16 and read at line 15"

static const example illegal[] = {
    {"cycle", "separate(j); distribute(j)", "distribute(j): all parts of its body depend on each"},
    {"slant", "distribute(j)", "its body has only one part"},
    {"ahead", "fuse(j,k)", "the uses of a, written at line 24 and read at line 26"},
    {"ahead", "fuse(k,j)", "the second loop must come right after the first"},
    {"slant", "jam(i,2)", "the uses of a, read at line 15 and written at line 16"},
    {"scratch", "jam(i,2)", "the uses of work, written at line 60 and "},
    {"product", "jam(i,9); jam(j,8)", "more than 64 copies"},
    {"slant", "lanes(i)", "the uses of a, read at line 15 and written at line 16"},
    {"chain", "lanes(j)", "every iteration depends on the one before it"},
    {"product", "lanes(j); lanes(i)", "lanes cannot be nested in lanes"},
    {"slant", "order(j,i)", SLANT},
    {"dots", "order(k,j)", "perfectly nested"},
    {"product", "order(i,i)", "the loops must be different"},
    {"product", "pack(k)", "it has no loop inside it"},
    {"slant", "decompose(3)", "only 2 levels"},
    {"slant", "interchange(i,j)", SLANT},
    {"paths", "promote(j)", "a register would miss"},
    {"product", "intrinsic(round)", "makes no call"},
    {"product", "libcall(round)", "makes no call"},
    {"diagonal", "pad(a)", "is not known beforehand"},
    {"settle", "prefetch(k)", "a loop that may stop early"},
    {"chain", "reverse(j)", "it would reorder the uses of"},
    {"product", "speculate(i)", "no load under a branch"},
    {"settle", "jam(k,2)", "a loop that may stop early"},
    {"product", "peel(j)", "no index in it is clamped"},
    {"product", "fork(j)", "no load has an index"},
    {"product", "unswitch(i)", "no index in it is tested"},
    {"running", "privatize(i,work)", "line 70 may use a value from an earlier iteration"},
    {"scratch", "privatize(i,b)", "do not all use the same cells"},
    {"scratch", "privatize(i,wrok)", "there is no array wrok"},
    {"slant", "separate(j)", "none of its statements has two stores"},
    {"product", "sink(k)", "nothing stands beside the loop"},
    {"slant", "skew(i,j,1)", "the second loop must be around the first"},
    {"slant", "skew(j,i,1); jam(i,2); skew(j,i,-1)", "skew(j,i,-1): it would reorder the uses"},
    {"product", "split(k)", "a store passes a load"},
    {"slant", "tile(i,8,j,8)", SLANT},
    {"product", "tile(i,20000000)", "20000000 is not between 1 and"},
    {"product", "tile(i,T)", "T has no value"},
    {"product", "tile(m,8)", "there is no loop m; the loops are i, j, k"},
    {"product", "unroll(i,2)", "an outer loop can only be unrolled whole"},
};

#define EACH_EXAMPLE(e, list)                                                                      \
  for (const example *e = list; e < (list) + sizeof(list) / sizeof *(list); e++)

static void run_legal(const example *e) {
  nest *n = load_nest(e->nest);
  const char *source = nest_text(n, n->root);
  schedule s = schedule_of(n);
  const char *why = apply_text(&s, e->recipe);
  assert_string_equal(why ? why : outline(n->arena, s.root), e->expected);
  assert_string_equal(nest_text(n, n->root), source);
  free_nest(n);
}

TEST(legal_recipes_give_their_trees_and_leave_the_source_alone) {
  EACH_EXAMPLE(e, legal) run_legal(e);
}

TEST(illegal_recipes_are_refused_with_their_reasons) {
  EACH_EXAMPLE(e, illegal) {
    nest *n = load_nest(e->nest);
    schedule s = schedule_of(n);
    assert_text_holds(apply_text(&s, e->recipe), e->expected);
    free_nest(n);
  }
}

TEST(every_verb_has_both_kinds_of_example) {
  for (int i = 0; verb_at(i); i++) {
    bool applied = false;
    bool refused = false;
    EACH_EXAMPLE(e, legal) applied |= strstr(e->recipe, verb_at(i)->name) != NULL;
    EACH_EXAMPLE(e, illegal) refused |= strstr(e->recipe, verb_at(i)->name) != NULL;
    if (!applied || !refused)
      fail_msg("%s lacks an example", verb_at(i)->name);
  }
}

static void assert_rewrites(const char *name, const char *recipe, const char *part) {
  nest *n = load_nest(name);
  schedule s = schedule_of(n);
  assert_null(strstr(nest_text(n, s.root), part));
  assert_null(apply_text(&s, recipe));
  const char *text = nest_text(n, s.root);
  assert_text_holds(text, part);
  nest *copy = parse_nest(n->arena, text);
  assert_string_equal(nest_text(copy, copy->root), text);
  nest_release(copy);
  free_nest(n);
}

TEST(subscripts_and_domains_follow_the_loops) {
  assert_rewrites("slant", "skew(j,i,2)", "at (8 -16 v1 +8 v3) (-1 +1 v1)");
  assert_rewrites("slant", "tile(i,8)", "(-1 +1 v1 -8 v6) (8 -1 v1 +8 v6)");
  assert_rewrites("ahead", "fuse(j,k,1)", "line 26 at (-8 +8 v3) (0 +1 v1)");
  assert_rewrites("upwind", "fork(j)", "at (-8 +8 v3) (0 +1 v1)");
  assert_rewrites("taps", "unroll(k,5)", "at (32 +8 v3) (0 +1 v1)");
  assert_rewrites("scratch", "privatize(i,work)", "work local f64");
}

TEST(a_step_past_the_budget_is_refused) {
  nest *n = load_nest("slant");
  schedule s = schedule_of(n);
  solver_allow(n, -1);
  assert_text_holds(apply_text(&s, "skew(j,i,1); order(j,i)"), "over the budget");
  free_nest(n);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(legal_recipes_give_their_trees_and_leave_the_source_alone),
      cmocka_unit_test(illegal_recipes_are_refused_with_their_reasons),
      cmocka_unit_test(every_verb_has_both_kinds_of_example),
      cmocka_unit_test(subscripts_and_domains_follow_the_loops),
      cmocka_unit_test(a_step_past_the_budget_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
