#include "tools/hazards/checker.h"

#include "tools/coverage.h"
#include "tools/sweep/origin.h"

namespace lanewise::hazards {
namespace {

// Receives what the kernels of this thread touch, for as long as it exists.
class Listener final : public sanitizer::TouchSink {
 public:
  using OnTouches = std::function<void(const std::shared_ptr<const sanitizer::Touches>&)>;

  Listener(const Contents& contents, const OnTouches& on_touches) : contents_(contents), on_touches_(on_touches) {
    sanitizer::set_touch_sink(this);
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override { sanitizer::set_touch_sink(nullptr); }

  void add(std::shared_ptr<const sanitizer::Touches> touches) override { on_touches_(touches); }
  void find_host_writes(std::span<const std::byte> bytes) override { contents_.find_host_writes(range_of(bytes)); }

 private:
  const Contents& contents_;
  const OnTouches& on_touches_;
};

}  // namespace

Checker::Checker(const sanitizer::Options& given, WatchesHost watches)
    : options(given), history([this, watches](const Range& range) {
        return watches == WatchesHost::yes && contents.is_mapped(range);
      }) {}

// The history may hold accesses to these addresses from when they were the host's.
void Checker::allocate(std::span<std::byte> memory) {
  const std::scoped_lock lock(mutex);
  contents.allocate(range_of(memory));
  history.forget(range_of(memory));
}

void Checker::free(std::span<std::byte> memory) {
  const std::scoped_lock lock(mutex);
  contents.free(range_of(memory));
  history.forget(range_of(memory));
  forget_memory(range_of(memory));
}

void Checker::place(const void* object, std::span<std::byte> bytes, std::vector<ImageState> planes) {
  const std::scoped_lock lock(mutex);
  names.place(object, range_of(bytes), std::move(planes));
}

void Checker::rename(const void* object, std::string name) {
  const std::scoped_lock lock(mutex);
  names.rename(object, std::move(name));
}

void Checker::forget_name(const void* object) {
  const std::scoped_lock lock(mutex);
  names.forget(object);
}

void Checker::run_shaders(const Execute& execute, const OnTouches& on_touches) {
  const Listener listener(contents, on_touches);
  execute();
}

void Checker::note_command() const { sanitizer::note_checked(options, "commands for hazards"); }

void Checker::note_mapping() const {
  sanitizer::note_unchecked(options, "host reads of mapped memory", "Lanewise cannot see them", 0);
}

}  // namespace lanewise::hazards
