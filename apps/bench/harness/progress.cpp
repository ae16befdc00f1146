#include "bench/harness/progress.hpp"

#include <cmath>
#include <cstdio>

namespace wingbeat::bench {

void Progress::finish_step(const std::string& text) {
  ++done_;
  const long left = std::lround(clock_.seconds() / static_cast<double>(done_) *
                                static_cast<double>(steps_ - done_));
  const auto width = static_cast<int>(std::to_string(steps_).size());
  std::printf("[%*zu/%zu, %ld:%02ld left] %s\n", width, done_, steps_, left / 60, left % 60,
              text.c_str());
  std::fflush(stdout);
}

}  // namespace wingbeat::bench
