// A library that is loaded by name, from where the system looks for the program's own.
#pragma once

#include <string>

namespace lehmer::platform {

// It stays loaded until the process ends, since a thread whose GPU has hung may still be in it.
class SharedLibrary {
 public:
  // Both throw a FileError with the cause. The second is for libcufft.so.12, or cufft64_12.dll.
  explicit SharedLibrary(std::string file);
  SharedLibrary(const std::string& stem, int major_version);

  // Throws a FileError if the library lacks it.
  template <class Function>
  void find(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const char* name) const;

  std::string file_;
  void* handle_;
};

}  // namespace lehmer::platform
