# The tuner: bin/cmic-tuner, listed in bin_PROGRAMS. It links the core with CORE_LIBS.
