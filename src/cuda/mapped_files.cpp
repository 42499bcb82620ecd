#include "src/cuda/mapped_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>

#include <cstring>
#include <filesystem>
#include <span>

namespace suite {
namespace {

Text build_id(const dl_phdr_info& library) {
  for (const Elf64_Phdr& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    const auto* notes = reinterpret_cast<const unsigned char*>(library.dlpi_addr + segment.p_vaddr);
    const size_t alignment = segment.p_align == 8 ? 8 : 4;
    const auto aligned = [&](size_t offset) { return (offset + alignment - 1) / alignment * alignment; };
    for (size_t offset = 0; offset + sizeof(Elf64_Nhdr) <= segment.p_memsz;) {
      Elf64_Nhdr note;
      std::memcpy(&note, notes + offset, sizeof note);
      const size_t value = aligned(offset + sizeof note + note.n_namesz);
      if (note.n_type == NT_GNU_BUILD_ID && value + note.n_descsz <= segment.p_memsz) {
        return fmt::format("{:02x}", fmt::join(std::span(notes + value, note.n_descsz), ""));
      }
      offset = aligned(value + note.n_descsz);
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<MappedFile> mapped_files(std::string_view prefix) {
  std::vector<MappedFile> files;
  auto visit = [&](const dl_phdr_info& library) {
    const std::filesystem::path opened = library.dlpi_name;
    if (!opened.filename().string().starts_with(prefix)) return;
    std::error_code ignored;
    files.push_back({std::filesystem::canonical(opened, ignored), build_id(library)});
  };
  const auto callback = [](dl_phdr_info* library, size_t /*size*/, void* visitor) {
    (*static_cast<decltype(visit)*>(visitor))(*library);
    return 0;
  };
  dl_iterate_phdr(callback, &visit);
  return files;
}

}  // namespace suite
