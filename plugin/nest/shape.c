#include "nest/shape.h"

#include <math.h>

enum { MAX_LINES = 96, ROUNDS = 4, ITERATIONS_TO_STOP = 16 };
static const double far = 1e12;

/* A condition over the shape's counters, with floors taken as exact quotients. */
typedef struct {
  double constant, factor[MAX_DEPTH];
} line;

typedef struct {
  double low[MAX_DEPTH], high[MAX_DEPTH], longest[MAX_DEPTH];
} box;

int shape_place(const shape *s, int counter) {
  for (int i = 0; i < s->count; i++)
    if (s->counters[i] == counter)
      return i;
  return -1;
}

static bool expand(const nest *n, shape *s, const affine *e, double scale, line *l) {
  l->constant += scale * (double)e->constant;
  for (int i = 0; i < e->count; i++) {
    const nest_variable *v = &n->variables.at[e->variable[i]];
    double factor = scale * (double)e->factor[i];
    if (v->kind == VARIABLE_PARAMETER) {
      l->constant += factor * (n->usual_sizes && e->variable[i] >= n->parameter_count
                                   ? 1
                                   : s->parameters[e->variable[i]]);
    } else if (v->kind == VARIABLE_FLOOR) {
      if (!expand(n, s, &v->numerator, factor / (double)v->divisor, l))
        return false;
    } else {
      if (v->divisor || (shape_place(s, e->variable[i]) < 0 && s->count == MAX_DEPTH))
        return false;
      if (shape_place(s, e->variable[i]) < 0)
        s->counters[s->count++] = e->variable[i];
      l->factor[shape_place(s, e->variable[i])] += factor;
    }
  }
  return true;
}

/* Narrows one counter to what the lines allow, given the ranges of the others. */
static void narrow(const line *lines, int line_count, int count, int at, box *b) {
  for (const line *l = lines; l < lines + line_count; l++) {
    if (l->factor[at] == 0)
      continue;
    double most = l->constant;
    for (int i = 0; i < count; i++)
      if (i != at)
        most += l->factor[i] * (l->factor[i] > 0 ? b->high[i] : b->low[i]);
    if (l->factor[at] > 0)
      b->low[at] = fmax(b->low[at], -most / l->factor[at]);
    else
      b->high[at] = fmin(b->high[at], -most / l->factor[at]);
  }
}

static double length(const box *b, int at) {
  return fmax(1, fmin(b->longest[at], b->high[at] - b->low[at] + 1));
}

shape shape_of_domain(const nest *n, const domain *d, const double *parameters) {
  shape s = {.parameters = parameters, .points = 1};
  line lines[MAX_LINES];
  int line_count = 0;
  for (int i = 0; i < d->count && line_count < MAX_LINES; i++) {
    lines[line_count] = (line){0};
    line_count += expand(n, &s, &d->at[i], 1, &lines[line_count]);
  }
  box b;
  for (int i = 0; i < s.count; i++) {
    b.low[i] = -far;
    b.high[i] = far;
    b.longest[i] = n->variables.at[s.counters[i]].flag ? ITERATIONS_TO_STOP : INFINITY;
  }
  for (int at = 0; at < s.count; at++) {
    for (int round = 0; round < ROUNDS; round++)
      for (int i = at; i < s.count; i++)
        narrow(lines, line_count, s.count, i, &b);
    for (int i = 0; !at && i < s.count; i++)
      s.range[i] = length(&b, i);
    s.points *= length(&b, at);
    s.center[at] = b.low[at] = b.high[at] = (b.low[at] + b.high[at]) / 2;
  }
  for (int at = 0; at < s.count; at++) {
    box through = b;
    through.low[at] = -far;
    through.high[at] = far;
    narrow(lines, line_count, s.count, at, &through);
    s.extent[at] = length(&through, at);
  }
  return s;
}

double shape_value(const nest *n, const shape *s, const affine *e) {
  shape wider = *s;
  line l = {0};
  expand(n, &wider, e, 1, &l);
  for (int i = 0; i < s->count; i++)
    l.constant += l.factor[i] * s->center[i];
  return l.constant;
}

double shape_extent(const shape *s, int counter) {
  int at = shape_place(s, counter);
  return at < 0 ? 1 : s->extent[at];
}
