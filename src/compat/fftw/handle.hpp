#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <exception>
#include <string>

#include "compat/fftw/route.hpp"

namespace wingbeat::fftw {

/// What an `fftw_plan` points to. Any number of threads may execute one at once.
///
/// FFTW's manual asks that new arrays lie as the planned ones did, but FFTW often gives the right
/// answer when they do not, and programs have come to rely on it. So a handle takes any arrays.
class Handle {
 public:
  /// `options` are for the plans that other arrays may need.
  Handle(Request request, const Arrays& arrays, Route route, PlanOptions options);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  /// Null for a null plan, and for one that FFTW itself made.
  static Handle* of(void* plan) {
    std::uint64_t first = 0;
    if (plan != nullptr) std::memcpy(&first, plan, sizeof first);
    return first == tag ? static_cast<Handle*>(plan) : nullptr;
  }

  void retain() { ++owners_; }
  void release();

  // FFTW's calls cannot report a failure, so these log it and fill the output with NaN.

  /// On the arrays that were planned for.
  void execute() const {
    if (!route_.takes_whole(first_input_, first_output_)) return execute(arrays_);
    execute_whole(first_input_, first_output_);
  }
  /// On real or interleaved arrays, with the sign that was planned for.
  void execute(const void* input, const void* output) const {
    if (route_.takes_whole(address_of(input), address_of(output))) [[likely]] {
      return execute_whole(address_of(input), address_of(output));
    }
    execute(signed_arrays(address_of(input), address_of(output)));
  }
  void execute(const Arrays& arrays) const;

  const Request& request() const { return request_; }
  std::string explain() const { return route_.plan().explain(); }

 private:
  /// A route for an arrangement other than the planned one, in a list that only grows.
  struct Detour {
    Route route;
    std::atomic<Detour*> next = nullptr;
  };

  /// "wingbeat" in ASCII, which is no address or count that a plan of FFTW's could start with.
  static constexpr std::uint64_t tag = 0x74616562676e6977;

  ~Handle();

  void execute_whole(Address input, Address output) const {
    try {
      route_.run_whole(input, output);
    } catch (const std::exception&) {
      execute(signed_arrays(input, output));
    }
  }
  Arrays signed_arrays(Address input, Address output) const;
  const Route& route_for(const Arrangement& arrangement) const;

  [[maybe_unused]] const std::uint64_t tag_ = tag;
  Route route_;
  Address first_input_;
  Address first_output_;
  Arrays arrays_;
  Request request_;
  PlanOptions options_;
  mutable std::atomic<Detour*> detours_ = nullptr;
  std::atomic<long> owners_ = 1;
};

}  // namespace wingbeat::fftw
