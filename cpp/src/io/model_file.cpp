#include "dmx/model_file.hpp"

#include <algorithm>
#include <limits>
#include <ostream>
#include <utility>

#include "base/checks.hpp"
#include "io/disk.hpp"
#include "io/npy.hpp"
#include "io/zip.hpp"

namespace dmx {
namespace {

using RawArrays = decltype(Record::extras);

// Beside the record's arrays, a file has these four.
constexpr const char* format_key = "dmx_format";
constexpr const char* kind_key = "dmx_kind";
constexpr const char* version_key = "dmx_version";
constexpr const char* names_key = "dmx_arrays";
constexpr Index newest_format = 1;

template <class T>
std::string type_of(const T* /*values*/) {
  return (std::is_integral_v<T> ? "<i" : "<f") + std::to_string(sizeof(T));
}

RawArray raw(const Array& array) {
  std::vector<Index> shape{array.rows(), array.cols()};
  shape.resize(array.dimensions());
  const auto view = [&](const auto* values) -> RawArray {
    const std::span all(values, array.rows() * array.cols());
    return {type_of(values), shape, std::as_bytes(all), std::make_shared<Array>(array)};
  };
  return std::visit(view, array.data());
}

template <class T>
bool add_as(Record& record, const std::string& name, const RawArray& array) {
  const auto* const values = reinterpret_cast<const T*>(array.bytes.data());
  const auto dimensions = static_cast<int>(array.shape.size());
  if (array.type != type_of(values) || dimensions > 2) return false;
  record.set(name, {values, dimensions, dimensions > 0 ? array.shape[0] : 1,
                    dimensions > 1 ? array.shape[1] : 1, array.owner});
  return true;
}

std::vector<std::string> names_of(const RawArrays& arrays) {
  std::vector<std::string> names;
  for (const auto& entry : arrays) names.push_back(entry.first);
  return names;
}

std::vector<io::Member> members_of(const Record& record) {
  RawArrays arrays = record.extras;
  const auto add = [&](const std::string& name, RawArray array) {
    require(arrays.emplace(name, std::move(array)).second, "the name '", name, "' is taken");
  };
  for (const auto& [name, array] : record.arrays) add(name, raw(array));
  add(names_key, io::text_array(names_of(arrays), {std::ssize(arrays)}));
  add(format_key, raw(Array::scalar(newest_format)));
  add(kind_key, io::text_array({record.kind}, {}));
  add(version_key, raw(Array::scalar(Index{record.version})));
  std::vector<io::Member> members;
  for (const auto& [name, array] : arrays) members.push_back(io::to_npy(name, array));
  return members;
}

RawArray take(RawArrays& arrays, const char* name) {
  const auto node = arrays.extract(name);
  require(!node.empty(), "the file lacks its array '", name, "'");
  return node.mapped();
}

int version_in(const char* name, const RawArray& array) {
  const bool is_number = array.type == "<i8" && array.shape.empty();
  const Index version = is_number ? *reinterpret_cast<const Index*>(array.bytes.data()) : 0;
  require(version >= 1 && version <= std::numeric_limits<int>::max(), "array '", name,
          "' does not hold a version");
  return static_cast<int>(version);
}

// It comes first, since a newer file may hold arrays that this release cannot even parse.
void check_format(const io::Member& mark) {
  const int format = version_in(format_key, io::from_npy(mark).second);
  require(format <= newest_format, "the file has format ", format,
          ", which a newer release wrote: upgrade dmx");
}

Record record_of(const std::vector<io::Member>& members) {
  RawArrays arrays;
  for (const io::Member& member : members) {
    require(arrays.insert(io::from_npy(member)).second, "the file has two arrays of one name");
  }
  take(arrays, format_key);
  const std::vector<std::string> kind = io::texts_in(kind_key, take(arrays, kind_key));
  require(kind.size() == 1, "array '", kind_key, "' does not hold one name");
  Record record{.kind = kind[0], .version = version_in(version_key, take(arrays, version_key))};
  // Some arrays are optional, and a model that had lost one would give other answers.
  const std::vector<std::string> listed = io::texts_in(names_key, take(arrays, names_key));
  for (const std::string& name : listed) {
    require(arrays.contains(name), "the file was altered: it has lost its array '", name, "'");
  }
  require(listed == names_of(arrays), "the file was altered: its arrays are not those it lists");
  for (const auto& [name, array] : arrays) {
    if (!add_as<double>(record, name, array) && !add_as<std::int64_t>(record, name, array) &&
        !add_as<std::int32_t>(record, name, array)) {
      record.extras.emplace(name, array);
    }
  }
  return record;
}

std::vector<std::string> optional_texts(const Record& record, std::string_view name) {
  if (record.has(name)) return record.texts(name);
  const auto found = record.extras.find(name);
  if (found == record.extras.end()) return {};
  return io::texts_in(name, found->second);
}

}  // namespace

void save(const Record& record, const std::filesystem::path& path, const Context& context) {
  const Job job(context);
  const std::vector<io::Member> members = members_of(record);
  io::replace(path, [&](const io::Sink& sink) { io::write_zip(members, sink, job); });
}

void save(const Record& record, std::ostream& stream, const Context& context) {
  const auto write = [&](io::Bytes bytes) {
    stream.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  };
  io::write_zip(members_of(record), write, Job(context));
  if (!stream.flush()) throw std::ios_base::failure("writing the model failed");
}

Record load(const std::filesystem::path& path, const Context& context) {
  std::ifstream stream = io::open_to_read(path);
  return load(stream, context);
}

Record load(std::istream& stream, const Context& context) {
  const std::string mark = message(format_key, ".npy");
  const std::vector<io::Member> members = io::read_zip(stream, mark, Job(context));
  check_format(*std::ranges::find(members, mark, &io::Member::name));
  return record_of(members);
}

std::vector<std::string> feature_names(const Record& record) {
  return optional_texts(record, "feature_names_text");
}

std::vector<std::string> class_names(const Record& record) {
  std::vector<std::string> names = optional_texts(record, "label_texts");
  const auto is_named = [&](int label) { return label >= 0 && label < std::ssize(names); };
  if ((record.has("label_texts") || record.extras.contains("label_texts")) &&
      !std::ranges::all_of(record.vector<int>("classes"), is_named)) {
    record.reject("label_texts", "does not name every class");
  }
  return names;
}

}  // namespace dmx
