// The costly step of a CP tensor decomposition: a tensor times the Khatri-Rao product of factors.
#include "bench.h"

#include <array>

template <size_t Rank> struct Tensor {
  std::array<size_t, Rank> shape;
  std::vector<double> data;
  double &operator()(size_t i, size_t j) { return data[i * shape[1] + j]; }
  double &operator()(size_t i, size_t j, size_t k) {
    return data[(i * shape[1] + j) * shape[2] + k];
  }
};

KERNEL void mttkrp(Tensor<3> &x, Tensor<2> &b, Tensor<2> &c, Tensor<2> &out) {
  for (size_t i = 0; i < x.shape[0]; i++)
    for (size_t r = 0; r < out.shape[1]; r++) {
      out(i, r) = 0;
      for (size_t j = 0; j < x.shape[1]; j++)
        for (size_t k = 0; k < x.shape[2]; k++)
          out(i, r) += x(i, j, k) * b(j, r) * c(k, r);
    }
}

int main(int argc, char **argv) {
  size_t n = SIZE, rank = argument(argc, argv, 3, 16);
  Tensor<3> x{{n, n, n}, random_vector<double>(n * n * n)};
  Tensor<2> b{{n, rank}, random_vector<double>(n * rank)};
  Tensor<2> c{{n, rank}, random_vector<double>(n * rank)}, out = b;
  report(TIMED(mttkrp(x, b, c, out)), out.data);
}
