#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "arguments.hpp"
#include "gpuatlas/base/error.hpp"
#include "gpuatlas/commands/check/print.hpp"
#include "gpuatlas/detect/defaults.hpp"
#include "gpuatlas/os/file.hpp"
#include "gpuatlas/probe/compare.hpp"
#include "gpuatlas/probe/forms_file.hpp"
#include "gpuatlas/probe/probe.hpp"
#include "gpuatlas/render/archs.hpp"
#include "gpuatlas/render/atlas.hpp"
#include "gpuatlas/render/detect.hpp"
#include "gpuatlas/render/explain.hpp"
#include "gpuatlas/render/fit.hpp"
#include "gpuatlas/render/inspect.hpp"
#include "gpuatlas/render/show.hpp"
#include "gpuatlas/render/where.hpp"
#include "record.hpp"

namespace gpuatlas::python {
namespace {

constexpr const char* kBytesName = "<bytes>";

/// The text is only made if it is asked for.
template <class Type>
Type result_of(render::Json json, std::function<std::string()>&& text, Answer answer = Answer::yes) {
  Type result;
  result.json = std::make_shared<const render::Json>(std::move(json));
  result.text = std::move(text);
  result.answer = answer;
  return result;
}

template <class Type, class Value>
Type rendered(const Value& value, Answer answer = Answer::yes) {
  return result_of<Type>(
      render::to_json(value), [value] { return render::to_text(value, {}); }, answer);
}

Description run_show(const GpuLike& gpu) { return rendered<Description>(advise::show(name_of(gpu))); }

Machine run_detect(bool ask_driver) {
  return without_gil([&] { return rendered<Machine>(detect::detect(detect::this_host(), {ask_driver})); });
}

Where run_where(std::string_view instruction, const std::optional<GpuLike>& on, const MaybeText& toolkit,
                const OneOrMany<Path>& results) {
  return without_gil([&] {
    const names::Gpu gpu = on ? names::resolve_gpu(name_of(*on)) : names::Gpu{};
    const atlas::Atlas atlas = atlas::load_atlas(words_of(results));
    advise::WhereResult result = advise::Locator(atlas).where(
        instruction, {.toolkit = toolkit_of(toolkit), .on = on ? std::optional(gpu.target) : std::nullopt});
    if (!gpu.note.empty()) result.notes.push_back(gpu.note);
    return rendered<Where>(result, result.answer);
  });
}

atlas::ProbeResult run_probe(const OneOrMany<std::string>& forms, const OneOrMany<GpuLike>& target,
                             const OneOrMany<std::string>& match, const std::optional<Path>& path,
                             unsigned jobs) {
  return without_gil([&] {
    const toolkit::Ptxas ptxas = toolkit::open_ptxas(maybe_word(path));
    const std::string lines = fmt::to_string(fmt::join(words_of(forms), "\n"));
    return probe::probe(ptxas,
                        forms ? ptx::select(probe::parse_forms_file(lines, "forms"), words_of(match))
                              : ptx::catalog_forms(words_of(match)),
                        ptxas.resolve(words_of(target)), {.jobs = jobs});
  });
}

Difference run_diff(const GpuLike& a, const GpuLike& b, const MaybeText& toolkit,
                    const OneOrMany<std::string>& match, const std::optional<Path>& ptxas,
                    const OneOrMany<Path>& results) {
  return without_gil([&] {
    const atlas::Difference result =
        probe::compare(atlas::load_atlas(words_of(results)), name_of(a), name_of(b),
                       {toolkit_of(toolkit), maybe_word(ptxas), words_of(match)});
    return result_of<Difference>(render::to_json(result), [result, every_form = match.has_value()] {
      return render::diff_text(result, every_form, {});
    });
  });
}

Inventory run_inspect(const FileLike& file, bool kernels, bool verify) {
  return without_gil([&] {
    const binary::InspectOptions options{{.open = kernels || verify}};
    const auto* const bytes = std::get_if<nb::bytes>(&file);
    const binary::Inventory result = bytes != nullptr
                                         ? binary::inspect_bytes(contents_of(*bytes), kBytesName, options)
                                         : binary::inspect(std::get<Path>(file), options);
    binary::require_undamaged(result);
    const auto detail = kernels ? render::InspectDetail::kernels : render::InspectDetail::totals;
    return result_of<Inventory>(render::to_json(result, detail),
                                [result, detail] { return render::to_text(result, detail, {}); });
  });
}

using Files = std::optional<std::variant<nb::bytes, Path, std::vector<Path>>>;

commands::CheckResult check_files(const Files& files, const commands::CheckOptions& options) {
  if (!files) return commands::check_environment(options);
  if (const auto* const bytes = std::get_if<nb::bytes>(&*files))
    return commands::check_bytes(contents_of(*bytes), kBytesName, options);
  if (const auto* const path = std::get_if<Path>(&*files)) return commands::check(*path, options);
  return commands::check(std::get<std::vector<Path>>(*files), options);
}

Check run_check(const Files& file, bool env, const OneOrMany<GpuLike>& on, const MaybeText& driver,
                const OneOrMany<std::string>& ignore, bool strict, bool require_native, bool verify,
                const OneOrMany<Path>& results) {
  if (file.has_value() == env) throw BadInput("check takes either files or env=True");
  return without_gil([&] {
    const atlas::Atlas atlas = atlas::load_atlas(words_of(results));
    const commands::CheckResult result =
        check_files(file, {.gpus = detect::gpus_or_any_detected(words_of(on)),
                           .driver = detect::driver_or_detected(driver),
                           .gpus_detected = !on,
                           .ignore = words_of(ignore),
                           .strict = strict,
                           .require_native = require_native,
                           .verify = verify,
                           .atlas = &atlas});
    return result_of<Check>(
        commands::to_json(result), [result] { return commands::to_text(result, {}); }, result.answer);
  });
}

Archs run_archs(const OneOrMany<std::string>& list, const MaybeText& from, const MaybeText& to,
                const MaybeText& toolkit, const OneOrMany<GpuLike>& on, const MaybeText& driver,
                bool shortest) {
  return without_gil([&] {
    advise::ArchsOptions options{
        .on = detect::named_gpus(words_of(on)), .driver = driver_version_of(driver), .shortest = shortest};
    advise::ReadOptions written;
    if (to) advise::choose_syntax(*to, written);
    options.to = written.syntax;
    if (from) advise::choose_syntax(*from, options.read);
    options.read.toolkit = toolkit_of(toolkit).value_or(options.read.toolkit);
    options.read.native_gpus = [] { return std::vector{detect::first_gpu().target}; };
    const MaybeText text = list ? MaybeText(fmt::to_string(fmt::join(words_of(list), " "))) : std::nullopt;
    const advise::ArchsResult result = advise::archs(text, options);
    return rendered<Archs>(result, result.answer);
  });
}

Explanation run_explain(const std::variant<nb::str, nb::bytes, Path>& log, const std::optional<GpuLike>& on,
                        const MaybeText& driver, const MaybeText& toolkit) {
  nb::bytes bytes("");
  if (const auto* text = std::get_if<nb::str>(&log))
    bytes = nb::bytes(text->attr("encode")("utf-8", "replace"));
  if (const auto* given = std::get_if<nb::bytes>(&log)) bytes = *given;
  return without_gil([&] {
    const advise::ExplainOptions options{on ? std::optional(target_of(*on).base()) : std::nullopt,
                                         driver_version_of(driver), toolkit_of(toolkit)};
    const auto* const path = std::get_if<Path>(&log);
    const advise::Explanation result =
        path != nullptr ? advise::explain_file(*path, options) : advise::explain(contents_of(bytes), options);
    return rendered<Explanation>(result, result.findings.empty() ? Answer::unknown : Answer::yes);
  });
}

using Amount = std::optional<std::variant<std::int64_t, std::string>>;

/// Numbers too go through the parser, which knows their limits.
template <class Value>
Value amount_of(const Amount& given, Value (*parse)(std::string_view)) {
  if (!given) return {};
  return parse(std::visit([](const auto& value) { return fmt::format("{}", value); }, *given));
}

Fit run_fit(const std::optional<GpuLike>& on, const Amount& threads, const Amount& regs, const Amount& smem) {
  const advise::BlockShape block = amount_of(threads, advise::parse_block_shape);
  const Kernel kernel{block.threads, amount_of(regs, advise::parse_register_count),
                      amount_of(smem, advise::parse_byte_count)};
  const advise::Fit result = advise::fit(detect::gpu_or_detected(maybe_word(on)), kernel, block.depth);
  return rendered<Fit>(result, result.launches);
}

}  // namespace

void bind_commands(nb::module_& module) {
  const auto optional = [](const char* name) { return nb::arg(name) = nb::none(); };
  module.def("show", run_show, "gpu"_a, "Everything that the tables say about a target or a GPU.");
  module.def("detect", run_detect, nb::kw_only(), "ask_driver"_a = false,
             "This machine's GPUs, driver and toolkits, and what to build for them.");
  module.def("where", run_where, "instruction"_a, nb::kw_only(), optional("on"), optional("toolkit"),
             optional("atlas"),
             "Which targets, PTX versions and toolkits accept an instruction, a mnemonic or a prefix.");
  module.def(
      "probe", run_probe, optional("forms"), nb::kw_only(), optional("target"), optional("match"),
      optional("ptxas"), "jobs"_a = 0,
      "Asks a real ptxas about these instructions, or else the catalog, on these targets, or else all.");
  module.def("diff", run_diff, "a"_a, "b"_a, nb::kw_only(), optional("toolkit"), optional("match"),
             optional("ptxas"), optional("atlas"),
             "What one target, or 'TARGET@TOOLKIT', accepts and the other does not.");
  module.def("inspect", run_inspect, "file"_a, nb::kw_only(), "kernels"_a = false, "verify"_a = false,
             "The GPU code in a file or folder, or in a file's bytes.");
  module.def("check", run_check, optional("file"), nb::kw_only(), "env"_a = false, optional("on"),
             optional("driver"), optional("ignore"), "strict"_a = false, "require_native"_a = false,
             "verify"_a = false, optional("atlas"),
             "Whether files, a file's bytes or the active environment will load on these GPUs, or else on "
             "this machine's.");
  module.def("archs", run_archs, optional("list"), nb::kw_only(), optional("from_"), optional("to"),
             optional("toolkit"), optional("on"), optional("driver"), "shortest"_a = false,
             "Checks an architecture list, says which GPUs it reaches, and translates it.");
  module.def("explain", run_explain, "log"_a, nb::kw_only(), optional("on"), optional("driver"),
             optional("toolkit"),
             "Finds the GPU target errors in a log: its text, its bytes, or its file as a pathlib.Path.");
  module.def(
      "fit", run_fit, nb::kw_only(), optional("on"), optional("threads"), optional("regs"), optional("smem"),
      "Whether a kernel launches, and at what occupancy. Without `threads`, the best block size is chosen.");
}

}  // namespace gpuatlas::python
