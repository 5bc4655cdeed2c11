#pragma once

#include <cstdint>
#include <optional>

namespace twoworlds::cortex_a {

// Where the addresses that the cores put out lead. It is the same throughout a 4 KiB page.
class AddressView {
  public:
    struct Destination {
        uint32_t address; // on the matrix
        bool behind_l2;
        bool takes_bursts = true;
    };

    virtual ~AddressView() = default;
    virtual std::optional<Destination> resolve(uint32_t address) const {
        return Destination{address, true};
    }
};

} // namespace twoworlds::cortex_a
