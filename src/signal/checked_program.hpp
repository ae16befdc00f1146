#pragma once

// What the plans of this layer share: choosing a device, checking views, and running a program.

#include <complex>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <wingbeat/plan.hpp>

#include "core/element.hpp"
#include "core/engine.hpp"
#include "plan/bridge.hpp"

namespace wingbeat::signal {

using bridge::works_on_host;

/// What a view must hold.
struct Array {
  ElementType type = ElementType::float32;
  Extent size = 0;

  std::size_t bytes() const { return static_cast<std::size_t>(size * core::bytes_of(type)); }
};

/// Whether an enumeration has one of its named values, of which `last` is the highest.
template <class Enum>
constexpr bool is_at_most(Enum value, Enum last) {
  return static_cast<unsigned>(value) <= static_cast<unsigned>(last);
}

/// Whether numbers that are not negative multiply to at most `core::max_elements`.
bool product_fits(const std::vector<Extent>& factors);

/// Throws InvalidArgument unless `view` can be read, or written, as `array`.
void check_view(const View& view, const Array& array, std::string_view owner, const char* role,
                bool written, bool host_only);

/// A program whose recipe is settled when it is made.
class FixedProgram : public core::Program {
 public:
  core::Recipe recipe() const final { return recipe_; }
  std::size_t workspace_bytes() const noexcept final { return recipe_.workspace_bytes; }
  std::size_t table_bytes() const noexcept final { return table_bytes_; }
  bool overwrites_input() const noexcept final { return false; }

 protected:
  core::Recipe recipe_;
  std::size_t table_bytes_ = 0;
};

/// A further input of one call, of any type and size. The program gets a list of their addresses
/// as the input's `imaginary`, with null for one that is not given.
struct ExtraInput {
  const char* role;
  Array array;
  std::optional<View> view;
};

/// `Effort::measure` gives none.
inline const void* extra_input(const core::Operand& input, int index) {
  return input.extras == nullptr ? nullptr : input.extras[index];
}

using ProgramPointer = std::shared_ptr<const core::Program>;

/// A program on its device, behind checks of its views and workspace.
class CheckedProgram {
 public:
  struct Signature {
    /// Starts every message.
    std::string name;
    Array input;
    Array output;
  };
  /// Is given the options with their device chosen.
  using Planner = std::function<ProgramPointer(const PlanOptions&)>;

  CheckedProgram(Signature signature, PlanOptions options, const Planner& planner);

  /// There are at most four extra inputs.
  void execute(const View& input, const View& output, const ExecuteOptions& options,
               std::span<const ExtraInput> extras = {}) const;

  Device device() const noexcept { return device_; }
  std::size_t workspace_bytes() const noexcept;
  std::string explain() const;

 private:
  /// The part that the plan needs; empty where it needs none, or none is offered.
  std::span<std::byte> checked_workspace(std::span<std::byte> offered, const View& output) const;
  /// Calls `run` with device memory in place of the host's, in `call` and in `addresses`.
  void stage(core::Call& call, std::span<const ExtraInput> extras,
             std::span<void*> addresses) const;

  Signature signature_;
  Device device_ = Device::cpu();
  const core::Engine* engine_ = nullptr;
  /// Null where the output has no elements.
  ProgramPointer program_;
};

}  // namespace wingbeat::signal
