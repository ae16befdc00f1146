#pragma once

#include "gpu/kernels/general/butterfly.hpp"
#include "gpu/kernels/general/tile.hpp"

namespace wingbeat::gpu {

/// One stage of a general kernel, forward or backward, between any two of the tile's memory and
/// device memory. Without `HasReal`, it has only complex butterflies.
template <class Real, int Values, bool HasReal = true>
class StageSweep {
 public:
  using Value = wk::Complex<Real>;

  WINGBEAT_DEVICE StageSweep(const GeneralTile<Real>& tile, int number, bool backward, int sign)
      : tile_(tile),
        arguments_(tile.arguments),
        stage_(arguments_.stages[number]),
        real_(HasReal && arguments_.real && number == 0),
        backward_(backward),
        positive_(sign > 0) {}

  WINGBEAT_DEVICE void run(bool loads, bool stores) const {
    const End input = end(false, loads);
    const End output = end(true, stores);
    const Real factor =
        stores ? static_cast<Real>(arguments_.trip.scale) * arguments_.divisor : stage_.factor;
    const bool computes = stage_.seeds > 0 && stage_.table_offset < 0;
    const long long carried = computes ? stage_.first_frequency + tile_.form(carried_form()) : 0;
    const auto* table = static_cast<const wk::Pair<Real>*>(arguments_.trip.twiddles);
    // A whole warp makes each call. Otherwise ptxas adds two instructions to every access there.
    const unsigned lane = tile_.thread % wk::wavefront_lanes();
    const Walk& walk = stage_.butterflies;
    WINGBEAT_UNROLL_BY(1)
    for (unsigned first = wk::uniform(tile_.thread - lane); first < walk.count;
         first += tile_.threads()) {
      const TilePlace place = tile_.locate(walk, first + lane);
      const bool exists = first + lane < walk.count && place.line() < tile_.lines;
      const Butterfly<Real> work{
          input.values_at(place),
          output.values_at(place),
          stage_.table_offset < 0 ? nullptr : table + (stage_.table_offset + place.index),
          stage_.known,
          exists ? static_cast<int>(place.slot * sizeof(Value)) : -1,
          factor,
          positive_ != (real_ && backward_) ? Real{-1} : Real{1},
          stage_.seeds == 0 ? 0
          : backward_       ? 1
                            : -1};
      Seeds<Real> seeds{};
      if constexpr (HasReal) {
        if (real_) {
          backward_ ? run_radix<ButterflyKind::hermitian, Values>(stage_.radix, work, seeds)
                    : run_radix<ButterflyKind::real, Values>(stage_.radix, work, seeds);
          continue;
        }
      }
      if (computes) compute_seeds(seeds, place, carried);
      run_radix<ButterflyKind::complex, Values>(stage_.radix, work, seeds);
    }
  }

 private:
  /// Where the stage reads, or where it writes.
  struct End {
    /// Null for shared memory, and then the unit is 0.
    char* origin;
    int unit;
    bool is_tile;
    int gap;
    int step;

    WINGBEAT_DEVICE ValueRun values_at(const TilePlace& place) const {
      return {wk::advance(origin, static_cast<int>(is_tile ? place.slot : place.rest), unit), gap,
              step};
    }
  };

  WINGBEAT_DEVICE End end(bool is_output, bool in_device_memory) const {
    const bool are_bins = is_output != backward_;
    const bool are_samples = real_ && !are_bins;
    const bool is_shared = arguments_.scratch == nullptr;
    End found{is_shared ? nullptr : tile_.memory, is_shared ? 0 : static_cast<int>(sizeof(Value)),
              true, are_samples ? static_cast<int>(sizeof(Real)) : 0,
              stage_.pitch * static_cast<int>(sizeof(Value))};
    if (in_device_memory) {
      const int unit = are_samples ? sizeof(Real) : sizeof(Value);
      const int step = (is_output ? arguments_.output : arguments_.input).direct_step;
      void* data = is_output ? arguments_.trip.output[0] : arguments_.trip.input[0];
      found = {
          static_cast<char*>(data) + tile_.form(is_output ? output_offset : input_offset) * unit,
          unit, false, are_samples ? step : 0, are_samples ? 2 * step : step};
    }
    if (!are_bins || !positive_ || real_) return found;
    return {found.origin, found.unit, found.is_tile, stage_.radix * found.step, -found.step};
  }

  WINGBEAT_DEVICE int carried_form() const { return carried_frequency + stage_.axis; }

  WINGBEAT_DEVICE void compute_seeds(Seeds<Real>& seeds, const TilePlace& place,
                                     long long carried) const {
    const unsigned long long index = place.index * stage_.carried + carried +
                                     place.line() * arguments_.line_weights[carried_form()];
    WINGBEAT_UNROLL
    for (int j = 0; j < wk::seed_count(Values); ++j) {
      if (j >= stage_.seeds) break;
      const wk::RootSeries series{stage_.order, stage_.step, stage_.terms[j]};
      seeds.values[j] = series.order < 1 << 29
                            ? series.root<Real>(static_cast<unsigned>(index) << j)
                            : series.root<Real>(index << j);
    }
  }

  const GeneralTile<Real>& tile_;
  const GeneralArguments& arguments_;
  const GeneralStage& stage_;
  bool real_;
  bool backward_;
  bool positive_;
};

}  // namespace wingbeat::gpu
