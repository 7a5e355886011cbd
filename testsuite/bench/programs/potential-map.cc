// The electrostatic potential of a molecule at the points of a grid.
#include "bench.h"

#include <cmath>

struct Vec3 {
  float x, y, z;
  Vec3 operator-(const Vec3 &o) const { return {x - o.x, y - o.y, z - o.z}; }
  float length() const { return std::sqrt(x * x + y * y + z * z); }
};

struct Atom {
  Vec3 position;
  float charge;
};

KERNEL void map_potential(const std::vector<Atom> &atoms, int n, float spacing,
                          std::vector<float> &grid) {
  for (int z = 0; z < n; z++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        Vec3 point{x * spacing, y * spacing, z * spacing};
        float potential = 0;
        for (const Atom &atom : atoms)
          potential += atom.charge / (point - atom.position).length();
        grid[(z * n + y) * n + x] = potential;
      }
}

int main(int argc, char **argv) {
  int n = SIZE;
  std::vector<Atom> atoms(argument(argc, argv, 3, 300));
  for (Atom &atom : atoms)
    atom = {{float(next_unit()), float(next_unit()), float(next_unit())}, float(next_unit() - 0.5)};
  std::vector<float> grid(n * n * n);
  report(TIMED(map_potential(atoms, n, 1.0f / n, grid)), grid);
}
