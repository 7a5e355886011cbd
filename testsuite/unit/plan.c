#include "nests.h"

#include "plan/decide.h"

static decision decide_for(nest *n, isa set, const request *asked) {
  platform where = {.host = machine_describe(set, false, 0, 0), .host_vectorizes = true};
  PUSH(n->arena, where.targets, where.host);
  identity name = {.name = "loops.c:f:1", .key = "n00000001"};
  return decide(n, &where, &(settings){0}, &name, asked);
}

static bool has_vectors_of(const kernel *k, int lanes) {
  EACH (i, k->instructions)
    if (i->kind == K_OP && i->op.code == OP_MULTIPLY && i->lanes == lanes)
      return true;
  return false;
}

TEST(a_product_gets_lanes_and_jam_on_every_machine) {
  for (isa set = 0; set < SIMD_COUNT; set++) {
    nest *n = load_nest("product");
    decision d = decide_for(n, set, &(request){0});
    assert_text_holds(d.recipe, "lanes(j");
    assert_text_holds(d.recipe, "jam(i");
    const kernel *k = d.program.versions.at[0];
    assert_true(has_vectors_of(k, k->machine->vector_bytes / (int)sizeof(double)));
    schedule s = schedule_of(n);
    assert_null(apply_text(&s, d.recipe));
    free_nest(n);
  }
}

TEST(a_nest_that_gcc_vectorises_well_is_left_alone) {
  nest *n = load_nest("sum");
  assert_text_holds(decide_for(n, SIMD_AVX2, &(request){0}).reason, "no recipe is expected");
  free_nest(n);
}

TEST(a_bad_request_gives_way_to_the_model) {
  nest *n = load_nest("product");
  request asked = {.has_recipe = true};
  assert_null(recipe_parse(n->arena, "pack(k)", &asked.recipe));
  decision d = decide_for(n, SIMD_AVX2, &asked);
  assert_text_holds(d.rejected, "pack(k): ");
  assert_text_holds(d.recipe, "lanes(j");
  free_nest(n);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_product_gets_lanes_and_jam_on_every_machine),
      cmocka_unit_test(a_nest_that_gcc_vectorises_well_is_left_alone),
      cmocka_unit_test(a_bad_request_gives_way_to_the_model),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
