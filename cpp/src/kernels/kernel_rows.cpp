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
void KernelRows<T>::assign(const Table& table, RowList rows) {
  table_ = table;
  nonzeros_.assign({});
  positions_.assign(rows.begin(), rows.end());
  if (space_->is_precomputed()) return;

  const Index features = space_->features;
  if (space_->sparse) {
    sparse_.clear();
  } else if (dense_.rows() < size()) {
    dense_ = Matrix<T>(size(), features);
  }
  squared_norms_.resize(size());
  std::vector<double> buffer(space_->sparse ? 0 : features);
  for (Index i = 0; i < size(); ++i) {
    T* values = nullptr;
    Index count = features;
    if (space_->sparse) {
      sparse_.append(table, rows[i]);
      values = sparse_.values.data() + sparse_.offsets[i];
      count = sparse_.offsets[i + 1] - sparse_.offsets[i];
    } else {
      prepare_dense(i, buffer);
      values = dense_.row(i);
    }
    if (space_->kernel.is(Kind::cosine)) shrink_to_unit(values, count);
    squared_norms_[i] = dot(values, values, count);
  }
}

template <class T>
void KernelRows<T>::prepare_dense(Index row, std::vector<double>& values) {
  read_row(table_, positions_[row], values.data());
  const KernelSpace& space = *space_;
  if (!space.centre.empty()) add_scaled(values.data(), -1.0, space.centre.data(), space.features);
  for (std::size_t j = 0; j < space.scale.size(); ++j) values[j] /= space.scale[j];
  std::ranges::transform(values, dense_.row(row), [](double x) { return static_cast<T>(x); });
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
