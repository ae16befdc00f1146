#pragma once

#include <sys/statvfs.h>

#include <cstdint>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/text.hpp"
#include "distributed/exchanges/transport.hpp"

namespace wingbeat::distributed {

/// Host memory that all ranks of a node see as one array.
class Window {
 public:
  Window(const Communicator& world, Extent bytes)
      : share_(whole_lines(bytes / world.size() + 2 * line_bytes)) {
    world.agree([&] { require_room(share_ * world.size()); });
    std::byte* own = nullptr;
    check(MPI_Win_allocate_shared(share_, 1, MPI_INFO_NULL, world.handle(), &own, &handle_));
    check(MPI_Win_lock_all(MPI_MODE_NOCHECK, handle_));
    // Pages lie near the core that first writes them, and that also takes them from the free space.
    for (Extent at = 0; at < share_; at += 4096) own[at] = {};
    data_ = own - share_ * world.rank();
    data_ += -reinterpret_cast<std::uintptr_t>(data_) % line_bytes;
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() {
    if (!mpi_is_running()) return;
    MPI_Win_unlock_all(handle_);
    MPI_Win_free(&handle_);
  }

  std::byte* data() const { return data_; }
  Extent share() const { return share_; }
  void fence() const { check(MPI_Win_sync(handle_)); }

 private:
  /// An MPI that finds no room aborts, or leaves the other ranks waiting, so this looks first.
  static void require_room(Extent bytes) {
    struct statvfs system {};
    if (statvfs("/dev/shm", &system) != 0) return;
    const auto room = static_cast<Extent>(system.f_bavail * system.f_frsize);
    if (bytes > room - room / 8) {
      throw OutOfMemory(core::concat("a shared window needs ", core::format_bytes(bytes),
                                     ", and /dev/shm has ", core::format_bytes(room),
                                     " free; enlarge it, or use another exchange"));
    }
  }

  Extent share_;
  MPI_Win handle_ = MPI_WIN_NULL;
  std::byte* data_ = nullptr;
};

/// The whole grid lies in one window. A stage stores its region there and the next loads its own,
/// so the stages between the first and the last work in place, and an exchange is a barrier.
class SharedWindow final : public Transport {
 public:
  static Transports open(const Traffic& traffic) {
    Transports transports;
    std::shared_ptr<Window> window;
    for (int index = 0; index < traffic.exchanges(); ++index) {
      const Stage& stage = traffic.stages[index];
      Piece grid{whole(stage.output_shape), {}, {traffic.job.type(stage.real_output)}, {}};
      const Extent bytes = skew(grid);
      const bool fresh = !window || stage.real_input != stage.real_output;
      if (fresh) window = std::make_shared<Window>(traffic.world, bytes);
      grid.start.window = window->data();
      transports.push_back(std::make_unique<SharedWindow>(traffic.world, window, grid, fresh));
    }
    return transports;
  }

  SharedWindow(const Communicator& world, std::shared_ptr<Window> window, const Piece& grid,
               bool fresh)
      : world_(world), window_(std::move(window)) {
    layout_ = {.stores = {{grid}}, .loads = {grid}, .send_ends = {0}};
    window_bytes_ = fresh ? window_->share() : 0;
  }

  void finish() override {
    window_->fence();
    world_.barrier();
    window_->fence();
  }

 private:
  /// Sets row-major strides that keep a column out of any one set of the cache; returns the bytes.
  static Extent skew(Piece& grid) {
    constexpr Extent crowded = 512;
    const Extent element = grid.wire.bytes();
    Extent step = 1;
    for (int axis = fastest_axis; axis >= 0; --axis) {
      if (grid.region.size(axis) > 1 && step * element % crowded == 0) step += line_bytes / element;
      grid.strides[axis] = step;
      step *= grid.region.size(axis);
    }
    return step * element;
  }

  const Communicator& world_;
  std::shared_ptr<Window> window_;
};

}  // namespace wingbeat::distributed
