/* Shortest paths between all pairs of vertices, by Floyd and Warshall's method. */
#include "bench.h"

KERNEL void shortest_paths(int n, int dist[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (dist[i][k] + dist[k][j] < dist[i][j])
          dist[i][j] = dist[i][k] + dist[k][j];
}

int main(int argc, char **argv) {
  int n = SIZE;
  size_t bytes = sizeof(int[n][n]);
  int *edges = malloc(bytes), *dist = malloc(bytes);
  for (int i = 0; i < n * n; i++)
    dist[i] = edges[i] = i % (n + 1) ? 1 + next_random() % 1000 : 0;
  report(TIMED(memcpy(dist, edges, bytes), shortest_paths(n, (void *)dist)), dist, bytes);
}
