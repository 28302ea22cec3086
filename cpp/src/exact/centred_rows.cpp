#include "exact/centred_rows.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "linalg/column_tile.hpp"
#include "linalg/vector.hpp"

namespace dmx {
namespace {

using simd::Doubles;

// The weighted sums of the offsets from the centres, and of their squares.
struct Sums {
  Matrix<double> offsets;
  Matrix<double> squares;
  std::vector<double> largest;

  Sums(Index groups, Index cols)
      : offsets(groups, cols, 0.0), squares(groups, cols, 0.0), largest(cols) {}

  void add(const CentredRows& centred, Range some, Range cols, ConstView<double> block) {
    for (Index i = 0; i < some.count; ++i) {
      const int group = centred.group(some.first + i);
      const double weight = centred.rows.weight(some.first + i);
      const double* const values = block.row(i);
      const double* const scales = &centred.scales[cols.first];
      const double* const centre = &centred.centres(group, cols.first);
      double* const first = &offsets(group, cols.first);
      double* const second = &squares(group, cols.first);
      double* const bound = &largest[cols.first];
      simd::for_each_vector<double>(cols.count, [=](auto get, auto put) {
        const Doubles offset = get(values) * get(scales) - get(centre);
        put(first, get(first) + offset * weight);
        put(second, get(second) + offset * offset * weight);
        put(bound, simd::max(simd::abs(get(values)), get(bound)));
      });
    }
  }

  static Sums of(const CentredRows& centred, const Job& job) {
    const Index n = centred.rows.count();
    const Index d = centred.rows.cols();
    const Index groups = centred.centres.rows();
    // Bounds the memory of the segments, in partial sums of each kind.
    constexpr Index max_partial_sums = 1 << 19;
    const auto most = std::clamp<Index>(max_partial_sums / (groups * d), 1, 256);
    const Blocks segments{n, std::max<Index>(ceil_div(n, most), 1024)};
    const Blocks bands{d, 512};
    std::vector<Sums> parts(segments.count(), Sums(groups, d));
    parallel_for(job, segments.count() * bands.count(), Work(n, d + 8, 16), [&](Index task) {
      const Index segment = task / bands.count();
      const Range cols = bands[task % bands.count()];
      const Blocks blocks{segments[segment].count, 32};
      Matrix<double> scratch;
      for (Index b = 0; b < blocks.count(); ++b) {
        if (b % 256 == 255) job.checkpoint();
        const Range some{segments[segment].first + blocks[b].first, blocks[b].count};
        const MatrixView<double> block = room_in(scratch, some.count, cols.count);
        centred.rows.read(some, cols, block);
        parts[segment].add(centred, some, cols, block);
      }
    });
    Sums& all = parts[0];
    for (const Sums& part : std::span(parts).subspan(1)) {
      add_scaled(all.offsets.data(), 1.0, part.offsets.data(), groups * d);
      add_scaled(all.squares.data(), 1.0, part.squares.data(), groups * d);
      for (Index j = 0; j < d; ++j) all.largest[j] = std::max(all.largest[j], part.largest[j]);
    }
    return std::move(all);
  }
};

}  // namespace

ConstView<double> CentredRows::read(Range some, Range cols, Matrix<double>& scratch) const {
  const MatrixView<double> block = room_in(scratch, some.count, cols.count);
  rows.read(some, cols, block);
  const double* const scale = &scales[cols.first];
  const double* const factor = &factors[cols.first];
  for (Index i = 0; i < some.count; ++i) {
    const int g = group(some.first + i);
    const double root =
        std::sqrt(rows.weight(some.first + i)) * (group_factors.empty() ? 1 : group_factors[g]);
    const double* const high = &centres(g, cols.first);
    const double* const low = &centre_errors(g, cols.first);
    double* const values = block.row(i);
    if (are_offsets) {
      for (Index j = 0; j < cols.count; ++j) values[j] = values[j] * factor[j] * root;
      continue;
    }
    simd::for_each_vector<double>(cols.count, [=](auto get, auto put) {
      put(values,
          WideVector{get(high), get(low)}.offset_of(get(values) * get(scale)) * get(factor) * root);
    });
  }
  return block;
}

RowStream CentredRows::by_rows() const {
  return {rows.count(), rows.cols(), [this](Range some, Matrix<double>& scratch) {
            return read(some, {0, rows.cols()}, scratch);
          }};
}

RowStream CentredRows::by_columns() const {
  return {rows.cols(), rows.count(), [this](Range cols, Matrix<double>& scratch) {
            return read({0, rows.count()}, cols, scratch).transposed();
          }};
}

// The corrected two-pass algorithm: a first pass, shifted by a row of each group, finds the means,
// and a second about those corrects them.
GroupMoments GroupMoments::of(std::string_view name, const WeightedRows& rows,
                              std::span<const int> groups, Index group_count, const Job& job) {
  const Index d = rows.cols();
  CentredRows centred{
      rows, groups, std::vector(d, 1.0), {group_count, d}, {group_count, d}, std::vector(d, 1.0)};
  std::vector<DoubleDouble> totals(group_count);
  for (Index i = 0; i < rows.count(); ++i) {
    const int g = centred.group(i);
    if (totals[g].high == 0) rows.read({i, 1}, {0, d}, centred.centres.view().middle_rows(g, 1));
    totals[g].add(rows.weight(i));
  }
  std::vector<double> weights(group_count);
  std::ranges::transform(totals, weights.begin(),
                         [](DoubleDouble total) { return total.normal().high; });

  Sums sums = Sums::of(centred, job);
  if (!std::isfinite(squared_norm(sums.offsets))) check_table(name, rows.table, job);
  std::ranges::transform(sums.largest, centred.scales.begin(), scale_for);
  if (std::ranges::count(centred.scales, 1.0) < d) {
    for (Index k = 0; k < centred.centres.size(); ++k)
      centred.centres.data()[k] *= centred.scales[k % d];
    sums = Sums::of(centred, job);
  }
  for (Index g = 0; g < group_count; ++g)
    add_scaled(centred.centres.row(g), 1 / weights[g], sums.offsets.row(g), d);
  sums = Sums::of(centred, job);
  for (Index g = 0; g < group_count; ++g) {
    for (Index j = 0; j < d; ++j) {
      const double step = sums.offsets(g, j) / weights[g];
      const auto mean = DoubleDouble::sum(centred.centres(g, j), step);
      centred.centres(g, j) = mean.high;
      centred.centre_errors(g, j) = mean.low;
      sums.squares(g, j) = std::max(sums.squares(g, j) - step * sums.offsets(g, j), 0.0);
    }
  }
  return {std::move(centred), std::move(weights), std::move(sums.squares)};
}

void GroupMoments::uncentre() {
  for (Index k = 0; k < squares.size(); ++k) {
    const double mean = std::exchange(centred.centres.data()[k], 0);
    centred.centre_errors.data()[k] = 0;
    squares.data()[k] += weights[k / squares.cols()] * mean * mean;
  }
}

}  // namespace dmx
