#pragma once

#include <memory>
#include <utility>

#include "cuda/compiled_trip.hpp"
#include "cuda/instant/sketch.hpp"
#include "cuda/instant/tables.hpp"

namespace wingbeat::cuda::instant {

/// A job with the script that an instant kernel follows to do it. It stays where it is made, since
/// the tables fill in its script when they are uploaded.
class InstantTrip {
 public:
  InstantTrip(Job job, Sketch sketch, Tables& tables);
  InstantTrip(const InstantTrip&) = delete;
  InstantTrip& operator=(const InstantTrip&) = delete;

  const Job& job() const { return job_; }
  const Sketch& sketch() const { return sketch_; }
  const void* filter() const { return script_.filter; }
  void set_kernel(std::shared_ptr<const Kernel> kernel) { kernel_ = std::move(kernel); }
  void set_filter(const void* filter) { script_.filter = filter; }

  /// Queues `lines` of the job's lines, starting from item `first_item` of its route.
  void launch(const Gpu& gpu, const Buffers& buffers, Extent first_item, Extent lines,
              Stream stream) const;

 private:
  Job job_;
  Sketch sketch_;
  std::shared_ptr<const Kernel> kernel_;
  Script script_;
  int shared_bytes_ = 0;
};

}  // namespace wingbeat::cuda::instant
