#pragma once

#include <array>
#include <optional>
#include <utility>

#include "distributed/exchanges/ring.hpp"
#include "distributed/pipeline.hpp"
#include "distributed/ranks/trace.hpp"

namespace wingbeat::distributed {

/// Every second stage, counted back from the last but one, is fused with the exchanges around it: a
/// chunk arrives, is transformed and leaves again while it is in cache. The stages between have
/// their regions in arrays, which are the caller's own where that can be. So exchanges add no trip
/// through memory, and a stage that would only copy is left with nothing to do.
class FusedPipeline final : public Pipeline {
 public:
  FusedPipeline(const RankContext& context, const GridProblem& problem,
                const std::vector<GridStage>& stages, const PipelineChoice& choice)
      : Pipeline(context, problem) {
    const int rank = context.world.rank();
    const int last = static_cast<int>(stages.size()) - 1;
    Arrays arrays(problem, rank, array_bytes_);
    std::vector<Traffic> traffic;
    const auto open_ring = [&](std::optional<Ring>& ring, int index, bool feeds) {
      const WireFormat format = wire_format_for(problem, stages[index].output_type, last);
      RingLayout layout = lay_out_ring(stages[index], stages[index + 1], feeds, arrays.current(),
                                       format, rank, choice.chunks);
      traffic.push_back({choice.chunks, layout.bytes_sent});
      auto subarrays = std::move(layout.subarrays);
      ring.emplace(context.world, *context.worker, std::move(layout), index);
      return subarrays;
    };

    for (int index = 0; index <= last; ++index) {
      const GridStage& stage = stages[index];
      Step& step = steps_.emplace_back();
      std::vector<std::vector<Subarray>> loads{{arrays.current()}};
      std::vector<std::vector<Subarray>> stores;
      if ((last - index) % 2 == 1) {
        if (index > 0) loads = open_ring(step.inflow, index - 1, true);
        arrays.move_on(stages[index + 1].regions[rank], stage.output_type);
        stores = open_ring(step.outflow, index, false);
        ring_bytes_ = std::max(ring_bytes_, step.inflow_bytes() + step.outflow->bytes());
      } else {
        if (index < last && !stage.axes.empty()) {
          arrays.move_on(stage.stored(stage.regions[rank]), stage.output_type);
        }
        stores = {{index == last ? output_of(problem, rank) : arrays.current()}};
      }
      add_trip(problem, stage, loads, stores, index == last);
    }
    describe(problem, stages, choice, traffic);
  }

 private:
  /// Finds a place for each array in turn. An array takes the place of the one before only where
  /// each element keeps its address, since the one is still being read while the other is written.
  class Arrays {
   public:
    Arrays(const GridProblem& problem, int rank, std::array<Extent, 2>& bytes)
        : output_(output_of(problem, rank)),
          current_(input_of(problem, rank)),
          output_displaces_input_(problem.in_place &&
                                  (problem.input_boxes[rank] != problem.output_boxes[rank] ||
                                   problem.input_type != problem.output_type)),
          // Chunks are whole rows, and would be scattered over an output that has none.
          output_has_rows_(problem.output_boxes[rank].order.back() == fastest_axis),
          bytes_(bytes) {}

    const Subarray& current() const { return current_; }

    void move_on(const Region& region, ElementType type) {
      const auto suits = [&](const Subarray& array) {
        return array.region == region && array.format.type == type;
      };
      const bool reads_input = current_.start.buffer == &Buffers::input;
      if (suits(output_) && output_has_rows_ && !(reads_input && output_displaces_input_)) {
        current_ = output_;
      } else if (reads_input || !suits(current_)) {
        const bool odd = current_.start.buffer == &Buffers::even_array;
        current_ = {region, {}, {type}, {odd ? &Buffers::odd_array : &Buffers::even_array}};
        Extent& bytes = bytes_[odd ? 1 : 0];
        bytes = std::max(bytes, whole_lines(avoid_critical_strides(current_)));
      }
    }

   private:
    Subarray output_;
    Subarray current_;
    bool output_displaces_input_;
    bool output_has_rows_;
    std::array<Extent, 2>& bytes_;
  };

  /// A fused stage has an outflow, and an inflow unless it is the first.
  struct Step {
    std::optional<Ring> inflow;
    std::optional<Ring> outflow;

    Extent inflow_bytes() const { return inflow ? inflow->bytes() : 0; }
  };

  Extent buffer_bytes() const override { return ring_bytes_ + array_bytes_[0] + array_bytes_[1]; }

  void run_stages(Buffers buffers, std::byte* workspace, DeferredError& error) override {
    buffers.even_array = workspace + ring_bytes_;
    buffers.odd_array = buffers.even_array + array_bytes_[0];
    for (int index = 0; index < std::ssize(steps_); ++index) {
      if (steps_[index].outflow) {
        run_fused(index, buffers, workspace, error);
      } else {
        const TraceSpan span("compute", index);
        error.guard([&] { trips_[index].run(0, buffers, [] {}); });
      }
    }
  }

  /// While a chunk is transformed, the next is on its way here, and the last on its way out.
  void run_fused(int index, const Buffers& buffers, std::byte* rings, DeferredError& error) {
    Step& step = steps_[index];
    const Trip& trip = trips_[index];
    const auto in = [&](int chunk) { return step.inflow->slot(chunk, buffers, rings); };
    const auto out = [&](int chunk) {
      return step.outflow->slot(chunk, buffers, rings + step.inflow_bytes());
    };
    const auto progress = [&] {
      if (step.inflow) step.inflow->progress();
      step.outflow->progress();
    };
    for (int chunk = -1; chunk <= trip.chunks(); ++chunk) {
      if (step.inflow && chunk + 1 < trip.chunks()) {
        const TraceSpan span("send", index - 1, chunk + 1);
        step.inflow->start(chunk + 1, in(chunk + 1));
      }
      if (chunk >= 0 && chunk < trip.chunks()) {
        Buffers both = out(chunk);
        if (step.inflow) {
          const TraceSpan span("wait", index - 1, chunk);
          step.inflow->finish(chunk, in(chunk));
          both.received = in(chunk).received;
        }
        {
          const TraceSpan span("compute", index, chunk);
          error.guard([&] { trip.run(chunk, both, progress); });
        }
        const TraceSpan span("send", index, chunk);
        step.outflow->start(chunk, out(chunk));
      }
      if (chunk > 0) {
        const TraceSpan span("wait", index, chunk - 1);
        step.outflow->finish(chunk - 1, out(chunk - 1));
      }
    }
  }

  std::vector<Step> steps_;
  Extent ring_bytes_ = 0;
  std::array<Extent, 2> array_bytes_{};
};

}  // namespace wingbeat::distributed
