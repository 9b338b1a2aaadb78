// The flags that exist, and the words that the command line gives each. Failures throw UsageError.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace lehmer {

// A flag is named as in "-c" or "--shift"; CUDALucas's long ones by their single dash: "-info".
class Arguments {
 public:
  // Without the program's name.
  explicit Arguments(std::vector<std::string> words);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments();

  [[nodiscard]] bool wants_help() const { return wants_help_; }
  [[nodiscard]] std::string help() const;

  [[nodiscard]] bool given(const std::string& flag) const;
  [[nodiscard]] const std::string& text_of(const std::string& flag, std::size_t index = 0) const;

  // Those that belong to no flag.
  [[nodiscard]] const std::vector<std::string>& bare_words() const { return bare_words_; }

 private:
  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> bare_words_;
  bool wants_help_ = false;
};

// "auto|cufft|..."
std::string engine_choices();

}  // namespace lehmer
