#include "target/xe/simulator/transfer.h"

namespace lanewise::xe::sim {
namespace {

using Kind = Request::Kind;

constexpr uint32_t kMaxPayloadBytes = (15 + 31) * kRegisterBytes;

// Carries out one load, store or atomic message between a thread's registers and memory.
class Transfer {
 public:
  // The result may overwrite the payloads, so they are copied.
  Transfer(Thread& thread, const Step& step, const Message& message, const Request& request)
      : thread_(thread), step_(step), request_(request), enabled_(thread.enabled(step)) {
    const uint32_t first_bytes = message.first_length() * kRegisterBytes;
    std::memcpy(payload_.data(), &thread.registers[step.source(0).byte], first_bytes);
    std::memcpy(&payload_[first_bytes], &thread.registers[step.source(1).byte],
                size_t{message.second_length} * kRegisterBytes);
    find_memory(message);
  }

  void run() {
    for_each_lane(request_.is_block ? 1 : enabled_, [&](uint32_t lane) {
      const uint64_t address = address_of(lane);
      uint32_t slot = lane * request_.slot_bytes;
      for_each_lane(request_.elements, [&](uint32_t element) {
        if (!request_.masks_elements || bit(enabled_, element % step_.channels()))
          access(locate(address + uint64_t{element} * request_.element_bytes), slot);
        slot += request_.element_pitch;
      });
    });
  }

 private:
  uint64_t payload_at(uint32_t offset, uint32_t bytes) const {
    uint64_t value = 0;
    std::memcpy(&value, &payload_[offset], sizeof value);
    return value & low_bits(8 * bytes);
  }

  void find_memory(const Message& message) {
    const WorkgroupLaunch& launch = thread_.shared.launch;
    const bool is_private = request_.space > Space::global;
    if (!is_private) visibility_ = thread_.shared.visibility_of(request_.space);
    const auto header_base = static_cast<uint32_t>(request_.has_header ? payload_at(20, 4) & ~0x3ffU : 0);
    switch (request_.space) {
      case Space::surface:
        require(request_.surface < launch.surfaces.size(), "the binding table has no surface {}", request_.surface);
        memory_ = launch.surfaces[request_.surface];
        break;
      case Space::shared: memory_ = thread_.shared.memory; break;
      case Space::global: break;
      case Space::stateless: base_ = header_base; break;
      case Space::scratch_rows:
        require(header_base == kScratchBase, "its header does not name the thread's scratch");
        memory_ = thread_.scratch;
        break;
      case Space::scratch_surface:
        require(message.a0_is_surface_offset ? message.extended == kScratchBase >> 4
                                             : (message.extended & ~0xfffU) == kScratchBase,
                "a0 does not name the scratch surface");
        memory_ = thread_.scratch;
    }
  }

  // Returns whether this is a load that runs, unmasked, while no channel is on. Its result cannot matter, so it is not
  // checked for alignment or for races.
  bool is_idle_load() const { return request_.kind == Kind::load && thread_.active == 0; }

  uint64_t address_of(uint32_t lane) const {
    const uint32_t bytes = request_.address_bytes;
    uint64_t address = payload_at(request_.address_offset + lane * bytes, bytes) * request_.address_scale;
    // IGC sets a high bit, to tell the start of shared memory from null.
    if (request_.space == Space::shared && thread_.program.rules == Rules::igc) address = field(address, 0, 28);
    if (bytes != 8) address = static_cast<uint32_t>(address + base_ + request_.displacement);
    require((address & (request_.alignment - 1)) == 0 || is_idle_load(),
            "lane {}'s address {:#x} is not a multiple of {}", lane, address, request_.alignment);
    return address;
  }

  // Returns an empty span if the element is out of bounds.
  std::span<std::byte> within(std::span<std::byte> memory, uint64_t offset) const {
    const bool fits = offset <= memory.size() && request_.element_bytes <= memory.size() - offset;
    return fits ? memory.subspan(offset, request_.element_bytes) : std::span<std::byte>();
  }

  std::span<std::byte> locate_stateless(uint64_t address) const {
    const bool is_scratch = is_xe_lp(thread_.program.gpu.chip);
    const std::span<std::byte> bytes = is_scratch ? within(thread_.scratch, address - kScratchBase)
                                                  : within(thread_.shared.indirect, address - kIndirectBase);
    require(!bytes.empty(), "{:#x} is outside the {}", address, is_scratch ? "thread's scratch" : "indirect data");
    require(is_scratch || request_.kind == Kind::load, "the indirect data cannot be written");
    return bytes;
  }

  std::span<std::byte> locate(uint64_t address) const {
    if (request_.space == Space::global) return {host_pointer(address), request_.element_bytes};
    if (request_.space == Space::stateless) return locate_stateless(address);
    const std::span<std::byte> bytes = within(memory_, address);
    if (!bytes.empty() || request_.space == Space::surface) return bytes;
    const bool is_shared = request_.space == Space::shared;
    require(is_shared && request_.kind == Kind::load && step_.control().is_unmasked,
            "{:#x} is outside the {} bytes of {}", address, memory_.size(), is_shared ? "shared memory" : "scratch");
    return bytes;
  }

  uint64_t update(std::span<std::byte> bytes, uint32_t slot) const {
    require(reinterpret_cast<uintptr_t>(bytes.data()) % bytes.size() == 0, "the surface is not aligned for an atomic");
    std::array<uint64_t, 2> operands{};
    for (uint32_t i = 0; i < request_.atomic.operands; ++i)
      operands[i] = payload_at(request_.data_offset + i * request_.element_pitch + slot, request_.element_bytes);
    return update_atomically(bytes, [&](uint64_t old) {
      return request_.atomic.update(old, operands[0], operands[1], 8 * request_.element_bytes);
    });
  }

  // Out of bounds, a load gives 0 and a store does nothing.
  void access(std::span<std::byte> bytes, uint32_t slot) {
    uint64_t value = 0;
    if (!bytes.empty()) {
      if (visibility_ != nullptr && !is_idle_load())
        visibility_->record({bytes, thread_.index, step_.address, request_.kind}, request_.returns);
      if (request_.kind == Kind::store)
        return copy_untorn(bytes, &payload_[request_.data_offset + slot], Direction::store);
      if (request_.kind == Kind::load) copy_untorn(bytes, reinterpret_cast<std::byte*>(&value), Direction::load);
      if (request_.kind == Kind::atomic) value = update(bytes, slot);
    }
    if (!request_.returns) return;
    if (request_.leaves_junk) value |= kJunk & ~low_bits(8 * request_.element_bytes);
    const uint32_t byte = step_.instruction.result.byte + slot;
    request_.slot_bytes == 8 ? thread_.write(byte, value) : thread_.write(byte, static_cast<uint32_t>(value));
  }

  Thread& thread_;
  const Step& step_;
  const Request& request_;
  uint32_t enabled_;
  std::span<std::byte> memory_;
  uint32_t base_ = 0;
  Visibility* visibility_ = nullptr;
  std::array<std::byte, kMaxPayloadBytes + sizeof(uint64_t)> payload_;  // with room to read past the last value
};

}  // namespace

void transfer(Thread& thread, const Step& step, const Message& message, const Request& request) {
  Transfer(thread, step, message, request).run();
}

}  // namespace lanewise::xe::sim
