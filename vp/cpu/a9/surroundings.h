#pragma once

#include <optional>

#include "bus/matrix.h"
#include "cpu/lockstep.h"
#include "debug/host.h"

namespace twoworlds::a9 {

constexpr unsigned kCores = 2;

// Where the addresses that the cores put out lead. It is the same throughout a 4 KiB page.
class AddressView {
  public:
    struct Destination {
        uint32_t address; // on the matrix
        bool behind_l2;
        bool takes_bursts = true;
    };

    virtual ~AddressView() = default;
    virtual std::optional<Destination> resolve(uint32_t address) const = 0;
};

struct Surroundings {
    Lockstep& lockstep;
    Clock& clock;
    Matrix& matrix; // the cores become its masters 0 and 1
    const AddressView& view;
    Host& host;
};

} // namespace twoworlds::a9
