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

#endif
