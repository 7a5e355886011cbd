// The power in each beam of an antenna array, from complex samples and steering weights.
#include "bench.h"

#include <complex>

using Sample = std::complex<float>;

KERNEL void form_beams(size_t beams, size_t antennas, size_t samples,
                       const std::vector<Sample> &weights, const std::vector<Sample> &signal,
                       std::vector<float> &power) {
  for (size_t b = 0; b < beams; ++b)
    for (size_t t = 0; t < samples; ++t) {
      Sample sum = 0;
      for (size_t a = 0; a < antennas; ++a)
        sum += std::conj(weights[b * antennas + a]) * signal[a * samples + t];
      power[b * samples + t] = std::norm(sum);
    }
}

static std::vector<Sample> random_samples(size_t count) {
  std::vector<Sample> values(count);
  for (Sample &value : values)
    value = Sample{float(next_unit() - 0.5), float(next_unit() - 0.5)};
  return values;
}

int main(int argc, char **argv) {
  size_t samples = SIZE, antennas = argument(argc, argv, 3, 24), beams = antennas / 2;
  auto weights = random_samples(beams * antennas), signal = random_samples(antennas * samples);
  std::vector<float> power(beams * samples);
  report(TIMED(form_beams(beams, antennas, samples, weights, signal, power)), power);
}
