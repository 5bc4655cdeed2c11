// Who may touch an address, as far as the core decides: IDAU, SAU and MPU. Each answer comes with
// the range for which it holds, so that it can be cached.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "bus/sideband.h"

namespace twoworlds::m33 {

struct Range {
    uint32_t first = 0;
    uint32_t last = ~0U;

    bool contains(uint32_t address) const { return address >= first && address <= last; }

    // Shrinks so that no edge of `other` lies inside, keeping `address`. True if that is in
    // `other`.
    bool split_at(const Range& other, uint32_t address) {
        if (address < other.first) {
            last = std::min(last, other.first - 1);
        } else if (address > other.last) {
            first = std::max(first, other.last + 1);
        } else {
            first = std::max(first, other.first);
            last = std::min(last, other.last);
        }
        return other.contains(address);
    }
};

// From the most open to the strictest.
enum class Security : uint8_t { NonSecure, Callable, Secure };

// The chip's fixed attribution.
class Idau {
  public:
    struct Region {
        Range range;
        Security security = Security::Secure;
        unsigned number = 0;
        bool exempt = false;
        Refusal refusal; // what to say if it keeps someone out
    };

    virtual ~Idau() = default;
    virtual Region lookup(uint32_t address) const = 0;
};

// The base and limit registers of an SAU or MPU region.
struct Region {
    uint32_t rbar = 0;
    uint32_t rlar = 0;
    Writer rbar_writer = {}, rlar_writer = {};
};

struct RegionUnit {
    explicit RegionUnit(unsigned count) : regions(count) {}

    struct Match {
        unsigned count = 0;
        unsigned number = 0;
    };

    bool enabled() const { return (ctrl & 1) != 0; }
    Match match(uint32_t address, Range& range) const;

    uint32_t ctrl = 0;
    Writer ctrl_writer;
    uint32_t rnr = 0;
    std::vector<Region> regions;
};

struct Attribution {
    Security security = Security::Secure;
    Range range;
    std::optional<unsigned> sau_region;
    std::optional<unsigned> idau_region;
    Ruling sau;
    Refusal refusal; // the SAU's ruling, unless the IDAU is stricter
};

struct Sau : RegionUnit {
    using RegionUnit::RegionUnit;

    Attribution attribute(const Idau& idau, uint32_t address, bool secure, bool fetch) const;
};

struct Permission {
    bool read = false;
    bool write = false;
    bool execute = false;
    std::optional<unsigned> region;
    Refusal refusal;
};

struct Mpu : RegionUnit {
    using RegionUnit::RegionUnit;

    // `urgent`: at a negative execution priority.
    Permission permit(uint32_t address, bool privileged, bool urgent, Range& range) const;

    uint32_t mair0 = 0;
    uint32_t mair1 = 0;
};

constexpr Range kPrivatePeripherals{0xE000'0000, 0xE00F'FFFF};

// In the default memory map. Such memory is never executable, and refuses unaligned accesses.
constexpr bool is_device(uint32_t address) {
    return address >= 0xA000'0000 || (address >= 0x4000'0000 && address < 0x6000'0000);
}

} // namespace twoworlds::m33
