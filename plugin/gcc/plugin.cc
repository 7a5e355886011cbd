/* The bridge's entry point: reads the arguments and registers the passes. */
#include "gcc/gcc-common.h"

#include "gcc/codelet.h"
#include "gcc/depend.h"
#include "gcc/identity.h"
#include "gcc/padding.h"
#include "gcc/pass.h"
#include "gcc/plugin.h"
#include "gcc/pragma.h"

extern "C" {
#include "plan/calibration.h"
}

const settings *cmic_settings;

/* GCC's own split of plugin arguments shortens values that hold '=', so the options are read as
   they were given. */
static void read_arguments(arena *a, const char *plugin_name, bool naming_file, settings *s) {
  const char *prefix = arena_printf(a, "-fplugin-arg-%s-", plugin_name);
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    const char *option = save_decoded_options[i].orig_option_with_args_text;
    if (!option || strncmp(option, prefix, strlen(prefix)) != 0 ||
        settings_names_file(option + strlen(prefix)) != naming_file)
      continue;
    if (const char *problem = settings_add_argument(a, s, option + strlen(prefix)))
      error_at(UNKNOWN_LOCATION, "cmic: %qs: %s", option, problem);
  }
}

static void read_parameter_file(arena *a, settings *s) {
  if (!s->params_path)
    return;
  if (const char *problem = params_read(a, s->params_path, &s->file))
    error_at(UNKNOWN_LOCATION, "cmic: %s", problem);
}

static void read_machine_file(arena *a, settings *s) {
  static calibration measured;
  if (!s->machine_path)
    return;
  if (const char *problem = calibration_read(a, s->machine_path, &measured))
    error_at(UNKNOWN_LOCATION, "cmic: %s", problem);
  else
    s->machine = &measured;
}

__attribute__((visibility("default"))) int plugin_init(plugin_name_args *info,
                                                       plugin_gcc_version *) {
  static arena *a = arena_new();
  static settings chosen;
  read_arguments(a, info->base_name, true, &chosen);
  read_parameter_file(a, &chosen);
  read_arguments(a, info->base_name, false, &chosen);
  read_machine_file(a, &chosen);
  cmic_settings = &chosen;

  plugin_info about = {CMIC_VERSION, settings_help(a)};
  register_callback(info->base_name, PLUGIN_INFO, nullptr, &about);
  depend_register(info->base_name);
  identity_register(info->base_name);
  pragma_register(info->base_name);
  codelet_register(info->base_name);
  padding_register(info->base_name);
  pass_register(info->base_name);
  return 0;
}
