#include "src/results/reader.h"

#include <cstring>
#include <fstream>
#include <memory>
#include <set>

#include "src/base/errors.h"
#include "src/base/text.h"

namespace suite {
namespace {

namespace fs = std::filesystem;

constexpr std::streamsize kMaxLine = 64 << 20;
constexpr int kMaxDepth = 64;
constexpr std::string_view kRecordStart = "{\"schema\":", kByteOrderMark = "\xEF\xBB\xBF";

bool too_deep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size() && depth <= kMaxDepth; ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string) {
      if (text[i] == '\\') ++i;
    } else {
      depth += static_cast<int>(text[i] == '[' || text[i] == '{') - static_cast<int>(text[i] == ']' || text[i] == '}');
    }
  }
  return depth > kMaxDepth;
}

// Files joined with cat can have a byte order mark anywhere between two records.
std::string_view stripped(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    if (text.ends_with(kByteOrderMark)) text.remove_suffix(kByteOrderMark.size());
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  }
  return text;
}

Record to_record(const Json& json, const std::string& place) {
  if (!json.contains("schema") || !json["schema"].is_number_integer() || json["schema"] < 1) {
    throw Error(kBadInput, "{}: not a record: it has no schema number", place);
  }
  if (json["schema"] > kSchema) {
    throw Error(kBadInput, "{}: schema {} is newer than this program's {}; update cublas-repro", place,
                json["schema"].dump(), kSchema);
  }
  for (const char* name : {"case", "variant", "outcome"}) {
    if (!json.contains(name) || !json[name].is_string())
      throw Error(kBadInput, "{}: the record has no {}", place, name);
  }
  return json.get<Record>();
}

// A torn record is the start of a good one, so the parser fails only on reaching its end.
void read_piece(std::string_view piece, const std::string& place, const std::function<void(Record&&)>& consume) {
  if (too_deep(piece)) throw Error(kBadInput, "{}: nested deeper than the limit of {}", place, kMaxDepth);
  try {
    consume(to_record(Json::parse(piece), place));
  } catch (const Json::parse_error& error) {
    if (!piece.starts_with('{') || error.byte <= piece.size()) {
      throw Error(kBadInput, "{}: not a line of JSON (column {})", place, error.byte);
    }
    notice(fmt::format("warning: {}: a torn record is left out", place));
  } catch (const Json::exception& error) {
    throw Error(kBadInput, "{}: not a valid record: {}", place, error.what());
  }
}

// A file that lacks its last newline, joined to another, puts two records on one line.
void read_line(std::string_view line, const std::string& place, const std::function<void(Record&&)>& consume) {
  const bool one_piece = line.find(kRecordStart, 1) == std::string_view::npos || Json::accept(line);
  while (!line.empty()) {
    const std::string_view piece = line.substr(0, one_piece ? line.size() : line.find(kRecordStart, 1));
    read_piece(stripped(piece), place, consume);
    line.remove_prefix(piece.size());
  }
}

void read_file(const fs::path& file, const std::function<void(Record&&)>& consume) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw Error(kBadInput, "cannot read {}: {}", file.string(), std::strerror(errno));
  const std::unique_ptr<char[]> buffer(new char[kMaxLine]);  // untouched pages cost nothing
  for (size_t number = 1; !stream.eof(); ++number) {
    const std::string place = fmt::format("{}:{}", file.string(), number);
    stream.getline(buffer.get(), kMaxLine);
    if (stream.bad()) throw Error(kBadInput, "cannot read {}: {}", place, std::strerror(errno));
    if (stream.fail() && !stream.eof())
      throw Error(kBadInput, "{}: longer than the limit of {}", place, size_text(kMaxLine));
    const std::string_view line(buffer.get(), stream.gcount() - (stream.eof() ? 0 : 1));
    if (line.substr(0, 4).find('\0') != std::string_view::npos && number == 1) {
      throw Error(kBadInput, "{}: this is UTF-16 or not text; records are UTF-8", place);
    }
    read_line(stripped(line), place, consume);
  }
}

}  // namespace

void read_records(const fs::path& path, const std::function<void(Record&&)>& consume) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return read_file(path, consume);
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    if (entry.path().extension() == ".jsonl" && entry.is_regular_file()) files.insert(entry.path());
  }
  for (const fs::path& file : files) read_file(file, consume);
}

}  // namespace suite
