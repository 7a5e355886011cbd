// Loops over the standard library's containers.
#include "everyday.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

using row = std::vector<double>;
using table = std::vector<row>;
using std::size_t;

KERNEL row_sizes(table &a, table &b) {
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < a[i].size(); j++)
      a[i][j] += b[j][i];
}

KERNEL ranges(table &a, table &) {
  double *out = z;
  for (const row &cells : a) {
    for (double cell : cells)
      *out = *out / 2 + cell;
    out++;
  }
}

KERNEL planes(std::vector<table> &all) {
  for (table &plane : all)
    for (row &cells : plane)
      for (double &cell : cells)
        cell = cell * 3 + 1;
}

KERNEL checked(table &a, table &b) {
  FOR(i, 0, N) FOR(j, 0, N) b.at(i).at(j) += a.at(j).at(i);
}

KERNEL swapped(row &u, row &v, row &w, int steps) {
  FOR(t, 0, steps) {
    FOR(i, 1, N * N - 1) w[i] = v[i - 1] + v[i + 1] - u[i];
    u.swap(v);
    std::swap(v, w);
  }
}

KERNEL least_of_three(int n) {
  FOR(i, 1, n) FOR(j, 1, n)
    z[i * n + j] = x[i * n + j] + std::min({z[i * n + j - 1], z[(i - 1) * n + j], z[(i - 1) * n + j - 1]});
}

KERNEL tiles(size_t n) {
  for (size_t ii = 0; ii < n; ii += 8)
    for (size_t i = ii; i < std::min(ii + 8, n); i++)
      for (int j = std::max(0, int(i) - 4); j < int(n); j++)
        z[j * n + i] = x[i * n + j];
}

KERNEL closure(const row &u, const row &v) {
  for (size_t i = 0; i < N; i++)
    z[i] = std::count_if(u.begin(), u.end(), [&](double cell) { return cell < v[i]; });
}

KERNEL temporary(size_t n) {
  for (size_t i = 0; i < N; i++) {
    row sums(n);
    for (size_t k = 0; k < n; k++)
      for (size_t j = 0; j < n; j++)
        sums[j] += x[i * n + k] * y[k * n + j];
    for (size_t j = 0; j < n; j++)
      z[i * n + j] = sums[j];
  }
}

// Row `odd` of the first table has `length` cells.
__attribute__((optimize("O0"))) static void on_tables(void kernel(table &, table &), int odd, int length) {
  table a(N), b(N);
  FOR(i, 0, N) a[i].assign(x + i * N, x + i * N + (i == odd ? length : N)), b[i].assign(y + i, y + i + N);
  try {
    kernel(a, b);
  } catch (const std::out_of_range &error) {
    puts(error.what());
  }
  FOR(i, 0, N) std::copy(a[i].begin(), a[i].end(), x + i * N), std::copy(b[i].begin(), b[i].end(), y + i * N);
}

static void on_planes(table &a, table &b) {
  std::vector<table> all = {b, a, a[0].empty() ? table() : b};
  planes(all);
  a = all[1], b = all[0];
}

static void on_rows(int steps, bool alike) {
  row u(x, x + N * N), v(y, y + N * N), w(z, z + N * N);
  closure(u, v);
  swapped(u, v, alike ? u : w, steps);
  std::copy(u.begin(), u.end(), x), std::copy(v.begin(), v.end(), y);
}

int main() {
  for (auto kernel : {row_sizes, ranges, checked, on_planes}) {
    SHOW(on_tables(kernel, 0, N));
    SHOW(on_tables(kernel, 0, 0));
    SHOW(on_tables(kernel, 0, 5));
    SHOW(on_tables(kernel, N - 1, N - 1));
  }
  for (volatile int steps = 0; steps < 5; steps++)
    SHOW(on_rows(steps, steps == 2));
  SHOW(least_of_three(N));
  SHOW(tiles(N));
  for (size_t n : {0, 1, int(N)})
    SHOW(temporary(n));
}
