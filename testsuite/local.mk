# Tests: unit tests are listed in check_PROGRAMS and link CORE_LIBS and CMOCKA_LIBS.
