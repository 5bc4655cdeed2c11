#include "devices/tzc400.h"

#include <utility>

namespace twoworlds {

namespace {

// By whether the access is Secure, is a write, and is allowed.
constexpr std::array<const char*, 8> kTzcRules{
    "region {} does not let the cores' Non-secure accesses read",
    "region {} lets the cores' Non-secure accesses read",
    "region {} does not let the cores' Non-secure accesses write",
    "region {} lets the cores' Non-secure accesses write",
    "region {} does not let Secure accesses read",
    "region {} lets Secure accesses read",
    "region {} does not let Secure accesses write",
    "region {} lets Secure accesses write"};

std::string tzc_name(const char* stem, unsigned n) { return stem + ("_" + std::to_string(n)); }

} // namespace

// Region 0 covers everything, in every filter unit.
Tzc400::Region::Region(Peripheral* owner, unsigned n)
    : base_low(owner, tzc_name("REGION_BASE_LOW", n), 0x100 + 0x20 * n, 0, n != 0 ? ~0xFFFU : 0),
      base_high(owner, tzc_name("REGION_BASE_HIGH", n), 0x104 + 0x20 * n, 0, n != 0 ? 0xFF : 0),
      top_low(owner, tzc_name("REGION_TOP_LOW", n), 0x108 + 0x20 * n, n != 0 ? 0xFFF : ~0U,
              base_low.writable),
      top_high(owner, tzc_name("REGION_TOP_HIGH", n), 0x10C + 0x20 * n, n != 0 ? 0 : 0xFF,
               base_high.writable),
      attributes(owner, tzc_name("REGION_ATTRIBUTES", n), 0x110 + 0x20 * n,
                 n != 0 ? 0 : 0xC000'000F, n != 0 ? 0xC000'000F : 0xC000'0000),
      id_access(owner, tzc_name("REGION_ID_ACCESS", n), 0x114 + 0x20 * n) {}

Tzc400::Tzc400(const sc_core::sc_module_name& name, uint32_t base, unsigned non_secure_id)
    : Peripheral(name), base_(base), non_secure_id_(non_secure_id) {
    identify(0x60, 0x2B, 0xB4);
    std::vector<Register*> deciding{&gates_};
    for (unsigned n = 0; n < kRegions; ++n) {
        Region& r = regions_.emplace_back(this, n);
        deciding.insert(deciding.end(), {&r.base_low, &r.base_high, &r.top_low, &r.top_high,
                                         &r.attributes, &r.id_access});
    }
    for (Register* reg : deciding) {
        reg->write = [this, reg](uint32_t value) {
            value = merge(reg->value, value, reg->writable);
            if (std::exchange(reg->value, value) != value) {
                filter.invalidate();
            }
        };
    }
    for (unsigned n = 0; n < kFilterUnits; ++n) {
        for (const char* stem :
             {"FAIL_ADDRESS_LOW", "FAIL_ADDRESS_HIGH", "FAIL_CONTROL", "FAIL_ID"}) {
            failures_.emplace_back(this, tzc_name(stem, n), 0x20 + 4 * failures_.size(), 0,
                                   kReadOnly);
        }
    }
    gates_.read = [this] { return gates_ << 16 | gates_; };
    clear_.write = [this](uint32_t units) { status_.value &= ~(units * 0x01'0101); };
}

Tzc400::Cover Tzc400::cover(uint64_t address) const {
    Cover found{0, base_};
    for (unsigned n = 1; n < kRegions; ++n) {
        const Region& region = regions_[n];
        if (!region.enabled()) {
            continue;
        }
        found.regions |= bit_if(region.first() <= address && address <= region.last(), n);
        for (const uint64_t edge : {region.first(), region.last() + 1}) {
            if (edge <= address) {
                found.first = std::max(found.first, edge);
            } else {
                found.last = std::min(found.last, edge - 1);
            }
        }
    }
    return found;
}

Filter::Verdict Tzc400::decide(uint64_t offset, bool secure, bool write) const {
    if (!has_bit(gates_, 0)) { // silicon would hold the access for ever
        return {gates_.ruling("TZC-400", "the gate of filter unit {} is closed"), true};
    }
    const Cover around = cover(base_ + offset);
    // Regions must not overlap. If they do, the last one decides here.
    const unsigned n = 31 - __builtin_clz(around.regions | 1);
    const Register& rights = secure ? regions_[n].attributes : regions_[n].id_access;
    const bool allowed = secure ? has_bit(rights, write ? 31 : 30)
                                : has_bit(rights, non_secure_id_ + (write ? 16 : 0));
    Filter::Verdict verdict{{}, has_bit(action_, 0), around.first - base_, around.last - base_};
    const char* rule = kTzcRules[bit_if(secure, 2) | bit_if(write, 1) | bit_if(allowed, 0)];
    verdict.decide(allowed, rights.ruling("TZC-400", rule, n));
    return verdict;
}

// The first failure stays until it is cleared.
void Tzc400::record(uint64_t offset, const Sideband& sideband, bool write) {
    if (!has_bit(gates_, 0)) {
        return;
    }
    if (!has_bit(status_, 0)) {
        failures_[0].value = base_ + offset;
        failures_[2].value =
            bit_if(write, 24) | bit_if(!sideband.secure, 21) | bit_if(sideband.privileged, 20);
        failures_[3].value = sideband.master;
    }
    const bool overlap = __builtin_popcount(cover(base_ + offset).regions) > 1;
    status_.value |= bit_if(overlap, 16) | bit_if(has_bit(status_, 0), 8) | 1;
    request_update();
}

} // namespace twoworlds
