# The runtime. The tuner reads ledgers with the same code that writes them.
noinst_LIBRARIES += runtime/libledger.a
runtime_libledger_a_SOURCES = \
  runtime/ledger.c runtime/ledger.h \
  runtime/totals.c runtime/totals.h
runtime_libledger_a_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)
runtime_libledger_a_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden

private_PROGRAMS += lib/cmic/runtime.so
lib_cmic_runtime_so_SOURCES = \
  runtime/abi.h \
  runtime/attach.c \
  runtime/counters.c runtime/counters.h \
  runtime/events.h \
  runtime/examples.c runtime/examples.h \
  runtime/meter.c runtime/meter.h \
  runtime/wish.c runtime/wish.h
lib_cmic_runtime_so_CPPFLAGS = $(runtime_libledger_a_CPPFLAGS) $(PAPI_CFLAGS) $(RUNTIME_DEFINES)
RUNTIME_DEFINES = -DCMIC_PAPI_LIBRARY='"$(PAPI_LIBRARY)"'
lib_cmic_runtime_so_CFLAGS = $(runtime_libledger_a_CFLAGS) -fno-plt
lib_cmic_runtime_so_LDFLAGS = -shared -pthread -Wl,-z,nodelete
lib_cmic_runtime_so_LDADD = runtime/libledger.a -ldl

EXTRA_DIST += runtime/COPYING
