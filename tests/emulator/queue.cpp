#include "emulator/queue.hpp"

#include <utility>

namespace wingbeat::emulator {

std::size_t Queue::size() const {
  const std::scoped_lock lock(mutex_);
  return work_.size();
}

void Queue::push(Work work) {
  const std::scoped_lock lock(mutex_);
  if (graph_) {
    graph_->work.push_back(std::move(work));
  } else {
    work_.push_back(std::move(work));
  }
}

void Queue::drain() noexcept {
  const std::scoped_lock turn(running_);
  std::unique_lock lock(mutex_);
  const std::deque<Work> taken = std::exchange(work_, {});
  lock.unlock();
  for (const Work& work : taken) {
    try {
      work();
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
    }
  }
}

void Queue::finish() {
  drain();
  const std::scoped_lock turn(running_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Queue::begin_capture() {
  const std::scoped_lock lock(mutex_);
  graph_ = std::make_shared<Graph>();
}

std::shared_ptr<Graph> Queue::end_capture() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(graph_, nullptr);
}

std::shared_ptr<Graph> Queue::graph() const {
  const std::scoped_lock lock(mutex_);
  return graph_;
}

}  // namespace wingbeat::emulator
