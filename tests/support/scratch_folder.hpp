#pragma once

#include <filesystem>
#include <random>
#include <string>

namespace lehmer {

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
