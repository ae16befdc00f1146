#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <wingbeat/plan.hpp>

#include "core/geometry.hpp"
#include "core/recipe.hpp"

namespace wingbeat::core {

/// Engines may count on this alignment of their workspace.
inline constexpr std::size_t workspace_alignment = 256;

/// The address of element (0, 0, ...) of one side. It is aligned to the real type, and no further.
struct Operand {
  void* data = nullptr;
  /// The second array of split data, or else null.
  void* imaginary = nullptr;
  /// The addresses of a signal program's other inputs, or else null.
  void* const* extras = nullptr;
};

/// A planned geometry. It is immutable, and any number of threads may run it at once.
class Program {
 public:
  virtual ~Program() = default;

  /// Describes the program. It may build its text on each call.
  virtual Recipe recipe() const = 0;
  virtual std::size_t workspace_bytes() const noexcept = 0;
  virtual std::size_t table_bytes() const noexcept = 0;
  /// Whether `run` writes to an out-of-place input, as `may_overwrite_input` allowed.
  virtual bool overwrites_input() const noexcept = 0;

  /// Runs, or queues, the trips. All three addresses are in the engine's own memory. Only
  /// `Engine::execute` and other programs call this.
  virtual void run(const Operand& input, const Operand& output, std::byte* workspace,
                   Stream stream) const = 0;
};

struct Planning {
  PlanOptions options;
  /// A `Recipe::choice` from wisdom, or empty. One that names no candidate is ignored.
  std::string hint;
};

/// One call of `Plan::execute`, with views that were checked against the layout.
struct Call {
  const Layout& layout;
  Operand input;
  Operand output;
  MemorySpace input_space = MemorySpace::host;
  MemorySpace output_space = MemorySpace::host;
  /// The caller's workspace, aligned and long enough, or null to borrow from the engine's pool.
  std::byte* workspace = nullptr;
  Stream stream;
};

/// Plans and runs transforms on one device.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual DeviceInfo info() const = 0;
  /// Names the hardware and settings for which a measurement holds, in printable ASCII with no
  /// spaces. Wisdom with another fingerprint is kept but not used.
  virtual std::string fingerprint(const PlanOptions& options) const = 0;

  /// Tells apart the settings of the calling thread to which a program is tied, such as a GPU's
  /// context. A cached plan is found only in the scope that made it.
  virtual std::uint64_t scope() const { return 0; }

  /// Plans a geometry that is neither empty nor overlapping. Touches no user data.
  virtual std::shared_ptr<const Program> plan(const Geometry& geometry,
                                              const Planning& planning) const = 0;

  /// Finds workspace, brings the operands to the engine's memory if need be, and runs `program`.
  virtual void execute(const Program& program, const Call& call) const = 0;

  /// Frees the pooled workspace and shared tables that nothing is using.
  virtual void release_memory() const = 0;
};

}  // namespace wingbeat::core
