# The runtime: a shared object in lib/cmic/, listed in private_PROGRAMS.
