#include "target/xe/isa/outlook.h"

#include <algorithm>

namespace lanewise::xe {

namespace {

// An Outlook keeps at most this many scoreboards for idle threads, and merges any further ones into the last. That
// keeps the time linear however deeply branches nest.
constexpr size_t kMostIdlers = 6;

}  // namespace

Need Outlook::need_of(const Footprint& footprint, bool is_unmasked) const {
  Waits when_idle;
  if (is_unmasked) {
    for (const Idler& idler : idlers_) when_idle |= idler.scoreboard.needed_by(footprint);
  }
  return {busy_.needed_by(footprint) | when_idle, when_idle};
}

void Outlook::wait(Waits waits, bool is_unmasked) {
  if (!waits) return;
  busy_.wait(waits);
  if (!is_unmasked) return;
  for (Idler& idler : idlers_) idler.scoreboard.wait(waits);
}

void Outlook::issue(const Footprint& footprint, std::optional<uint8_t> token, bool is_unmasked) {
  follows_lone_instruction_ = footprint.stands_alone;
  busy_.issue(footprint, token);
  for (Idler& idler : idlers_) {
    if (is_unmasked)
      idler.scoreboard.issue(footprint, token);
    else if (footprint.pipe)
      idler.scoreboard.advance(*footprint.pipe);
  }
}

void Outlook::cannot_idle_until(size_t block) {
  std::erase_if(idlers_, [&](const Idler& it) { return it.first_waking == block && it.last_waking == block; });
}

void Outlook::enter(size_t block) {
  for (const Idler& idler : idlers_)
    if (idler.first_waking <= block) busy_.merge(idler.scoreboard);
  std::erase_if(idlers_, [&](const Idler& it) { return it.last_waking <= block; });
}

bool Outlook::add(const Idler& idler) {
  const auto covering = std::ranges::find_if(idlers_, [&](const Idler& it) {
    return it.first_waking <= idler.first_waking && idler.last_waking <= it.last_waking;
  });
  if (covering != idlers_.end()) return covering->scoreboard.merge(idler.scoreboard);
  if (idlers_.size() < kMostIdlers) {
    idlers_.push_back(idler);
  } else {
    Idler& last = idlers_.back();
    last.first_waking = std::min(last.first_waking, idler.first_waking);
    last.last_waking = std::max(last.last_waking, idler.last_waking);
    last.scoreboard.merge(idler.scoreboard);
  }
  return true;
}

bool Outlook::merge(const Outlook& other) {
  bool has_grown = other.follows_lone_instruction_ && !follows_lone_instruction_;
  follows_lone_instruction_ |= other.follows_lone_instruction_;
  has_grown |= busy_.merge(other.busy_);
  for (const Idler& idler : other.idlers_) has_grown |= add(idler);
  return has_grown;
}

}  // namespace lanewise::xe
