#include "platform/shared_library.hpp"

#include "base/errors.hpp"

#ifdef _WIN32
#include <windows.h>

#include <system_error>
#else
#include <dlfcn.h>
#endif

namespace lehmer::platform {

#ifdef _WIN32

SharedLibrary::SharedLibrary(const std::string& stem, int major_version)
    : SharedLibrary(stem + "64_" + std::to_string(major_version) + ".dll") {}

SharedLibrary::SharedLibrary(std::string file)
    : file_(std::move(file)), handle_(LoadLibraryA(file_.c_str())) {
  if (handle_ != nullptr) return;
  const auto code = static_cast<int>(GetLastError());
  throw FileError(file_ + ": " + std::system_category().message(code));
}

void* SharedLibrary::address_of(const char* name) const {
  const auto address = GetProcAddress(static_cast<HMODULE>(handle_), name);
  if (address == nullptr) throw FileError(file_ + " has no " + name);
  return reinterpret_cast<void*>(address);
}

#else

SharedLibrary::SharedLibrary(const std::string& stem, int major_version)
    : SharedLibrary("lib" + stem + ".so." + std::to_string(major_version)) {}

SharedLibrary::SharedLibrary(std::string file)
    : file_(std::move(file)), handle_(dlopen(file_.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw FileError(dlerror());
}

void* SharedLibrary::address_of(const char* name) const {
  void* const address = dlsym(handle_, name);
  if (address == nullptr) throw FileError(file_ + " has no " + name);
  return address;
}

#endif

}  // namespace lehmer::platform
