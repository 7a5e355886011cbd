#include "gcc/host.h"

extern "C" {
#include "plan/calibration.h"
}

/* Only the C and C++ front ends have it. */
extern int flag_hosted __attribute__((weak));

namespace {

#ifdef TARGET_AVX512F

bool has_vector_unit() {
  return TARGET_64BIT && !TARGET_X32 && TARGET_SSE2 && TARGET_SSE_MATH && !TARGET_MIX_SSE_I387;
}

isa own_isa() {
  bool narrow =
      global_options_set.x_prefer_vector_width_type && prefer_vector_width_type != PVW_AVX512;
  if (TARGET_AVX512VL && TARGET_AVX512BW && TARGET_AVX512DQ && !narrow)
    return SIMD_AVX512;
  return TARGET_AVX2 ? SIMD_AVX2 : TARGET_AVX ? SIMD_AVX : TARGET_SSE4_2 ? SIMD_SSE4 : SIMD_SSE2;
}

/* A build for older processors gets versions for newer ones, unless a flag has ruled those out. */
std::vector<isa> dispatched_isas() {
  HOST_WIDE_INT refused = ix86_isa_flags_explicit & ~ix86_isa_flags;
  if (TARGET_AVX2 || (refused & OPTION_MASK_ISA_AVX2))
    return {};
  if (refused & (OPTION_MASK_ISA_AVX512VL | OPTION_MASK_ISA_AVX512BW | OPTION_MASK_ISA_AVX512DQ))
    return {SIMD_AVX2};
  return {SIMD_AVX512, SIMD_AVX2};
}

#else

bool has_vector_unit() {
  return POINTER_SIZE == 64 && !BYTES_BIG_ENDIAN && targetm.vector_mode_supported_p(V2DFmode);
}
isa own_isa() { return SIMD_NEON; }
std::vector<isa> dispatched_isas() { return {}; }

#endif

/* Kernels call these, and must get the C library's. */
bool shadows_library() {
  for (const char *name : {"mmap", "munmap", "write"})
    if (symtab_node *symbol = symtab_node::get_for_asmname(get_identifier(name)))
      if (symbol->definition && !DECL_EXTERNAL(symbol->decl) &&
          (cmic_settings->trace || name[0] == 'm'))
        return true;
  return false;
}

} // namespace

const char *host_objection() {
  if (optimize_size)
    return "the function is optimised for size";
  if (flag_sanitize || flag_sanitize_coverage || profile_arc_flag || flag_test_coverage)
    return "the build is instrumented for a sanitizer or for coverage";
  if (!has_vector_unit())
    return "the target has no vector unit that cmic knows, or its flags forbid using it";
  if ((&flag_hosted && !flag_hosted) || shadows_library())
    return "the program is freestanding, or has its own mmap";
  if (flag_trapv || flag_non_call_exceptions || flag_rounding_math || flag_signaling_nans ||
      flag_float_store)
    return "-ftrapv, -fnon-call-exceptions, -frounding-math, -fsignaling-nans and -ffloat-store "
           "make "
           "the order of operations visible";
  if (cfun->calls_setjmp || cfun->has_nonlocal_label)
    return "its function calls setjmp, or is the target of a goto from another";
  if (cgraph_node::get(current_function_decl)->offloadable)
    return "its function may run on an accelerator";
  return nullptr;
}

float_rules host_float_rules() {
  bool fuse = flag_fp_contract_mode == FP_CONTRACT_FAST && flag_expensive_optimizations &&
              direct_internal_fn_supported_p(IFN_FMA, double_type_node, OPTIMIZE_FOR_SPEED);
  return {fuse, flag_associative_math != 0, flag_trapping_math != 0};
}

platform host_platform(arena *a) {
  long l1 = global_options_set.x_param_l1_cache_size ? param_l1_cache_size * 1024L : 0;
  long l2 = global_options_set.x_param_l2_cache_size ? param_l2_cache_size * 1024L : 0;
  platform where = {};
  where.host = machine_describe(own_isa(), false, l1, l2);
  where.host_vectorizes =
      flag_tree_loop_vectorize && flag_vect_cost_model != VECT_COST_MODEL_VERY_CHEAP;
  for (isa set : dispatched_isas())
    PUSH(a, where.targets, machine_describe(set, true, l1, l2));
  if (!where.targets.count)
    PUSH(a, where.targets, where.host);
  if (const calibration *measured = cmic_settings->machine) {
    calibration_apply(measured, &where.host);
    EACH (target, where.targets)
      calibration_apply(measured, target);
  }
  return where;
}
