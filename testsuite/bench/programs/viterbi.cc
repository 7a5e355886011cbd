// The likeliest paths through a hidden Markov model, in logarithms.
#include "bench.h"

#include <limits>

template <class T> using Table = std::vector<std::vector<T>>;

struct Model {
  Table<float> transition, emission;
  void decode(const std::vector<int> &seen, Table<float> &score, Table<int> &from) const;
};

KERNEL void Model::decode(const std::vector<int> &seen, Table<float> &score,
                          Table<int> &from) const {
  const int states = transition.size();
  for (size_t t = 1; t < seen.size(); t++)
    for (int s = 0; s < states; s++) {
      float best = -std::numeric_limits<float>::infinity();
      int origin = 0;
      for (int r = 0; r < states; r++) {
        float candidate = score[t - 1][r] + transition[r][s];
        if (candidate > best) {
          best = candidate;
          origin = r;
        }
      }
      score[t][s] = best + emission[s][seen[t]];
      from[t][s] = origin;
    }
}

int main(int argc, char **argv) {
  int states = SIZE, length = argument(argc, argv, 3, 200);
  Model model;
  for (int s = 0; s < states; s++) {
    model.transition.push_back(random_vector<float>(states, -5));
    model.emission.push_back(random_vector<float>(16, -5));
  }
  auto seen = random_vector<int>(length, 16);
  Table<float> score(length, std::vector<float>(states));
  Table<int> from(length, std::vector<int>(states));
  double seconds = TIMED(model.decode(seen, score, from));
  report(seconds, score);
  report(seconds, from);
}
