#include "tools/sanitizer/races/watch_list.h"

#include "tools/sanitizer/races/own_cells.h"

namespace lanewise::sanitizer {
namespace {

// Holds the accesses through one resource, or those through pointers.
struct Route {
  std::optional<uint32_t> resource;
  std::vector<const TracedAccess*> accesses;
  bool writes = false;
  bool is_all_atomic = true;
  bool is_watched = false;
};

// Holds one range of memory that a route leads to.
struct Extent {
  uint64_t begin;
  uint64_t end;
  Route* route;
};

class WatchList {
 public:
  WatchList(const Describer& describer, const DispatchMemory& memory)
      : describer_(describer),
        memory_(memory),
        cells_(describer.plan.function, describer.module.interface, describer.subgroup_size, &describer.dispatch) {
    for (const TracedAccess& access : describer.plan.accesses) {
      if (!may_race(access)) continue;
      Route& route = routes_[access.resource];
      route.resource = access.resource;
      route.accesses.push_back(&access);
      route.writes |= access.writes;
      route.is_all_atomic &= access.is_wide_atomic();
      // An image that is chosen at run time could be any.
      has_unknown_image_ |= !access.resource && access.storage == StorageClass::image;
    }
    for (auto& [resource, route] : routes_) {
      for (const std::span<std::byte> bytes : memory.extents(resource)) {
        if (!bytes.empty()) extents_.push_back({start_of(bytes), end_of(bytes), &route});
      }
    }
    std::ranges::sort(extents_, {}, &Extent::begin);
  }

  void choose_for_dispatch() {
    for (std::span<const Extent> rest = extents_; !rest.empty();) {
      size_t count = 0;
      for (uint64_t end = rest[0].end; count < rest.size() && rest[count].begin < end; ++count)
        end = std::max(end, rest[count].end);
      if (!is_safe(rest.first(count))) {
        for (const Extent& extent : rest.first(count)) extent.route->is_watched = true;
      }
      rest = rest.subspan(count);
    }
  }

  // A stage's invocations have no ids that set them apart. And while the vertices are shaded, it is not yet known what
  // the fragments will write.
  void choose_for_draw(RaceScope& scope) {
    for (const Extent& extent : extents_) {
      if (extent.route->writes) scope.written_extents.emplace(extent.begin, extent.end);
    }
    const bool is_last_stage = describer_.module.interface.lowered_from == Stage::fragment;
    for (const Extent& extent : extents_) {
      const auto overlaps = [&](const auto& it) { return it.first < extent.end && extent.begin < it.second; };
      Route& route = *extent.route;
      route.is_watched = route.is_watched || !is_last_stage || std::ranges::any_of(scope.written_extents, overlaps);
    }
  }

  std::vector<bool> result() const {
    std::vector<bool> is_watched;
    for (const TracedAccess& access : describer_.plan.accesses)
      is_watched.push_back(may_race(access) && (has_unknown_image_ || routes_.at(access.resource).is_watched));
    return is_watched;
  }

 private:
  static bool may_race(const TracedAccess& access) { return !access.is_shared() && !access.is_fixed_function; }

  // The extents overlap each other, and no others.
  bool is_safe(std::span<const Extent> extents) {
    if (std::ranges::none_of(extents, &Route::writes, &Extent::route) ||
        std::ranges::all_of(extents, &Route::is_all_atomic, &Extent::route))
      return true;
    std::vector<OwnCells::Access> places;
    for (const auto& [begin, end, route] : extents) {
      if (!route->resource || memory_.extents(route->resource).size() != 1) return false;
      for (const TracedAccess* access : route->accesses)
        places.push_back({begin + access->displacement, access->offset, access->bytes});
    }
    return cells_.holds_for(places);
  }

  const Describer& describer_;
  const DispatchMemory& memory_;
  OwnCells cells_;
  std::map<std::optional<uint32_t>, Route> routes_;
  std::vector<Extent> extents_;
  bool has_unknown_image_ = false;
};

}  // namespace

std::vector<bool> choose_watched_accesses(const Describer& describer, const DispatchMemory& memory, RaceScope& scope) {
  WatchList list(describer, memory);
  describer.info.context().is_drawn ? list.choose_for_draw(scope) : list.choose_for_dispatch();
  return list.result();
}

}  // namespace lanewise::sanitizer
