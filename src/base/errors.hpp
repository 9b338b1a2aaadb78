// The failures that lehmer tells apart. Each message says what failed and what to do about it;
// main turns the type into an exit code.
#pragma once

#include <functional>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>

namespace lehmer {

// Takes word of a failure that the work outlives.
using Warn = std::function<void(const std::string&)>;

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The user asked for something that cannot be done.
struct UsageError : Error {
  using Error::Error;
};

// A file is missing, or could not be read, understood or written.
struct FileError : Error {
  using Error::Error;
};

// A proof does not prove what it claims, or is no proof.
struct InvalidProof : Error {
  using Error::Error;
};

// A request to stop came during a wait or a calculation. What was to be done is left for the next
// run.
struct Interrupted : Error {
  using Error::Error;
};

// Checkpoints exist, but the test cannot go on from them.
struct CheckpointError : Error {
  using Error::Error;
};

// There is no such GPU, no driver for it, or no CUDA in this build.
struct DeviceUnavailable : Error {
  using Error::Error;
};

// A CUDA call failed.
struct DeviceError : Error {
  using Error::Error;
};

struct OutOfDeviceMemory : DeviceError {
  using DeviceError::DeviceError;
};

// A GPU has hung, or failed in the middle of a test, and only a new process can use it again.
struct DeviceLost : DeviceError {
  using DeviceError::DeviceError;
};

// The arithmetic cannot be trusted: a known residue differs, or errors outlast every remedy.
struct ArithmeticError : Error {
  using Error::Error;
};

// A residue, or its place in a test, has changed in the host's memory. The files are not at fault.
struct DamagedMemory : ArithmeticError {
  DamagedMemory()
      : ArithmeticError(
            "a residue has changed in the computer's memory; test that memory, and start lehmer "
            "again") {}
};

inline constexpr const char* out_of_memory = "out of host memory";

// In a user's words. A thread that cannot be started lacks room for its stack, or is one too many.
inline const char* cause_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return out_of_memory;
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  return system != nullptr && system->code() == std::errc::resource_unavailable_try_again
             ? "out of host memory, or at the system's limit on threads"
             : error.what();
}

}  // namespace lehmer
