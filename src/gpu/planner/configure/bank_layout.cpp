#include "gpu/planner/configure/bank_layout.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace wingbeat::gpu {
namespace {

namespace wk = kernel::detail;

class BankSearch {
 public:
  BankSearch(const wk::Tile& tile, const wk::Spacing& time, const wk::Spacing& frequency, int banks,
             int max_elements)
      : tile_(tile), best_(tile), banks_(banks), max_elements_(max_elements) {
    const wk::DigitOrder in_time = wk::order_digits(tile, time, true);
    orders_ = {in_time, wk::order_digits(tile, frequency, false)};
    for (int i = 1; i <= tile.stages; ++i) {
      if (tile.held(in_time.digits[i]) == 1) continue;
      int* digits = orders_.emplace_back(in_time).digits;
      std::rotate(digits, digits + i, digits + i + 1);
    }
  }

  wk::Tile run() && {
    // Between the blocks of a cluster, values that are not adjacent go at a half of the speed or
    // less.
    const std::size_t nestings = tile_.blocks > 1 ? 1 : orders_.size();
    for (std::size_t i = 0; i < nestings && fewest_ > 0; ++i) pad(orders_[i]);
    return best_;
  }

 private:
  /// Pads one digit after another, from the outermost, whose padding takes the least room.
  void pad(const wk::DigitOrder& order) {
    int padding[wk::max_stages + 1] = {};
    int fewest = conflicts(order, padding, std::numeric_limits<int>::max());
    for (int sweep = 0, before = -1; sweep < 2 && fewest != before; ++sweep) {
      before = fewest;
      for (int i = tile_.stages; i > 0; --i) {
        if (tile_.held(order.digits[i]) == 1) continue;
        int best = padding[i];
        for (padding[i] = 0; padding[i] < banks_ && fewest > 0; ++padding[i]) {
          const int found = conflicts(order, padding, fewest);
          if (found < fewest) best = padding[i];
          fewest = std::min(fewest, found);
        }
        padding[i] = best;
      }
    }
  }

  /// Those of a layout with its best walks, or any number from `enough` up. It keeps the best tile.
  int conflicts(const wk::DigitOrder& order, const int* padding, int enough) {
    int pitches[wk::max_stages + 1] = {};
    wk::nest_digits(tile_, order, padding, pitches);
    const bool is_padded = std::any_of(padding, padding + tile_.stages + 1, std::identity{});
    if (is_padded && tile_.shared_elements() > max_elements_) return enough;
    const int last = tile_.stages - 1;
    int total = wk::bank_conflicts(tile_, 0, pitches, banks_);
    if (total < enough) total += wk::bank_conflicts(tile_, last, pitches, banks_);
    // The stages between both read and write.
    for (int s = 1; s < last && total < enough; ++s) total += 2 * choose_walk(s, pitches);
    if (total < std::min(enough, fewest_)) {
      fewest_ = total;
      best_ = tile_;
    }
    return total;
  }

  int choose_walk(int s, const int* pitches) {
    int fewest = std::numeric_limits<int>::max();
    unsigned best = 0;
    for (std::size_t i = 0; i < orders_.size() && fewest > 0; ++i) {
      if (i > 1 && orders_[i].digits[0] == s) continue;
      tile_.digits[s].walk = wk::walk_of(tile_, s, orders_[i]);
      const int found = wk::bank_conflicts(tile_, s, pitches, banks_);
      if (found < fewest) best = tile_.digits[s].walk;
      fewest = std::min(fewest, found);
    }
    tile_.digits[s].walk = best;
    return fewest;
  }

  wk::Tile tile_;
  wk::Tile best_;
  int fewest_ = std::numeric_limits<int>::max();
  int banks_;
  int max_elements_;
  /// Those of time and of frequency, and the first with each digit moved to the front.
  std::vector<wk::DigitOrder> orders_;
};

}  // namespace

void spread_over_banks(wk::Tile& tile, const wk::Spacing& time, const wk::Spacing& frequency,
                       int banks, int max_elements) {
  wk::walk_in_order(tile, time, frequency);
  if (tile.stages > 1) tile = BankSearch(tile, time, frequency, banks, max_elements).run();
}

}  // namespace wingbeat::gpu
