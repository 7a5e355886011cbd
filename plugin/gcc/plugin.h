/* What the plugin's entry point leaves for its passes. */
#ifndef CMIC_GCC_PLUGIN_H
#define CMIC_GCC_PLUGIN_H

extern "C" {
#include "recipe/settings.h"
}

/* The arguments and the parameter file, read and checked before any pass runs. */
extern const settings *cmic_settings;

#endif
