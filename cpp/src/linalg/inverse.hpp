// The whole inverse of a small positive definite matrix, for a trace with it.
#pragma once

#include "linalg/ldlt.hpp"

namespace dmx {

/// On the calling thread, for the work of two more factorisations.
template <class T>
Matrix<T> inverse_of(const Ldlt<T>& factored, const Job& job);

}  // namespace dmx
