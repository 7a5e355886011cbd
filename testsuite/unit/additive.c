/* The parts of the additive model that need no timing. */
#include "unit.h"

#include "kernel/anatomy.h"
#include "nest/capture.h"
#include "tuner/codelet/call.h"
#include "tuner/codelet/fit.h"
#include "tuner/codelet/tally.h"
#include "tuner/search/replan.h"

#include <math.h>

/* The values for the matrix product: its size, and three addresses. */
static long *product_call(arena *a, const nest *n, long size) {
  long *values = NEW_ARRAY(a, long, capture_count(n));
  for (int i = 0; i < capture_count(n); i++)
    values[i] =
        n->invariants.ops.at[capture_invariant_of(n, i)].type == T_I32 ? size : (i + 1L) << 40;
  return values;
}

static program lower_product(arena *a, const char *steps) {
  g_autofree char *text = NULL;
  static machine avx2;
  program code = {0};
  avx2 = machine_describe(SIMD_AVX2, false, 0, 0);
  assert_true(g_file_get_contents(NESTS "/product.nest", &text, NULL, NULL));
  assert_null(replan_lower(a, text, steps, &avx2, &code));
  return code;
}

/* The elements that the codelets of a kind multiply, or else store, in one call. */
static double count_elements(const kernel *k, const char *kind, long size) {
  tally *t = tally_new(k);
  double *runs = NEW_ARRAY(k->arena, double, tally_count_blocks(t)), sum = 0;
  assert_true(tally_run(t, product_call(k->arena, k->nest, size), &(double){1e8}, runs));
  for (int block = 1; block < tally_count_blocks(t); block++) {
    int owner = tally_block_at(t, block).owner;
    if (g_strcmp0(anatomy_codelet(k, owner), kind) != 0)
      continue;
    EACH (at, kernel_at(k, owner)->items) {
      const instruction *i = kernel_at(k, *at);
      bool multiplies = i->op.code == OP_MULTIPLY || i->op.code == OP_FMA;
      if (i->kind == K_OP && i->op.type == T_F64 &&
          (strcmp(kind, "copy") == 0 ? i->op.code == OP_STORE : multiplies))
        sum += runs[block] * i->lanes;
    }
  }
  return sum;
}

TEST(tiles_and_edges_add_up_to_the_nest) {
  arena *a = arena_new();
  program code = lower_product(a, "tile(k,16,j,32); jam(i,3); lanes(j,2); pack(i)");
  const kernel *k = code.versions.at[0];
  assert_true(count_elements(k, "tile", 96) == 96 * 96 * 96);
  assert_true(count_elements(k, "edge", 96) == 0);
  assert_true(count_elements(k, "copy", 96) == 96 * 96);
  double with_tails = count_elements(k, "tile", 97) + count_elements(k, "edge", 97);
  assert_true(with_tails >= 97 * 97 * 97 && with_tails <= 97 * 97 * 100);
  tally *t = tally_new(k);
  double *runs = NEW_ARRAY(a, double, tally_count_blocks(t));
  assert_false(tally_run(t, product_call(a, k->nest, 100000), &(double){1e5}, runs));
  replan_free(a, &code);
}

TEST(a_long_call_shrinks_only_while_it_stays_out_of_the_caches) {
  arena *a = arena_new();
  program code = lower_product(a, "none");
  replay *r = replay_new((nest *)code.guard->nest);
  const long sizes[][2] = {{500, 500}, {2000, 2000}, {8000, 2000}};
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
    long *values = product_call(a, r->nest, sizes[i][0]);
    call_shorten(r, values, 1e-10, (double[]){32e3, 512e3, 32e6});
    assert_memory_equal(values, product_call(a, r->nest, sizes[i][1]),
                        sizeof *values * capture_count(r->nest));
  }
  replan_free(a, &code);
}

TEST(costs_are_found_in_spite_of_a_poor_guess_and_a_disturbed_sample) {
  enum { SAMPLES = 20, PARTS = 4 };
  const double truth[PARTS] = {2e-9, 7e-9, 40e-9, 0};
  double runs[SAMPLES][PARTS], costs[PARTS] = {10, 10, 100, 5};
  fit_sample samples[SAMPLES];
  for (int i = 0; i < SAMPLES; i++) {
    int n = 40 + 3 * i, vectors = n / 8;
    memcpy(runs[i], (double[]){vectors * n * n, n % 8 * n * n, n * n, 0}, sizeof *runs);
    samples[i] = (fit_sample){runs[i], fit_predict(runs[i], truth, PARTS) * (i == 7 ? 1.5 : 1)};
  }
  fit_costs(samples, SAMPLES, costs, PARTS);
  const double other[PARTS] = {25 * 203 * 203, 3 * 203 * 203, 203 * 203, 0};
  assert_true(fabs(fit_predict(other, costs, PARTS) / fit_predict(other, truth, PARTS) - 1) < 0.03);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tiles_and_edges_add_up_to_the_nest),
      cmocka_unit_test(a_long_call_shrinks_only_while_it_stays_out_of_the_caches),
      cmocka_unit_test(costs_are_found_in_spite_of_a_poor_guess_and_a_disturbed_sample),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
