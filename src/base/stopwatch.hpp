#pragma once

namespace lehmer {

// From here on no stopwatch counts time in which the process is suspended, by Ctrl-Z or a job
// scheduler. A thread looks at the clock ten times a second, and a long gap is left out.
void discount_suspensions();

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return now() - start_; }

 private:
  static double now();

  double start_ = now();
};

}  // namespace lehmer
