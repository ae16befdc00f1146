// One line by decimation in time (Cooley and Tukey 1965), depth first (Singleton 1967).
//
// The first pass puts its results in digit-reversed order, and all the others work in place. They
// run on a leaf, which is a block that fits the first-level cache, and then on ever larger blocks.
//
// A twiddle is the product of a factor for its vector and one for its lane. After the first pass
// no lanes mix, so the lanes' factors of all the passes above a leaf can join the leaf's own
// twiddles. Those passes then need one number for each vector.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "core/text.hpp"
#include "cpu/steps/lines.hpp"
#include "cpu/steps/twiddles.hpp"

namespace wingbeat::cpu {
namespace {

using core::Buffer;

class LinePasses final : public Step {
 public:
  LinePasses(const PassShape& shape, const Transform& transform, Team team)
      : kernels_(*shape.kernels),
        scatter_kernel_(kernels_.scatter[shape.radices.front()]),
        size_(kernels_.complex_bytes),
        lanes_(Extent{2} * kernels_.lanes),
        bytes_(transform.length * size_),
        team_(team),
        shape_(shape),
        transform_(transform) {
    lay_out_levels();
    lay_out_scatter();
    make_twiddles();
    // A short line has room on the stack, in case its output is not aligned.
    const bool copies = transform.in_place ? shape.square == 0 : bytes_ <= stack_bytes;
    copy_bytes_ = copies ? core::round_up(bytes_, cache_line) : 0;
    own_bytes_ = std::max(shape.square * shape.square, roots_ ? piece * max_radix : 0) * size_;
    Index tables = (std::ssize(row_places_) + std::ssize(column_places_) + std::ssize(cycles_) +
                    std::ssize(cycle_starts_)) *
                   Index{sizeof(Index)};
    for (const Level& level : levels_) tables += level.twiddles.size();
    set_bytes(copy_bytes_ + team.scratch_bytes(own_bytes_), tables);
  }

  void run(Place in, Place out, Byte* scratch) const override {
    Byte* data = copy_bytes_ == 0 || can_work_in(in.re, out.re) ? out.re : scratch;
    if (is_one_leaf()) return run_short(in.re, data, out.re);
    run_long(in.re, data, out.re, scratch + copy_bytes_);
  }
  void run_alone(Byte* in, Byte* out) const {
    can_work_in(in, out) ? run_short(in, out, out) : run_on_stack(in, out);
  }
  Shortcut shortcut() const override {
    return is_one_leaf() && bytes_ <= stack_bytes ? shortcut_to(this) : Shortcut{};
  }

  Trips trips() const override {
    const Buffer data = transform_.in_place && copy_bytes_ > 0 ? Buffer::workspace : Buffer::output;
    Trips all{trip_of(transform_, kernels_, 1,
                      core::concat("radix ", shape_.radices.front(), " in ", kernels_.name,
                                   ", stored split and digit-reversed"))};
    for (const Level& level : levels_) {
      const bool is_in_tile = tile_columns_ < columns_ && &level < above_leaf_;
      if (is_in_tile || (all.size() > 1 && level.pass.leg * level.radix <= caches().l2)) {
        all.back().method += core::concat(", radix ", level.radix);
      } else {
        all.push_back(trip_of(transform_, kernels_, 1, core::concat("radix ", level.radix)));
        all.back().source = all.end()[-2].target = data;
      }
    }
    return fuse_in_cache(all);
  }

 private:
  /// The butterflies whose twiddles are worked out at a time, where a table would be too large.
  static constexpr Extent piece = 64;

  /// A pass after the first.
  struct Level {
    SplitKernel kernel = nullptr;
    SplitPass pass;
    const Byte* table = nullptr;
    Extent radix = 1;
    /// The blocks in the line.
    Extent blocks = 1;
    /// Within a leaf, the distance between the tables of different leaves.
    Index table_step = 0;
    Memory twiddles;
  };

  /// Kernels compute forward DFTs, so for the inverse a butterfly's inputs lie backwards.
  Extent digit_at(Extent leg, Extent radix) const {
    return transform_.sign < 0 || leg == 0 ? leg : radix - leg;
  }

  void lay_out_levels() {
    levels_.resize(shape_.radices.size() - 1);
    Extent span = shape_.radices.front();
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      Level& level = levels_[i];
      level.radix = shape_.radices[i + 1];
      level.pass = {.butterflies = span / lanes_, .leg = span * size_};
      span *= level.radix;
      level.blocks = transform_.length / span;
      // The leaves of a long line need two passes, to keep their tables small.
      const bool is_in_leaf =
          i < (bytes_ > caches().l2 / 2 ? 2 : 1) || span * size_ <= caches().l1 / 2;
      const auto& kernels =
          (level.blocks == 1 ? kernels_.last_pass : kernels_.middle_pass)[level.radix];
      level.kernel = is_in_leaf ? kernels.by_lane : kernels.shared;
      if (is_in_leaf) above_leaf_ = &level + 1;
      // Threads share whole blocks for as long as there are several for each.
      if (is_in_leaf || team_.threads == 1 || level.blocks >= 4 * team_.threads) top_ = &level;
    }
    leaves_ = above_leaf_[-1].blocks;
    for (Level* level = levels_.data(); level < above_leaf_; ++level)
      level->pass.blocks = level->blocks / leaves_;
  }

  /// Where the digits of these levels put an input, for each of their values in the input's order.
  std::vector<Index> places(const Level* first, const Level* last) const {
    std::vector<Index> all{0};
    while (last-- != first) {
      const std::size_t known = all.size();
      all.resize(known * static_cast<std::size_t>(last->radix));
      for (std::size_t i = known; i < all.size();) {
        const Index place = digit_at(static_cast<Extent>(i / known), last->radix) * last->pass.leg;
        for (std::size_t j = 0; j < known; ++j) all[i++] = all[j] + place;
      }
    }
    return all;
  }

  Scatter scatter_of(Index leg, Index row) const {
    return {.in_wrap = transform_.sign > 0 ? shape_.radices.front() * leg : 0,
            .in_leg = transform_.sign > 0 ? -leg : leg,
            .rows = std::ssize(row_places_),
            .in_row = row,
            .row_places = row_places_.data()};
  }

  void lay_out_scatter() {
    const Level* const first = levels_.data();
    const Level* const end = first + levels_.size();
    // A column is a leaf, unless those are too few to fill vectors.
    const bool by_leaf = leaves_ % kernels_.lanes == 0 || leaves_ >= 8 * kernels_.lanes;
    const Level* rows_end = by_leaf ? above_leaf_ : first;
    const Level* columns_begin = rows_end;
    const Extent square = shape_.square;
    if (square > 0) {
      for (rows_end = first; rows_end->pass.leg < square * size_;) ++rows_end;
      for (columns_begin = end - 1; columns_begin->blocks * columns_begin->radix < square;)
        --columns_begin;
      find_cycles(places(rows_end, columns_begin));
    }
    row_places_ = places(first, rows_end);
    column_places_ = places(columns_begin, end);
    tile_columns_ = columns_ = std::ssize(column_places_);
    const Index leg = bytes_ / shape_.radices.front();
    scatter_ = scatter_of(leg, leg / std::ssize(row_places_));
    if (square > 0) {
      from_square_ = scatter_of(std::ssize(row_places_) * square * size_, square * size_);
    } else if (by_leaf && (bytes_ > 4 * caches().l2 || team_.threads > 1)) {
      // From far away, leaves are made a tile at a time, and are transformed while they are near.
      const Extent each = core::round_up(core::ceil_div(columns_, 2 * team_.threads), lanes_);
      tile_columns_ = std::min<Extent>({16 * cache_line / size_, each, columns_});
    }
  }

  /// A square is the elements with the same middle digits. The first pass moves each one onto
  /// another, so in place it follows the cycles of that permutation (Carter and Gatlin 1998).
  void find_cycles(const std::vector<Index>& targets) {
    const Index step = shape_.square * size_;
    std::vector<bool> seen(targets.size());
    for (std::size_t start = 0; start < targets.size(); ++start) {
      if (seen[start]) continue;
      cycle_starts_.push_back(std::ssize(cycles_));
      for (std::size_t i = start; !seen[i]; i = static_cast<std::size_t>(targets[i] / step)) {
        seen[i] = true;
        cycles_.push_back(static_cast<Index>(i) * step);
      }
    }
    cycle_starts_.push_back(std::ssize(cycles_));
  }

  void make_twiddles() {
    const Roots roots(kernels_, transform_.length, transform_.sign);
    // A table for each leaf would grow with the line, so two passes take a digit of its number
    // each.
    Level& first = levels_.front();
    const bool is_large = leaves_ * first.pass.leg * first.radix > caches().l2 / 4;
    low_leaves_ = leaves_;
    if (is_large && &first + 1 < above_leaf_) {
      const auto root = std::sqrt(static_cast<double>(leaves_ * levels_[1].radix));
      low_leaves_ = std::min(leaves_, static_cast<Extent>(root));
    }
    for (Level& level : levels_) {
      const Index bytes = level.pass.butterflies * (level.radix - 1) * size_;
      if (&level == &first) {
        make_leaf_twiddles(level, roots, low_leaves_, 1, transform_.scale);
      } else if (&level < above_leaf_) {
        const Extent tables = &level == &first + 1 ? core::ceil_div(leaves_, low_leaves_) : 1;
        make_leaf_twiddles(level, roots, tables, low_leaves_, 1);
      } else if (bytes <= 2 * caches().l2) {
        level.twiddles = Memory(bytes);
        Byte* next = level.twiddles.data();
        level.table = next;
        for_each_power(level, 0, level.pass.butterflies,
                       [&](Extent power) { next = roots.write(next, power); });
      } else if (!roots_) {
        roots_.emplace(transform_.length);
      }
    }
  }

  /// Table i has the lanes' factors for leaf i `step`.
  void make_leaf_twiddles(Level& level, const Roots& roots, Extent tables, Extent step,
                          double scale) const {
    const Index vector = lanes_ * size_;
    const Index bytes = (1 + level.pass.butterflies * (level.radix - 1)) * vector;
    level.twiddles = Memory(tables * bytes);
    level.table = level.twiddles.data() + vector;
    level.table_step = tables > 1 ? bytes : 0;
    level.pass.twiddles_first_leg = tables > 1 || scale != 1;
    Byte* next = level.twiddles.data();
    const auto write = [&](Extent power, Extent by_lane) {
      for (Extent lane = 0; lane < lanes_; ++lane)
        next = roots.write(next, power + lane * by_lane, scale);
    };
    for (Extent leaf = 0; leaf < tables * step; leaf += step) {
      core::check_interrupt();
      write(0, leaf);
      for (Extent k = 0; k < level.pass.butterflies * lanes_; k += lanes_) {
        for (Extent leg = 1; leg < level.radix; ++leg) {
          const Extent unit = digit_at(leg, level.radix) * level.blocks;
          write(unit * k, unit + leaf);
        }
      }
    }
    kernels_.split(level.twiddles.data(), level.twiddles.size());
  }

  /// Visits the powers of the line's root that twiddle lane 0 of these butterflies.
  template <class Visit>
  void for_each_power(const Level& level, Extent first, Extent last, const Visit& visit) const {
    for (Extent i = first; i < last; ++i) {
      const Extent unit = i * lanes_ * level.blocks;
      for (Extent leg = 1; leg < level.radix; ++leg) visit(digit_at(leg, level.radix) * unit);
    }
  }

  bool is_one_leaf() const { return leaves_ == 1 && shape_.square == 0; }
  bool can_work_in(const Byte* in, const Byte* out) const {
    return in != out && (reinterpret_cast<std::intptr_t>(out) & (kernels_.vector_bytes - 1)) == 0;
  }

  void run_short(const Byte* in, Byte* data, Byte* out) const {
    scatter_kernel_(scatter_, in, data, column_places_.data(), columns_, 0);
    for (const Level& level : levels_) level.kernel(level.pass, data, out, level.table);
  }

  /// The first pass. The runs of one row may all share a set of the cache, so a band of rows takes
  /// turns at as many columns as a set has ways.
  void scatter(const Scatter& pass, const Byte* in, Byte* out, const Index* places, Extent columns,
               Index ahead = 0) const {
    if (shape_.band == 1 || columns < 2 * fewest_ways) {
      return scatter_kernel_(pass, in, out, places, columns, ahead);
    }
    Scatter band = pass;
    for (Extent row = 0; row < pass.rows; row += shape_.band) {
      band.rows = std::min(shape_.band, pass.rows - row);
      band.row_places = pass.row_places + row;
      for (Extent first = 0, count = fewest_ways; first < columns; first += count) {
        if (first + 2 * fewest_ways > columns) count = columns - first;
        scatter_kernel_(band, in + row * pass.in_row + first * size_, out, places + first, count,
                        ahead * shape_.band);
      }
    }
  }

  [[gnu::noinline]] void run_long(const Byte* in, Byte* data, Byte* out, Byte* scratch) const {
    const auto share = [&](Extent count, const auto& body) {
      team_.share(count, scratch, own_bytes_, [&](Extent first, Extent last, Byte* own) {
        for (Extent i = first; i < last; ++i) body(i, own);
      });
    };
    if (shape_.square > 0) {
      share(std::ssize(cycle_starts_) - 1, [&](Extent i, Byte* own) { run_cycle(i, data, own); });
    } else if (tile_columns_ == columns_) {
      scatter(scatter_, in, data, column_places_.data(), columns_);
    } else {
      share(columns_ / tile_columns_, [&](Extent i, Byte* /*own*/) { run_tile(i, in, data); });
    }
    share(top_->blocks, [&](Extent block, Byte* own) {
      Index place = 0;
      for (const Level* level = top_ + 1; level <= &levels_.back(); ++level)
        place += digit_at(block / level->blocks % level->radix, level->radix) * level->pass.leg;
      descend(*top_, block, data + place, out, own);
    });
    for (const Level* level = top_ + 1; level <= &levels_.back(); ++level) {
      const Extent butterflies = level->pass.butterflies;
      const Extent pieces = core::ceil_div(butterflies, piece);
      share(level->blocks * pieces, [&](Extent i, Byte* own) {
        const Extent first = i % pieces * piece;
        run_pass(*level, first, std::min(first + piece, butterflies),
                 data + i / pieces * level->radix * level->pass.leg, out, own);
      });
    }
  }

  void run_cycle(Extent index, Byte* data, Byte* spare) const {
    const Index* first = cycles_.data() + cycle_starts_[static_cast<std::size_t>(index)];
    const Index* last = cycles_.data() + cycle_starts_[static_cast<std::size_t>(index + 1)] - 1;
    const Index row_bytes = columns_ * size_;
    for (Extent row = 0; row < columns_; ++row) {
      std::memcpy(spare + row * row_bytes, data + *last + row * scatter_.in_row,
                  static_cast<std::size_t>(row_bytes));
    }
    for (; last != first; --last) {
      core::check_interrupt();
      scatter(scatter_, data + last[-1], data + *last, column_places_.data(), columns_);
    }
    scatter(from_square_, spare, data + *first, column_places_.data(), columns_);
  }

  /// The last tile takes the columns that are left over.
  void run_tile(Extent index, const Byte* in, Byte* data) const {
    const Extent first = index * tile_columns_;
    const Extent count = first + 2 * tile_columns_ > columns_ ? columns_ - first : tile_columns_;
    const Index* places = column_places_.data() + first;
    scatter(scatter_, in + first * size_, data, places, count, scatter_.in_row);
    for (Extent i = 0; i < count; ++i) run_leaf(first + i, data + places[i], nullptr);
  }

  void run_leaf(Extent leaf, Byte* data, Byte* out) const {
    Extent table = leaf < low_leaves_ ? leaf : leaf % low_leaves_;
    for (const Level* level = levels_.data(); level < above_leaf_; ++level) {
      level->kernel(level->pass, data, out, level->table + table * level->table_step);
      table = leaf < low_leaves_ ? 0 : leaf / low_leaves_;
    }
  }

  /// Finishes the block of a level that holds the inputs from `block` on.
  void descend(const Level& level, Extent block, Byte* data, Byte* out, Byte* spare) const {
    const bool has_leaves = tile_columns_ < columns_;
    if (&level < above_leaf_) return has_leaves ? void() : run_leaf(block, data, out);
    for (Extent leg = 0; leg < level.radix; ++leg) {
      descend((&level)[-1], block + digit_at(leg, level.radix) * level.blocks,
              data + leg * level.pass.leg, out, spare);
    }
    run_pass(level, 0, level.pass.butterflies, data, out, spare);
  }

  void run_pass(const Level& level, Extent first, Extent last, Byte* data, Byte* out,
                Byte* spare) const {
    for (SplitPass pass = level.pass; first < last; first += pass.butterflies) {
      const Byte* twiddles = spare;
      pass.butterflies = last - first;
      if (level.table != nullptr) {
        twiddles = level.table + first * (level.radix - 1) * size_;
      } else {
        core::check_interrupt();
        pass.butterflies = std::min<Extent>(pass.butterflies, piece);
        with_real_type(kernels_, [&]<class T>() {
          T* next = reinterpret_cast<T*>(spare);
          for_each_power(level, first, first + pass.butterflies, [&](Extent power) {
            const std::complex<double> root = (*roots_)(power);
            *next++ = static_cast<T>(root.real());
            *next++ = static_cast<T>(transform_.sign < 0 ? root.imag() : -root.imag());
          });
        });
      }
      const Index offset = first * lanes_ * size_;
      level.kernel(pass, data + offset, out + offset, twiddles);
    }
  }

  const Kernels& kernels_;
  ScatterKernel scatter_kernel_;
  Scatter scatter_;
  std::vector<Level> levels_;
  /// The end of the levels within a leaf, and the last level whose blocks threads do not share.
  const Level* above_leaf_ = nullptr;
  const Level* top_ = nullptr;
  Index size_;
  /// Of a split vector.
  Extent lanes_;
  Extent leaves_ = 1;
  /// The values of the low digit of a leaf's number.
  Extent low_leaves_ = 1;
  Extent columns_ = 0;
  Extent tile_columns_ = 0;
  Index bytes_;
  Index copy_bytes_ = 0;
  Index own_bytes_ = 0;
  std::vector<Index> row_places_;
  std::vector<Index> column_places_;
  /// The places of the squares, each before the one that it moves onto.
  std::vector<Index> cycles_;
  std::vector<Index> cycle_starts_;
  Scatter from_square_;
  std::optional<core::UnitRoots<double>> roots_;
  Team team_;
  PassShape shape_;
  Transform transform_;
};

}  // namespace

StepPointer make_line_passes(const PassShape& shape, const Transform& transform, Team team) {
  return std::make_unique<LinePasses>(shape, transform, team);
}

}  // namespace wingbeat::cpu
