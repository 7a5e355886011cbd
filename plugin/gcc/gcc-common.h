/* The one place that includes GCC's headers, in the order they need, and that absorbs the
   differences between its versions. Include it first. */
#ifndef CMIC_GCC_COMMON_H
#define CMIC_GCC_COMMON_H

/* GCC's system.h poisons names that the standard headers use, and so includes them on request. */
#define INCLUDE_ALGORITHM
#define INCLUDE_FUNCTIONAL
#define INCLUDE_MAP
#define INCLUDE_MEMORY
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR

// clang-format off
#include <gcc-plugin.h>
#include <bversion.h>
#include <backend.h>
#include <target.h>
#include <rtl.h>
#include <tree.h>
#include <gimple.h>
#include <cfghooks.h>
#include <predict.h>
#include <tree-pass.h>
#include <context.h>
#include <pass_manager.h>
#include <memmodel.h>
#include <tm_p.h>
#include <stringpool.h>
#include <attribs.h>
#include <ssa.h>
#include <cgraph.h>
#include <diagnostic.h>
#include <dumpfile.h>
#include <fold-const.h>
#include <stor-layout.h>
#include <varasm.h>
#include <calls.h>
#include <builtins.h>
#include <internal-fn.h>
#include <cfganal.h>
#include <cfgloop.h>
#include <cfgloopmanip.h>
#include <gimple-iterator.h>
#include <gimple-fold.h>
#include <gimple-walk.h>
#include <gimple-pretty-print.h>
#include <gimplify.h>
#include <gimplify-me.h>
#include <tree-cfg.h>
#include <tree-cfgcleanup.h>
#include <tree-dfa.h>
#include <tree-eh.h>
#include <tree-inline.h>
#include <tree-into-ssa.h>
#include <tree-iterator.h>
#include <tree-pretty-print.h>
#include <tree-ssa.h>
#include <tree-ssa-loop.h>
#include <tree-ssa-loop-manip.h>
#include <tree-ssa-loop-niter.h>
#include <tree-chrec.h>
#include <tree-scalar-evolution.h>
#include <tree-vector-builder.h>
#include <vec-perm-indices.h>
#include <langhooks.h>
#include <opts.h>
#include <toplev.h>
#include <cpplib.h>
// clang-format on

#if BUILDING_GCC_VERSION < 12000
inline bool startswith(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}
inline void suppress_warning(tree t) { TREE_NO_WARNING(t) = 1; }
inline void suppress_warning(gimple *statement) { gimple_set_no_warning(statement, true); }
#endif

#if BUILDING_GCC_VERSION < 13000
inline bool array_ref_flexible_size_p(tree reference) { return array_at_struct_end_p(reference); }
#endif

#if BUILDING_GCC_VERSION >= 14000
inline gimple *last_stmt(basic_block block) { return last_nondebug_stmt(block); }
#endif

/* A last operand, with the value of the lanes that are switched off. */
const bool mask_load_takes_else = BUILDING_GCC_VERSION >= 15000;

/* Whether the statement ends the life of the variable that it assigns to. */
inline bool ends_storage(const gimple *statement) {
#if BUILDING_GCC_VERSION >= 14000
  return gimple_clobber_p(statement, CLOBBER_STORAGE_END);
#elif BUILDING_GCC_VERSION >= 12000
  return gimple_clobber_p(statement, CLOBBER_EOL);
#else
  return gimple_clobber_p(statement) && lang_GNU_C(); /* others also clobber where a life begins */
#endif
}

/* Under LTO, this asks about the unit that the declaration came from. */
inline bool is_fortran(tree declaration) {
  const_tree unit = in_lto_p ? get_ultimate_context(DECL_ORIGIN(declaration)) : NULL_TREE;
  const char *language = unit ? TRANSLATION_UNIT_LANGUAGE(unit) : lang_hooks.name;
  return language && startswith(language, "GNU Fortran");
}

/* A pass that sees the call graph of the unit or, with -flto, of the program. */
struct program_pass : ipa_opt_pass_d {
  explicit program_pass(const char *name)
      : ipa_opt_pass_d({IPA_PASS, name, OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g, nullptr, nullptr,
                       nullptr, nullptr, nullptr, nullptr, 0, nullptr, nullptr) {}
};

/* Puts `pass` before or after the first instance of GCC's pass `anchor`. */
inline void add_pass(const char *plugin_name, opt_pass *pass, pass_positioning_ops side,
                     const char *anchor) {
  register_pass_info where = {pass, anchor, 1, side};
  register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &where);
}

#endif
