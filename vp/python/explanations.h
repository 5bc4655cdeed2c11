#pragma once

#include <pybind11/pybind11.h>

#include "python/platform.h"

namespace twoworlds {

void bind_explanations(pybind11::class_<Platform>& platform);

} // namespace twoworlds
