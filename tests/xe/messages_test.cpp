// Checks our message descriptors against iga64's reading of them, and against those that IGC and brw send.

#include "target/xe/isa/messages.h"

#include <gtest/gtest.h>

#include "support/error.h"
#include "target/xe/isa/encoding.h"
#include "xe/intel_tools.h"

namespace lanewise::xe {
namespace {

using enum Access::Kind;
using enum Memory;

constexpr std::array kMemories = {surface, shared, global, scratch};
constexpr std::array<std::string_view, 16> kAtomicNames = {"iadd", "isub", "iinc", "idec", "and",  "or",
                                                           "xor",  "smin", "smax", "umin", "umax", "store",
                                                           "icas", "fadd", "fmin", "fmax"};

std::string operation_of(const Access& access) {
  if (access.kind == atomic) return fmt::format("atomic_{}", kAtomicNames[static_cast<size_t>(access.atomic)]);
  return access.kind == load ? "load" : "store";
}

std::string types_of(const Access& access, bool is_address_first) {
  const std::string data = fmt::format("d{}{}", 8 * access.bytes, access.bytes < 4 ? "u32" : "");
  const std::string_view address = access.memory == global ? "a64" : "a32";
  if (is_address_first) return fmt::format("{}.{}", address, data);
  const std::string count = access.count > 1 || access.is_block ? fmt::format("x{}", access.count) : "";
  return fmt::format("{}{}{}.{}", data, count, access.is_block ? "t" : "", address);
}

std::string hdc_name_of(const Access& access) {
  constexpr std::array<std::string_view, 4> kPlaces = {"bti[7]", "slm", "stateless_incoherent", "stateless"};
  const bool is_untyped = access.kind == atomic ? access.atomic < Atomic::fadd : access.bytes == 4 && access.is_aligned;
  const std::string values = is_untyped && access.kind != atomic ? std::string(".xyzw", access.count + 1) : "";
  return fmt::format("hdc_{}{}{}_simd{}.{}.{}{} ", is_untyped ? "untyped_" : "", operation_of(access),
                     access.returns ? "_ret" : "", std::max<int>(access.lanes, 8),
                     kPlaces[static_cast<size_t>(access.memory)], types_of(access, true), values);
}

std::string lsc_name_of(const Access& access) {
  constexpr std::array<std::string_view, 5> kPlaces = {"bti[7]", "", "", "ss[a0.2]", ""};
  std::string_view caches;
  if (access.memory != shared && (access.is_coherent || access.kind == atomic))
    caches = access.kind == load ? ".uc.ca" : ".uc.wb";
  return fmt::format("{}.{}.{}{}  {}[A]", operation_of(access), access.memory == shared ? "slm" : "ugm",
                     types_of(access, false), caches, kPlaces[static_cast<size_t>(access.memory)]);
}

void expect_iga_reads(Access access, Chip chip) {
  access.surface = 7;
  const std::string expected = chip == Chip::tgl ? hdc_name_of(access) : lsc_name_of(access);
  EXPECT_EQ(iga_describe(message_for(access, chip), chip).substr(0, expected.size()), expected);
}

TEST(XeMessages, OfLoadsAndStoresAreWhatIgaReads) {
  const std::vector<Access> shapes = {{.bytes = 1}, {.bytes = 2}, {.is_aligned = false}, {.is_coherent = true},
                                      {.count = 2}, {.count = 3}, {.count = 4}};
  for (const Chip chip : kAllChips) {
    for (Access access : shapes) {
      for (const Memory memory : kMemories) {
        for (const uint8_t lanes : {8, 16}) {
          access.memory = memory;
          access.lanes = lanes;
          for (const Access::Kind kind : {load, store}) {
            access.kind = kind;
            expect_iga_reads(access, chip);
          }
        }
      }
    }
  }
  for (const uint8_t count : {1, 2, 3, 4, 8, 16, 32, 64}) {
    expect_iga_reads({.memory = payload, .lanes = 1, .count = count, .is_block = true}, Chip::dg2);
  }
}

TEST(XeMessages, OfAtomicsAreWhatIgaReads) {
  for (const Chip chip : kAllChips) {
    uint32_t count = 0;
    for (size_t index = 0; index < kAtomicNames.size(); ++index) {
      for (const Memory memory : kMemories) {
        for (const uint8_t bytes : {4, 8}) {
          Access access{.kind = atomic, .memory = memory, .bytes = bytes, .atomic = static_cast<Atomic>(index)};
          if (!has_atomic(access.atomic, bytes, memory, chip)) continue;
          access.lanes = static_cast<uint8_t>(index % 2 == 0 ? 8 : most_lanes(access, chip));
          access.returns = index % 3 == 0;
          expect_iga_reads(access, chip);
          ++count;
        }
      }
    }
    EXPECT_EQ(count, chip == Chip::tgl ? 58 : 73);
  }
}

TEST(XeMessages, AreThoseThatBrwAndIgcSend) {
  struct Sent {
    Chip chip;
    Access access;
    uint32_t descriptor;
    uint8_t second_length;
  };
  const std::vector<Sent> all = {
      {Chip::tgl, {.surface = 1, .count = 4}, 0x04805001, 0},
      {Chip::tgl, {.kind = store, .surface = 3, .count = 2}, 0x04025c03, 4},
      {Chip::tgl, {.surface = 1, .bytes = 2}, 0x04210501, 0},
      {Chip::tgl, {.kind = store, .surface = 2, .bytes = 1}, 0x04030102, 2},
      {Chip::tgl, {.memory = global, .count = 3}, 0x086458fd, 0},
      {Chip::tgl, {.memory = scratch}, 0x04205eff, 0},
      {Chip::tgl, {.kind = atomic, .memory = shared, .lanes = 8, .atomic = Atomic::increment}, 0x020095fe, 0},
      {Chip::dg2, {.surface = 1, .count = 4}, 0x64803500, 0},
      {Chip::dg2, {.kind = store, .bytes = 2}, 0x64000b04, 2},
      {Chip::dg2, {.kind = store, .memory = shared, .count = 4}, 0x04003504, 8},
      {Chip::dg2, {.memory = global}, 0x08200580, 0},
      {Chip::dg2, {.memory = global, .lanes = 1, .count = 8, .is_block = true}, 0x0210c580, 0},
      {Chip::dg2, {.memory = payload, .lanes = 1, .count = 64, .is_block = true}, 0x0280f500, 0},
  };
  for (const auto& [chip, access, descriptor, second_length] : all) {
    EXPECT_EQ(message_for(access, chip).descriptor, descriptor);
    EXPECT_EQ(message_for(access, chip).second_length, second_length) << descriptor;
  }
}

TEST(XeMessages, HaveRoomForEachLanesValues) {
  const auto lengths = [](const Access& access, Chip chip) {
    const Message message = message_for(access, chip);
    return std::array<uint32_t, 3>{message.first_length(), message.second_length, message.result_length()};
  };
  Access exchange{.kind = atomic, .memory = global, .lanes = 1, .bytes = 8, .atomic = Atomic::swap_if, .returns = true};
  EXPECT_EQ(lengths(exchange, Chip::tgl), (std::array{2U, 4U, 2U}));
  EXPECT_EQ(lengths(exchange, Chip::dg2), (std::array{1U, 2U, 1U}));
  exchange.lanes = 16;
  EXPECT_EQ(lengths(exchange, Chip::dg2), (std::array{4U, 8U, 4U}));
  EXPECT_EQ(lengths({.lanes = 1, .count = 3}, Chip::dg2), (std::array{1U, 0U, 3U}));
}

TEST(XeMessages, ThatDoNotExistAreRefused) {
  for (const Access& access :
       {Access{.lanes = 32}, Access{.surface = 254}, Access{.bytes = 2, .count = 2}, Access{.count = 8},
        Access{.lanes = 1, .is_block = true}, Access{.kind = atomic, .memory = global},
        Access{.kind = atomic, .bytes = 8}, Access{.kind = atomic, .atomic = Atomic::fadd}}) {
    EXPECT_THROW(message_for(access, Chip::tgl), InternalError);
  }
}

std::string igas_comment_on(const Message& message, Chip chip) {
  const Operand payload{.byte = 127 * kRegisterBytes, .file = File::general};
  std::vector<std::byte> code;
  encode({.opcode = Opcode::send, .sources = {payload}, .message = message}, chip, false, code);
  const std::string listing = iga_disassemble(code, chip);
  const size_t start = listing.find("// ") + 3;
  return listing.substr(start, listing.find('\n', start) - start);
}

TEST(XeMessages, ThatSynchroniseAreWhatIgaReads) {
  const std::vector<std::tuple<Fence, const char*, const char*>> fences = {
      {{true, true, true, true}, "synchronized SLM fence", "fence.slm.none.group"},
      {{false, false, true, true}, "synchronized global fence flushing", "fence.ugm.none.group"},
      {{false, true, true, false}, "synchronized global fence flushing L1", "fence.ugm.invalidate.tile"},
      {{false, true, false, true}, "synchronized global fence flushing", "fence.ugm.evict.tile"},
      {{false, true, true, true}, "synchronized global fence flushing L1", "fence.ugm.evict.tile"},
  };
  for (const auto& [fence, hdc, lsc] : fences) {
    EXPECT_EQ(igas_comment_on(fence_message(fence, Chip::tgl), Chip::tgl), fmt::format("wr:1h+0, rd:1; {}", hdc));
    EXPECT_EQ(igas_comment_on(fence_message(fence, Chip::dg2), Chip::dg2), fmt::format("wr:1+0, rd:1; {}", lsc));
  }
  for (const Chip chip : kAllChips) {
    EXPECT_EQ(igas_comment_on(barrier_message(), chip), "wr:1+0, rd:0; signal barrier");
    EXPECT_EQ(igas_comment_on(end_of_thread_message(chip), chip), "wr:1+0, rd:0; end of thread");
  }
}

}  // namespace
}  // namespace lanewise::xe
