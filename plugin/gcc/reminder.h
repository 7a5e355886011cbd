/* With -flto, nests are transformed when linking. Objects carry a reminder that only a link without
   the plugin prints. */
#ifndef CMIC_GCC_REMINDER_H
#define CMIC_GCC_REMINDER_H

void reminder_register(const char *plugin_name);

#endif
