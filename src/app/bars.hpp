// The progress bars at the foot of a terminal, one for each test.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>

namespace lehmer {

// Both functions return what is to be written to the terminal.
class Bars {
 public:
  struct Size {
    int columns;
    int rows;
  };

  // `before` names the bar.
  std::string update(const std::string& before, double fraction, const std::string& after,
                     Size size) {
    // The last column stays free: a line that wraps cannot be redrawn.
    const int room = std::max(size.columns - 1, 0);
    const int cells = std::min(room - static_cast<int>(before.size() + after.size()) - 4, 40);
    std::string& line = lines_[before] = before + " " + after;
    if (cells >= 5) {
      const auto done = static_cast<std::size_t>(fraction * cells);
      line = fmt::format("{} [{:-<{}}] {}", before, std::string(done, '#'), cells, after);
    }
    std::string codes = drawn_ > 1 ? fmt::format("\x1B[{}A", drawn_ - 1) : "";
    drawn_ = 0;
    for (auto& [name, text] : lines_) {
      if (drawn_ == size.rows) break;
      text.resize(static_cast<std::size_t>(room), ' ');
      codes += (drawn_++ == 0 ? "\r" : "\r\n") + text;
    }
    return codes;
  }

  // Whatever ends a test prints a line first, so all are forgotten. The others soon come back.
  std::string erase(int columns) {
    std::string codes;
    // To the end of the line, where the terminal may have echoed a ^C.
    const auto blank = "\r" + std::string(static_cast<std::size_t>(columns - 1), ' ') + "\r";
    for (; drawn_ > 0; --drawn_) codes += drawn_ > 1 ? blank + "\x1B[A" : blank;
    lines_.clear();
    return codes;
  }

  [[nodiscard]] bool are_shown() const { return drawn_ != 0; }

 private:
  std::map<std::string, std::string> lines_;
  int drawn_ = 0;
};

}  // namespace lehmer
