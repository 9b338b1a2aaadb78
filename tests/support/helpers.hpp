#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <ostream>
#include <random>
#include <string>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/gpu.hpp"
#include "math/residue.hpp"

namespace lehmer {

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name.
inline void PrintTo(const Residue& residue, std::ostream* out) {
  *out << "..." << res64_text(residue.res64()) << " mod M" << residue.exponent();
}

inline mpz_class mersenne(Exponent exponent) { return (mpz_class(1) << exponent) - 1; }

// s_k by GMP's general division, which shares no code with any engine.
inline Residue plain_lucas_lehmer(Exponent exponent, std::uint32_t k) {
  const mpz_class modulus = mersenne(exponent);
  mpz_class s = 4;
  while (k-- > 0) s = (s * s + modulus - 2) % modulus;
  return {exponent, s};
}

// The message of the `Expected` that `action` throws.
template <class Expected, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in '" << text << "'";
}

// Empty if there is a GPU.
inline std::string why_no_gpu() {
  try {
    list_gpus();
    return "";
  } catch (const DeviceUnavailable& cause) {
    return std::string("needs a GPU: ") + cause.what();
  }
}

class ScratchFolder {
 public:
  ScratchFolder() { create_directory(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                ("lehmer-test-" + std::to_string(std::random_device{}()));
};

}  // namespace lehmer
