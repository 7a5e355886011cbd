/* cmocka, after the headers that it needs. */
#ifndef CMIC_TESTSUITE_UNIT_H
#define CMIC_TESTSUITE_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* Defines a case that takes no fixture. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

static inline void assert_text_holds(const char *text, const char *part) {
  if (!text || !strstr(text, part))
    fail_msg("'%s' lacks '%s'", text ? text : "(null)", part);
}

#endif
