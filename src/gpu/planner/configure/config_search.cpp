#include "gpu/planner/configure/config_search.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <string>
#include <utility>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "gpu/planner/cost/cost.hpp"
#include "gpu/planner/cost/resource_use.hpp"

namespace wingbeat::gpu {
namespace {

namespace wk = kernel::detail;

/// More would make a kernel slow to compile, and too long for the instruction cache.
constexpr int most_values_per_thread = 72;

/// A few numbers, each once.
class Choices {
 public:
  void add(int value) {
    if (value > 0 && count_ < capacity && std::find(begin(), end(), value) == end()) {
      values_[count_++] = value;
    }
  }
  const int* begin() const { return values_; }
  const int* end() const { return values_ + count_; }

 private:
  static constexpr int capacity = 24;
  int values_[capacity] = {};
  int count_ = 0;
};

/// One search. Each function makes one kind of choice in `config_`, and calls the next.
class Search {
 public:
  /// A count of 0 asks for a rough search, and for one configuration.
  Search(const TripProblem& trip, const Limits& limits, RadixFinder& finder, std::size_t count)
      : trip_(trip),
        limits_(limits),
        finder_(finder),
        rough_(count == 0),
        count_(std::max<std::size_t>(count, 1)),
        element_(static_cast<int>(core::complex_bytes(trip.precision))),
        all_lines_(trip.lines()) {
    for (std::size_t a = 0; a < trip.axes.size(); ++a)
      config_.tile.carried[a] = trip.axes[a].carried;
  }

  std::vector<KernelConfig> run() && {
    config_.tile.real = trip_.real;
    choose_radices(0, 0);
    if (may_convolve()) choose_convolution();
    return std::move(best_);
  }

 private:
  int whole_warps(int threads) const {
    return wk::divide_up(threads, limits_.warp_lanes) * limits_.warp_lanes;
  }

  bool may_convolve() const {
    return trip_.axes.size() == 1 && trip_.axes[0].carried == 1 && trip_.full_axis.padded == 1 &&
           core::largest_prime_factor(trip_.axes[0].length) > 31;
  }

  void choose_convolution() {
    const int length = trip_.axes[0].length;
    const auto attempt = [&](int padded) {
      padded_ = padded;
      choose_radices(0, 0);
    };
    const auto attempt_from = [&](Extent least) {
      for (const int padded : finder_.padded_lengths(static_cast<int>(least), config_.tile.real)) {
        attempt(padded);
        if (rough_) break;
      }
    };
    const bool is_prime = core::largest_prime_factor(length) == length;
    if (is_prime && length <= std::numeric_limits<unsigned short>::max()) {
      config_.method = Method::rader;
      attempt(length - 1);
      if (trip_.real) attempt_from(2 * length - 3);
    }
    config_.method = Method::bluestein;
    config_.tile.real = false;
    attempt_from(trip_.full_axis.inputs + trip_.full_axis.outputs - 1);
  }

  /// Appends the radices of `axis` and of those after it. `rank` sums how far down their lists
  /// the earlier ones were.
  void choose_radices(std::size_t axis, std::size_t rank) {
    if (axis == trip_.axes.size()) return choose_order();
    const int length = config_.method == Method::direct ? trip_.axes[axis].length : padded_;
    const bool real_first = config_.tile.real && axis + 1 == trip_.axes.size();
    const std::vector<Radices>& splits = finder_.splits(length, real_first);
    const bool wide = trip_.axes.size() == 1 && config_.method == Method::direct;
    const std::size_t breadth = rough_ ? 2 : (wide ? 6 : 3) + (count_ > 1 ? 2 : 0);
    for (std::size_t i = 0; i < splits.size() && rank + i < breadth; ++i) {
      const std::size_t before = digits_.size();
      for (const int radix : splits[i]) digits_.push_back({radix, static_cast<int>(axis)});
      if (digits_.size() <= wk::max_stages) choose_radices(axis + 1, rank + i);
      digits_.resize(before);
    }
  }

  /// Only the first and the last stage touch memory, so only they are chosen.
  void choose_order() {
    const std::size_t stages = digits_.size();
    config_.tile.stages = static_cast<int>(stages);
    const auto repeats = [&](std::size_t i, std::size_t skipped) {
      return i > 0 && i - 1 != skipped && digits_[i - 1].radix == digits_[i].radix &&
             digits_[i - 1].axis == digits_[i].axis;
    };
    // The slowest axis leaves the faster ones whole for the threads to run along.
    const int slowest = digits_.back().axis;
    for (std::size_t first = 0; first < stages; ++first) {
      if (repeats(first, stages) || digits_[first].axis < slowest - (rough_ ? 0 : 1)) continue;
      for (std::size_t last = stages; last-- > 0;) {
        if (stages > 1 && (last == first || repeats(last, first))) continue;
        std::size_t s = 0;
        config_.tile.digits[s++] = digits_[first];
        for (std::size_t d = 0; d < stages; ++d) {
          if (d != first && d != last) config_.tile.digits[s++] = digits_[d];
        }
        config_.tile.digits[stages - 1] = digits_[last];
        choose_lines();
        if (rough_) return;
      }
    }
  }

  void choose_lines() {
    wk::Tile& tile = config_.tile;
    tile.blocks = 1;
    tile.digits[wk::line_digit].radix = 1;
    Extent points = 1;
    int largest = 1;
    for (int s = 0; s < tile.stages; ++s) {
      points *= tile.kept(s);
      largest = std::max(largest, tile.kept(s));
    }
    const Extent capacity = ConfigSearch::capacity(limits_, trip_.precision);
    if (points > capacity) return;

    // Lines that are neighbours in memory may be worth a large tile; others only fill the block.
    const bool columns =
        std::abs(trip_.line_stride(false)) == 1 || std::abs(trip_.line_stride(true)) == 1;
    const Extent wanted = columns ? 256 / trip_.element_bytes(trip_.pass == Pass::backward) : 1;
    const Extent most =
        std::min({std::max(wanted, 65536 / element_ / points), capacity / points,
                  static_cast<Extent>(std::bit_ceil(static_cast<std::size_t>(all_lines_)))});
    const Extent spread = all_lines_ / (2 * limits_.multiprocessors);
    const Extent least = std::min({Extent{2 * warp_lanes} * largest / points, spread, most});
    Choices choices;
    for (Extent lines = most; lines >= std::max<Extent>(least, 1); lines /= 2) {
      choices.add(static_cast<int>(std::bit_floor(static_cast<std::size_t>(lines))));
    }
    for (int threads = 2 * warp_lanes; threads <= 8 * warp_lanes && !rough_ && !columns;
         threads *= 2) {
      choices.add(static_cast<int>(std::min(Extent{threads} * largest / points, most)));
    }
    for (const int lines : choices) {
      tile.digits[wk::line_digit].radix = lines;
      choose_cluster(points * lines * element_);
    }
  }

  void choose_cluster(Extent bytes) {
    wk::Tile& tile = config_.tile;
    const int room = limits_.shared_bytes_per_block;
    // A few large tiles would leave most of the GPU idle.
    const bool scarce = all_lines_ < Extent{tile.lines()} * limits_.multiprocessors / 2;
    const Extent smallest = scarce ? room / 32 : room / 8;
    const bool may_share =
        tile.stages > 1 && (bytes > room / 3 || scarce) && config_.method != Method::rader;
    const int most = may_share ? std::min(limits_.blocks_per_cluster, tile.kept(0)) : 1;
    for (int blocks = 1; blocks <= most && (blocks == 1 || bytes / blocks >= smallest); ++blocks) {
      tile.blocks = blocks;
      const int share = tile.held(0);
      const bool tidy = blocks == 1 || (wk::divide_up(tile.kept(0), blocks - 1) > share &&
                                        share * blocks * 4 <= tile.kept(0) * 5);
      const bool usual =
          std::has_single_bit(static_cast<unsigned>(blocks)) || tile.kept(0) % 8 != 0;
      if (tidy && usual && bytes / tile.kept(0) * share <= room && may_win()) choose_staging();
    }
  }

  bool may_win() const {
    return best_.size() < count_ || least_seconds(trip_, config_, limits_) < best_.back().seconds;
  }

  void choose_staging() {
    config_.staged_input = config_.staged_output = false;
    Access accesses[2][2];
    bool allowed[2][2] = {};
    for (const bool on_output : {false, true}) {
      const Access direct = accesses[on_output][0] = access_of(trip_, config_, on_output);
      const bool hartley = config_.method == Method::rader && trip_.real &&
                           trip_.side(on_output).format != Format::real;
      const bool scattered = direct.warp_run < std::min({direct.tile_run, direct.warp_bytes, 160});
      const bool ragged = on_output && direct.warp_alignment < 32 && direct.tile_run >= 512;
      const bool helps =
          (scattered || ragged) && config_.tile.blocks == 1 && !trip_.is_partial(on_output);
      allowed[on_output][0] = !hartley && !(helps && direct.warp_run < 16);
      allowed[on_output][1] = hartley || helps;
      if (!allowed[on_output][1]) continue;
      (on_output ? config_.staged_output : config_.staged_input) = true;
      accesses[on_output][1] = access_of(trip_, config_, on_output);
    }
    for (const bool input : {false, true}) {
      for (const bool output : {false, true}) {
        if (!allowed[0][input] || !allowed[1][output]) continue;
        config_.staged_input = input;
        config_.staged_output = output;
        choose_threads(accesses[0][input], accesses[1][output]);
      }
    }
  }

  void choose_threads(const Access& input, const Access& output) {
    wk::Tile& tile = config_.tile;
    int fewest = std::numeric_limits<int>::max();
    int counts[wk::max_stages] = {};
    for (int s = 0; s < tile.stages; ++s) {
      counts[s] = wk::divide_up(tile.butterflies(s), s == 0 ? tile.blocks : 1);
      fewest = std::min(fewest, counts[s]);
    }
    Choices choices;
    for (int rounds = 1; rounds <= 4; ++rounds) {
      const int threads = whole_warps(wk::divide_up(fewest, rounds));
      if (rounds <= 2 || threads > 256 || tile.stages == 1) choices.add(threads);
    }
    for (int s = 0; s < tile.stages && !rough_; ++s) {
      for (int rounds = 1; rounds <= 2; ++rounds) {
        const int threads = whole_warps(wk::divide_up(counts[s], rounds));
        if (threads <= 2 * fewest) choices.add(threads);
      }
    }
    for (const int threads : choices) {
      tile.threads = threads;
      const bool unrolls =
          wk::divide_up(counts[0], threads) * tile.kept(0) <= most_values_per_thread;
      if (threads <= limits_.threads_per_block && unrolls) choose_extras(input, output);
    }
  }

  void choose_extras(const Access& input, const Access& output) {
    const wk::Tile& tile = config_.tile;
    const bool may_table = tile.table_offset(tile.stages) > 0;
    for (const bool tabled : {true, false}) {
      if (tabled ? !may_table : may_table && rough_) continue;
      config_.tabled = tabled;
      const ResourceUse use = resource_use(trip_, config_, input, output);
      config_.resident = resident_blocks(use, tile.threads, limits_);
      if (config_.resident == 0) return;
      consider(use);
    }
  }

  void consider(const ResourceUse& use) {
    config_.seconds = predict_seconds(trip_, config_, use, limits_);
    if (best_.size() == count_ && config_.seconds >= best_.back().seconds) return;
    if (best_.size() == count_) best_.pop_back();
    best_.insert(std::ranges::upper_bound(best_, config_.seconds, {}, &KernelConfig::seconds),
                 config_);
  }

  const TripProblem& trip_;
  const Limits& limits_;
  RadixFinder& finder_;
  bool rough_;
  std::size_t count_;
  int element_;
  Extent all_lines_;
  int padded_ = 0;
  std::vector<wk::Digit> digits_;
  KernelConfig config_;
  std::vector<KernelConfig> best_;
};

}  // namespace

std::vector<KernelConfig> ConfigSearch::configs(const TripProblem& trip, std::size_t count) {
  std::vector<KernelConfig> best = Search(trip, limits_, finder_, count).run();
  for (KernelConfig& config : best) config.prefetches = gains_by_prefetching(trip, config, limits_);
  return best;
}

double ConfigSearch::rough_seconds(const TripProblem& trip) {
  const std::vector<KernelConfig> best = Search(trip, limits_, finder_, 0).run();
  return best.empty() ? std::numeric_limits<double>::infinity() : best.front().seconds;
}

Extent ConfigSearch::capacity(const Limits& limits, Precision precision) {
  return Extent{limits.shared_bytes_per_block} * limits.blocks_per_cluster /
         static_cast<Extent>(core::complex_bytes(precision));
}

bool make_room(KernelConfig& config, int spilled_bytes, const Limits& limits) {
  // A few spilled words cost less than a block fewer on each multiprocessor.
  constexpr int tolerable_spill_bytes = 40;
  const auto registers = [&](int resident) {
    return register_allowance(config.tile.threads, resident, limits);
  };
  const int before = registers(config.resident);
  const int wanted =
      std::min(before + (spilled_bytes - tolerable_spill_bytes + 3) / 4, registers(1));
  if (wanted <= before) return false;
  while (registers(config.resident) < wanted) --config.resident;
  return true;
}

std::string name_of(const KernelConfig& config) {
  const wk::Tile& tile = config.tile;
  std::string name = config.method == Method::direct  ? ""
                     : config.method == Method::rader ? "R"
                                                      : "B";
  for (int s = 0; s < tile.stages; ++s) {
    name += std::to_string(tile.digits[s].radix) + static_cast<char>('x' + tile.digits[s].axis);
  }
  name += core::concat("-l", tile.lines(), "t", tile.threads);
  if (tile.blocks > 1) name += core::concat("c", tile.blocks);
  if (config.staged_input) name += 'I';
  if (config.staged_output) name += 'O';
  if (config.tabled) name += 'T';
  return name;
}

}  // namespace wingbeat::gpu
