/* The pragmas `cmic` and `xlang`, from the front ends to the loops that they are about. */
#ifndef CMIC_GCC_PRAGMA_H
#define CMIC_GCC_PRAGMA_H

#include "gcc/core.h"
#include "gcc/identity-source.h"

void pragma_register(const char *plugin_name);

/* pragma-loops.cc: gives the loops of the current function, which has just got its flow graph, the
   text of their pragmas. */
void pragma_annotate(written_loop &function);

/* pragma-report.cc: tells the user which parts of a request were not followed. */
void pragma_report(location_t place, const identity &name, const request &asked,
                   const decision &outcome);

#endif
