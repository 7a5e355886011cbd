// The covariance matrix of a table of observations, through a matrix class.
#include "bench.h"

class Matrix {
public:
  Matrix(int rows, int cols)
      : rows_(rows), cols_(cols), data_(random_vector<double>(rows * cols)) {}
  int rows() const { return rows_; }
  int cols() const { return cols_; }
  double &operator()(int i, int j) { return data_[i * cols_ + j]; }
  double operator()(int i, int j) const { return data_[i * cols_ + j]; }
  const std::vector<double> &data() const { return data_; }

private:
  int rows_, cols_;
  std::vector<double> data_;
};

KERNEL void covariance(const Matrix &x, std::vector<double> &mean, Matrix &cov) {
  for (int j = 0; j < x.cols(); ++j) {
    mean[j] = 0;
    for (int i = 0; i < x.rows(); ++i)
      mean[j] += x(i, j);
    mean[j] /= x.rows();
  }
  for (int p = 0; p < x.cols(); ++p)
    for (int q = p; q < x.cols(); ++q) {
      double sum = 0;
      for (int i = 0; i < x.rows(); ++i)
        sum += (x(i, p) - mean[p]) * (x(i, q) - mean[q]);
      cov(p, q) = cov(q, p) = sum / (x.rows() - 1);
    }
}

int main(int argc, char **argv) {
  int columns = argument(argc, argv, 3, 100);
  Matrix x(SIZE, columns), cov(columns, columns);
  std::vector<double> mean(columns);
  report(TIMED(covariance(x, mean, cov)), cov.data());
}
