// Changes catalog spellings at random, and compares `where` with ptxas. For a longer run, set
// GPUATLAS_MUTANTS to their number, GPUATLAS_SEED, and GPUATLAS_RELEASES to others than the two below.
#include <algorithm>
#include <cstdlib>

#include "gpuatlas/base/text.hpp"
#include "support/support.hpp"
#include "where/mutator.hpp"

namespace gpuatlas::test {
namespace {

std::uint32_t setting(const char* name, std::uint32_t otherwise) {
  const char* const value = std::getenv(name);
  return value == nullptr ? otherwise : static_cast<std::uint32_t>(text::to_integer(value).value());
}

TEST(Mutation, WhereAgreesWithPtxas) {
  Mutator mutator(setting("GPUATLAS_SEED", 1));
  const char* const releases = std::getenv("GPUATLAS_RELEASES");
  const std::vector<std::string_view> chosen =
      text::split(releases != nullptr ? releases : "13.0 13.5", " ,");
  for (const std::string_view release : chosen) {
    std::vector<Sample> samples(setting("GPUATLAS_MUTANTS", 2000) / chosen.size());
    std::generate(samples.begin(), samples.end(), [&] { return mutator.next(); });
    const Agreement agreement =
        compare_with_ptxas(samples, std::string(release), {"sm_75", "sm_80", "sm_90a", "sm_100a", "sm_120a"});
    EXPECT_GT(agreement.accepted, samples.size() / 10);
    EXPECT_LT(agreement.accepted, samples.size() / 2);
    // ptxas crashes on some odd operands and overlooks others. docs/where.md has the rates.
    EXPECT_LE(agreement.open, samples.size() / 50);
    EXPECT_THAT(agreement.wrong_yes, testing::IsEmpty());
    EXPECT_THAT(agreement.wrong_no, testing::IsEmpty());
  }
}

}  // namespace
}  // namespace gpuatlas::test
