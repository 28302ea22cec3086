#include "linalg/row_stream.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "linalg/vector.hpp"

namespace dmx {
namespace {

// Together, the segments keep about this much memory of their own.
constexpr double segments_bytes = 0x1p25;
constexpr Index most_segments = 64;
// Enough rows to pay for starting a segment's sum and merging it, by estimate.
constexpr Index least_segment_rows = 1024;
// The depth of one update of the Gram matrix. Segments are multiples of it.
constexpr Index gram_rows = 256;
// A block of a product holds about 1 MB, within these bounds on its rows.
constexpr Index block_entries = 1 << 17;
constexpr Index least_block_rows = 24;
constexpr Index most_block_rows = 240;
// An estimate of the time to make and use one entry, in the operations that `Work` counts.
constexpr Index entry_cost = 32;

}  // namespace

Blocks RowStream::segments(double bytes) const {
  const auto most = std::clamp<Index>(std::llround(segments_bytes / (bytes + 1)), 2, most_segments);
  return {rows,
          round_up(std::max({ceil_div(rows, most), 2 * cols, least_segment_rows}), gram_rows)};
}

void RowStream::for_each_block(Blocks parts, Index block_rows, const Job& job,
                               const Visit& visit) const {
  const int members = team_size(job, parts.count(), Work(rows, cols + 8, entry_cost));
  const Job own = job.split(members);
  Stage stage(job, "reading rows", static_cast<double>(rows));
  std::vector<Matrix<double>> scratch(members);
  run_team(job, members, parts.count(), [&](Index segment, int member) {
    const Blocks blocks{parts[segment].count, block_rows};
    for (Index b = 0; b < blocks.count(); ++b) {
      own.checkpoint();
      const Range some{parts[segment].first + blocks[b].first, blocks[b].count};
      visit(segment, some, read(some, scratch[member]), own);
      stage.advance(static_cast<double>(some.count));
    }
  });
}

Symmetric<double> RowStream::gram(const Job& job) const {
  const Blocks parts = segments(4 * Symmetric<double>::bytes(cols));
  std::vector<Symmetric<double>> sums(parts.count());
  for_each_block(parts, gram_rows, job,
                 [&](Index segment, Range, ConstView<double> block, const Job& own) {
                   if (sums[segment].size() == 0)
                     sums[segment] = Symmetric<double>::zeros(cols, own);
                   sums[segment].update(block, block, Update::add, own);
                 });
  for (Index segment = 1; segment < parts.count(); ++segment) {
    for (Index i = 0; i < cols; ++i)
      add_scaled(&sums[0](i, i), 1.0, &sums[segment](i, i), cols - i);
  }
  return std::move(sums[0]);
}

Matrix<double> RowStream::times(ConstView<double> b, const Job& job) const {
  const Packed<double> packed(b);
  Matrix<double> result(rows, b.cols);
  const Index block_rows =
      std::clamp<Index>(block_entries / cols, least_block_rows, most_block_rows);
  for_each_block({rows, 2 * block_rows}, block_rows, job,
                 [&](Index, Range some, ConstView<double> block, const Job&) {
                   multiply<double>(block, packed.view(),
                                    result.view().middle_rows(some.first, some.count));
                 });
  return result;
}

}  // namespace dmx
