#include "library/status.hpp"

#include <array>
#include <cstdio>
#include <filesystem>
#include <new>
#include <system_error>

#include "base/errors.hpp"
#include "library/caller.hpp"

namespace lehmer::library {
namespace {

// Of a fixed size, since the failure may be a lack of memory.
thread_local std::array<char, 2048> last_error{};

lehmer_status fail(lehmer_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

lehmer_status status_of_failure() noexcept {
  try {
    throw;
  } catch (const UsageError& error) {
    return fail(LEHMER_BAD_ARGUMENT, error.what());
  } catch (const Interrupted&) {
    return fail(LEHMER_CANCELLED, cancelled);
  } catch (const FileError& error) {
    return fail(LEHMER_FILE_ERROR, error.what());
  } catch (const CheckpointError& error) {
    return fail(LEHMER_FILE_ERROR, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(LEHMER_FILE_ERROR, error.what());
  } catch (const InvalidProof& error) {
    return fail(LEHMER_INVALID_PROOF, error.what());
  } catch (const DeviceUnavailable& error) {
    return fail(LEHMER_NO_DEVICE, error.what());
  } catch (const OutOfDeviceMemory& error) {
    return fail(LEHMER_OUT_OF_MEMORY, error.what());
  } catch (const DeviceError& error) {
    return fail(LEHMER_DEVICE_ERROR, error.what());
  } catch (const ArithmeticError& error) {
    return fail(LEHMER_ARITHMETIC_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(LEHMER_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::system_error& error) {
    return error.code() == std::errc::resource_unavailable_try_again
               ? fail(LEHMER_OUT_OF_MEMORY, "out of host memory, or of threads")
               : fail(LEHMER_INTERNAL_ERROR, error.what());
  } catch (const std::exception& error) {
    return fail(LEHMER_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(LEHMER_INTERNAL_ERROR, "a fault in lehmer");
  }
}

}  // namespace lehmer::library

const char* lehmer_last_error() { return lehmer::library::last_error.data(); }
