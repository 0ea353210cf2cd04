#include "xe/simulated.h"

#include <regex>

#include "xe/intel_tools.h"

namespace lanewise::xe {
namespace {

constexpr std::string_view kEpilogue = R"(
  (W) sync.allwr null
  (W) sync.nop null {ALL}
  (W) mov (8) r127.0<1>:ud r0.0<8;8,1>:ud
  (W) mov (8) r126.0<1>:ud 0:ud
  (W) sync.nop null {ALL}
  (W) send.dc0 (16) null r126 r10 0x80 0x020A0301 {$15}
)";

struct Spelling {
  std::string_view word;
  std::array<std::string_view, 2> by_chip;
};

constexpr std::array<Spelling, 3> kSpellings = {{
    {"BARRIER",
     {"(W) and (8) r100.0<1>:ud r0.2<0;1,0>:ud 0x7f000000:ud\n"
      "(W) send.gtwy (1) null r100 null 0 0x02000004 {@1,$14}\n(W) sync.bar null",
      "(W) mov (8) r100.0<1>:ud 0:ud\n(W) mov (2) r100.10<1>:ub r0.11<0;1,0>:ub\n"
      "(W) send.gtwy (1) null r100 null 0 0x02000004 {A@1,$14}\n(W) sync.bar null"}},
    {"END",
     {"(W) send.ts (8) null r127 null 0 0x02000010 {EOT}", "(W) send.gtwy (8) null r127 null 0 0x02000010 {EOT}"}},
    {"ALL", {"@1", "A@1"}},
}};

}  // namespace

std::vector<uint32_t> Snippet::run() const {
  // IGA wants a label alone on its line.
  std::string text = std::regex_replace(assembly, std::regex(": "), ":\n") + std::string(kEpilogue) + "END\n";
  for (const auto& [word, by_chip] : kSpellings)
    for (size_t at = 0; (at = text.find(word)) != std::string::npos;)
      text.replace(at, word.size(), by_chip[static_cast<size_t>(chip)]);

  std::vector<uint32_t> buffer(64);
  std::vector<uint32_t> results(16);
  const std::array<std::span<std::byte>, 2> surfaces = {std::as_writable_bytes(std::span(buffer)),
                                                        std::as_writable_bytes(std::span(results))};
  Simulator(iga_assemble(text, chip, {"-Wnone"}), {chip, 16}, rules)
      .run_workgroup({.invocations = invocations,
                      .local_id_axes = 1,
                      .surfaces = surfaces,
                      .shared_bytes = 256,
                      .scratch_bytes = 1024,
                      .partner = partner});
  return results;
}

std::optional<Fault> Snippet::fault() const {
  try {
    run();
    return std::nullopt;
  } catch (const Fault& fault) {
    return fault;
  }
}

}  // namespace lanewise::xe
