// A library to preload into millrace 0.2.0, which has no MILLRACE_SIMD.
#include <hwy/targets.h>

namespace {

// hwy::DisableTargets is not enough. In Highway 1.0.3, each later call of hwy::SupportedTargets
// selects the best detected target again, and 0.2.0 makes that call before every sort.
[[gnu::constructor]] void disable_avx512() {
  hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & ~(HWY_AVX3 | HWY_AVX3_DL));
}

}  // namespace
