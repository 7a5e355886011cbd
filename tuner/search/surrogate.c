/* The process models speed, which is bounded where time is not. Its covariance is a product over
   the axes. Each factor has a constant part, so that what is learnt of one size carries over to
   other values of the rest, and a part that decays from the first step on, since unroll factors and
   tiles have lone good values. */
#include "tuner/search/surrogate.h"

#include <math.h>

enum { LEADERS = 3, FIRST_RADIUS = 2, LONGEST_RADIUS = 20, CROSSINGS = 35, CHANGED_AXES = 2 };

/* Places anywhere are on offer only in few dimensions, and once each has some observations. */
enum { STRANGERS = 100, FEW_AXES = 5, KNOWN_FOR_AN_AXIS = 4 };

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

/* Far places are nearly all slow, and slow to compile too, so the reach grows with what is known.
 */
static space surroundings(const process *p, simplex_point centre, int observed) {
  space near = *p->box;
  long radius = MIN(FIRST_RADIUS + observed / 2, LONGEST_RADIUS);
  for (int axis = 0; axis < near.dimensions; axis++) {
    near.low.at[axis] = MAX(near.low.at[axis], centre.at[axis] - radius);
    near.high.at[axis] = MIN(near.high.at[axis], centre.at[axis] + radius);
  }
  return near;
}

/* The axes through a place, and places that keep most of its sizes. */
static void offer_around(process *p, simplex_point centre, int observed) {
  space near = surroundings(p, centre, observed);
  double changed = fmin(0.5, (double)CHANGED_AXES / near.dimensions);
  for (int axis = 0; axis < near.dimensions; axis++) {
    simplex_point place = centre;
    for (place.at[axis] = near.low.at[axis]; place.at[axis] <= near.high.at[axis]; place.at[axis]++)
      add_place(p, place);
  }
  for (int i = 0; i < CROSSINGS; i++) {
    simplex_point place = space_random_place(&near, p->random);
    for (int axis = 0; axis < near.dimensions; axis++)
      if (g_rand_double(p->random) >= changed)
        place.at[axis] = centre.at[axis];
    add_place(p, place);
  }
}

static void make_offers(process *p) {
  int observed = p->beliefs.count;
  for (int i = 0; i < MIN(LEADERS, observed); i++)
    offer_around(p, p->beliefs.at[i].place, observed);
  bool is_surveyable =
      p->box->dimensions <= FEW_AXES && observed >= KNOWN_FOR_AN_AXIS * p->box->dimensions;
  for (int i = 0; is_surveyable && i < STRANGERS; i++)
    add_place(p, space_random_place(p->box, p->random));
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
