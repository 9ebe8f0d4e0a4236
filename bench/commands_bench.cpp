// The library functions behind the commands. Run from the root of the checkout.
#include <benchmark/benchmark.h>

#include "gpuatlas/advise/archs.hpp"
#include "gpuatlas/advise/explain.hpp"
#include "gpuatlas/advise/fit.hpp"
#include "gpuatlas/advise/where.hpp"
#include "gpuatlas/binary/inventory.hpp"
#include "gpuatlas/commands/check/check.hpp"
#include "gpuatlas/detect/detect.hpp"
#include "gpuatlas/probe/probe.hpp"

namespace gpuatlas {
namespace {

constexpr const char* kFatbin = "tests/cases/fatbins/sass86-ptx86-sass120.fatbin";
constexpr const char* kCvt = "cvt.rn.satfinite.e4m3x2.f32 %rs1, %f1, %f2;";

template <class Function>
void call(benchmark::State& state, Function function) {
  for ([[maybe_unused]] auto step : state) benchmark::DoNotOptimize(function());
}

advise::WhereResult where(std::string_view text) {
  return advise::Locator(atlas::Atlas::shipped()).where(text);
}

BENCHMARK_CAPTURE(call, where_instruction, [] { return where(kCvt); });
BENCHMARK_CAPTURE(call, where_mma, [] { return where("mma"); });
BENCHMARK_CAPTURE(call, detect, [] { return detect::detect(); });
BENCHMARK_CAPTURE(call, archs,
                  [] { return advise::archs("8.0;8.6;9.0+PTX", {.on = {names::resolve_gpu("RTX 5090")}}); });
BENCHMARK_CAPTURE(call, fit, [] { return advise::fit(names::resolve_gpu("L4"), {256, 64, 49152}); });
BENCHMARK_CAPTURE(call, explain_line, [] {
  return advise::explain("nvcc fatal   : Unsupported gpu architecture 'compute_120'\n");
});
BENCHMARK_CAPTURE(call, inspect_fatbin, [] { return binary::inspect(kFatbin); });
BENCHMARK_CAPTURE(call, check_fatbin,
                  [] { return commands::check(kFatbin, {.gpus = {names::resolve_gpu("H100")}}); });
BENCHMARK_CAPTURE(call, probe_one_form, [] {
  return probe::probe(toolkit::open_ptxas("build/toolkits/13.0"), {{kCvt}}, {target("sm_90a")});
})->UseRealTime();

}  // namespace
}  // namespace gpuatlas
