#pragma once

namespace wingbeat::distributed {

/// A step, for as long as this lives: an event of the trace, and an NVTX range.
class Span {
 public:
  /// `name` is a literal. A negative `stage` or `chunk` is left out.
  explicit Span(const char* name, int stage = -1, int chunk = -1);
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span();

 private:
  const char* name_;
  int stage_;
  int chunk_;
  /// In nanoseconds of the trace, or negative when none is being recorded.
  long long start_;
};

}  // namespace wingbeat::distributed
