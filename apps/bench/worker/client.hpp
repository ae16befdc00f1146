#pragma once

// What a library implements to join the benchmark.

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bench/common/fields.hpp"
#include "bench/common/transform.hpp"
#include "bench/worker/backend.hpp"

namespace wingbeat::bench {

/// The library does not offer this transform. It is recorded as that, and not as a failure.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The bytes that a plan needs, whoever allocates them. What the library does not tell is left out.
struct Footprint {
  std::optional<std::size_t> workspace = {};
  std::optional<std::size_t> tables = {};
};

/// One transform, ready to run on the buffers that it was planned for.
class ClientPlan {
 public:
  ClientPlan() = default;
  ClientPlan(const ClientPlan&) = delete;
  ClientPlan& operator=(const ClientPlan&) = delete;
  virtual ~ClientPlan() = default;

  /// Runs the transform, or queues it on the backend.
  virtual void execute() = 0;

  /// The scratch memory that the harness must hand to `set_workspace` before `execute`.
  virtual std::size_t workspace_bytes() const { return 0; }
  virtual void set_workspace(void* /*workspace*/) {}
  virtual Footprint footprint() const { return {}; }
  /// The library's own account of the plan.
  virtual std::string explain() const { return ""; }
};

class Client {
 public:
  Client() = default;
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  virtual ~Client() = default;

  virtual Backend& backend() { return host_backend(); }

  /// `library` (its name in the CSV), `version` and `file`; and where they apply `instruction_set`,
  /// `rigor`, `threads`, `wisdom`, and `disk_cache` for a library that keeps compiled kernels.
  virtual Fields describe() const = 0;

  /// Whether `plan` looks at strides, axes and `halfcomplex`. If not, it gets only plain
  /// transforms.
  virtual bool knows_layouts() const { return false; }

  /// Planning may overwrite the buffers, which are the same one in place. A client with
  /// `disk_cache` may be given null for both, and that plan is never executed.
  virtual std::unique_ptr<ClientPlan> plan(const Transform& transform, void* input,
                                           void* output) = 0;

  /// Drops what earlier plans taught the library, so that the next plan is cold. No plan is alive.
  virtual void forget() {}
};

/// The offsets in bytes, into the input and the output, of each pass through some of a transform's
/// loops. It is for libraries that take fewer loops in one call.
std::vector<std::pair<Index, Index>> loop_offsets(const Transform& transform,
                                                  const std::vector<Dimension>& loops);

/// Each client's file defines this. The options are those of `--library NAME:KEY=VALUE`.
std::unique_ptr<Client> make_client(const Fields& options);

/// The shared library that holds a symbol, with links resolved.
std::string library_file(const char* symbol);

}  // namespace wingbeat::bench
