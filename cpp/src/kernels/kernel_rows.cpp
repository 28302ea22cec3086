#include "kernels/kernel_rows.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/vector.hpp"

namespace dmx {
namespace {

using Kind = Kernel::Kind;

// The cosine ignores a row's length, so this keeps its squares in range for free.
template <class T>
void shrink_to_unit(T* values, Index count) {
  T largest = 0;
  for (Index j = 0; j < count; ++j) largest = std::max(largest, std::abs(values[j]));
  for (Index j = 0; j < count && largest > 0; ++j) values[j] /= largest;
}

double self_value(const Kernel::Term& term, double squared_norm) {
  const double affine = term.gamma.value_or(0) * squared_norm + term.constant;
  switch (term.kind) {
    case Kind::linear:
      return squared_norm;
    case Kind::polynomial:
      return std::pow(affine, term.degree);
    case Kind::sigmoid:
      return std::tanh(affine);
    case Kind::cosine:
      return squared_norm > 0 ? 1 : 0;
    default:
      return 1;
  }
}

// The value of the kernel that ends at `term`, which is left at that kernel's first term.
double self_value(const Kernel::Term*& term, double squared_norm) {
  const Kernel::Term& last = *term;
  if (last.kind < Kind::sum) return self_value(last, squared_norm);
  const double right = self_value(--term, squared_norm);
  if (last.kind == Kind::scaled) return last.constant * right;
  const double left = self_value(--term, squared_norm);
  return last.kind == Kind::sum ? left + right : left * right;
}

}  // namespace

template <class T>
void KernelRows<T>::assign(const Table& table, RowList rows, const Job* job) {
  table_ = table;
  nonzeros_.assign({});
  positions_.assign(rows.begin(), rows.end());
  if (space_->is_precomputed()) return;

  if (space_->sparse) {
    sparse_.clear();
    for (Index i = 0; i < size(); ++i) {
      if (job != nullptr && i % 1024 == 0) job->checkpoint();
      sparse_.append(table, rows[i]);
    }
  } else {
    if (dense_.rows() < size()) dense_ = Matrix<T>(size(), space_->features);
    table.visit([&](const auto& view) { prepare_dense(view, job); });
  }
  squared_norms_.resize(size());
  const bool sparse = space_->sparse;
  const bool cosine = space_->kernel.is(Kind::cosine);
  for (Index i = 0; i < size(); ++i) {
    T* values = sparse ? sparse_.values.data() + sparse_.offsets[i] : dense_.row(i);
    const Index count = sparse ? sparse_.offsets[i + 1] - sparse_.offsets[i] : space_->features;
    if (cosine) shrink_to_unit(values, count);
    squared_norms_[i] = dot(values, values, count);
  }
}

template <class T>
template <class View>
void KernelRows<T>::prepare_dense(const View& table, const Job* job) {
  constexpr Index lanes = simd::lanes<double>;
  const KernelSpace& space = *space_;
  const double* const centre = space.centre.empty() ? nullptr : space.centre.data();
  const double* const scale = space.scale.empty() ? nullptr : space.scale.data();
  const Index features = space.features;
  std::vector<double> buffer;
  for (Index i = 0; i < size(); ++i) {
    if (job != nullptr && i % 1024 == 0) job->checkpoint();
    const double* values = nullptr;
    if constexpr (std::is_same_v<View, ConstView<double>>) {
      // The rows may lie anywhere in a large table.
      __builtin_prefetch(table.row(positions_[std::min(i + 8, size() - 1)]));
      if (table.col_stride == 1) values = table.row(positions_[i]);
    }
    if (values == nullptr) {
      buffer.resize(features);
      read_row(table, positions_[i], buffer.data());
      values = buffer.data();
    }
    T* const out = dense_.row(i);
    for (Index j = 0; j < features; j += lanes) {
      const Index count = std::min(lanes, features - j);
      auto prepared = simd::load_first(values + j, count);
      if (centre != nullptr) prepared -= simd::load_first(centre + j, count);
      if (scale != nullptr) prepared /= simd::load_first(scale + j, count);
      simd::store_first_as(out + j, prepared, count);
    }
  }
}

template <class T>
double KernelRows<T>::self_kernel(Index i) const {
  if (space_->is_precomputed()) return read_entry(table_, positions_[i], positions_[i]);
  const Kernel::Term* last = &space_->kernel.terms().back();
  return self_value(last, squared_norms_[i]);
}

template class KernelRows<float>;
template class KernelRows<double>;

}  // namespace dmx
