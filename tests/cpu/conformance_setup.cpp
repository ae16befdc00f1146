#include <algorithm>
#include <cstdlib>
#include <string>

#include "cpu/instruction_set.hpp"
#include "support/conformance.hpp"

wingbeat::test::ConformanceSetup wingbeat::test::conformance_setup() {
  const std::vector<std::string> usable = cpu::usable_instruction_sets();
  const char* named = std::getenv("WINGBEAT_ISA");  // NOLINT(concurrency-mt-unsafe)
  const std::string name = named == nullptr ? usable.front() : named;
  if (std::find(usable.begin(), usable.end(), name) == usable.end()) {
    return {.target = nullptr, .skip_reason = "this processor has no " + name};
  }
  // Three threads cut work unevenly, whatever the machine has.
  ConformanceSetup setup{.target = std::make_shared<Target>(PlanOptions{.threads = 3})};
  if (name != usable.front()) {
    // Long problems test the steps, which every instruction set shares.
    setup.sampled_lengths = 24;
    setup.longest_length = Extent{1} << 19;
    setup.largest_case = Extent{1} << 22;
  }
  return setup;
}
