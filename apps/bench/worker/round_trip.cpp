#include "bench/worker/round_trip.hpp"

#include <algorithm>
#include <cmath>

#include "bench/common/columns.hpp"
#include "bench/common/machine.hpp"

namespace wingbeat::bench {
namespace {

/// gearshifft's input: a sawtooth in the real parts.
double sawtooth(Index i) { return 0.125 * static_cast<double>(i % 8); }

template <class Visit>
void for_each_real_part(const Array& array, const Visit& visit) {
  for (Index row = 0; row < array.rows(); ++row) {
    for (Index column = 0; column < array.width; ++column) {
      visit(array.offset(row, column), row * array.width + column);
    }
  }
}

/// Two plans that run in turn need only the larger workspace.
std::size_t joint_bytes(const Footprint& a, const Footprint& b) {
  return std::max(a.workspace.value_or(0), b.workspace.value_or(0)) + a.tables.value_or(0) +
         b.tables.value_or(0);
}

Fields run_steps(Client& client, const Transform& forward, void* host) {
  Fields row;
  Backend& backend = client.backend();
  const auto on_host_clock = [&](Column column, const auto& step) {
    const system::Stopwatch clock;
    step();
    row.set_number(column_names[column], clock.seconds() * 1e3);
  };
  const auto on_device_clock = [&](Column column, const auto& step) {
    backend.start_timer();
    step();
    row.set_number(column_names[column], backend.stop_timer() * 1e3);
  };

  const std::size_t signal_bytes = forward.input().bytes();
  const std::size_t spectrum_bytes = forward.in_place ? 0 : forward.output().bytes();
  Transform inverse = forward.reversed();
  inverse.may_overwrite_input = true;
  Buffer signal(backend);
  Buffer spectrum(backend);
  Buffer workspace(backend);
  std::unique_ptr<ClientPlan> there;
  std::unique_ptr<ClientPlan> back;
  void* middle = nullptr;
  std::size_t plan_bytes = 0;

  on_host_clock(time_total, [&] {
    on_host_clock(time_allocation, [&] {
      signal.reserve(signal_bytes);
      middle = forward.in_place ? signal.data() : spectrum.reserve(spectrum_bytes);
    });
    on_host_clock(time_plan_forward, [&] {
      there = client.plan(forward, signal.data(), middle);
      workspace.reserve(there->workspace_bytes());
    });
    on_host_clock(time_plan_inverse, [&] {
      back = client.plan(inverse, middle, signal.data());
      workspace.reserve(back->workspace_bytes());
      for (ClientPlan* plan : {there.get(), back.get()}) {
        if (plan->workspace_bytes() > 0) plan->set_workspace(workspace.data());
      }
    });
    plan_bytes = joint_bytes(there->footprint(), back->footprint());
    on_device_clock(time_upload, [&] { backend.upload(signal.data(), host, signal_bytes); });
    on_device_clock(time_forward, [&] { there->execute(); });
    on_device_clock(time_inverse, [&] { back->execute(); });
    on_device_clock(time_download, [&] { backend.download(host, signal.data(), signal_bytes); });
    on_host_clock(time_destroy, [&] {
      there.reset();
      back.reset();
      for (Buffer* buffer : {&signal, &spectrum, &workspace}) buffer->clear();
    });
  });
  return row
      .set_number(column_names[size_buffer], static_cast<double>(signal_bytes + spectrum_bytes))
      .set_number(column_names[size_plan], static_cast<double>(plan_bytes))
      .set_number(column_names[size_transfer], static_cast<double>(signal_bytes));
}

}  // namespace

Fields round_trip(Client& client, const Transform& forward, double error_bound) {
  const Array array = forward.input();
  // The system would grant the memory, and then kill whichever process it chose.
  std::size_t bytes = array.bytes();
  if (client.backend().describe().text("device_type") == "cpu") {
    bytes += array.bytes() + (forward.in_place ? 0 : forward.output().bytes());
  }
  if (bytes > system::physical_memory_bytes() / 10 * 9) {
    throw std::runtime_error("Not enough host memory for " + std::to_string(bytes) + " bytes");
  }
  std::vector<std::byte> host(array.bytes());
  for_each_real_part(array, [&](Index at, Index i) { array.store(host.data(), at, sawtooth(i)); });

  client.forget();
  Fields row = run_steps(client, forward, host.data());

  const auto n = static_cast<double>(forward.points());
  double squares = 0;
  double mismatches = 0;
  for_each_real_part(array, [&](Index at, Index i) {
    const double difference = array.load(host.data(), at) / n - sawtooth(i);
    squares += difference * difference;
    if (!(std::abs(difference) <= error_bound)) ++mismatches;
  });
  return row.set_number(column_names[error_deviation], std::sqrt(squares / std::max(n - 1, 1.0)))
      .set_number(column_names[error_mismatches], mismatches);
}

}  // namespace wingbeat::bench
