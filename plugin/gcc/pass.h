/* The pass that optimises loop nests. */
#ifndef CMIC_GCC_PASS_H
#define CMIC_GCC_PASS_H

void pass_register(const char *plugin_name);

#endif
