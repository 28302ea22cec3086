// Functions of each value of a vector, in place.
#pragma once

#include "dmx/types.hpp"

namespace dmx {

template <class T>
void apply_tanh(T* values, Index count);

template <class T>
void apply_power(T* values, Index count, double exponent);

}  // namespace dmx
