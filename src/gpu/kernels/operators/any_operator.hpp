#pragma once

#include "gpu/kernels/operators/band.hpp"
#include "gpu/kernels/operators/blocks.hpp"
#include "gpu/kernels/operators/dct_tile.hpp"
#include "gpu/kernels/operators/segments.hpp"

namespace wingbeat::gpu {

/// The operator that `OperatorArguments::general` names.
template <class Real>
class AnyOperator {
 public:
  using Value = wk::Complex<Real>;

  static WINGBEAT_CALLED Value load(const OperatorArguments& arguments, const Site site) {
    switch (arguments.general->kind) {
      case Kind::band:
        return Banded<Memory, Given{}>::load(arguments, site);
      case Kind::blocks:
        return Blocks<Memory, Given{}>::load(arguments, site);
      case Kind::r2r:
        return with_r2r(arguments, site, [](const auto& element) { return element.load(); });
      case Kind::dct_tile:
        return DctTile<Memory, Given{}>::load(arguments, site);
      case Kind::segment_load:
        return SegmentLoad<Samples<Real, Given>, Given{}>::load(arguments, site);
      default:
        return Memory::load(arguments, site);
    }
  }

  static WINGBEAT_CALLED void store(const OperatorArguments& arguments, const Site site,
                                    const Value value) {
    switch (arguments.general->kind) {
      case Kind::band:
        return Banded<Memory, Given{}>::store(arguments, site, value);
      case Kind::blocks:
        return Blocks<Memory, Given{}>::store(arguments, site, value);
      case Kind::r2r:
        return with_r2r(arguments, site, [&](const auto& element) { element.store(value); });
      case Kind::dct_tile:
        return DctTile<Memory, Given{}>::store(arguments, site, value);
      case Kind::spectrum_store:
        return SpectrumStore<Memory, Given{}>::store(arguments, site, value);
      default:
        return Memory::store(arguments, site, value);
    }
  }

  static WINGBEAT_CALLED Value factor(const OperatorArguments& arguments, const Site site) {
    return Blocks<Memory, Given{}>::factor(arguments, site);
  }

  static WINGBEAT_CALLED void store_any(const OperatorArguments& arguments, const Site site,
                                        const Value value, bool twin_is_computed) {
    R2rElement<Memory, Given{.type = 2}>(arguments, site).store_any(value, twin_is_computed);
  }

  template <class Bin>
  static WINGBEAT_DEVICE void store_group(const OperatorArguments& arguments, const Site& site,
                                          unsigned group, const Bin& bin) {
    if (arguments.general->kind == Kind::dct_tile) {
      return DctTile<Memory, Given{}>::store_group(arguments, site, group, bin);
    }
    R2rElement<Memory, Given{.type = 2}>(arguments, site).store_group(static_cast<int>(group), bin);
  }

 private:
  using Memory = AnyArray<Real>;
  using Kind = GeneralOperator::Kind;

  template <int Type = 0, class Use>
  static WINGBEAT_DEVICE auto with_r2r(const OperatorArguments& arguments, const Site& site,
                                       const Use& use) {
    if constexpr (Type < 4) {
      if (arguments.general->r2r.type != Type) return with_r2r<Type + 1>(arguments, site, use);
    }
    return use(R2rElement<Memory, Given{.type = Type}>(arguments, site));
  }
};

}  // namespace wingbeat::gpu
