/* Conway's game of life on a torus. */
#include "bench.h"

static int size;
static unsigned char *board, *next_board;

KERNEL void generation(void) {
  for (int row = 0; row < size; row++)
    for (int col = 0; col < size; col++) {
      int up = (row + size - 1) % size, down = (row + 1) % size;
      int left = col == 0 ? size - 1 : col - 1, right = col == size - 1 ? 0 : col + 1;
      int around = board[up * size + left] + board[up * size + col] + board[up * size + right] +
                   board[row * size + left] + board[row * size + right] +
                   board[down * size + left] + board[down * size + col] +
                   board[down * size + right];
      next_board[row * size + col] = around == 3 || (around == 2 && board[row * size + col]);
    }
  unsigned char *old = board;
  board = next_board;
  next_board = old;
}

int main(int argc, char **argv) {
  size = SIZE;
  board = random_bytes(size * size, 2);
  next_board = random_bytes(size * size, 2);
  double seconds = TIMED(generation());
  report(seconds, board, size * size);
}
