#include "fields.hpp"

namespace gpuatlas::python {
namespace {

using Int = std::int64_t;
using Text = nb::str;
using Texts = std::vector<Text>;
using Targets = std::vector<Target>;
using Flags = std::map<Text, Text>;
template <class T>
using List = std::vector<T>;
template <class T>
using Maybe = std::optional<T>;

void bind_description(nb::module_& module) {
  Fields::of<Description, Result>(module, "Description", "name target", "The answer of show().")
      .add<Maybe<Target>>({"target"})
      .add<Text>({"vendor"})
      .add<Maybe<Text>>({"name", "architecture", "min_ptx", "min_toolkit", "last_toolkit", "min_driver"})
      .add<Maybe<Int>>({"sm_count"})
      .add<Texts>({"features", "unknown_features", "devices", "notes"})
      .add<Targets>({"code_loads_on", "ptx_compiles_for", "loads_code_for"})
      .add<Flags>({"flags"});
}

void bind_machine(nb::module_& module) {
  struct Gpu : Record {};
  Fields::of<Gpu>(module, "DetectedGpu", "name target", "A GPU of this machine.")
      .add<Text>({"name", "vendor", "source"})
      .add<Target>({"target"})
      .add<Maybe<Text>>({"device", "uuid"})
      .add<Maybe<Int>>({"sm_count"});
  struct Toolkit : Record {};
  Fields::of<Toolkit>(module, "Toolkit", "version ptxas", "An installed CUDA toolkit.")
      .add<Text>({"version", "ptxas"});
  Fields::of<Machine, Result>(module, "Machine", "gpus driver", "The answer of detect().")
      .add<List<Gpu>>({"gpus"})
      .add<List<Toolkit>>({"toolkits"})
      .add<Maybe<Text>>({"driver", "driver_cuda"})
      .add<Maybe<Target>>({"best_target"})
      .add<Flags>({"flags"})
      .add<Texts>({"notes"});
}

void bind_where(nb::module_& module) {
  struct Group : Record {};
  Fields::of<Group>(module, "FormGroup", "example forms accepted", "Forms that the same targets accept.")
      .add<Targets>({"accepted"})
      .add<Maybe<Text>>({"min_ptx"})
      .add<Texts>({"toolkits"})
      .add<Int>({"forms"})
      .add<Text>({"example"});
  struct On : Record {};
  Fields::of<On>(module, "WhereOn", "gpu compile_for", "How to use an instruction on one GPU.")
      .add<Target>({"gpu"})
      .add<Maybe<Target>>({"compile_for"})
      .add<Maybe<Text>>({"min_ptx"})
      .add<Texts>({"toolkits"});
  Fields::of<Where, Decision>(module, "Where", "query answer accepted", "The answer of where().")
      .add<Text>({"query", "kind", "answer", "toolkit"})
      .add<Targets>({"accepted", "possible", "faults", "in_other_releases"})
      .add<Maybe<Text>>({"min_ptx", "min_toolkit", "form", "problem"})
      .add<Texts>({"toolkits", "gpus", "nearest", "notes"})
      .add<Flags>({"flags"})
      .add<List<Group>>({"groups"})
      .add<Maybe<On>>({"on"});
}

void bind_difference(nb::module_& module) {
  struct Side : Record {};
  Fields::of<Side>(module, "Side", "target ptxas", "A target under one ptxas.")
      .add<Target>({"target"})
      .add<Text>({"ptxas"});
  Fields::of<Difference, Result>(module, "Difference", "a b only_a only_b", "The answer of diff().")
      .add<Side>({"a", "b"})
      .add<Texts>({"only_a", "only_b"})
      .add<Int>({"both", "unknown"});
}

void bind_inventory(nb::module_& module) {
  struct Image : Record {};
  Fields::of<Image>(module, "Image", "kind target bytes", "GPU code for one target.")
      .add<Text>({"kind", "compression"})
      .add<TargetOrText>({"target"})
      .add<Int>({"bytes", "unpacked_bytes", "container", "offset"})
      .add<Maybe<Text>>({"file", "ptx_version"})
      .add<bool>({"relocatable", "debug"})
      .add<Maybe<Texts>>({"kernels"});
  struct Total : Record {};
  Fields::of<Total>(module, "Total", "kind target count bytes", "The images of one kind for one target.")
      .add<Text>({"kind"})
      .add<TargetOrText>({"target"})
      .add<bool>({"relocatable"})
      .add<Int>({"count", "bytes", "unpacked_bytes"});
  Fields::of<Inventory, Result>(module, "Inventory", "path format images", "The answer of inspect().")
      .add<Text>({"path", "format"})
      .add<Int>({"bytes", "files_read"})
      .add<bool>({"has_gpu_code"})
      .add<Texts>({"skipped"})
      .add<List<Total>>({"totals"})
      .add<List<Image>>({"images"});
}

void bind_check(nb::module_& module) {
  struct Lines : Record {};
  Fields::of<Lines>(module, "PtxLines", "lines text reason",
                    "Lines that hold the same instruction or directive.")
      .add<List<Int>>({"lines"})
      .add<Text>({"text", "reason"});
  struct PtxOn : Record {};
  Fields::of<PtxOn>(module, "PtxOnGpu", "gpu blockers", "What keeps a PTX file off one GPU.")
      .add<Target>({"gpu"})
      .add<List<Lines>>({"blockers"})
      .add<Maybe<Target>>({"retarget"});
  struct Ptx : Record {};
  Fields::of<Ptx>(module, "PtxReport", "target version min_target min_ptx", "What a PTX file needs.")
      .add<Target>({"target"})
      .add<Text>({"version", "toolkit"})
      .add<Maybe<Target>>({"min_target"})
      .add<Maybe<Text>>({"min_ptx"})
      .add<Targets>({"accepted", "reaches", "could_reach"})
      .add<List<Lines>>({"demands", "errors", "open"})
      .add<List<PtxOn>>({"gpus"});
  struct Failure : Record {};
  Fields::of<Failure>(module, "Failure", "file verdict reason", "Parts of a file that do not load.")
      .add<Text>({"package", "file", "verdict", "reason", "fix"})
      .add<Maybe<Text>>({"kernel"})
      .add<Int>({"parts"});
  struct Gap : Record {};
  Fields::of<Gap>(module, "Gap", "file kind kernel", "Parts that do not load, and are not main code.")
      .add<Text>({"file", "kind", "verdict", "reason"})
      .add<Maybe<Text>>({"kernel"})
      .add<Int>({"parts"});
  struct Unread : Record {};
  Fields::of<Unread>(module, "Unread", "file reason", "A file that may hold GPU code, and was not read.")
      .add<Text>({"file", "reason"});
  struct Remedy : Record {};
  Fields::of<Remedy>(module, "Remedy", "target driver_cuda", "The build or driver with which code loads.")
      .add<Maybe<Target>>({"target"})
      .add<Maybe<Text>>({"driver_cuda", "min_toolkit", "max_toolkit"})
      .add<bool>({"may_not_suffice"});
  struct Package : Record {};
  Fields::of<Package>(module, "PackageCheck", "name version verdict", "What becomes of a package on one GPU.")
      .add<Text>({"name", "verdict"})
      .add<Maybe<Text>>({"version", "manager", "min_cuda"})
      .add<Texts>({"needs_failing", "needed_by"})
      .add<Maybe<Remedy>>({"remedy"});
  struct Gpu : Record {};
  Fields::of<Gpu>(module, "GpuCheck", "name target verdict", "What becomes of a file on one GPU.")
      .add<Maybe<Text>>({"name"})
      .add<Target>({"target"})
      .add<Text>({"verdict"})
      .add<std::map<Text, Int>>({"parts"})
      .add<Maybe<Text>>({"min_driver", "min_cuda"})
      .add<List<Package>>({"packages"})
      .add<List<Gap>>({"gaps"})
      .add<List<Failure>>({"failures"});
  Fields::of<Check, Decision>(module, "Check", "path verdict reasons", "The answer of check().")
      .add<Text>({"path", "format"})
      .add<Maybe<Text>>({"driver", "verdict"})
      .add<Texts>({"reasons", "fixes", "notes"})
      .add<List<Gpu>>({"gpus"})
      .add<List<Unread>>({"unread"})
      .add<Maybe<Ptx>>({"ptx"});
}

void bind_archs(nb::module_& module) {
  struct Problem : Record {};
  Fields::of<Problem>(module, "Problem", "cause", "Why a compiler refuses a list.")
      .add<Text>({"cause", "fix"});
  struct Reach : Record {};
  Fields::of<Reach>(module, "Reach", "name verdict", "What one GPU does with a build.")
      .add<Text>({"name", "reason"})
      .add<Target>({"target"})
      .add<Maybe<Text>>({"verdict", "fix"});
  Fields::of<Archs, Decision>(module, "Archs", "ok cubins ptx translated", "The answer of archs().")
      .add<Text>({"syntax"})
      .add<bool>({"valid"})
      .add<Targets>({"cubins", "ptx", "lto"})
      .add<Maybe<Text>>({"toolkit", "translated", "setting"})
      .add<List<Problem>>({"problems"})
      .add<List<Reach>>({"gpus"})
      .add<std::map<Text, Targets>>({"reach"})
      .add<Texts>({"notes"});
}

void bind_explanation(nb::module_& module) {
  struct Finding : Record {};
  Fields::of<Finding>(module, "Finding", "kind line cause", "Messages with one cause.")
      .add<Text>({"kind", "severity", "message", "cause", "fix"})
      .add<Maybe<Text>>({"tool"})
      .add<Int>({"line", "count"});
  Fields::of<Explanation, Decision>(module, "Explanation", "findings", "The answer of explain().")
      .add<List<Finding>>({"findings"})
      .add<Int>({"left_out"});
}

Fields add_launch_fields(Fields fields) {
  return fields.add<Maybe<Int>>({"threads", "regs", "blocks_per_sm", "warps_per_sm"})
      .add<Int>({"smem"})
      .add<Maybe<double>>({"occupancy"})
      .add<bool>({"needs_opt_in"});
}

void bind_fit(nb::module_& module) {
  struct Change : Record {};
  add_launch_fields(
      Fields::of<Change>(module, "FitChange", "text occupancy", "A nearby kernel that does better."))
      .add<Text>({"text"});
  add_launch_fields(Fields::of<Fit, Decision>(module, "Fit", "target blocks_per_sm occupancy limited_by",
                                              "The answer of fit()."))
      .add<Target>({"target"})
      .add<Maybe<bool>>({"launches"})
      .add<Maybe<Text>>({"name", "limited_by"})
      .add<Text>({"unit"})
      .add<Texts>({"reasons", "notes"})
      .add<List<Change>>({"changes"});
}

}  // namespace

void bind_results(nb::module_& module) {
  for (const auto bind : {bind_record_bases, bind_description, bind_machine, bind_where, bind_difference,
                          bind_inventory, bind_check, bind_archs, bind_explanation, bind_fit}) {
    bind(module);
  }
}

}  // namespace gpuatlas::python
