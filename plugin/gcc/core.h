/* The C core, as the bridge sees it. */
#ifndef CMIC_GCC_CORE_H
#define CMIC_GCC_CORE_H

#include "gcc/gcc-common.h"
#include "gcc/plugin.h"

extern "C" {
#include "lift/lift.h"
#include "plan/decide.h"
}

#endif
