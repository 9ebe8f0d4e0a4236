#include "gpuatlas/sass/harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "gpuatlas/base/text.hpp"

namespace gpuatlas::sass {
namespace {

using ptx::PatternRegister;
using toolkit::SassInstruction;
using toolkit::SassText;

// Operands lie in shared memory, whose loads and stores need no descriptor, from this offset on.
constexpr std::size_t kSlots = 0x7e0000;
constexpr std::size_t kSlotBytes = 16;
constexpr std::string_view kSlotMark = "+0x7e";
constexpr std::string_view kEndMark = "+0x7efff0";
constexpr std::string_view kReference = "reference";
constexpr std::string_view kValueMark = "0x5eed1e";

bool is_any_of(const Subject& subject, std::initializer_list<std::string_view> starts) {
  const std::string_view mnemonic = ptx::mnemonic_of(subject.code);
  return std::any_of(starts.begin(), starts.end(),
                     [&](std::string_view start) { return mnemonic.starts_with(start); });
}

/// The special registers that the addresses start from, which must not be the ones that the subject reads.
struct Bases {
  explicit Bases(const Subject& subject)
      : thread(text::contains(subject.code, "%tid") ? "%laneid" : "%tid.z"),
        thread_sass(thread == "%laneid" ? "SR_LANEID" : "SR_TID.Z") {}
  std::string_view thread;
  std::string_view thread_sass;
  static constexpr std::string_view warp = "%ctaid.z";
  static constexpr std::string_view warp_sass = "SR_CTAID.Z";
};

/// Whether four registers from `first` on lie in a long vector, and can be moved by one instruction.
bool starts_quad(const Subject& subject, std::size_t first) {
  const std::vector<PatternRegister>& all = subject.registers;
  if (all.size() < 16 || first + 4 > all.size() || class_of(all[first]).bits != 32) return false;
  std::string run;
  for (std::size_t i = first; i < first + 4; ++i) {
    if (all[i].type != all[first].type || all[i].read != all[first].read ||
        all[i].written != all[first].written)
      return false;
    run.append(i > first ? ", " : "").append(all[i].name);
  }
  const std::size_t at = subject.code.find(run);
  const std::size_t open = subject.code.find_last_of("{}", at);
  if (at == std::string::npos || open == std::string::npos || subject.code[open] != '{') return false;
  const auto commas = [&](std::size_t end) {
    return std::count(&subject.code[open], &subject.code[end], ',');
  };
  return commas(at) % 4 == 0 && commas(std::min(subject.code.find('}', at), subject.code.size())) >= 7;
}

/// `name` is a register or vector of `type`, which is no predicate.
std::string load_value(std::string_view name, std::string_view type, int bits, Origin origin,
                       std::size_t slot) {
  if (origin == Origin::kImmediate && bits >= 16 && bits <= 64) {
    return fmt::format("mov.b{} {}, {};", bits, name,
                       bits == 16   ? "0x3d40"
                       : bits == 32 ? "0x3fa80003"
                                    : "0x4005000000000000");
  }
  if (origin == Origin::kThread || origin == Origin::kWarp) {
    return fmt::format("ld.volatile.shared.{} {}, [{}+{}];", type, name,
                       origin == Origin::kWarp ? "h_warp" : "h_thread", kSlots + slot * kSlotBytes);
  }
  std::string code = fmt::format("ld.param.{} {}, [h_constants+{}];", type, name, slot * kSlotBytes);
  if (origin == Origin::kUniform && bits >= 16 && bits <= 64) {
    code += fmt::format(
        "{{ .reg .b{0} h_other; ld.param.b{0} h_other, [h_constants+{2}]; xor.b{0} {1}, {1}, h_other; }}",
        bits, name, slot * kSlotBytes + 8);
  }
  return code;
}

std::string_view first_operand(const SassText& line) {
  return line.operands.substr(0, line.operands.find(','));
}
std::string_view last_operand(const SassText& line) {
  return line.operands.substr(line.operands.rfind(' ') + 1);
}

bool is_copy(const SassText& line) {
  return line.name == "MOV" || line.name == "UMOV" || line.name == "R2UR" ||
         line.mnemonic.starts_with("IMAD.MOV");
}

/// Gives labels names that do not depend on the rest of the cubin, and drops the unused ones. One that lies
/// in the harness after the last instruction is `end`.
void renumber_labels(std::vector<SassInstruction>& code) {
  std::set<std::string> placed;
  for (const SassInstruction& instruction : code)
    placed.insert(instruction.labels.begin(), instruction.labels.end());
  std::map<std::string, std::string> names;
  for (SassInstruction& instruction : code) {
    const std::size_t start = instruction.text.find("`(");
    const std::size_t end = instruction.text.find(')', start);
    if (end == std::string::npos) continue;
    const std::string label = instruction.text.substr(start + 2, end - start - 2);
    // A subroutine is `$__internal_3_$__cuda_sm20_rem_u64`; an offset may count from the kernel's name.
    std::string name = kernel_index(label)        ? "kernel"
                       : !label.starts_with(".L") ? label.substr(label.rfind('$') + 1)
                       : placed.contains(label)   ? fmt::format(".L{}", names.size())
                                                  : "end";
    instruction.text.replace(start + 2, label.size(),
                             names.try_emplace(label, std::move(name)).first->second);
  }
  for (SassInstruction& instruction : code) {
    std::erase_if(instruction.labels, [&](const std::string& label) { return !names.contains(label); });
    for (std::string& label : instruction.labels) label = names[label];
  }
}

}  // namespace

std::vector<Origin> usual_origins(const Subject& subject) {
  const bool whole_warp =
      is_any_of(subject, {"wgmma", "tcgen05", "cp.async.bulk", "cp.reduce", "tensormap", "bar", "st.bulk",
                          "clusterlaunchcontrol", "prefetch.tensormap", "fence", "brx", "call", "fabric",
                          "mbarrier.init", "cp.async.mbarrier"});
  std::vector<Origin> origins(subject.registers.size(), whole_warp ? Origin::kWarp : Origin::kThread);
  const auto is_last_operand = [&](const PatternRegister& reg) {
    return subject.code.ends_with(reg.name + ";");
  };
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const PatternRegister& reg = subject.registers[i];
    if (is_any_of(subject, {"shfl", "vote", "match", "redux", "elect"})
            ? is_last_operand(reg)
            : is_any_of(subject, {"tex", "tld4", "txq", "suld", "sust", "sured", "suq"}) &&
                  class_of(reg).bits == 64 && reg.address) {
      origins[i] = Origin::kWarp;
    }
  }
  return origins;
}

Kernel write_harness(const Subject& subject, std::span<const Origin> origins) {
  Surroundings around;
  around.before =
      fmt::format(".reg .b32 h_thread, h_warp, h_value; mov.u32 h_thread, {}; mov.u32 h_warp, {};",
                  Bases(subject).thread, Bases::warp);
  const std::vector<PatternRegister>& registers = subject.registers;
  const auto origins_of = [&](Origin origin) { return std::count(origins.begin(), origins.end(), origin); };
  const bool all_uniform =
      origins_of(Origin::kUniform) > 0 && origins_of(Origin::kThread) + origins_of(Origin::kWarp) == 0;
  for (std::size_t i = 0, step = 1; i < registers.size(); i += step) {
    const PatternRegister& reg = registers[i];
    const int bits = class_of(reg).bits;
    std::string name = reg.name;
    std::string type(class_of(reg).type);
    step = origins[i] <= Origin::kWarp && starts_quad(subject, i) ? 4 : 1;
    if (step == 4) {
      name = fmt::format("{{{},{},{},{}}}", name, registers[i + 1].name, registers[i + 2].name,
                         registers[i + 3].name);
      type.insert(0, "v4.");
    }
    if (reg.read && origins[i] > Origin::kWarp) {
      around.parameters = fmt::format(".param .align 16 .b8 h_constants[{}]", (i + 1) * kSlotBytes);
    }
    const std::size_t slot = kSlots + i * kSlotBytes;
    if (bits == 1) {
      if (reg.read)
        around.before += load_value("h_value", "b32", 32, origins[i], i) +
                         fmt::format("setp.ne.b32 {}, h_value, {};", name, kValueMark);
      if (reg.written)
        around.after += fmt::format("@{} st.volatile.shared.b32 [h_thread+{}], 0;", name, slot);
    } else {
      if (reg.read) around.before += load_value(name, type, bits, origins[i], i);
      if (!reg.written) continue;
      // ptxas works a value out in the uniform registers only if it is wanted there, as an address is.
      around.after +=
          all_uniform && bits == 32
              ? fmt::format("mov.b32 h_value, {}; st.volatile.shared.b32 [h_value+{}], h_thread;", name, slot)
              : fmt::format("st.volatile.shared.{} [h_thread+{}], {};", type, slot, name);
    }
  }
  // The carry flag is an operand that the text does not show.
  if (is_any_of(subject, {"addc", "subc", "madc"})) {
    around.before += load_value("h_value", "b32", 32, Origin::kThread, registers.size());
    around.before += fmt::format("add.cc.u32 h_value, h_value, {};", kValueMark);
  }
  const bool sets_carry = text::contains(ptx::mnemonic_of(subject.code), ".cc");
  if (sets_carry) around.after += fmt::format("addc.u32 h_value, h_thread, {};", kValueMark);
  // Without a last store, a guarded one would become an early exit.
  around.after +=
      fmt::format("st.volatile.shared.b32 [h_thread{}], {};", kEndMark, sets_carry ? "h_value" : "0");

  // Without a cap on registers, ptxas drops the instruction. The count that it sets is always a valid cap.
  if (is_any_of(subject, {"setmaxnreg"})) {
    around.directives = fmt::format(".maxnreg {}", text::split(subject.code, " \t;}").back());
  }

  // A branch to the next line is no code, so a branch gets a loop.
  Subject placed = subject;
  if (is_any_of(subject, {"bra", "brx"})) {
    std::erase_if(placed.needs, [&](const ptx::Need* need) {
      if (need->place == ptx::Need::kAfter) around.before.insert(around.before.find("mov"), need->text);
      return need->place == ptx::Need::kAfter;
    });
    around.before += fmt::format("st.volatile.shared.b32 [h_thread+{}], 0;", kSlots);
  }
  return write_kernel(placed, around);
}

std::string reference_kernel() {
  const Subject subject = subject_of({.text = "ld.global.u32 %r1, [%rd1];"});
  return fmt::format(".visible .entry {}{}", kReference, write_harness(subject, usual_origins(subject)).text);
}

HarnessFilter::HarnessFilter(std::span<const toolkit::SassFunction> cubin) {
  for (const toolkit::SassFunction& function : cubin) {
    if (function.name != kReference) continue;
    for (const SassInstruction& instruction : function.instructions) {
      const std::string_view operand = last_operand(SassText(instruction.text));
      if (operand.starts_with("c[")) frame_constants_.emplace_back(operand);
    }
  }
}

OwnCode HarnessFilter::own_code(const Subject& subject, toolkit::SassFunction kernel) const {
  std::vector<SassInstruction>& code = kernel.instructions;
  // A kernel ends in a branch to itself, and padding.
  while (!code.empty() && code.back().text == "NOP") code.pop_back();
  if (!code.empty() && code.back().text.starts_with("BRA")) {
    const std::vector<std::string>& labels = code.back().labels;
    if (!labels.empty() && text::contains(code.back().text, labels.back())) code.pop_back();
  }

  const Bases bases(subject);
  const bool reads_warp_base = text::contains(subject.code, "%ctaid");
  std::set<std::string, std::less<>> base_registers;
  bool ended = false;
  const auto is_harness = [&](const SassText& line) {
    const std::string_view source = last_operand(line);
    if ((line.name == "LDS" || line.name == "STS") && text::contains(line.operands, kSlotMark)) {
      ended = ended || text::contains(line.operands, kEndMark);
      base_registers.erase(std::string(first_operand(line)));
      return true;
    }
    if (source == bases.thread_sass || (source == Bases::warp_sass && !reads_warp_base) ||
        (is_copy(line) && base_registers.contains(source.substr(0, source.find('.'))))) {
      base_registers.emplace(first_operand(line));
      return true;
    }
    base_registers.erase(std::string(first_operand(line)));
    // Logic on predicates merges into the comparison that makes them, which then belongs to the subject.
    if (text::contains(line.operands, kValueMark))
      return !line.name.ends_with("SETP") || source.ends_with("PT");
    if (line.name == "EXIT") return ended && line.guard.empty();
    if (line.operands.starts_with("R1, ") && text::contains(line.operands, "R1, -0x"))
      return !is_any_of(subject, {"alloca"});
    return std::find(frame_constants_.begin(), frame_constants_.end(), source) != frame_constants_.end();
  };

  OwnCode kept;
  std::optional<std::size_t> in_line;
  std::vector<std::string> labels;
  for (SassInstruction& instruction : code) {
    labels.insert(labels.end(), instruction.labels.begin(), instruction.labels.end());
    const bool last = instruction.text == "EXIT" && ended;
    if (!is_harness(SassText(instruction.text))) {
      instruction.labels = std::exchange(labels, {});
      kept.instructions.push_back(std::move(instruction));
    }
    if (last && !in_line) {
      in_line = kept.instructions.size();
      labels.clear();
    }
  }
  kept.in_line = in_line.value_or(kept.instructions.size());
  renumber_labels(kept.instructions);
  return kept;
}

}  // namespace gpuatlas::sass
