// Models of every kind, ways to damage their files, and every way to use what a file holds.
#pragma once

#include <string>
#include <vector>

#include "base/random.hpp"
#include "dmx/dmx.hpp"

namespace dmx::test {

/// A record from every fit and stream, on three classes. The costliest fits see fewer of the rows.
std::vector<Record> sample_records(Index rows, Index cols, const Context& context = {});

std::string file_of(const Record& record);
Record record_in(const std::string& file);

/// Changes the bytes of a file, or with sound checksums its members, or with sound members its
/// record.
std::string damaged(std::string file, Random& random);

/// Opens a record as its kind, and returns all answers of all methods on `rows` rows. A method that
/// refuses gives none. Throws `std::invalid_argument` if the record does not open.
std::vector<double> use(const Record& record, Index rows, const Context& context = {});

/// Whether a file loads and opens. Any failure but a refusal is thrown.
bool is_usable(const std::string& file);

}  // namespace dmx::test
