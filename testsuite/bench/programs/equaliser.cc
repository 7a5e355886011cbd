// A second-order recursive filter on each channel of a recording.
#include "bench.h"

struct Biquad {
  float b0, b1, b2, a1, a2, z1, z2;
  float process(float x) {
    float y = b0 * x + z1;
    z1 = b1 * x - a1 * y + z2;
    z2 = b2 * x - a2 * y;
    return y;
  }
};

using Channels = std::vector<std::vector<float>>;

KERNEL void equalise(std::vector<Biquad> &filters, const Channels &in, Channels &out, int frames) {
  for (size_t channel = 0; channel < filters.size(); ++channel)
    for (int i = 0; i < frames; ++i)
      out[channel][i] = filters[channel].process(in[channel][i]);
}

int main(int argc, char **argv) {
  int frames = SIZE;
  Channels in(argument(argc, argv, 3, 32));
  for (auto &channel : in)
    channel = random_vector<float>(frames);
  Channels out = in;
  std::vector<Biquad> filters(in.size(), {0.2f, 0.4f, 0.2f, -0.37f, 0.2f, 0, 0});
  report(TIMED(equalise(filters, in, out, frames)), out);
}
