// No exception crosses the C interface: each becomes a status and a message.
#pragma once

#include "lehmer.h"

namespace lehmer::library {

// For the exception that is being handled. It sets lehmer_last_error.
lehmer_status status_of_failure() noexcept;

template <class Work>
lehmer_status guarded(const Work& work) noexcept {
  try {
    work();
    return LEHMER_OK;
  } catch (...) {
    return status_of_failure();
  }
}

}  // namespace lehmer::library
