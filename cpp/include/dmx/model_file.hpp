// Model files: a record as an uncompressed NumPy archive, which Python's dmx reads and writes too.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

#include "dmx/context.hpp"
#include "dmx/record.hpp"

namespace dmx {

/// Writes a temporary file beside `path`, waits until it is on the disk, and renames it, so an old
/// file stays whole whatever happens. Throws `std::filesystem::filesystem_error` if that fails.
void save(const Record& record, const std::filesystem::path& path, const Context& context = {});
/// Throws `std::ios_base::failure` if the stream fails.
void save(const Record& record, std::ostream& stream, const Context& context = {});

/// Any fitted model or stream.
template <class Model, class Target>
  requires requires(const Model& model) { model.record(); }
void save(const Model& model, Target&& target, const Context& context = {}) {
  save(model.record(), target, context);
}

/// The record in a file, whose `kind` says which model it makes. Throws
/// `std::filesystem::filesystem_error` if the file cannot be read, and `std::invalid_argument` if
/// it is cut short, altered, foreign or newer than this release.
Record load(const std::filesystem::path& path, const Context& context = {});
/// The stream must be able to seek, and hold nothing else.
Record load(std::istream& stream, const Context& context = {});

/// As in `load<KernelClassifier>(path)`. Also throws unless the record is of that kind, and whole.
template <class Model, class Source>
Model load(Source&& source, const Context& context = {}) {
  return Model(load(source, context));
}

/// In UTF-8, the columns of a model that Python fitted on a frame. Otherwise none.
std::vector<std::string> feature_names(const Record& record);

/// A classifier from Python predicts its labels if they are whole numbers that fit an `int`, and
/// then this is empty. Otherwise it predicts positions in this list.
std::vector<std::string> class_names(const Record& record);

}  // namespace dmx
