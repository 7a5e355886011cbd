/* The reminder is a warning of the assembler's, in a top-level asm. A warning of the compiler's or
   the linker's would stop builds that have -Werror or -Wl,--fatal-warnings. */
#include "gcc/gcc-common.h"

#include "gcc/reminder.h"

namespace {

const char reminder[] = ".ifndef .Lcmic_reminded\n"
                        ".set .Lcmic_reminded, 1\n"
                        ".warning \"cmic: loops are not optimised: with -flto, the link needs "
                        "-fplugin=cmic.so too\"\n"
                        ".endif";

bool has_optimised_loops() {
  cgraph_node *node = nullptr;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node) {
    function *fn = DECL_STRUCT_FUNCTION(node->decl);
    if (fn && number_of_loops(fn) > 1 && opt_for_fn(node->decl, optimize) &&
        !opt_for_fn(node->decl, optimize_size))
      return true;
  }
  return false;
}

/* Objects pass these options on to the link. The assembler accepts them abbreviated. */
bool assembler_warnings_are_fatal() {
  const char *options = getenv("COLLECT_AS_OPTIONS");
  return options && strstr(options, "-fa");
}

void add_reminder(void *, void *) {
  if (flag_generate_lto && !in_lto_p && has_optimised_loops() && !assembler_warnings_are_fatal())
    symtab->finalize_toplevel_asm(build_string(sizeof reminder, reminder));
}

/* This runs after the unit was written for LTO: in the link, or for the code of a fat object. */
struct withdraw_pass : program_pass {
  withdraw_pass() : program_pass("*cmic-reminder") {}
  unsigned execute(function *) final {
    for (asm_node *node = symtab->first_asm_symbol(); node;
         node = static_cast<asm_node *>(node->next))
      if (TREE_CODE(node->asm_str) == STRING_CST &&
          strcmp(TREE_STRING_POINTER(node->asm_str), reminder) == 0)
        node->asm_str = build_string(1, "");
    return 0;
  }
};

} // namespace

void reminder_register(const char *plugin_name) {
  register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, add_reminder, nullptr);
  add_pass(plugin_name, new withdraw_pass, PASS_POS_INSERT_AFTER, "inline");
}
