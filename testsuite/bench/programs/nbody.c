/* Gravitational pull of a set of sources on a set of bodies, both arrays of structs. */
#include "bench.h"

typedef struct {
  double x, y, z, vx, vy, vz, mass;
} body;

KERNEL void kick(body *bodies, int count, const body *sources, int source_count, double dt) {
  for (int i = 0; i < count; i++) {
    double ax = 0, ay = 0, az = 0;
    for (int j = 0; j < source_count; j++) {
      double dx = sources[j].x - bodies[i].x;
      double dy = sources[j].y - bodies[i].y;
      double dz = sources[j].z - bodies[i].z;
      double r2 = dx * dx + dy * dy + dz * dz + 1e-4;
      double pull = sources[j].mass / (r2 * sqrt(r2));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    bodies[i].vx += dt * ax;
    bodies[i].vy += dt * ay;
    bodies[i].vz += dt * az;
  }
}

int main(int argc, char **argv) {
  int n = SIZE, m = argument(argc, argv, 3, n);
  body *bodies = (body *)random_doubles(7 * n), *sources = (body *)random_doubles(7 * m);
  report(TIMED(kick(bodies, n, sources, m, 1e-3)), bodies, n * sizeof *bodies);
}
