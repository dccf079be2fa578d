#pragma once

#include <cstdint>

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace millrace::test {

/// Calls `check` once under each instruction set that this machine can run.
template <class Check>
void for_each_simd_target(const Check& check) {
  const std::int64_t supported = hwy::SupportedTargets();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    // Older targets stay enabled, as on a real machine.
    hwy::SetSupportedTargetsForTest(supported & -target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace millrace::test
