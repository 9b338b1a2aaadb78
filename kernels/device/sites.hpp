// The kinds of value in a kernel that the tests can damage.
#pragma once

namespace lehmer::kernels {

enum class Site {
  coefficient,
  word,
  carry,
  weight,
  shared_memory,
  sum,     // a thread's part of the exact check
  ledger,  // what the one thread has that keeps the check and moves the 2
};

}  // namespace lehmer::kernels
