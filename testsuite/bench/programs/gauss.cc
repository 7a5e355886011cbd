// Gaussian elimination with partial pivoting, on a vector of rows.
#include "bench.h"

#include <cmath>

using Matrix = std::vector<std::vector<double>>;

KERNEL void eliminate(Matrix &a) {
  const size_t n = a.size();
  for (size_t k = 0; k < n; ++k) {
    size_t pivot = k;
    for (size_t i = k + 1; i < n; ++i)
      if (std::abs(a[i][k]) > std::abs(a[pivot][k]))
        pivot = i;
    std::swap(a[k], a[pivot]);
    for (size_t i = k + 1; i < n; ++i) {
      a[i][k] /= a[k][k];
      for (size_t j = k + 1; j < n; ++j)
        a[i][j] -= a[i][k] * a[k][j];
    }
  }
}

int main(int argc, char **argv) {
  Matrix system(SIZE);
  for (auto &row : system)
    row = random_vector<double>(system.size());
  Matrix a = system;
  report(TIMED(a = system, eliminate(a)), a);
}
