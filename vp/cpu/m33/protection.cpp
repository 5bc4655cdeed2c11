#include "cpu/m33/protection.h"

#include "base/bits.h"

namespace twoworlds::m33 {

namespace {

constexpr std::initializer_list<Range> kExempt = {{0xE000'0000, 0xE000'2FFF},
                                                  {0xE000'E000, 0xE000'EFFF},
                                                  {0xE002'E000, 0xE002'EFFF},
                                                  {0xE004'0000, 0xE004'1FFF},
                                                  {0xE00F'F000, 0xE00F'FFFF}};
constexpr Range kAlwaysSecureFetch{0xF000'0000, ~0U};
constexpr uint32_t kGranule = 31;

} // namespace

RegionUnit::Match RegionUnit::match(uint32_t address, Range& range) const {
    Match match;
    for (unsigned number = 0; number < regions.size(); ++number) {
        const Region& region = regions[number];
        const Range covered{region.rbar & ~kGranule, region.rlar | kGranule};
        if (has_bit(region.rlar, 0) && range.split_at(covered, address)) {
            ++match.count;
            match.number = number;
        }
    }
    return match;
}

Attribution Sau::attribute(const Idau& idau, uint32_t address, bool secure, bool fetch) const {
    const Idau::Region fixed = idau.lookup(address);
    Attribution result;
    result.range = fixed.range;
    result.refusal = {"SAU", "SAU_CTRL", ctrl};
    if (fetch && result.range.split_at(kAlwaysSecureFetch, address)) {
        return result;
    }
    bool exempt = fixed.exempt;
    for (const Range& range : kExempt) {
        exempt |= result.range.split_at(range, address);
    }
    if (exempt) {
        result.security = secure ? Security::Secure : Security::NonSecure;
        return result;
    }

    result.idau_region = fixed.number;
    if (!enabled()) {
        result.security = has_bit(ctrl, 1) ? Security::NonSecure : Security::Secure;
    } else if (const Match found = match(address, result.range); found.count == 1) {
        const uint32_t rlar = regions[found.number].rlar;
        result.security = has_bit(rlar, 1) ? Security::Callable : Security::NonSecure;
        result.sau_region = found.number;
        result.refusal = {"SAU", "SAU_RLAR", rlar};
    }
    if (fixed.security > result.security) {
        result.security = fixed.security;
        result.refusal = fixed.refusal;
    }
    return result;
}

Permission Mpu::permit(uint32_t address, bool privileged, bool urgent, Range& range) const {
    const uint32_t segment = address & 0xE000'0000;
    range.split_at({segment, segment + 0x1FFF'FFFF}, address);
    const Permission by_default{true, true, !is_device(address), {}, {"MPU", "MPU_CTRL", ctrl}};
    const bool active = enabled() && (!urgent || has_bit(ctrl, 1));
    if (range.split_at(kPrivatePeripherals, address) || !active) {
        return by_default;
    }
    const Match found = match(address, range);
    if (found.count == 0 && privileged && has_bit(ctrl, 2)) {
        return by_default;
    }
    if (found.count != 1) {
        return {false, false, false, {}, by_default.refusal};
    }
    const uint32_t rbar = regions[found.number].rbar;
    const bool read = privileged || has_bit(rbar, 1);
    return {read,
            read && !has_bit(rbar, 2),
            read && !has_bit(rbar, 0) && address < 0xE000'0000,
            found.number,
            {"MPU", "MPU_RBAR", rbar}};
}

} // namespace twoworlds::m33
