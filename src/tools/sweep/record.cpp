#include "tools/sweep/record.h"

#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "support/error.h"

namespace lanewise::sweep {
namespace {

// Calls `transfer` with the address and size of each field, in the file's order. It serves both Record::read(), whose
// `transfer` fills the bytes, and Record::write(), whose `transfer` writes them out.
template <class AnyRecord>
void transfer_fields(AnyRecord& record, const auto& transfer) {
  const auto transfer_size = [&](auto& items) {
    uint64_t size = items.size();
    transfer(&size, sizeof(size));
    if constexpr (!std::is_const_v<AnyRecord>) items.resize(size);
  };
  const auto transfer_all = [&](auto& items) {
    transfer_size(items);
    transfer(items.data(), std::span(items).size_bytes());
  };
  transfer(&record.subgroup_size, sizeof(record.subgroup_size));
  transfer(&record.atomics, sizeof(record.atomics));
  transfer_size(record.parts);
  for (auto& part : record.parts) {
    transfer(&part.location, sizeof(part.location));
    transfer_all(part.accesses.reads);
    transfer_all(part.accesses.writes);
    transfer_all(part.accesses.marks);
    transfer_all(part.accesses.values);
  }
}

}  // namespace

Record Record::read(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  Record record;
  transfer_fields(record, [&](void* data, size_t size) {
    if (!file.read(static_cast<char*>(data), static_cast<std::streamsize>(size)))
      fail("{}: cannot read the first run's results", path.string());
  });
  return record;
}

void Record::write(const std::filesystem::path& path) const {
  const std::filesystem::path partial = fmt::format("{}.{}", path.string(), getpid());
  std::ofstream file(partial, std::ios::binary);
  transfer_fields(*this, [&](const void* data, size_t size) {
    file.write(static_cast<const char*>(data), static_cast<std::streamsize>(size));
  });
  file.close();
  if (!file) {
    const std::string cause = std::generic_category().message(errno);
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    fail("cannot write its results in {}: {}; TMPDIR chooses the folder", path.parent_path().string(), cause);
  }
  std::filesystem::rename(partial, path);
}

}  // namespace lanewise::sweep
