// Emits loads and stores. Where the address is uniform or steps evenly within runs of lanes (see values.h), each run
// takes one scalar or one vector access. Other addresses need a gather or a scatter. An inactive lane's address is
// never touched.
//
// Private memory is interleaved: the scalar at offset k lies at k * width, one for each lane. So a uniform index into a
// private array reads a vector.

#include "target/cpu/memory.h"

#include <bit>

#include <llvm/Support/SaveAndRestore.h>

#include "target/cpu/backend.h"

namespace lanewise::cpu {
namespace {

// If lanes are more than this many elements apart, picking them out of whole vectors costs more than a gather.
constexpr int64_t kLongestStep = 4;

// Emits one load or store for all the lanes of a gang.
class Accessor {
 public:
  Accessor(const Emitter& emitter, const Access& access)
      : gang_(emitter.gang),
        ir_(emitter.gang.ir),
        values_(emitter.values),
        access_(access),
        size_(byte_size(access.type)),
        element_(gang_.scalar_type(access.type == Type::i1 ? Type::i8 : access.type)),
        runs_(static_cast<uint32_t>(std::max(access.base.firsts.size(), access.offset.firsts.size()))),
        span_(gang_.width / std::max(runs_, 1U)),
        stride_(access.base.stride + access.offset.stride),
        holds_(gang_.both(access.base.holds, access.offset.holds)) {}

  std::vector<Lanes> load() {
    std::vector<Lanes> results(access_.count);
    if (has_runs() && stride_ == 0 && holds_ == nullptr && !access_.is_private) {
      for (uint32_t i = 0; i < access_.count; ++i) results[i].firsts = load_scalars(i);
      return results;
    }
    const Codes vectors = access_.is_lookup && stride_ == 0
                              ? look_up()
                              : by_pattern([&] { return load_runs(); }, [&] { return gather(); });
    for (uint32_t i = 0; i < access_.count; ++i) results[i].vector = from_memory(vectors[i]);
    return results;
  }

  void store(std::span<const Value> data) {
    Codes stored;
    if (!access_.is_private && access_.base.is_uniform() && access_.offset.is_uniform()) {
      for (const Value value : data) stored.push_back(to_memory(of_one_active_lane(value)));
      store_scalars(run_address(0), stored);
      return;
    }
    for (const Value value : data) stored.push_back(to_memory(values_.vector(value)));
    if (!access_.is_private && stride_ == 0) {
      scatter(stored);
    } else {
      by_pattern([&] { return store_runs_quickly(stored); }, [&] { return scatter(stored); });
    }
  }

 private:
  bool has_runs() const { return !access_.base.firsts.empty() && !access_.offset.firsts.empty(); }
  uint32_t step() const { return static_cast<uint32_t>(stride_) / size_; }
  // Returns the distance in bytes from one of a lane's values to its next.
  uint32_t pitch() const { return access_.is_private ? size_ * gang_.width : size_; }
  bool has_masked_moves() const { return gang_.plan.isa.has(Feature::avx512) || has_gathers(); }
  bool has_gathers() const { return gang_.plan.isa.has(Feature::avx2) && size_ >= 4; }
  llvm::Type* vector_of(uint32_t count) const { return llvm::FixedVectorType::get(element_, count); }

  bool suits_runs() const {
    if (!has_runs()) return false;
    if (access_.is_private) return stride_ == 0 && runs_ == 1 && holds_ == nullptr;
    if (stride_ == 0) return true;
    const bool is_dense = stride_ == int64_t{size_} * access_.count;
    return is_dense || (has_masked_moves() && stride_ % size_ == 0 && stride_ / size_ > access_.count &&
                        stride_ / size_ <= kLongestStep);
  }

  Code all_active() { return ir_.CreateNot(gang_.any(ir_.CreateNot(gang_.mask))); }

  Codes without_mask(llvm::function_ref<Codes()> emit) {
    const llvm::SaveAndRestore<Code> for_all_lanes(gang_.mask, nullptr);
    return emit();
  }

  // Stores each run of lanes as a vector. With AVX2, it branches to plain stores when all lanes are active, because
  // that is the usual case and masked stores are slow on AMD's processors.
  Codes store_runs_quickly(const Codes& vectors) {
    const auto store = [&] { return store_runs(vectors); };
    if (gang_.mask == nullptr || !gang_.plan.isa.has(Feature::avx2) || gang_.plan.isa.has(Feature::avx512) ||
        access_.is_private || step() != access_.count)
      return store();
    return gang_.either(all_active(), [&] { return without_mask(store); }, store);
  }

  Codes by_pattern(llvm::function_ref<Codes()> by_runs, llvm::function_ref<Codes()> by_lanes) {
    if (!suits_runs()) return by_lanes();
    Code condition = holds_;
    const bool needs_all = !access_.is_private && stride_ != 0 && !has_masked_moves();
    if (needs_all && gang_.mask != nullptr) condition = gang_.both(condition, all_active());
    const auto likely = [&] { return needs_all ? without_mask(by_runs) : by_runs(); };
    return condition != nullptr ? gang_.either(condition, likely, by_lanes) : likely();
  }

  Code from_memory(Code loaded) {
    return access_.type == Type::i1 ? gang_.from_condition(ir_.CreateIsNotNull(loaded)) : loaded;
  }

  Code to_memory(Code value) {
    if (access_.type != Type::i1) return value;
    return ir_.CreateZExt(gang_.to_condition(value), Gang::shaped_like(value, element_));
  }

  Code plus(Code address, uint32_t bytes) { return ir_.CreatePtrAdd(address, ir_.getInt64(bytes)); }

  Code run_address(uint32_t run) {
    Code base = values_.lane(access_.base, run * span_);
    Code offset = values_.lane(access_.offset, run * span_);
    if (!access_.is_private) return address_at(gang_, base, offset, access_.displacement);
    return address_at(gang_, base, ir_.CreateMul(offset, ir_.getInt32(gang_.width)),
                      access_.displacement * gang_.width);
  }

  // Returns the mask for one run's vector access, which selects the elements in memory that the run's active lanes use.
  // Returns null if every element is known to be used.
  Code run_mask(uint32_t run) {
    if (gang_.mask == nullptr && step() == access_.count) return nullptr;
    Code lanes = gang_.active_lanes();
    const auto source = [&](uint32_t k) {
      return k % step() < access_.count ? (run * span_) + (k / step()) : gang_.width;
    };
    return gang_.to_condition(
        gang_.shuffle(lanes, llvm::Constant::getNullValue(lanes->getType()), span_ * step(), source));
  }

  Code load_one(llvm::Type* type, Code address) { return ir_.CreateAlignedLoad(type, address, llvm::Align(1)); }

  Codes load_scalars(uint32_t component) {
    Codes scalars;
    for (uint32_t run = 0; run < runs_; ++run) {
      Code address = run_address(run);
      if (runs_ > 1 && gang_.mask != nullptr)
        address = ir_.CreateSelect(gang_.has_active_lane(run * span_, span_), address, gang_.temporary(0));
      scalars.push_back(from_memory(load_one(element_, plus(address, component * size_))));
    }
    return scalars;
  }

  void store_scalars(Code address, llvm::ArrayRef<Code> scalars) {
    for (uint32_t i = 0; i < access_.count; ++i) {
      ir_.CreateAlignedStore(scalars[i], plus(address, i * pitch()), llvm::Align(1));
    }
  }

  // Returns the last active lane's value, as if the lanes stored in order.
  Code of_one_active_lane(Value value) {
    if (values_[value].is_uniform()) return values_[value].firsts[0];
    Code above = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, gang_.to_bits(gang_.active_lanes()), ir_.getTrue());
    Code lane = ir_.CreateSub(ir_.getInt32(gang_.width - 1), ir_.CreateZExtOrTrunc(above, ir_.getInt32Ty()));
    return ir_.CreateExtractElement(values_.vector(value), lane);
  }

  Codes load_runs() {
    Codes vectors;
    if (access_.is_private || step() == 0) {
      for (uint32_t i = 0; i < access_.count; ++i) {
        Lanes scalars{access_.is_private ? Codes() : load_scalars(i)};
        vectors.push_back(access_.is_private ? load_one(vector_of(gang_.width), plus(run_address(0), i * pitch()))
                                             : to_memory(values_.vector(scalars)));
      }
      return vectors;
    }
    Codes spanned;
    for (uint32_t run = 0; run < runs_; ++run) {
      llvm::Type* type = vector_of(span_ * step());
      Code mask = run_mask(run);
      spanned.push_back(mask == nullptr ? load_one(type, run_address(run))
                                        : ir_.CreateMaskedLoad(type, run_address(run), llvm::Align(1), mask,
                                                               llvm::Constant::getNullValue(type)));
    }
    Code all = gang_.concatenate(spanned);
    if (step() == 1) return {all};
    for (uint32_t i = 0; i < access_.count; ++i) {
      vectors.push_back(gang_.shuffle(all, nullptr, gang_.width, [&](uint32_t k) { return (k * step()) + i; }));
    }
    return vectors;
  }

  Codes store_runs(Codes vectors) {
    if (access_.is_private) {
      const Codes old = load_runs();
      for (uint32_t i = 0; i < access_.count; ++i) vectors[i] = gang_.blend(vectors[i], old[i]);
      store_scalars(run_address(0), vectors);
      return {};
    }
    vectors.resize(std::bit_ceil(access_.count), vectors[0]);
    Code all = gang_.concatenate(vectors);
    for (uint32_t run = 0; run < runs_; ++run) {
      const auto source = [&](uint32_t k) {
        return (std::min(k % step(), access_.count - 1) * gang_.width) + (run * span_) + (k / step());
      };
      Code spanned = gang_.shuffle(all, nullptr, span_ * step(), source);
      if (Code mask = run_mask(run)) {
        ir_.CreateMaskedStore(spanned, run_address(run), llvm::Align(1), mask);
      } else {
        ir_.CreateAlignedStore(spanned, run_address(run), llvm::Align(1));
      }
    }
    return {};
  }

  Code lane_offsets() {
    Code offsets = values_.vector(access_.offset);
    if (!access_.is_private) return offsets;
    Code rows = ir_.CreateMul(offsets, llvm::ConstantInt::get(offsets->getType(), gang_.width));
    return ir_.CreateAdd(rows, Gang::steps(ir_.getInt32Ty(), size_, gang_.width));
  }

  Code displaced_base() {
    return plus(values_.simplest(access_.base), access_.displacement * (access_.is_private ? gang_.width : 1));
  }

  Codes look_up() {
    Code offsets = lane_offsets();
    Code first = gang_.of_first_active_lane(offsets);
    Code differs = gang_.from_condition(ir_.CreateICmpNE(offsets, gang_.splat(first, gang_.width)));
    const auto one_entry = [&] {
      Codes vectors;
      for (uint32_t i = 0; i < access_.count; ++i)
        vectors.push_back(
            gang_.splat(load_one(element_, address_at(gang_, displaced_base(), first, i * size_)), gang_.width));
      return vectors;
    };
    return gang_.either(ir_.CreateNot(gang_.any(gang_.among_active(differs))), one_entry, [&] { return gather(); });
  }

  // Returns whether to move each lane's three or four words with one small vector access, and transpose them in
  // registers. Otherwise each of the words would need its own gather or scatter.
  bool suits_transposing() const { return size_ == 4 && access_.count > 2 && !access_.is_private; }

  // Returns a scalar address for each lane. An inactive lane gets the address of an active one, so it is safe to load.
  Codes lane_addresses(Code base, Code offsets) {
    Codes addresses;
    if (gang_.mask == nullptr && has_runs() && holds_ == nullptr) {
      for (uint32_t lane = 0; lane < gang_.width; ++lane)
        addresses.push_back(ir_.CreatePtrAdd(run_address(lane / span_), ir_.getInt64((lane % span_) * stride_)));
      return addresses;
    }
    const bool has_one_base = access_.base.is_uniform();
    Code varying = has_one_base ? offsets : ir_.CreateGEP(ir_.getInt8Ty(), base, offsets);
    if (gang_.mask != nullptr)
      varying = gang_.blend(varying, gang_.splat(gang_.of_first_active_lane(varying), gang_.width));
    ir_.CreateAlignedStore(varying, gang_.temporary(0), llvm::Align(kScratchAlignment));
    llvm::Type* type = varying->getType()->getScalarType();
    for (uint32_t lane = 0; lane < gang_.width; ++lane) {
      Code own = ir_.CreateLoad(type, ir_.CreateConstGEP1_32(type, gang_.temporary(0), lane));
      addresses.push_back(has_one_base ? address_at(gang_, base, own, 0) : own);
    }
    return addresses;
  }

  // Transposes each 4x4 square that is made of four elements from each of four vectors.
  Codes transpose(const Codes& vectors) {
    // Interleaves the low or the high halves of each four elements of two vectors, in groups of `run`.
    const auto unpack = [&](Code a, Code b, uint32_t run, uint32_t half) {
      return gang_.shuffle(a, b, gang_.width, [&](uint32_t k) {
        return (k & ~3U) + (2 * half) + (run == 1 ? k / 2 % 2 : k % 2) + (k / run % 2 * gang_.width);
      });
    };
    Codes turned;
    for (uint32_t i = 0; i < 4; ++i) {
      turned.push_back(
          unpack(unpack(vectors[0], vectors[1], 1, i / 2), unpack(vectors[2], vectors[3], 1, i / 2), 2, i % 2));
    }
    return turned;
  }

  Codes load_and_transpose(Code base, Code offsets) {
    std::array<Codes, 4> rows;
    const Codes addresses = lane_addresses(base, offsets);
    for (uint32_t lane = 0; lane < gang_.width; ++lane) {
      Code values = load_one(vector_of(access_.count), addresses[lane]);
      rows[lane % 4].push_back(gang_.shuffle(values, nullptr, 4, std::identity()));
    }
    Codes vectors;
    for (const Codes& row : rows) vectors.push_back(gang_.concatenate(row));
    Codes components = transpose(vectors);
    components.truncate(access_.count);
    return components;
  }

  // Stores each lane's values with one small vector store. The stores have no mask, so all lanes must be active.
  Codes transpose_and_store(Code base, Code offsets, Codes vectors) {
    vectors.resize(4, vectors[0]);
    const Codes rows = transpose(vectors);
    const Codes addresses = lane_addresses(base, offsets);
    for (uint32_t lane = 0; lane < gang_.width; ++lane)
      ir_.CreateAlignedStore(gang_.slice(rows[lane % 4], lane & ~3U, access_.count), addresses[lane], llvm::Align(1));
    return {};
  }

  Code gather_one(llvm::Type* element, Code base, Code offsets) {
    llvm::Type* type = llvm::FixedVectorType::get(element, gang_.width);
    return ir_.CreateMaskedGather(type, ir_.CreateGEP(ir_.getInt8Ty(), base, offsets), llvm::Align(1),
                                  gang_.to_condition(gang_.active_lanes()), llvm::Constant::getNullValue(type));
  }

  // A gather's time depends on the number of lanes, not on their size, so two words are gathered as one i64.
  Codes gather_pairs(Code base, Code offsets) {
    Code both = ir_.CreateBitCast(gather_one(ir_.getInt64Ty(), base, offsets), vector_of(2 * gang_.width));
    const auto half = [&](uint32_t i) {
      return gang_.shuffle(both, nullptr, gang_.width, [&](uint32_t k) { return (2 * k) + i; });
    };
    return {half(0), half(1)};
  }

  // There are no gathers of less than a word. This gathers a word that lies within the aligned words that hold the
  // value, so it touches no page that the value is not on.
  Code gather_narrow(Code base, Code offsets) {
    const auto all = [&](uint32_t number) { return llvm::ConstantInt::get(offsets->getType(), number); };
    Code low_words = ir_.CreatePtrToInt(base, Gang::shaped_like(base, ir_.getInt32Ty()));
    if (access_.base.is_uniform()) low_words = gang_.splat(low_words, gang_.width);
    Code addresses = ir_.CreateAdd(offsets, low_words);
    Code before = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, ir_.CreateAnd(addresses, 3), all(4 - size_));
    Code words = gather_one(ir_.getInt32Ty(), base, ir_.CreateSub(offsets, before));
    return ir_.CreateTrunc(ir_.CreateLShr(words, ir_.CreateShl(before, 3)), vector_of(gang_.width));
  }

  Codes gather() {
    Code base = displaced_base();
    Code offsets = lane_offsets();
    if (suits_transposing()) return load_and_transpose(base, offsets);
    if (size_ == 4 && access_.count == 2 && !access_.is_private && has_gathers()) return gather_pairs(base, offsets);
    const bool widens = size_ < 4 && gang_.plan.isa.has(Feature::avx2);
    if (gang_.mask != nullptr && !has_gathers() && !widens) {
      const llvm::SmallVector<llvm::Type*, 4> types(access_.count, element_);
      return gang_.for_each_lane({base, offsets}, types, [&](const Codes& lane) {
        Codes scalars;
        for (uint32_t i = 0; i < access_.count; ++i) {
          scalars.push_back(load_one(element_, address_at(gang_, lane[0], lane[1], i * pitch())));
        }
        return scalars;
      });
    }
    Codes vectors;
    for (uint32_t i = 0; i < access_.count; ++i) {
      Code start = plus(base, i * pitch());
      vectors.push_back(widens ? gather_narrow(start, offsets) : gather_one(element_, start, offsets));
    }
    return vectors;
  }

  Codes scatter(const Codes& vectors) {
    Code base = displaced_base();
    Code offsets = lane_offsets();
    const auto singly = [&] { return scatter_singly(base, offsets, vectors); };
    const auto whole = [&] { return transpose_and_store(base, offsets, vectors); };
    if (!suits_transposing() || suits_runs()) return singly();
    return gang_.mask == nullptr ? whole() : gang_.either(all_active(), [&] { return without_mask(whole); }, singly);
  }

  Codes scatter_singly(Code base, Code offsets, const Codes& vectors) {
    if (gang_.plan.isa.has(Feature::avx512) && has_gathers()) {
      for (uint32_t i = 0; i < access_.count; ++i) {
        Code addresses = ir_.CreateGEP(ir_.getInt8Ty(), plus(base, i * pitch()), offsets);
        ir_.CreateMaskedScatter(vectors[i], addresses, llvm::Align(size_), gang_.active_lanes());
      }
      return {};
    }
    Codes inputs = {base, offsets};
    inputs.append(vectors);
    return gang_.for_each_lane(inputs, {}, [&](const Codes& lane) {
      store_scalars(address_at(gang_, lane[0], lane[1], 0), llvm::ArrayRef(lane).drop_front(2));
      return Codes();
    });
  }

  Gang& gang_;
  llvm::IRBuilder<>& ir_;
  Values& values_;
  const Access& access_;
  uint32_t size_;
  llvm::Type* element_;
  uint32_t runs_;
  uint32_t span_;
  int64_t stride_;  // of the addresses within a run
  Code holds_;      // the test that the addresses' pattern depends on, if it is a guess
};

}  // namespace

Code address_at(Gang& gang, Code base, Code offset, uint32_t displacement) {
  llvm::IRBuilder<>& ir = gang.ir;
  return ir.CreatePtrAdd(ir.CreatePtrAdd(base, ir.CreateSExt(offset, ir.getInt64Ty())), ir.getInt64(displacement));
}

Access access_of(const Emitter& emitter, const Instruction& instruction) {
  return {.base = emitter.values[instruction.base()],
          .offset = emitter.values[instruction.offset()],
          .displacement = instruction.attributes.displacement,
          .type = emitter.function.access_type(instruction),
          .count = Function::access_count(instruction),
          .is_private = instruction.attributes.space == Space::private_,
          .is_lookup = instruction.attributes.space == Space::constant &&
                       emitter.values[instruction.base()].is_uniform() &&
                       !emitter.function.variable(instruction.base())};
}

std::vector<Lanes> emit_load(const Emitter& emitter, const Access& access) { return Accessor(emitter, access).load(); }

void emit_store(const Emitter& emitter, const Access& access, std::span<const Value> data) {
  Accessor(emitter, access).store(data);
}

}  // namespace lanewise::cpu
