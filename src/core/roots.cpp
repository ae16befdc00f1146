#include "core/roots.hpp"

#include <wingbeat/kernel/detail/roots.hpp>

namespace wingbeat::core {

std::complex<long double> unit_root(Extent k, Extent n) {
  const auto root = kernel::detail::exact_root<long double>(k, n);
  return {root.re, root.im};
}

}  // namespace wingbeat::core
