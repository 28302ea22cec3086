#pragma once
#include <cstdlib>
#include <string>
inline double tune(const char* name, double value) {
  const char* text = std::getenv((std::string("T_") + name).c_str());
  return text ? std::atof(text) : value;
}
