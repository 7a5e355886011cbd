/* Codelets: a nest's program, built from its text alone, for the tuner to time outside the user's
   program. kernel/stub.h describes the unit that receives them, and what is reported. */
#ifndef CMIC_GCC_CODELET_H
#define CMIC_GCC_CODELET_H

#include "gcc/gcc-common.h"

/* Does nothing unless the settings name a nest's text. Call it before the other passes are
   registered. */
void codelet_register(const char *plugin_name);

/* codelet-survey.cc: a pass that reports on the machine code of each kernel. */
opt_pass *codelet_survey_pass();

#endif
