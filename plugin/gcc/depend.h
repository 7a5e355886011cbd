/* Tells make and compiler caches about the inputs that only the plugin reads. */
#ifndef CMIC_GCC_DEPEND_H
#define CMIC_GCC_DEPEND_H

void depend_register(const char *plugin_name);

#endif
