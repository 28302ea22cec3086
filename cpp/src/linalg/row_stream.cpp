#include "linalg/row_stream.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "linalg/vector.hpp"

namespace dmx {

Blocks RowStream::segments(double bytes) const {
  const auto most = std::clamp<Index>(std::llround(0x1p25 / (bytes + 1)), 2, 64);
  return {rows, round_up(std::max({ceil_div(rows, most), 2 * cols, Index{1024}}), 256)};
}

void RowStream::for_each_block(Blocks parts, Index block_rows, const Job& job,
                               const Visit& visit) const {
  const int members = team_size(job, parts.count(), Work(rows, cols + 8, 32));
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
  for_each_block(parts, 256, job,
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
  const Index block_rows = std::clamp<Index>((1 << 17) / cols, 24, 240);
  for_each_block({rows, 2 * block_rows}, block_rows, job,
                 [&](Index, Range some, ConstView<double> block, const Job&) {
                   multiply<double>(block, packed.view(),
                                    result.view().middle_rows(some.first, some.count));
                 });
  return result;
}

}  // namespace dmx
