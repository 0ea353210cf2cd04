#include "frontend/latte/resources.h"

#include <algorithm>

#include "frontend/latte/gx2_types.h"
#include "support/bits.h"
#include "support/error.h"

namespace lanewise::latte {
namespace {

using Kind = Resource::Kind;

// These are the first binding numbers of each kind of resource. The bindings of textures start at 0.
constexpr uint32_t kFirstSampler = 32;
constexpr uint32_t kFirstBlock = 64;
constexpr uint32_t kRegisters = 80;
constexpr uint32_t kSettings = 81;
constexpr uint32_t kFirstAttributes = 96;
constexpr uint32_t kFirstStream = 112;

constexpr uint32_t kRegisterBytes = 256 * kVectorBytes;
constexpr uint32_t kMostBlockBytes = 4096 * kVectorBytes;
constexpr uint32_t kCubeTextureType = 4;

// Gives a Setting's name, and where its values start in the buffer of settings.
struct SettingRow {
  std::string_view name;
  uint32_t first_word;
};
constexpr auto kSettingRows =
    std::to_array<SettingRow>({{"loop", 0}, {"bool", 32}, {"stride", 64}, {"divisor", 80}, {"stream_stride", 82}});

Value address_of(Builder& out, uint32_t resource) { return out.emit(Op::buffer, {out.i32(0)}, {.index = resource}); }

uint32_t end_of(const BlockMember& member) { return member.offset_of(member.scalar_count() - 1) + kWordBytes; }

Type type_at(const BindingInfo& block, uint32_t byte) {
  const auto holds = [&](const BlockMember& member) { return byte >= member.offset && byte < end_of(member); };
  const auto member = std::ranges::find_if(block.members, holds);
  return member != block.members.end() ? member->scalar.type : Type::f32;
}

// Describes a uniform as a member of its block, or returns nothing if its type is unknown or it lies past the largest
// block. Each element of an array, and each column of a matrix, takes a whole 16-byte vector.
std::optional<BlockMember> member_for(const Header::Uniform& uniform) {
  const std::optional<VariableType> type = variable_type(uniform.type);
  if (!type || uniform.count > kMostBlockBytes || uniform.first_word > kMostBlockBytes) return std::nullopt;
  const bool names_an_element = uniform.name.ends_with("[0]");
  const BlockMember member{.name = uniform.name.substr(0, uniform.name.size() - (names_an_element ? 3 : 0)),
                           .scalar = type->scalar,
                           .offset = uniform.first_word * kWordBytes,
                           .rows = type->rows,
                           .columns = type->columns,
                           .matrix_stride = kVectorBytes,
                           .count = uniform.count > 1 ? uniform.count : 0,
                           .array_stride = type->columns * kVectorBytes};
  return end_of(member) <= kMostBlockBytes ? std::optional(member) : std::nullopt;
}

}  // namespace

Resources::Declared Resources::declare(uint32_t binding, Kind kind, const std::function<BindingInfo()>& describe) {
  std::vector<BindingInfo>& bindings = shader_.reflection.bindings;
  std::vector<Resource>& resources = shader_.module.interface.resources;
  // Each stage has its own set, so that a vertex and a pixel program can share a pipeline.
  const uint32_t set = shader_.module.interface.stage == Stage::fragment ? 1 : 0;
  auto info = std::ranges::find(bindings, binding, &BindingInfo::binding);
  if (info == bindings.end()) {
    info = bindings.insert(info, describe());
    info->set = set;
    info->binding = binding;
  }
  auto resource =
      std::ranges::find_if(resources, [&](const Resource& it) { return it.binding == binding && it.kind == kind; });
  if (resource == resources.end()) resource = resources.insert(resource, {info->names[0], set, binding, 1, kind});
  return {static_cast<uint32_t>(resource - resources.begin()), *info};
}

BindingInfo Resources::describe_uniforms(std::optional<uint32_t> block) const {
  BindingInfo info{.names = {block ? fmt::format("Block{}", *block) : "Registers"}, .is_uniform = true};
  if (header_ == nullptr) return info;
  for (const Header::Block& declared : header_->blocks) {
    if (declared.binding != block) continue;
    if (!declared.name.empty()) info.names = {declared.name};
    info.fixed_size = align_up(std::min(declared.size, kMostBlockBytes), kVectorBytes);
  }
  for (const Header::Uniform& uniform : header_->uniforms) {
    std::optional<BlockMember> member = uniform.binding == block ? member_for(uniform) : std::nullopt;
    if (!member) continue;
    for (uint32_t i = 0; !block && i < member->scalar_count(); ++i) {
      const auto initial = header_->initial_values.find(member->offset_of(i) / kWordBytes);
      if (initial == header_->initial_values.end()) break;
      member->initial.push_back(initial->second);
    }
    info.fixed_size = std::max(info.fixed_size, align_up(end_of(*member), kVectorBytes));
    info.members.push_back(std::move(*member));
  }
  return info;
}

Resources::Declared Resources::declare_uniforms(std::optional<uint32_t> block, uint32_t bytes) {
  const Declared declared =
      declare(block ? kFirstBlock + *block : kRegisters, Kind::buffer, [&] { return describe_uniforms(block); });
  declared.info.fixed_size = std::max(declared.info.fixed_size, bytes);
  return declared;
}

Expr Resources::uniform(Builder& out, std::optional<uint32_t> block, uint32_t vector, uint32_t channel) {
  const auto [resource, info] = declare_uniforms(block, (vector + 1) * kVectorBytes);
  const uint32_t byte = (vector * kVectorBytes) + (channel * kWordBytes);
  const Value loaded = out.load(type_at(info, byte), address_of(out, resource), out.i32(byte), {.read_only = true});
  return Expr(out, loaded).as(Type::i32);
}

Exprs Resources::uniform_vector(std::optional<uint32_t> block, uint32_t vector, Expr index) {
  Builder& out = index.builder();
  const uint32_t unbounded = block ? kMostBlockBytes : kRegisterBytes;
  const bool has_members = !declare_uniforms(block, 0).info.members.empty();
  const auto [resource, info] = declare_uniforms(block, has_members ? (vector + 1) * kVectorBytes : unbounded);
  const std::array<Value, 2> address = {address_of(out, resource), index << trailing_zeros(kVectorBytes)};
  const std::vector types(kChannels, type_at(info, vector * kVectorBytes));
  Exprs bits;
  for (const Value loaded :
       out.append(Op::load, address, types, {.displacement = vector * kVectorBytes, .read_only = true}))
    bits.push_back(Expr(out, loaded).as(Type::i32));
  return bits;
}

Expr Resources::setting(Builder& out, Setting setting, uint32_t number) {
  if (setting == Setting::loop && header_ != nullptr && header_->loop_constants.contains(number))
    return {out, out.i32(header_->loop_constants.at(number))};
  const auto [resource, info] =
      declare(kSettings, Kind::buffer, [] { return BindingInfo{.names = {"Settings"}, .is_uniform = true}; });
  const SettingRow& row = kSettingRows[static_cast<size_t>(setting)];
  const uint32_t byte = (row.first_word + number) * kWordBytes;
  if (std::ranges::count(info.members, byte, &BlockMember::offset) == 0)
    info.members.push_back({.name = fmt::format("{}{}", row.name, number), .offset = byte});
  info.fixed_size = std::max(info.fixed_size, align_up(byte + kWordBytes, kVectorBytes));
  return {out, out.load(Type::i32, address_of(out, resource), out.i32(byte), {.read_only = true})};
}

Value Resources::whole_block(Builder& out, uint32_t block) {
  const bool has_members = !declare_uniforms(block, 0).info.members.empty();
  return address_of(out, declare_uniforms(block, has_members ? 0 : kMostBlockBytes).resource);
}

Value Resources::attributes(Builder& out, uint32_t number) {
  const auto describe = [&] { return BindingInfo{.names = {fmt::format("attributes{}", number)}}; };
  return address_of(out, declare(kFirstAttributes + number, Kind::buffer, describe).resource);
}

Value Resources::stream(Builder& out, uint32_t number) {
  const auto describe = [&] { return BindingInfo{.names = {fmt::format("stream{}", number)}}; };
  return address_of(out, declare(kFirstStream + number, Kind::buffer, describe).resource);
}

const Header::Sampler* Resources::declared_sampler(uint32_t number) const {
  if (header_ == nullptr) return nullptr;
  const auto found = std::ranges::find(header_->samplers, number, &Header::Sampler::location);
  return found != header_->samplers.end() ? &*found : nullptr;
}

Texture Resources::texture(Builder& out, uint32_t number, bool looks_like_a_cube) {
  if (number >= kFirstSampler) fail("there is no texture {}", number);
  const auto [resource, info] = declare(number, Kind::image, [&] {
    const Header::Sampler* declared = declared_sampler(number);
    const uint32_t guessed = looks_like_a_cube ? kCubeTextureType : kPlainTextureType;
    BindingInfo described{.names = {fmt::format("t{}", number)},
                          .image = texture_type(declared != nullptr ? declared->type : guessed)};
    if (declared != nullptr && !declared->name.empty()) described.names.insert(described.names.begin(), declared->name);
    return described;
  });
  return {{out, address_of(out, resource)}, info.image.value_or(ImageInfo())};
}

Expr Resources::sampler(Builder& out, uint32_t number) {
  const auto [resource, info] = declare(number + (are_samplers_shared_ ? kFirstSampler : 0), Kind::sampler,
                                        [&] { return BindingInfo{.names = {fmt::format("s{}", number)}}; });
  info.has_sampler = true;
  return {out, address_of(out, resource)};
}

void Resources::finish() {
  for (BindingInfo& info : shader_.reflection.bindings) {
    if (!info.is_uniform || !info.members.empty()) continue;
    info.members.push_back({.name = info.binding == kRegisters ? "c" : fmt::format("cb{}", info.binding - kFirstBlock),
                            .scalar = {Type::f32},
                            .rows = kChannels,
                            .count = info.fixed_size / kVectorBytes,
                            .array_stride = kVectorBytes});
  }
}

}  // namespace lanewise::latte
