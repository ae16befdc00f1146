#include "distributed/exchanges/transport.hpp"

#include "distributed/exchanges/alltoall.hpp"
#include "distributed/exchanges/alltoallv.hpp"
#include "distributed/exchanges/alltoallw.hpp"
#include "distributed/exchanges/cuda_ipc.hpp"
#include "distributed/exchanges/point_to_point.hpp"
#include "distributed/exchanges/shared_window.hpp"

namespace wingbeat::distributed {
namespace {

Transports open_shared(const Traffic& traffic) {
  return traffic.worker.accelerator() != nullptr ? CudaIpc::open(traffic)
                                                 : SharedWindow::open(traffic);
}

}  // namespace

const std::vector<ExchangeKind>& exchange_kinds() {
  using mpi::Exchange;
  static const std::vector<ExchangeKind> kinds{
      {Exchange::shared_window, "shared_window", false, open_shared},
      {Exchange::pipelined, "pipelined", true, open_each<PointToPoint<false>>},
      {Exchange::alltoallv, "alltoallv", false, open_each<Alltoallv<true>>},
      {Exchange::ialltoallv, "ialltoallv", true, open_each<Alltoallv<false>>},
      {Exchange::alltoall, "alltoall", false, open_each<Alltoall>},
      {Exchange::point_to_point, "point_to_point", false, open_each<PointToPoint<true>>},
      {Exchange::alltoallw, "alltoallw", false, open_each<Alltoallw>},
  };
  return kinds;
}

const ExchangeKind& kind_of(mpi::Exchange exchange) {
  return *std::find_if(exchange_kinds().begin(), exchange_kinds().end(),
                       [&](const ExchangeKind& kind) { return kind.exchange == exchange; });
}

}  // namespace wingbeat::distributed
