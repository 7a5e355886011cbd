// A separable Gaussian blur that repeats the pixels at the edges.
#include "bench.h"

#include <algorithm>

template <class Pixel> struct Image {
  int width, height;
  std::vector<Pixel> pixels;
  Pixel &at(int x, int y) { return pixels[y * width + x]; }
  const Pixel &at(int x, int y) const { return pixels[y * width + x]; }
};

KERNEL void blur(const Image<float> &in, const std::vector<float> &kernel, Image<float> &across,
                 Image<float> &out) {
  const int radius = kernel.size() / 2;
  for (int y = 0; y < in.height; ++y)
    for (int x = 0; x < in.width; ++x) {
      float sum = 0;
      for (int k = -radius; k <= radius; ++k)
        sum += kernel[k + radius] * in.at(std::clamp(x + k, 0, in.width - 1), y);
      across.at(x, y) = sum;
    }
  for (int y = 0; y < in.height; ++y)
    for (int x = 0; x < in.width; ++x) {
      float sum = 0;
      for (int k = -radius; k <= radius; ++k)
        sum += kernel[k + radius] * across.at(x, std::clamp(y + k, 0, in.height - 1));
      out.at(x, y) = sum;
    }
}

int main(int argc, char **argv) {
  int n = SIZE, radius = argument(argc, argv, 3, 4);
  Image<float> in{n, n, random_vector<float>(n * n)}, across = in, out = in;
  std::vector<float> kernel;
  for (int k = -radius; k <= radius; ++k)
    kernel.push_back(0.2f * expf(-k * k / 8.0f));
  report(TIMED(blur(in, kernel, across, out)), out.pixels);
}
