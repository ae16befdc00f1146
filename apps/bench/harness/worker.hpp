#pragma once

#include <sys/types.h>

#include <memory>
#include <stdexcept>

#include "bench/common/channel.hpp"
#include "bench/common/transform.hpp"
#include "bench/harness/library.hpp"

namespace wingbeat::bench {

/// A request that failed, or a worker that crashed or hung on it.
class WorkerError : public std::runtime_error {
 public:
  explicit WorkerError(const std::string& message, bool unsupported = false)
      : std::runtime_error(message), unsupported_(unsupported) {}

  /// The library said that it does not offer the transform.
  bool is_unsupported() const { return unsupported_; }

 private:
  bool unsupported_;
};

/// A library in a process of its own. One that is lost is started again for the next request.
/// The process ends with the thread that started it.
class WorkerProcess {
 public:
  explicit WorkerProcess(Library library) : library_(std::move(library)) {}
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  const Library& library() const { return library_; }

  /// Starts the process without waiting, so that several can open their devices at once.
  void launch();
  /// The client's description. For a client that cannot start, it holds only `error`.
  const Fields& description();
  bool is_available() { return !description().has("error"); }

  /// Throws WorkerError.
  Fields call(const std::string& op, Fields request = {});
  /// Destroys the client, and returns the seconds that this took.
  double close();

 private:
  void open();
  Fields receive();
  /// Returns how the process ended.
  std::string reap();

  Library library_;
  pid_t process_ = -1;
  bool is_open_ = false;
  bool pauses_ = false;
  std::unique_ptr<WorkerChannel> channel_;
  Fields description_;
};

/// The description of a library, from a worker that is started quietly for this alone.
Fields probe(Library library);

/// The fields that name a transform in a request.
Fields request_for(const Transform& transform);

}  // namespace wingbeat::bench
