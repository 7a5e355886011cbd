/* The bridge's entry point: reads the arguments and registers the passes. */
#include "gcc/gcc-common.h"

#include "gcc/pass.h"
#include "gcc/plugin.h"

const settings *cmic_settings;

__attribute__((visibility("default"))) int plugin_init(plugin_name_args *info,
                                                       plugin_gcc_version *) {
  static settings chosen;
  cmic_settings = &chosen;
  pass_register(info->base_name);
  return 0;
}
