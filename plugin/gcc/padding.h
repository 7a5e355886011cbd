/* Rows whose length is a multiple of a large power of two compete for the same few sets of the
   caches. A static array that is only ever named with all its subscripts has a layout that no valid
   program can see, and gets longer rows. */
#ifndef CMIC_GCC_PADDING_H
#define CMIC_GCC_PADDING_H

void padding_register(const char *plugin_name);

#endif
