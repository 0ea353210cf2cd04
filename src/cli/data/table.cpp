// Reads and writes tables of numbers as text, in the forms that spreadsheets, pandas and numpy.savetxt write.

#include <algorithm>

#include "cli/data/array_files.h"

namespace lanewise::cli {
namespace {

constexpr size_t kEnd = std::string_view::npos;
using Cells = std::vector<std::string_view>;

// Guesses the character that separates a line's cells. A comma is tried last, because in a line with semicolons or tabs
// a comma is probably part of a number.
char separator_of(std::string_view line) {
  for (const char separator : {';', '\t', ','}) {
    if (line.find(separator) != kEnd && (separator != '\t' || line.find(",\t") == kEnd)) return separator;
  }
  return ' ';
}

std::string_view unquoted(std::string_view cell) {
  cell = trim(cell);
  return cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"') ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

// Splits a line into cells, and drops the empty ones at its end.
Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  size_t start = 0;
  bool is_quoted = false;
  for (size_t at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') is_quoted = !is_quoted;
    if (at < line.size() && (is_quoted || line[at] != separator)) continue;
    if (separator != ' ' || at != start) cells.push_back(unquoted(line.substr(start, at - start)));
    start = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// A spreadsheet or a data frame writes words such as `#DIV/0!` or `NA` where it has no number. They must not be taken
// for headings or comments.
bool is_missing_number(std::string_view cell) {
  const std::string word = lower_case(cell);
  const bool is_error = word.starts_with('#') && word.find(' ') == kEnd && word.find_first_of("!?") == word.size() - 1;
  return is_error || word == "#n/a" || word == "n/a" || word == "na" || word == "null";
}

// Excel may name the separator on a `sep=` line of its own, which is skipped like a comment.
bool is_comment(std::string_view line) {
  return line.starts_with("sep=") ||
         (line.starts_with('#') && !is_missing_number(line.substr(0, line.find_first_of(",;\t"))));
}

bool is_heading(std::string_view cell) {
  const std::string word = lower_case(cell);
  return word.find_first_of("0123456789+-.") != 0 && !parse_number<double>(word) && word != "true" && word != "false" &&
         !is_missing_number(word);
}

// Collects a table's values line by line, skipping its comments and its row of headings.
class Table {
 public:
  explicit Table(bool is_rectangular) : must_be_rectangular_(is_rectangular) {}

  void add(std::string_view line) {
    if (is_comment(trim(line)) || line.find_first_not_of(" \t,;") == kEnd) return;
    const bool is_first = columns_ == 0;
    if (is_first) separator_ = separator_of(trim(line));
    const Cells cells = cells_of(line, separator_);
    if (is_first) columns_ = cells.size();
    if (is_first && (cells.empty() || cells[0].empty())) {
      throw BadValue("the first column has no heading or no value; if it is an index, save with index=False", line);
    }
    if (is_first && std::ranges::all_of(cells, is_heading)) return;
    if (cells.size() != columns_ && must_be_rectangular_) {
      throw BadValue(fmt::format("this row has {} values, and the first has {}", cells.size(), columns_), line);
    }
    for (const std::string_view cell : cells) {
      if (cell.find(',') == kEnd) continue;
      throw BadValue(fmt::format("'{}' is ambiguous; use a decimal point, and do not group digits", cell), cell);
    }
    is_rectangular_ &= cells.size() == columns_;
    values.insert(values.end(), cells.begin(), cells.end());
  }

  std::vector<uint64_t> shape() const {
    if (!is_rectangular_ || columns_ < 2) return {};
    return {values.size() / columns_, columns_};
  }

  Cells values;

 private:
  bool must_be_rectangular_;
  bool is_rectangular_ = true;
  char separator_ = ' ';
  size_t columns_ = 0;
};

}  // namespace

Array from_text(std::string_view text, const std::string& file, bool is_table, const BindingInfo& declared) {
  const char line_end = text.find('\n') != kEnd ? '\n' : '\r';
  try {
    Table table(is_table);
    for (std::string_view line : split(text, line_end)) {
      if (line.ends_with('\r')) line.remove_suffix(1);
      table.add(line);
    }
    if (table.values.empty()) fail("it has no numbers");
    return from_values(table.values, table.shape(), declared);
  } catch (const BadValue& error) {
    const std::string_view before = text.substr(0, std::to_address(error.text.begin()) - std::to_address(text.begin()));
    fail("{}:{}: {}", file, std::ranges::count(before, line_end) + 1, error.what());
  } catch (const InputError& error) {
    fail("{}: {}", file, error.what());
  }
}

std::string to_text(const Array& array, char separator, uint64_t row_length) {
  const ScalarAccessor scalars(record_of(array));
  std::string text;
  for (uint64_t i = 0, count = scalars.count_in(array.bytes); i < count; ++i) {
    if (i != 0) text += i % row_length == 0 ? '\n' : separator;
    text += format_value(scalars.type(i), scalars.get(array.bytes, i));
  }
  return text + '\n';
}

}  // namespace lanewise::cli
