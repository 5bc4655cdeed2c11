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

const char* rights_in_words(bool read, bool write, bool execute) {
    if (!read) {
        return "region {} is for privileged code only";
    }
    if (write) {
        return execute ? "region {} allows everything" : "region {} is execute-never";
    }
    return execute ? "region {} is read-only" : "region {} is read-only and execute-never";
}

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
    const auto by_control = [&](const char* rule, unsigned index = 0) {
        result.refusal = result.sau = {"SAU", "SAU_CTRL", ctrl, rule, index, &ctrl_writer};
    };
    if (fetch && result.range.split_at(kAlwaysSecureFetch, address)) {
        by_control("code from 0xF0000000 up is Secure whatever any register says");
        return result;
    }
    bool exempt = fixed.exempt;
    for (const Range& range : kExempt) {
        exempt |= result.range.split_at(range, address);
    }
    if (exempt) {
        result.security = secure ? Security::Secure : Security::NonSecure;
        by_control("the address is exempt, and belongs to whichever world asks");
        return result;
    }

    result.idau_region = fixed.number;
    if (!enabled()) {
        result.security = has_bit(ctrl, 1) ? Security::NonSecure : Security::Secure;
        by_control(has_bit(ctrl, 1) ? "the SAU is off, and ALLNS leaves the choice to the IDAU"
                                    : "the SAU is off and ALLNS is clear, so everything is Secure");
    } else if (const Match found = match(address, result.range); found.count == 1) {
        const Region& region = regions[found.number];
        const bool callable = has_bit(region.rlar, 1);
        const char* rule =
            callable
                ? "region {} makes it Non-secure callable: Secure, but open to a branch to an SG"
                : "region {} makes it Non-secure";
        result.security = callable ? Security::Callable : Security::NonSecure;
        result.sau_region = found.number;
        result.refusal =
            result.sau = {"SAU", "SAU_RLAR", region.rlar, rule, found.number, &region.rlar_writer};
    } else {
        by_control(found.count == 0 ? "no enabled region covers the address, so it is Secure"
                                    : "region {} overlaps another here, so it is Secure",
                   found.number);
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
    const auto by_control = [&](bool open, const char* rule, unsigned index = 0) {
        return Permission{open,
                          open,
                          open && !is_device(address),
                          {},
                          {"MPU", "MPU_CTRL", ctrl, rule, index, &ctrl_writer}};
    };
    const char* by_default = is_device(address)
                                 ? "the default map applies, in which devices hold no code"
                                 : "the default map applies";
    const bool active = enabled() && (!urgent || has_bit(ctrl, 1));
    if (range.split_at(kPrivatePeripherals, address) || !active) {
        return by_control(true, by_default);
    }
    const Match found = match(address, range);
    if (found.count == 0 && privileged && has_bit(ctrl, 2)) {
        return by_control(true, by_default);
    }
    if (found.count == 0) {
        return by_control(
            false, privileged ? "no enabled region covers the address, and PRIVDEFENA is clear"
                              : "no enabled region covers the address");
    }
    if (found.count > 1) {
        return by_control(false, "region {} overlaps another here", found.number);
    }
    const Region& region = regions[found.number];
    const uint32_t rbar = region.rbar;
    const bool read = privileged || has_bit(rbar, 1);
    const bool write = read && !has_bit(rbar, 2);
    const bool execute = read && !has_bit(rbar, 0) && address < 0xE000'0000;
    return {read,
            write,
            execute,
            found.number,
            {"MPU", "MPU_RBAR", rbar, rights_in_words(read, write, execute), found.number,
             &region.rbar_writer}};
}

} // namespace twoworlds::m33
