// Steps that are made of other steps.

#include <algorithm>
#include <utility>

#include "cpu/steps/swept.hpp"

namespace wingbeat::cpu {
namespace {

using core::Buffer;
using core::Storage;

class RepeatBody {
 public:
  RepeatBody(const Sweep& sweep, StepPointer step, StepPointer last)
      : loop_(sweep.inner), fetcher_(sweep), step_(std::move(step)), last_(std::move(last)) {}

  Extent pieces() const { return loop_.size; }
  void run(Place in, Place out, Extent first, Extent last, Byte* scratch) const {
    for (Extent i = first; i < last; ++i) {
      const Step& step = i + 1 == loop_.size && last_ ? *last_ : *step_;
      fetcher_.fetch(in, out, i + 1, i + 2);
      step.run(in + i * loop_.in, out + i * loop_.out, scratch);
    }
  }
  Index scratch_bytes() const {
    return std::max(step_->scratch_bytes(), last_ ? last_->scratch_bytes() : 0);
  }
  Index table_bytes() const { return step_->table_bytes() + (last_ ? last_->table_bytes() : 0); }
  Trips trips() const {
    Trips all = step_->trips();
    const Trips rest = last_ ? last_->trips() : all;
    const auto count = static_cast<std::size_t>(loop_.size - 1);
    for (std::size_t i = 0; i < all.size(); ++i) {
      const core::Trip& last = rest[std::min(i, rest.size() - 1)];
      all[i].bytes_read = count * all[i].bytes_read + last.bytes_read;
      all[i].bytes_written = count * all[i].bytes_written + last.bytes_written;
    }
    return all;
  }

 private:
  Loop loop_;
  LineFetcher fetcher_;
  StepPointer step_;
  StepPointer last_;
};

class ThroughCopies final : public Step {
 public:
  ThroughCopies(const Kernels& kernels, const Transform& transform, const AxisLayout& layout,
                StepPointer line)
      : kernels_(kernels), transform_(transform), layout_(layout), line_(std::move(line)) {
    if (!is_contiguous(kernels, layout.input, layout.in)) {
      input_bytes_ = core::round_up(transform.input_bytes(kernels), cache_line);
    }
    if (!is_contiguous(kernels, layout.output, layout.out)) {
      output_bytes_ = core::round_up(transform.output_bytes(kernels), cache_line);
    }
    set_bytes(input_bytes_ + output_bytes_ + line_->scratch_bytes(), line_->table_bytes());
  }

  void run(Place in, Place out, Byte* scratch) const override {
    Byte* source = input_bytes_ > 0 ? scratch : in.re;
    Byte* target = output_bytes_ > 0 ? scratch + input_bytes_ : out.re;
    if (input_bytes_ > 0) {
      kernels_.copy_line(lines_at(kernels_, in, layout_.input, layout_.in),
                         contiguous(source, layout_.input), transform_.inputs(), 1);
    }
    line_->run(source, target, scratch + input_bytes_ + output_bytes_);
    if (output_bytes_ > 0) {
      kernels_.copy_line(contiguous(target, layout_.output),
                         lines_at(kernels_, out, layout_.output, layout_.out), transform_.outputs(),
                         1);
    }
  }

  Trips trips() const override {
    const Buffer source = input_bytes_ > 0 ? Buffer::workspace : Buffer::input;
    const Buffer target = output_bytes_ > 0 ? Buffer::workspace : Buffer::output;
    const Trips copy{trip_of(transform_, kernels_, 1, "a copy of each line")};
    Trips all;
    if (input_bytes_ > 0) append(all, copy, Buffer::input, source);
    append(all, line_->trips(), source, target);
    if (output_bytes_ > 0) append(all, copy, target, Buffer::output);
    return fuse_in_cache(all);
  }

 private:
  Lines contiguous(Byte* data, Storage storage) const {
    const bool real = storage == Storage::real;
    return lines_at(kernels_, data, real ? Storage::real : Storage::interleaved,
                    kernels_.complex_bytes / (real ? 2 : 1));
  }

  const Kernels& kernels_;
  Transform transform_;
  AxisLayout layout_;
  StepPointer line_;
  Index input_bytes_ = 0;
  Index output_bytes_ = 0;
};

class Chain final : public Step {
 public:
  Chain(StepPointer first, StepPointer second, Buffer middle, Index workspace_bytes)
      : first_(std::move(first)),
        second_(std::move(second)),
        middle_(middle),
        middle_bytes_(core::round_up(workspace_bytes, cache_line)) {
    set_bytes(middle_bytes_ + std::max(first_->scratch_bytes(), second_->scratch_bytes()),
              first_->table_bytes() + second_->table_bytes());
  }

  void run(Place in, Place out, Byte* scratch) const override {
    Place middle = scratch;
    if (middle_ != Buffer::workspace) middle = middle_ == Buffer::input ? in : out;
    first_->run(in, middle, scratch + middle_bytes_);
    second_->run(middle, out, scratch + middle_bytes_);
  }

  Trips trips() const override {
    Trips all;
    append(all, first_->trips(), Buffer::input, middle_);
    append(all, second_->trips(), middle_, Buffer::output);
    return fuse_in_cache(all);
  }

 private:
  StepPointer first_;
  StepPointer second_;
  Buffer middle_;
  Index middle_bytes_;
};

}  // namespace

StepPointer repeat(StepPointer step, StepPointer last, const Sweep& sweep) {
  if (sweep.outer.empty() && sweep.inner.size == 1 && !last) return step;
  return std::make_unique<Swept<RepeatBody>>(sweep, std::move(step), std::move(last));
}

bool is_contiguous(const Kernels& kernels, Storage storage, Index stride) {
  return storage != Storage::split &&
         stride == kernels.complex_bytes / (storage == Storage::real ? 2 : 1);
}

StepPointer through_copies(const Kernels& kernels, const Transform& transform,
                           const AxisLayout& layout, StepPointer line) {
  return std::make_unique<ThroughCopies>(kernels, transform, layout, std::move(line));
}

StepPointer chain(StepPointer first, StepPointer second, Buffer middle, Index workspace_bytes) {
  return std::make_unique<Chain>(std::move(first), std::move(second), middle, workspace_bytes);
}

}  // namespace wingbeat::cpu
