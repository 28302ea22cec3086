// A profile travels between workers as a record: all its numbers in one array, and its texts in
// another. No file holds one, so the layout may change.
#include <type_traits>

#include "base/checks.hpp"
#include "base/header.hpp"
#include "preprocessing/column_profile.hpp"

namespace dmx::preprocessing {
namespace {

constexpr std::string_view profile_kind = "table_profile";

struct Writer {
  template <class T>
  void operator()(const T& number) {
    numbers.push_back(static_cast<double>(number));
  }
  void operator()(const std::string& text) { texts.push_back(text); }
  void operator()(RawColumn::Type type) { (*this)(static_cast<int>(type)); }
  template <class Items>
  void size(const Items& items) {
    (*this)(items.size());
  }

  std::vector<double> numbers;
  std::vector<std::string> texts;
};

struct Reader {
  template <class Items>
  static const auto& next(Items& items) {
    require(!items.empty(), "the profile of the table is cut short");
    const auto& item = items.front();
    items = items.subspan(1);
    return item;
  }
  Index count(double most) {
    const double number = next(numbers);
    require(number >= 0 && number <= most, "the profile of the table is damaged");
    return static_cast<Index>(number);
  }

  void operator()(double& number) { number = next(numbers); }
  void operator()(Index& number) { number = count(0x1p53); }
  void operator()(bool& flag) { flag = count(1) == 1; }
  void operator()(std::string& text) { text = next(texts); }
  void operator()(RawColumn::Type& type) {
    type = static_cast<RawColumn::Type>(count(static_cast<int>(RawColumn::Type::ordered)));
  }
  template <class Items>
  void size(Items& items) {
    items.resize(count(static_cast<double>(numbers.size() + texts.size())));
  }

  std::span<const double> numbers;
  std::span<const std::string> texts;
};

template <class Archive, class Profile>
void transfer(Archive& archive, Profile& table) {
  const auto fields = [&](auto&... field) { (archive(field), ...); };
  const auto tally = [&](auto& each) { fields(each.rows, each.first_row, each.first_text); };
  fields(table.rows);
  tally(table.empty_rows);
  archive.size(table.columns);
  for (auto& column : table.columns) {
    fields(column.name, column.type, column.absent, column.has_too_many_levels);
    for (auto& each : column.tallies) tally(each);
    for (auto* each : {&column.numbers, &column.times}) {
      fields(each->weight, each->mean, each->deviation, each->least, each->largest, each->fractions,
             each->earliest_clock, each->latest_clock);
      archive.size(each->histogram);
      for (auto& entry : each->histogram) fields(entry.value, entry.weight);
    }
    archive.size(column.levels);
    if constexpr (!std::is_const_v<Profile>) column.level_weights.resize(column.levels.size());
    for (std::size_t k = 0; k < column.levels.size(); ++k) {
      fields(column.levels[k], column.level_weights[k]);
    }
  }
}

}  // namespace

Record TableProfile::record() const {
  Writer writer;
  transfer(writer, *this);
  Record record{.kind = std::string(profile_kind)};
  record.set("numbers", Array::of(std::move(writer.numbers)));
  record.set("texts", Array::of_texts(writer.texts));
  return record;
}

TableProfile TableProfile::stored(const Record& record) {
  const std::vector<std::string> texts = checked_header(record, profile_kind).texts("texts");
  Reader reader{record.vector<double>("numbers"), texts};
  TableProfile profile;
  transfer(reader, profile);
  return profile;
}

}  // namespace dmx::preprocessing
