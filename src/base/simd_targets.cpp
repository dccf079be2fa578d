// Highway's run-time dispatch for x86. Debian's libhwy has the same functions, but it measures its
// timer as it loads, which takes longer than a small job does, and it has no static build.

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <hwy/targets.h>
#include <simdjson.h>

#if HWY_ARCH_X86
namespace millrace {
namespace {

std::atomic<std::int64_t> targets_for_test = 0;

/// MILLRACE_SIMD=avx2 disables AVX-512, so that a benchmark can show a processor without it.
bool allows_avx512() {
  const char* const limit = std::getenv("MILLRACE_SIMD");
  if (limit == nullptr || std::string_view(limit) != "avx2") return true;
  const auto* const haswell = simdjson::get_available_implementations()["haswell"];
  if (haswell != nullptr && haswell->supported_by_runtime_system()) {
    simdjson::get_active_implementation() = haswell;
  }
  return false;
}

/// The features are those of HWY_TARGET_STR in hwy/ops/set_macros-inl.h.
std::int64_t detect_simd_targets() {
  __builtin_cpu_init();
  std::int64_t targets = HWY_SCALAR | HWY_EMU128;
  if (!__builtin_cpu_supports("ssse3")) return targets;
  targets |= HWY_SSSE3;
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("pclmul") ||
      !__builtin_cpu_supports("aes")) {
    return targets;
  }
  targets |= HWY_SSE4;
  if (!__builtin_cpu_supports("x86-64-v3")) return targets;
  targets |= HWY_AVX2;
  if (!__builtin_cpu_supports("x86-64-v4") || !allows_avx512()) return targets;
  targets |= HWY_AVX3;
  const bool has_ice_lake_features =
      __builtin_cpu_supports("vpclmulqdq") && __builtin_cpu_supports("vaes") &&
      __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
      __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bitalg") &&
      __builtin_cpu_supports("avx512vpopcntdq");
  return has_ice_lake_features ? targets | HWY_AVX3_DL : targets;
}

}  // namespace
}  // namespace millrace

// NOLINTBEGIN(readability-identifier-naming)
namespace hwy {

std::int64_t SupportedTargets() {
  static const std::int64_t detected = millrace::detect_simd_targets();
  const std::int64_t selected = millrace::targets_for_test;
  return selected != 0 ? selected : detected;
}

void SetSupportedTargetsForTest(std::int64_t targets) {
  millrace::targets_for_test = targets;
  GetChosenTarget().DeInit();
}

ChosenTarget& GetChosenTarget() {
  static constinit ChosenTarget chosen;
  return chosen;
}

}  // namespace hwy
// NOLINTEND(readability-identifier-naming)
#endif
