// The 0/1 knapsack problem, with one row of the table updated from the top down.
#include "bench.h"

#include <algorithm>

struct Item {
  int weight, value;
};

KERNEL void pack(const std::vector<Item> &items, int capacity, std::vector<int> &best) {
  std::fill(best.begin(), best.end(), 0);
  for (const Item &item : items)
    for (int w = capacity; w >= item.weight; --w)
      best[w] = std::max(best[w], best[w - item.weight] + item.value);
}

int main(int argc, char **argv) {
  int capacity = SIZE;
  std::vector<Item> items(argument(argc, argv, 3, 200));
  for (Item &item : items)
    item = {1 + int(next_random() % (capacity / 4)), int(next_random() % 1000)};
  std::vector<int> best(capacity + 1);
  report(TIMED(pack(items, capacity, best)), best);
}
