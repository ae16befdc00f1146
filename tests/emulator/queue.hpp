#pragma once

#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace wingbeat::emulator {

using Work = std::function<void()>;

/// Captured work, and what must live as long as it.
struct Graph {
  std::vector<Work> work;
  std::vector<std::shared_ptr<void>> attachments;
  /// Something that a capture forbids was done during it.
  bool spoiled = false;
};

/// A stream. Its work runs only when something waits for it, so a missing wait is a wrong result.
class Queue {
 public:
  explicit Queue(int device) : device_(device) {}

  int device() const { return device_; }
  std::size_t size() const;

  /// Adds to the graph instead, during a capture.
  void push(Work work);
  /// Runs the work on the calling thread, and keeps its first failure for `finish`.
  void drain() noexcept;
  /// Drains, and throws that failure.
  void finish();

  void begin_capture();
  std::shared_ptr<Graph> end_capture();
  /// Null unless the stream is being captured.
  std::shared_ptr<Graph> graph() const;

 private:
  int device_;
  /// Held while work runs; before `mutex_`, which guards the rest.
  std::mutex running_;
  std::exception_ptr failure_;
  mutable std::mutex mutex_;
  std::deque<Work> work_;
  std::shared_ptr<Graph> graph_;
};

}  // namespace wingbeat::emulator
