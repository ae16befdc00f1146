#pragma once

#include <memory>
#include <vector>

#include "core/engine.hpp"
#include "cuda/compiled_trip.hpp"
#include "cuda/gpu.hpp"

namespace wingbeat::cuda {

/// A program of compiled trips, some of which may have ports.
class TripProgram : public core::Program {
 public:
  virtual void run_trips(const Buffers& buffers, Stream stream) const = 0;

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const final {
    run_trips({input, output, workspace}, stream);
  }
};

std::shared_ptr<const TripProgram> compile_itinerary(std::shared_ptr<Gpu> gpu,
                                                     const std::vector<Leg>& legs,
                                                     Itinerary itinerary);

/// Plans a geometry, and compiles its kernels. The GPU's context must be current.
std::shared_ptr<const core::Program> make_program(std::shared_ptr<Gpu> gpu,
                                                  const core::Geometry& geometry,
                                                  const core::Planning& planning);

}  // namespace wingbeat::cuda
