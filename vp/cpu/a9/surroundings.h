#pragma once

#include "bus/matrix.h"
#include "cpu/cortex_a/address_view.h"
#include "cpu/lockstep.h"
#include "debug/host.h"

namespace twoworlds::a9 {

using namespace cortex_a;

constexpr unsigned kCores = 2;

struct Surroundings {
    Lockstep& lockstep;
    Clock& clock;
    Matrix& matrix; // the cores become its masters 0 and 1
    const AddressView& view;
    Host& host;
};

} // namespace twoworlds::a9
