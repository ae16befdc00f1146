// The program of the tests on several ranks.

#include <cstdio>
#include <string_view>

#include "distributed/ranks.hpp"
#include "emulator/emulator.hpp"

namespace wingbeat::test {
namespace {

/// Prints failures alone, for the ranks after the first.
class FailurePrinter final : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::printf("line %d: %s\n", result.line_number(), result.message());
  }
};

}  // namespace
}  // namespace wingbeat::test

extern "C" int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info,
                                   MPI_Comm* newcomm) {
  return wingbeat::test::pretended_nodes > 0
             ? PMPI_Comm_split(comm, key % wingbeat::test::pretended_nodes, key, newcomm)
             : PMPI_Comm_split_type(comm, split_type, key, info, newcomm);
}

int main(int argc, char** argv) {
  using namespace wingbeat;
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  test::real_gpu = argc > 1 && std::string_view(argv[1]) == "--real-gpu";
  if (!test::real_gpu) emulator::install_emulator({emulator::limits_of(90)});
  if (test::Ranks(MPI_COMM_WORLD).rank != 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new test::FailurePrinter);
  }
  const int status = RUN_ALL_TESTS();

  // A plan in `main` outlives MPI, and must then go quietly.
  const mpi::Box box = test::slab({128, 128}, test::Ranks(MPI_COMM_WORLD));
  const mpi::Plan survivor(Problem::c2c<float>({128, 128}), box, box, MPI_COMM_WORLD);
  MPI_Finalize();
  return status;
}
