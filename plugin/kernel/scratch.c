/* Scratch memory. A unit keeps one mapped block between calls. Whoever takes it by atomic exchange
   owns it; another thread, or a signal handler, finds none and maps its own. */
#include "kernel/lowering.h"

#include <sys/mman.h>

/* The block's size is kept in its first word. */
enum { HEADER_BYTES = 64, GRANULE = 1 << 16 };
static const long largest_block = 1L << 30;
static const long largest_kept = 64L << 20;

static int exchange(kernel *k, int word) {
  int kept = kernel_effect(k, K_STATIC, op_leaf(OP_CONSTANT, T_POINTER, 0), "scratch");
  return kernel_effect(k, K_EXCHANGE, op_make(OP_CONSTANT, T_I64, kept, word, NO_OP), NULL);
}

static int as_pointer(kernel *k, int word) { return kernel_unary(k, OP_CONVERT, T_POINTER, word); }
static int is_set(kernel *k, int word) {
  return kernel_binary(k, OP_NOT_EQUAL, word, kernel_long(k, 0));
}
static int size_of(kernel *k, int block) {
  return kernel_load(k, T_I64, 1, as_pointer(k, block), 0, NO_OP, false);
}

static void unmap(kernel *k, int block) {
  kernel_library(k, "munmap", T_I32, (int[]){as_pointer(k, block), size_of(k, block)}, 2);
}

/* Sets `block`, or leaves it zero with errno as it was. */
static void map(kernel *k, int block, int size) {
  int error = kernel_library(k, "__errno_location", T_POINTER, NULL, 0);
  int saved = kernel_load(k, T_I32, 1, error, 0, NO_OP, false);
  int arguments[] = {as_pointer(k, kernel_long(k, 0)),
                     size,
                     kernel_constant(k, T_I32, PROT_READ | PROT_WRITE),
                     kernel_constant(k, T_I32, MAP_PRIVATE | MAP_ANONYMOUS),
                     kernel_constant(k, T_I32, -1),
                     kernel_long(k, 0)};
  int mapped =
      kernel_library(k, "mmap", T_POINTER, arguments, sizeof arguments / sizeof *arguments);
  int word = kernel_unary(k, OP_CONVERT, T_I64, mapped);
  kernel_store(k, saved, error, 0, NO_OP);
  kernel_if(k, kernel_binary(k, OP_NOT_EQUAL, word, kernel_long(k, -1)));
  kernel_store(k, size, mapped, 0, NO_OP);
  kernel_set(k, block, word);
  kernel_end_if(k);
}

int scratch_take(kernel *k, int bytes) {
  int zero = kernel_long(k, 0);
  int size = kernel_scale(
      k, kernel_floor_divide(k, kernel_add_constant(k, bytes, HEADER_BYTES + GRANULE - 1), GRANULE),
      GRANULE);
  int block = kernel_variable(k, zero);
  kernel_if(k, kernel_at_most(k, bytes, kernel_long(k, largest_block)));
  int kept = exchange(k, zero);
  kernel_if(k, is_set(k, kept));
  kernel_if_rarely(k, kernel_binary(k, OP_LESS, size_of(k, kept), size));
  unmap(k, kept);
  kernel_else(k);
  kernel_set(k, block, kept);
  kernel_end_if(k);
  kernel_end_if(k);
  kernel_if_rarely(k, kernel_not(k, is_set(k, kernel_get(k, block))));
  map(k, block, size);
  kernel_end_if(k);
  kernel_end_if(k);
  int taken = kernel_get(k, block);
  return as_pointer(
      k, kernel_select(k, is_set(k, taken), kernel_add_constant(k, taken, HEADER_BYTES), zero));
}

void scratch_give_back(kernel *k, int memory) {
  int block = kernel_add_constant(k, kernel_unary(k, OP_CONVERT, T_I64, memory), -HEADER_BYTES);
  int spare = kernel_variable(k, block);
  kernel_if(k, kernel_at_most(k, size_of(k, block), kernel_long(k, largest_kept)));
  kernel_set(k, spare, exchange(k, block));
  kernel_end_if(k);
  int unwanted = kernel_get(k, spare);
  kernel_if_rarely(k, is_set(k, unwanted));
  unmap(k, unwanted);
  kernel_end_if(k);
}

int scratch_is_missing(kernel *k, int memory) {
  return kernel_not(k, is_set(k, kernel_unary(k, OP_CONVERT, T_I64, memory)));
}
