/* Which PAPI events are counted. */
#ifndef CMIC_RUNTIME_EVENTS_H
#define CMIC_RUNTIME_EVENTS_H

/* Names separated by commas; of names joined by '|', the first that the machine has is taken.
   Unset, it means the usual events if the machine has hardware counters. */
#define EVENTS_VARIABLE "CMIC_EVENTS"
#define EVENTS_NONE "none"

#define EVENTS_OPERATIONS "PAPI_FP_OPS|PAPI_FP_INS|PAPI_DP_OPS"
#define EVENTS_DATA_ACCESSES "PAPI_L1_DCA|PAPI_LST_INS|PAPI_LD_INS"
#define EVENTS_DATA_MISSES "PAPI_L1_DCM|PAPI_L1_LDM"
#define EVENTS_L1_MISSES "PAPI_L1_TCM"
#define EVENTS_L2_ACCESSES "PAPI_L2_TCA|PAPI_L2_DCA"
#define EVENTS_L2_MISSES "PAPI_L2_TCM|PAPI_L2_DCM"
#define EVENTS_L3_MISSES "PAPI_L3_TCM|PAPI_L3_DCM|perf::LLC-LOAD-MISSES"

#define EVENTS_USUAL                                                                               \
  EVENTS_DATA_ACCESSES "," EVENTS_DATA_MISSES "," EVENTS_L2_MISSES "," EVENTS_OPERATIONS           \
                       "," EVENTS_L2_ACCESSES "," EVENTS_L1_MISSES "," EVENTS_L3_MISSES

#endif
