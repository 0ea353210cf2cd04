// Reports an access through a kernel's pointer or a device address that lacks the alignment that its type promises.
// A CPU does not mind, so the access is still made. Many GPUs fault, or ignore the address's low bits.

#include <fmt/format.h>

#include "maths/integers.h"
#include "tools/sanitizer/values/checks.h"
#include "tools/sanitizer/values/known_zeros.h"

namespace lanewise::sanitizer {
namespace {

// A buffer here may start at any multiple of this, so an address alone cannot show that a greater alignment is missing.
constexpr uint32_t kHostAlignment = 16;

Finding describe(const Describer& describer, const EventGroup& group) {
  const Site& site = describer.site(group.event.site);
  return describer.finding(Bug::misaligned_access, group,
                           fmt::format("a {} of {} must be aligned to {} bytes, but is off by {}",
                                       read_or_write(site.writes), site.subject, site.bytes, group.event.operands[0]));
}

constexpr SiteKind kMisaligned{.describe = describe};

class AlignmentCheck final : public Check {
 public:
  explicit AlignmentCheck(Probes& probes) : p_(probes) {}

  void before(const Instruction& it) override {
    if (!has(it.op, Property::access) || it.attributes.is_trusted) return;
    // The layout of a shader's own memory is fixed, and always aligned.
    if (p_.module.interface.stage != Stage::kernel && p_.source.producer(it.base(), Op::bitcast) == nullptr) return;
    uint32_t bytes = std::max<uint32_t>(it.attributes.alignment, byte_size(p_.source.access_type(it)));
    if (!zeros_) zeros_.emplace(p_.source);
    // A GPU aligns the start of a buffer for any type, so where that start is known, only the offset counts.
    if (!zeros_->is_multiple(it.base(), bytes)) bytes = std::min(bytes, kHostAlignment);
    const bool has_aligned_base = zeros_->is_multiple(it.base(), bytes);
    if (has_aligned_base && zeros_->has_aligned_offset(it, bytes)) return;
    const Expr excess = (has_aligned_base ? p_.offset_of(it) : maths::low_word(p_.address_of(it))) & (bytes - 1);
    const Site site{
        .kind = &kMisaligned, .subject = p_.name_of(it.base()), .writes = has(it.op, Property::writes), .bytes = bytes};
    p_.when(differs(excess, 0), [&] { p_.emit_event(p_.add_site(site), {excess}); });
  }

 private:
  Probes& p_;
  std::optional<KnownZeros> zeros_;
};

}  // namespace

std::unique_ptr<Check> make_alignment_check(Probes& probes) { return std::make_unique<AlignmentCheck>(probes); }

}  // namespace lanewise::sanitizer
