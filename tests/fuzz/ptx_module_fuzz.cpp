#include <cstdlib>

#include "gpuatlas/advise/ptx_check.hpp"
#include "gpuatlas/atlas/atlas.hpp"
#include "gpuatlas/base/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  using namespace gpuatlas;
  const advise::PtxReport report =
      advise::check_ptx({data, size}, atlas::Atlas::shipped(), {.gpus = {target("sm_86")}});
  if (!report.errors.empty() && !report.reaches.empty()) std::abort();
  return 0;
} catch (const gpuatlas::Error&) {
  return 0;
}
