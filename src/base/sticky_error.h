#pragma once

#include <exception>

namespace millrace {

/// Guards engine code that runs beneath job code, which may catch an exception and continue. Pairs
/// have been lost by then, so every later call rethrows the error. Not thread-safe.
class StickyError {
 public:
  template <class Action>
  auto guard(const Action& action) {
    rethrow();
    try {
      return action();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  /// Rethrows the stored exception, if any.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::exception_ptr failure_;
};

}  // namespace millrace
