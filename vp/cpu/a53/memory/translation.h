// The two stages of address translation, with 4 KiB and 64 KiB granules.
#pragma once

#include <functional>
#include <vector>

#include "cpu/a53/config.h"

namespace twoworlds::a53 {

enum class Access : uint8_t { Read, Write, Fetch };

// A bit of a mapping's rights.
constexpr uint8_t right(Access access, bool privileged) {
    return 1U << (static_cast<unsigned>(access) + (privileged ? 3 : 0));
}

// All that decides how an address is translated.
struct Regime {
    enum Name : uint8_t { NonSecureEl1, SecureEl1, El2, El3 };

    Name name = El3;
    bool stage1 = false, stage2 = false;
    bool default_cacheable = false; // while stage 1 is off
    bool protects_walks = false;    // from Device memory
    bool writable_never_executes = false;
    uint64_t tcr = 0, ttbr0 = 0, ttbr1 = 0, mair = 0, vtcr = 0, vttbr = 0;

    bool has_el0() const { return name <= SecureEl1; }
    bool secure() const { return name == SecureEl1 || name == El3; }
    uint8_t vmid() const { return name == NonSecureEl1 ? bits_of(vttbr, 55, 48) : 0; }
    uint16_t asid() const {
        return has_el0() ? (is_set(tcr, 22) ? ttbr1 : ttbr0) >> 48 & ones(is_set(tcr, 36) ? 16 : 8)
                         : 0;
    }
    // Mappings are good only in the context in which they were made.
    uint16_t context() const { return name | bit_if(stage1, 2) | bit_if(stage2, 3) | vmid() << 8; }
    // Without the top byte, if that is a tag.
    uint64_t untagged(uint64_t address) const {
        const bool upper = has_el0() && is_set(address, 55);
        if (!is_set(tcr, has_el0() ? (upper ? 38 : 37) : 20)) {
            return address;
        }
        return upper ? address | ~ones(56) : address & ones(56);
    }
};

struct Mapping {
    static constexpr uint8_t kWriteBack = 0xFF, kNonCacheable = 0x44, kAllRights = 0x3F;

    uint64_t base = 1;         // the first virtual address; odd if there is no mapping
    uint64_t mask = ~0xFFFULL; // of the bits that must agree with it
    uint64_t offset = 0;       // from a virtual to the physical address
    uint64_t to_intermediate = 0;
    uint8_t rights = kAllRights, stage2_rights = kAllRights;
    uint8_t level = 0, stage2_level = 0;
    uint8_t stage1_bits = 12; // of its block, of which stage 2 may have left only a part
    uint8_t type = 0;         // as in MAIR
    uint8_t shareability = 2;
    bool stage1_device = false; // whatever stage 2 makes of it
    bool secure = true;
    bool global = true;
    uint16_t context = 0, asid = 0;

    bool covers(uint64_t address) const { return (address & mask) == base; }
    bool device() const { return type < 0x10; }
    // This core holds data only if they are write-back, both inside and outside.
    bool cacheable() const { return write_back(type >> 4) && write_back(type & 0xF); }
    Attributes attributes() const;

    static bool write_back(unsigned half) { return half > 4 && has_bit(half, 2); }
};

struct Fault {
    enum Status : uint8_t {
        ADDRESS_SIZE = 0x00,
        TRANSLATION = 0x04,
        ACCESS_FLAG = 0x08,
        PERMISSION = 0x0C,
        EXTERNAL = 0x10,
        EXTERNAL_ON_WALK = 0x14,
        ALIGNMENT = 0x21,
        NONE = 0xFF,
    };

    uint8_t status = NONE; // the first four and a walk's have their level added
    bool stage2 = false;
    bool on_stage1_walk = false;
    uint64_t intermediate = 0;

    explicit operator bool() const { return status != NONE; }
    bool external() const { return (status & 0xF8) == EXTERNAL; }
};

// The first fault of an access, given the one that was `found` in making its mapping, if any.
Fault check(const Fault& found, const Mapping& mapping, uint64_t address, Access access,
            bool privileged);

// The walk cache and the cache of intermediate addresses. They hold only which steps of a walk
// would take no time, so they are never stale.
class WalkHints {
  public:
    explicit WalkHints(unsigned entries) : keys_(size_t{2} * entries) {}

    bool knows(bool stage2, uint64_t address, uint64_t context) {
        const uint64_t key = (address * 0x9E37'79B9'7F4A'7C15 + context) | 1;
        return std::exchange(keys_[(address + context) % (keys_.size() / 2) * 2 + stage2], key) ==
               key;
    }
    void forget() { std::fill(keys_.begin(), keys_.end(), 0); }

  private:
    std::vector<uint64_t> keys_;
};

class Walker {
  public:
    // Gives a descriptor, or nothing for a bus error. Unless it is `timed`, it has no side effect.
    using Reader =
        std::function<std::optional<uint64_t>(uint64_t address, const Mapping& table, bool timed)>;

    // Without hints nothing is timed.
    Walker(const Regime& regime, Reader read, WalkHints* hints)
        : regime_(regime), read_(std::move(read)), hints_(hints) {}

    // Of an untagged address. Rights are not checked, but for those to the tables.
    Fault translate(uint64_t address, Mapping& mapping, bool both_stages = true);

  private:
    struct Tables {
        bool stage2;
        uint64_t root;
        unsigned input_bits, output_bits, granule_bits;
        int first_level;
        Mapping memory; // that they are in
    };
    struct Leaf {
        uint64_t descriptor = 0;
        uint64_t inherited = 0; // bits [63:59] of the tables on the way
        uint64_t output = 0;
        unsigned bits = 0, level = 0;
    };

    Fault stage1(uint64_t address, Mapping& mapping);
    Fault flat(uint64_t address, Mapping& mapping) const;
    Fault stage2(uint64_t address, Mapping& mapping, bool timed);
    Fault descend(const Tables& tables, uint64_t address, bool timed, Leaf& leaf);
    Fault read(const Tables& tables, uint64_t address, bool timed, unsigned level, Leaf& leaf);
    uint8_t stage1_rights(const Leaf& leaf) const;

    const Regime& regime_;
    Reader read_;
    WalkHints* hints_;
};

} // namespace twoworlds::a53
