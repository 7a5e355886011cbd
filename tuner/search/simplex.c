/* The published steps have two misprints. Here a reflection that is no better than the second
   worst point leads to a contraction, and the inner contraction moves towards the centroid. */
#include "tuner/search/simplex.h"

#include <glib.h>
#include <math.h>

static const double reflection = 1, contraction = 0.5, expansion = 2, shrinkage = 0.5;
static const double precision = 0.0001; /* relative to the best cost */

typedef struct {
  simplex_point point;
  double cost;
} vertex;

typedef struct {
  const simplex_problem *problem;
  GRand *random;
  int n;
  vertex vertices[SIMPLEX_MOST_DIMENSIONS + 1]; /* best first */
} simplex;

static bool evaluate(const simplex *s, vertex *v) {
  return s->problem->cost(s->problem->data, &v->point, &v->cost);
}

static long draw(const simplex *s, int axis) {
  double low = (double)s->problem->low.at[axis], high = (double)s->problem->high.at[axis];
  return (long)floor(g_rand_double_range(s->random, low, high + 1));
}

/* Evaluates origin + factor * (target - origin). A coordinate out of range is drawn anew. */
static bool move(const simplex *s, const double *origin, const vertex *target, double factor,
                 vertex *result) {
  for (int i = 0; i < s->n; i++) {
    long at = lround(origin[i] + factor * ((double)target->point.at[i] - origin[i]));
    bool inside = at >= s->problem->low.at[i] && at <= s->problem->high.at[i];
    result->point.at[i] = inside ? at : draw(s, i);
  }
  return evaluate(s, result);
}

static bool evaluate_all(simplex *s) {
  bool known = true;
  for (int i = 0; i <= s->n; i++)
    known &= evaluate(s, &s->vertices[i]);
  return known;
}

/* Each point leaves the start along one more axis than the last, so they cannot be degenerate. */
static void scatter(simplex *s) {
  for (int i = 0; i < s->n; i++)
    for (int axis = 0; axis <= i; axis++)
      do
        s->vertices[i + 1].point.at[axis] = draw(s, axis);
      while (axis == i && s->vertices[i + 1].point.at[i] == s->problem->start.at[i]);
}

/* The start and a step from it along each axis, which cannot be degenerate. */
static bool initialise(simplex *s) {
  const simplex_problem *p = s->problem;
  for (int i = 0; i <= s->n; i++)
    s->vertices[i].point = p->start;
  for (int i = 0; i < s->n; i++) {
    long down = p->start.at[i] - p->low.at[i], up = p->high.at[i] - p->start.at[i];
    long edge = MAX(1, lround(p->spread * (double)(down + up)));
    bool upwards = down == 0 || (up > 0 && g_rand_boolean(s->random));
    s->vertices[i + 1].point.at[i] += upwards ? MIN(edge, up) : -MIN(edge, down);
  }
  if (p->spread == 0)
    scatter(s);
  return evaluate_all(s);
}

static int by_cost(const void *left, const void *right, G_GNUC_UNUSED void *unused) {
  const vertex *a = left, *b = right;
  return (a->cost > b->cost) - (a->cost < b->cost);
}

/* Halves round towards the best point, or a neighbour of it would never move. */
static bool shrink(simplex *s) {
  const long *best = s->vertices[0].point.at;
  for (vertex *v = s->vertices + 1; v <= s->vertices + s->n; v++)
    for (int i = 0; i < s->n; i++)
      v->point.at[i] = best[i] + (long)(shrinkage * (double)(v->point.at[i] - best[i]));
  return evaluate_all(s);
}

static bool iterate(simplex *s) {
  double centroid[SIMPLEX_MOST_DIMENSIONS] = {0};
  vertex *worst = &s->vertices[s->n], reflected = {0}, other = {0};
  for (int i = 0; i < s->n; i++)
    for (const vertex *v = s->vertices; v < worst; v++)
      centroid[i] += (double)v->point.at[i] / s->n;
  if (!move(s, centroid, worst, -reflection, &reflected))
    return false;
  if (reflected.cost < s->vertices[0].cost) {
    if (!move(s, centroid, &reflected, expansion, &other))
      return false;
    *worst = other.cost <= reflected.cost ? other : reflected;
  } else if (reflected.cost < worst[-1].cost) {
    *worst = reflected;
  } else {
    const vertex *nearer = reflected.cost < worst->cost ? &reflected : worst;
    if (!move(s, centroid, nearer, contraction, &other))
      return false;
    if (other.cost >= nearer->cost)
      return shrink(s);
    *worst = other;
  }
  return true;
}

static bool has_converged(const simplex *s) {
  double best = s->vertices[0].cost, squares = 0;
  if (isinf(best))
    return true;
  for (int i = 0; i <= s->n; i++)
    squares += pow(s->vertices[i].cost - best, 2);
  return sqrt(squares / (s->n + 1)) <= precision * best;
}

bool simplex_minimise(const simplex_problem *problem) {
  g_autoptr(GRand) random = g_rand_new_with_seed(problem->seed);
  simplex s = {.problem = problem, .random = random, .n = problem->dimensions};
  if (!initialise(&s))
    return false;
  for (int i = 0; i < SIMPLEX_MOST_ITERATIONS; i++) {
    g_qsort_with_data(s.vertices, s.n + 1, sizeof(vertex), by_cost, NULL);
    if (has_converged(&s))
      break;
    if (!iterate(&s))
      return false;
  }
  return true;
}
