/* The process models speed, which is bounded where time is not. Its covariance is a product over
   the axes. Each factor has a constant part, so that what is learnt of one size carries over to
   other values of the rest, and a part that decays from the first step on, since unroll factors and
   tiles have lone good values. */
#include "tuner/search/surrogate.h"

#include <math.h>

enum { LEADERS = 3, LONGEST_AXIS = 40, STRANGERS = 100, CROSSINGS = 100 };
enum { CHANGED_AXES = 2, FEW_AXES = 5 };

/* The share of a factor that decays, and the share of the axis over which it does; the variance of
   a measurement, as a share of that among all speeds. */
static const double own_share = 0.5, reach = 0.5, noise = 0.01;

/* What the process believes of a place. `weights` is its row of the covariance's Cholesky factor.
 */
typedef struct {
  simplex_point place;
  double mean, variance, *weights;
  bool is_taken;
} belief;

typedef struct {
  arena *arena;
  const space *box;
  GRand *random;
  LIST(belief) beliefs; /* of the observations, fastest first, and then of the places on offer */
  int known, most_known;
} process;

static double covariance(const space *box, const simplex_point *a, const simplex_point *b) {
  double product = 1;
  for (int i = 0; i < box->dimensions; i++) {
    double distance =
        (double)labs(a->at[i] - b->at[i]) / (double)(box->high.at[i] - box->low.at[i]);
    product *= distance == 0 ? 1 : 1 - own_share + own_share * exp(-distance / reach);
  }
  return product;
}

static void add_place(process *p, simplex_point place) {
  EACH (b, p->beliefs)
    if (space_same_place(p->box, &b->place, &place))
      return;
  PUSH(p->arena, p->beliefs,
       (belief){place, 0, 1, .weights = NEW_ARRAY(p->arena, double, p->most_known)});
}

static void offer_axes(process *p, simplex_point through) {
  for (int axis = 0; axis < p->box->dimensions; axis++) {
    simplex_point place = through;
    long low = MAX(p->box->low.at[axis], through.at[axis] - LONGEST_AXIS / 2);
    long high = MIN(p->box->high.at[axis], through.at[axis] + LONGEST_AXIS / 2);
    for (place.at[axis] = low; place.at[axis] <= high; place.at[axis]++)
      add_place(p, place);
  }
}

/* The axes through the fastest points, places that keep most of their sizes, and any others. In
   many dimensions, those others are nearly all slow, and slow to compile too. */
static void make_offers(process *p) {
  int leaders = MIN(LEADERS, p->beliefs.count);
  for (int i = 0; i < leaders; i++)
    offer_axes(p, p->beliefs.at[i].place);
  double changed = fmin(0.5, (double)CHANGED_AXES / p->box->dimensions);
  int strangers = p->box->dimensions > FEW_AXES ? 0 : STRANGERS;
  for (int i = 0; leaders && i < CROSSINGS + strangers; i++) {
    simplex_point place = space_random_place(p->box, p->random);
    for (int axis = 0; i < CROSSINGS && axis < p->box->dimensions; axis++)
      if (g_rand_double(p->random) >= changed)
        place.at[axis] = p->beliefs.at[i % leaders].place.at[axis];
    add_place(p, place);
  }
}

static void learn(process *p, belief *at, double value) {
  double deviation = sqrt(at->variance + noise), surprise = (value - at->mean) / deviation;
  at->is_taken = true;
  EACH (b, p->beliefs) {
    if (b->is_taken)
      continue;
    double weight = covariance(p->box, &b->place, &at->place);
    for (int i = 0; i < p->known; i++)
      weight -= b->weights[i] * at->weights[i];
    weight = b->weights[p->known] = weight / deviation;
    b->mean += weight * surprise;
    b->variance -= weight * weight;
  }
  p->known++;
}

static double expected_improvement(const belief *b, double best) {
  double deviation = sqrt(fmax(b->variance, 1e-9)), z = (b->mean - best) / deviation;
  return deviation * (z * erfc(-z * M_SQRT1_2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
}

static belief *most_promising(const process *p, double best) {
  belief *chosen = NULL;
  double most = -1;
  EACH (b, p->beliefs)
    if (!b->is_taken && expected_improvement(b, best) > most)
      most = expected_improvement(chosen = b, best);
  return chosen;
}

static int fastest_first(const void *left, const void *right, G_GNUC_UNUSED void *unused) {
  const observation *a = left, *b = right;
  return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

/* With a mean of 0 and a deviation of 1. Squares make more of the differences among fast points. */
static double *standard_speeds(arena *a, observations sorted) {
  double *speeds = NEW_ARRAY(a, double, sorted.count), mean = 0, variance = 1e-9;
  for (int i = 0; i < sorted.count && isfinite(sorted.at[i].seconds); i++) {
    speeds[i] = pow(sorted.at[0].seconds / sorted.at[i].seconds, 2);
    mean += speeds[i] / sorted.count;
  }
  for (int i = 0; i < sorted.count; i++)
    variance += pow(speeds[i] - mean, 2) / sorted.count;
  for (int i = 0; i < sorted.count; i++)
    speeds[i] = (speeds[i] - mean) / sqrt(variance);
  return speeds;
}

/* Each choice is taken to be as fast as expected, which sends the next one elsewhere. */
places surrogate_choose(arena *a, const space *box, observations seen, int count, GRand *random) {
  process p = {a, box, random, .most_known = seen.count + count};
  places chosen = {0};
  CLONE_LIST(a, seen);
  g_qsort_with_data(seen.at, seen.count, sizeof *seen.at, fastest_first, NULL);
  EACH (o, seen)
    add_place(&p, o->place);
  make_offers(&p);
  const double *speeds = standard_speeds(a, seen);
  for (int i = 0; i < seen.count; i++)
    learn(&p, &p.beliefs.at[i], speeds[i]);
  double best = speeds[0];
  for (belief *next; chosen.count < count && (next = most_promising(&p, best));) {
    PUSH(a, chosen, next->place);
    best = fmax(best, next->mean);
    learn(&p, next, next->mean);
  }
  return chosen;
}
