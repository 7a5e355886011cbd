/* The hooks that count and time calls of nests. */
#ifndef CMIC_RUNTIME_METER_H
#define CMIC_RUNTIME_METER_H

#include "runtime/abi.h"
#include "runtime/ledger.h"

/* Call it once. The hooks record into `l`, from any thread, fork or signal handler. */
runtime_hooks meter_start(ledger *l, const runtime_libc *functions);

#endif
