#pragma once

#include "element.hpp"
#include "half_spectrum.hpp"
#include "stage_butterfly.hpp"
#include "target.hpp"
#include "tile.hpp"
#include "twiddle.hpp"

namespace wingbeat::kernel::detail {

/// What a tile's transform asks of its caller. A caller derives from this, adds `load(element)` and
/// `store(element, value)`, and hides what it wants otherwise. A convolution also needs
/// `filter(element, bin)`, and a tile with carried lengths `carried<axis>(line)`.
struct TileIo {
  /// The load or the store uses the tile's own shared memory.
  static constexpr bool load_shares = false;
  static constexpr bool store_shares = false;
  /// Twiddles come from `twiddles()`, laid out as `Tile::table_offset` says, and are not computed.
  static constexpr bool tabled = false;
  /// The carried length is 4, and the carried frequency 1.
  static constexpr bool starts_right_angle = false;
  /// Both twins on the edges of a half spectrum are kept, and the transform is of their mean.
  /// `load_twin(element)` gives what the other one makes of an element.
  static constexpr bool averages_edges = false;
  /// The store needs `Element::slot` to be a constant.
  static constexpr bool stores_by_slot = false;
  /// The caller transforms in a loop. What a thread with no butterfly leaves unset would then seem
  /// to come from the turn before, and take registers all the way round.
  static constexpr bool repeats = false;
  /// How often the results of a stage that does not store are halved, as a share of a norm.
  template <int Stage>
  static constexpr int halvings = 0;

  static WINGBEAT_DEVICE void barrier() { block_barrier(); }
  static WINGBEAT_DEVICE bool load_is_aligned() { return true; }
  static WINGBEAT_DEVICE bool store_is_aligned() { return true; }
};

/// Transforms the tile `Spec::tile` in the precision `Spec::Real`. Every thread of the tile calls
/// one of the three functions, with its number in the block.
template <class Spec, class Stages = typename CountTo<Spec::tile.stages>::Type>
class TileFft;

template <class Spec, int... Each>
class TileFft<Spec, Indices<Each...>> {
 public:
  using Real = typename Spec::Real;
  using Value = Complex<Real>;

  /// From the time side to the frequency side.
  template <int Sign, class Io>
  static WINGBEAT_DEVICE void forward(Io& io, void* shared, unsigned thread) {
    (Stage<Each, Way::forward, Sign>::run(io, shared, thread), ...);
  }

  /// From the frequency side to the time side, by the same steps transposed.
  template <int Sign, class Io>
  static WINGBEAT_DEVICE void backward(Io& io, void* shared, unsigned thread) {
    (Stage<stages - 1 - Each, Way::backward, Sign>::run(io, shared, thread), ...);
  }

  /// There and back, with `io.filter` between, where the spectrum never leaves the registers.
  template <class Io>
  static WINGBEAT_DEVICE void convolve(Io& io, void* shared, unsigned thread) {
    (Stage < Each, Each + 1 < stages ? Way::forward : Way::turn, -1 > ::run(io, shared, thread),
     ...);
    (Select<Each == 0, Nothing, Stage<stages - 1 - Each, Way::backward, +1>>::run(io, shared,
                                                                                  disguise(thread)),
     ...);
  }

  /// Finds the element that a thread loads or stores in a slot, and says whether there is one.
  template <bool TimeSide>
  static WINGBEAT_DEVICE bool find_element(unsigned thread, int slot, Element<>& element) {
    using End = Stage<TimeSide ? 0 : stages - 1, Way::forward, -1>;
    const Place place = End::locate(thread, slot % End::rounds);
    element = End::template element<TimeSide>(place, slot % End::rounds, slot / End::rounds, true);
    return place.exists;
  }

 private:
  static constexpr int stages = Spec::tile.stages;
  static constexpr unsigned threads = Spec::tile.threads;
  static constexpr int blocks = Spec::tile.blocks;
  static constexpr int share = Spec::tile.held(0);

  static constexpr int mbarrier = Spec::tile.shared_elements() - 1;

  enum class Way { forward, turn, backward };

  struct Nothing {
    template <class Io>
    static WINGBEAT_DEVICE void run(Io& /*io*/, void* /*shared*/, unsigned /*thread*/) {}
  };

  /// One butterfly: the values of all the digits but its own.
  struct Place {
    bool exists = false;
    int digits[max_stages + 1] = {};
    int offset = 0;
  };

  template <int S, Way Going, int Sign>
  struct Stage {
    static constexpr int radix = Spec::tile.digits[S].radix;
    static constexpr int axis = Spec::tile.digits[S].axis;
    static constexpr int pitch = Spec::tile.digits[S].pitch;
    static constexpr int kept = Spec::tile.kept(S);
    static constexpr int rounds = Spec::tile.rounds(S);
    static constexpr int back_sign = Going == Way::turn ? -Sign : Sign;
    static constexpr bool real = Spec::tile.real && S == 0;
    static constexpr bool remote = blocks > 1 && S == 0;
    static constexpr bool loads = Going == Way::backward ? S == stages - 1 : S == 0;
    static constexpr bool stores = Going == Way::forward ? S == stages - 1 : S == 0;

    template <class Io>
    static WINGBEAT_DEVICE void run(Io& io, void* memory, unsigned thread) {
      constexpr bool waits_to_store = stores && Io::store_shares;
      // With digit 0 on axis 0, all twins on the edges are computed.
      constexpr bool averages = loads && Io::averages_edges && Spec::tile.digits[0].axis != 0;
      // Rounds of a large radix stay a loop where they can, to spare the instruction cache.
      constexpr bool loops =
          radix > 8 && !loads && !waits_to_store && !(stores && Io::stores_by_slot);
      auto* shared = static_cast<Pair<Real>*>(memory);
      Value held[loops ? 1 : rounds][radix];
      if constexpr (Io::repeats && (loads || waits_to_store)) {
        WINGBEAT_UNROLL
        for (int r = 0; r < radix; ++r) held[rounds - 1][r] = {};
      }
      if constexpr (loads) {
        if constexpr (remote) expect_share(shared, thread);
        io.load_is_aligned() ? gather(io, held, thread, true) : gather(io, held, thread, false);
        if constexpr (Io::load_shares) io.barrier();
        if constexpr (averages) fetch_twins(io, shared, thread);
        // No block may write to another until that one has started.
        if constexpr (remote) cluster_wait();
      } else if constexpr (blocks > 1 && S == 1 && Going != Way::backward) {
        await_mbarrier(shared + mbarrier);
      } else if constexpr (remote) {
        cluster_arrive();
        cluster_wait();
      } else {
        io.barrier();
      }

      WINGBEAT_UNROLL_BY(loops ? 1 : rounds)
      for (int round = 0; round < rounds; ++round) {
        Value* v = held[loops ? 0 : round];
        const Place place = locate(thread, round);
        if (!place.exists) continue;
        if constexpr (averages) average_with_twins(v, shared, place);
        if constexpr (!loads) {
          constexpr int count = Going == Way::backward ? kept : radix;
          WINGBEAT_UNROLL
          for (int r = 0; r < count; ++r) v[r] = read_pair(address(shared, place, r));
        }
        if constexpr (Going != Way::backward) {
          twiddle<Sign>(io, v, place);
          if constexpr (real) real_butterfly<radix>(v);
          if constexpr (!real) complex_butterfly<radix>(v);
          if constexpr (Sign > 0) change_sign(v);
        }
        if constexpr (Going == Way::turn) {
          WINGBEAT_UNROLL
          for (int r = 0; r < kept; ++r) {
            v[r] = io.filter(element<false>(place, round, r, true), v[r]);
          }
        }
        if constexpr (Going != Way::forward) {
          if constexpr (real ? back_sign < 0 : back_sign > 0) change_sign(v);
          if constexpr (real) hermitian_butterfly<radix>(v);
          if constexpr (!real) complex_butterfly<radix>(v);
          twiddle<back_sign, Going == Way::turn>(io, v, place);
        }
        if constexpr (!stores) {
          WINGBEAT_UNROLL
          for (int r = 0; r < kept; ++r) {
            constexpr int halvings = Io::template halvings<S>;
            if constexpr (halvings > 0) v[r] = v[r] * (Real{1} / (1 << halvings));
            if constexpr (remote) {
              send(shared + place.offset, r % share * pitch * static_cast<int>(sizeof(Value)),
                   r / share, shared + mbarrier, v[r]);
            } else {
              write_pair(address(shared, place, r), v[r]);
            }
          }
        } else if constexpr (!waits_to_store) {
          scatter(io, v, place, round);
        }
      }

      if constexpr (waits_to_store) {
        if constexpr (!loads) io.barrier();
        WINGBEAT_UNROLL
        for (int round = 0; round < rounds; ++round) {
          const Place place = locate(thread, round);
          if (place.exists) scatter(io, held[round], place, round);
        }
      }
      if constexpr (remote && stores) {
        // Nor may one end while another still reads from it.
        cluster_arrive_relaxed();
        cluster_wait();
      }
    }

    static WINGBEAT_DEVICE void expect_share(Pair<Real>* shared, unsigned thread) {
      constexpr int row_bytes = Spec::tile.butterflies(0) * static_cast<int>(sizeof(Value));
      const int left = kept - cluster_rank() * share;
      if (thread == 0)
        init_mbarrier(shared + mbarrier, (left < 0 ? 0 : left < share ? left : share) * row_bytes);
      cluster_arrive_relaxed();
    }

    static WINGBEAT_DEVICE Place locate(unsigned thread, int round) {
      constexpr unsigned count = Spec::tile.butterflies(S);
      const unsigned turn = remote ? cluster_rank() * rounds + round : round;
      unsigned rest = turn * threads + thread;
      Place place;
      place.exists = (remote ? blocks : 1) * rounds * threads == count ||
                     (!remote && round + 1 < rounds) || rest < count;
      unroll<stages>([&]<int i>() WINGBEAT_LAMBDA {
        constexpr int d = Spec::tile.walked(S, i);
        constexpr unsigned extent = Spec::tile.held(d);
        constexpr int step = Spec::tile.digits[d].pitch;
        constexpr bool outermost = i + 1 == stages && extent > 1;
        place.digits[d] = static_cast<int>(outermost ? rest : rest % extent);
        place.offset += place.digits[d] * step;
        rest /= extent;
      });
      if constexpr (blocks > 1 && S > 0) {
        constexpr int all = Spec::tile.kept(0);
        place.digits[0] += cluster_rank() * share;
        place.exists = place.exists && (share * blocks == all || place.digits[0] < all);
      }
      return place;
    }

    static WINGBEAT_DEVICE Pair<Real>* address(Pair<Real>* shared, const Place& place, int r) {
      if constexpr (remote) {
        return static_cast<Pair<Real>*>(cluster_address(shared + place.offset, r / share)) +
               r % share * pitch;
      } else {
        return shared + place.offset + r * pitch;
      }
    }

    template <bool TimeSide>
    static WINGBEAT_DEVICE Element<> element(const Place& place, int round, int r, bool aligned) {
      Element<> result;
      result.line = place.digits[line_digit];
      result.slot = round + r * rounds;
      result.aligned = aligned;
      unroll<max_axes>([&]<int a>() WINGBEAT_LAMBDA {
        constexpr int span = Spec::tile.length(a) / (a == axis ? radix : 1);
        result.span[a] = span;
      });
      unroll<stages>([&]<int d>() WINGBEAT_LAMBDA {
        constexpr int a = Spec::tile.digits[d].axis;
        constexpr int weight =
            TimeSide ? Spec::tile.time_weight(d) : Spec::tile.frequency_weight(d);
        (d == S ? result.step[a] : result.base[a]) += (d == S ? r : place.digits[d]) * weight;
      });
      constexpr int first_radix = Spec::tile.digits[0].radix;
      const int first_digit = S == 0 ? r : place.digits[0];
      result.twin_is_computed = first_digit == 0 || 2 * first_digit == first_radix;
      return result;
    }

    template <class Io>
    static WINGBEAT_DEVICE void gather(Io& io, Value (*held)[radix], unsigned thread,
                                       bool aligned) {
      constexpr bool time_side = Going != Way::backward;
      WINGBEAT_UNROLL
      for (int round = 0; round < rounds; ++round) {
        const Place place = locate(thread, round);
        if (!place.exists) continue;
        WINGBEAT_UNROLL
        for (int r = 0; r < (time_side ? radix : kept); ++r) {
          held[round][r] = io.load(element<time_side>(place, round, r, aligned));
        }
      }
    }

    /// Nearly every warp has a few elements on the edges. So that not all of them need find and
    /// wait for twins, adjacent threads fetch those, and leave each in its element's place.
    template <class Io>
    static WINGBEAT_DEVICE void fetch_twins(Io& io, Pair<Real>* shared, unsigned thread) {
      constexpr int length = Spec::tile.length(0);
      constexpr unsigned edges = 2 - length % 2;
      constexpr unsigned count = Spec::tile.butterflies(S) * radix / length * edges;
      WINGBEAT_UNROLL_BY(2)
      for (unsigned turn = 0; turn < count; turn += threads) {
        unsigned rest = (turn + thread) / edges;
        const bool is_nyquist = (turn + thread) % edges != 0;
        Place place;
        unroll<stages + 1>([&]<int i>() WINGBEAT_LAMBDA {
          constexpr int d = i < stages ? i : line_digit;
          constexpr Digit digit = Spec::tile.digits[d];
          if constexpr (i < stages && digit.axis == 0) {
            constexpr int of_nyquist = length / 2 / Spec::tile.frequency_weight(d) % digit.radix;
            place.digits[d] = is_nyquist ? of_nyquist : 0;
          } else {
            constexpr unsigned extent = Spec::tile.held(d);
            place.digits[d] = static_cast<int>(rest % extent);
            rest /= extent;
          }
          place.offset += place.digits[d] * digit.pitch;
        });
        if constexpr (blocks > 1) place.digits[0] += cluster_rank() * share;
        constexpr int all = Spec::tile.kept(0);
        if (turn + thread >= count || place.digits[0] >= all) continue;
        write_pair(shared + place.offset,
                   io.load_twin(element<false>(place, 0, place.digits[S], true)));
      }
      io.barrier();
    }

    static WINGBEAT_DEVICE void average_with_twins(Value* v, Pair<Real>* shared,
                                                   const Place& place) {
      WINGBEAT_UNROLL
      for (int r = 0; r < radix; ++r) {
        const Element<> at = element<false>(place, 0, r, true);
        if (HalfSpectrum<Spec::tile.length(0)>::on_edge(at) && !at.twin_is_computed)
          v[r] = (v[r] + read_pair(address(shared, place, r))) * Real{0.5};
      }
    }

    template <class Io>
    static WINGBEAT_DEVICE void scatter(Io& io, const Value* v, const Place& place, int round) {
      io.store_is_aligned() ? scatter(io, v, place, round, true)
                            : scatter(io, v, place, round, false);
    }

    template <class Io>
    static WINGBEAT_DEVICE void scatter(Io& io, const Value* v, const Place& place, int round,
                                        bool aligned) {
      constexpr bool time_side = Going != Way::forward;
      WINGBEAT_UNROLL
      for (int r = 0; r < (time_side ? radix : kept); ++r) {
        io.store(element<time_side>(place, round, r, aligned), v[r]);
      }
    }

    /// Turns a butterfly's bins into those that the other sign would have.
    static WINGBEAT_DEVICE void change_sign(Value* v) {
      WINGBEAT_UNROLL
      for (int r = real ? 0 : 1; r <= radix / 2; ++r) {
        const Value low = v[r];
        v[r] = real ? conj(low) : v[radix - r];
        if constexpr (!real) v[radix - r] = low;
      }
    }

    /// The twiddles depend on the part of the frequency index that is already known.
    template <int TwiddleSign, bool Again = false, class Io>
    static WINGBEAT_DEVICE void twiddle(Io& io, Value* v, const Place& place) {
      constexpr int known = Spec::tile.frequency_weight(S);
      constexpr long long carried = Spec::tile.carried[axis];
      if constexpr (S == 0 && Io::starts_right_angle) {
        // No compiler for a GPU folds the fused multiply-adds below.
        unroll<radix>([&]<int r>() WINGBEAT_LAMBDA {
          constexpr Value root = right_angle_twiddle<Real>(r, radix);
          v[r] = times(v[r], Value{root.re, TwiddleSign < 0 ? root.im : -root.im});
        });
      } else if constexpr (known * carried > 1 && radix > 1) {
        int k = 0;
        unroll<S>([&]<int d>() WINGBEAT_LAMBDA {
          constexpr int weight =
              Spec::tile.digits[d].axis == axis ? Spec::tile.frequency_weight(d) : 0;
          k += place.digits[d] * weight;
        });
        if constexpr (Again) k = static_cast<int>(disguise(k));
        constexpr int seed_total = seed_count(radix);
        Value seeds[seed_total];
        if constexpr (Io::tabled && carried == 1) {
          constexpr int offset = Spec::tile.table_offset(S);
          WINGBEAT_UNROLL
          for (int j = 0; j < seed_total; ++j) {
            seeds[j] = read_pair(io.twiddles() + k + (offset + j * known));
          }
        } else {
          constexpr long long period = carried * known * radix;
          auto index = static_cast<UnsignedBelow<period>>(k * carried);
          if constexpr (carried > 1) index += io.template carried<axis>(place.digits[line_digit]);
          unroll<seed_total>([&]<int j>() WINGBEAT_LAMBDA {
            seeds[j] = computed_root<Real, period, seed_limit(carried * known, j)>(index << j);
          });
        }
        if constexpr (TwiddleSign > 0) {
          WINGBEAT_UNROLL
          for (Value& seed : seeds) seed = conj(seed);
        }
        apply_twiddles<radix>(v, seeds);
      }
    }
  };
};

}  // namespace wingbeat::kernel::detail
