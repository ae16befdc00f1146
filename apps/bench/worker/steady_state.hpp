#pragma once

#include <memory>

#include "bench/worker/client.hpp"

namespace wingbeat::bench {

/// A worker's side of compare mode. It holds one problem at a time, and keeps its buffers.
class SteadyState {
 public:
  explicit SteadyState(Client& client);

  /// Plans, plans again, and runs once. Answers with the times and the plan's sizes.
  Fields prepare(const Transform& transform);
  /// Runs the used plan on fresh input, into NaN. Answers with the output at the request's
  /// `offsets`, and with the power of both sides.
  Fields check(const Fields& request);
  /// One turn of `repeats` runs of `what`: `transform`, `floor` or `bare`. Answers with the seconds
  /// for each.
  Fields time(const Fields& request);
  /// Runs for about `seconds`. Answers with the joules for each run, where they can be read.
  Fields energy(const Fields& request);

 private:
  void* output() const { return transform_.in_place ? input_.data() : output_.data(); }

  Client& client_;
  Backend& backend_;
  Buffer input_;
  Buffer output_;
  Buffer workspace_;
  Transform transform_;
  bool spends_input_ = false;
  std::unique_ptr<ClientPlan> plan_;
};

}  // namespace wingbeat::bench
