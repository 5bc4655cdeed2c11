#include "cpu/a9/memory/translation.h"

namespace twoworlds::a9 {

namespace {

// For a section; a page's is two more, except for the access flag's.
constexpr FaultStatus kAccessFlag = 0x3, kTranslation = 0x5, kDomain = 0x9, kWalk = 0xC,
                      kPermission = 0xD;
constexpr FaultStatus kPageAccessFlag = 0x6;

Caching caching(uint32_t bits) { return static_cast<Caching>(bits); }

Attributes remapped(const Cp15Bank& cp15, unsigned region, bool shareable) {
    const unsigned type = field(cp15[PRRR], 2 * region + 1, 2 * region);
    if (type != 2) {
        return {type == 1 ? MemoryType::Device : MemoryType::StronglyOrdered, Caching::None,
                Caching::None, true};
    }
    const uint32_t policies = cp15[NMRR] >> 2 * region;
    return {MemoryType::Normal, caching(field(policies, 1, 0)), caching(field(policies, 17, 16)),
            has_bit(cp15[PRRR], shareable ? 19 : 18)};
}

// `region` is TEX, C and B.
Attributes attributes_of(const Cp15Bank& cp15, unsigned region, bool shareable) {
    if (has_bit(cp15[SCTLR], sctlr::TRE)) {
        return remapped(cp15, region % 8, shareable);
    }
    if (has_bit(region, 4)) {
        return {MemoryType::Normal, caching(field(region, 1, 0)), caching(field(region, 3, 2)),
                shareable};
    }
    if (region == 2 || region == 3 || region == 4 || region == 7) {
        const Caching both = region == 7 ? Caching::WriteAllocate : caching(region % 4);
        return {MemoryType::Normal, both, both, shareable};
    }
    return {region == 1 || region == 8 ? MemoryType::Device : MemoryType::StronglyOrdered,
            Caching::None, Caching::None, region != 8};
}

FaultStatus walk_error(BusError error, unsigned level) {
    return kWalk + 2 * (level - 1) + (error == BusError::Slave ? fault::SLAVE_ERROR : 0);
}

} // namespace

FaultStatus Regime::walk(uint32_t address, const TableReader& read, Mapping& mapping) const {
    const unsigned split = field(cp15[TTBCR], 2, 0);
    const bool upper = split != 0 && address >> (32 - split) != 0;
    if (has_bit(cp15[TTBCR], upper ? 5 : 4)) {
        return kTranslation;
    }
    const uint32_t ttbr = cp15[upper ? TTBR1 : TTBR0];
    const Attributes tables =
        in_effect({MemoryType::Normal, caching(field(ttbr, 0, 0) << 1 | field(ttbr, 6, 6)),
                   caching(field(ttbr, 4, 3)), has_bit(ttbr, 1), secure},
                  Purpose::TableWalk);
    const auto fetch = [&](uint32_t from) {
        Descriptor found = read(from, tables);
        found.value =
            has_bit(cp15[SCTLR], sctlr::EE) ? __builtin_bswap32(found.value) : found.value;
        return found;
    };

    const auto [first, first_error] =
        fetch((ttbr & ~0U << (upper ? 14 : 14 - split)) | address >> 20 << 2);
    if (first_error != BusError::None) {
        return walk_error(first_error, 1);
    }
    const bool section = field(first, 1, 0) == 2;
    if (!section && field(first, 1, 0) != 1) {
        return kTranslation;
    }
    const bool supersection = section && has_bit(first, 18);
    mapping = {};
    mapping.domain = supersection ? 0 : field(first, 8, 5);
    const FaultStatus in_domain = mapping.domain << 4;
    uint32_t last = first;
    unsigned tex = field(first, 14, 12);
    if (section) {
        mapping.mask = supersection ? 0xFF00'0000 : 0xFFF0'0000;
        mapping.execute_never = has_bit(first, 4);
    } else {
        const auto [second, error] = fetch((first & ~0x3FFU) | field(address, 19, 12) << 2);
        if (error != BusError::None) {
            return walk_error(error, 2) | in_domain;
        }
        if (field(second, 1, 0) == 0) {
            return (kTranslation + 2) | in_domain;
        }
        const bool small = has_bit(second, 1);
        last = second;
        tex = small ? field(second, 8, 6) : field(second, 14, 12);
        mapping.mask = small ? 0xFFFF'F000 : 0xFFFF'0000;
        mapping.execute_never = has_bit(second, small ? 0 : 15);
    }
    const uint32_t rights = last >> (section ? 10 : 4); // AP[1:0], TEX, AP[2], S and nG
    mapping.permissions = field(rights, 5, 5) << 2 | field(rights, 1, 0);
    if (has_bit(cp15[SCTLR], sctlr::AFE) && !has_bit(rights, 0)) {
        return (section ? kAccessFlag : kPageAccessFlag) | in_domain;
    }
    mapping.base = address & mapping.mask;
    mapping.offset = (last & mapping.mask) - mapping.base;
    mapping.attributes = attributes_of(cp15, tex << 2 | field(last, 3, 2), has_bit(rights, 6));
    mapping.attributes.secure = secure && !has_bit(first, section ? 19 : 3);
    mapping.secure_world = secure;
    mapping.global = !has_bit(rights, 7);
    mapping.asid = asid();
    return fault::NONE;
}

Mapping Regime::flat(uint32_t address, Purpose purpose) const {
    Mapping mapping;
    mapping.mask = 0xFFF0'0000;
    mapping.base = address & mapping.mask;
    mapping.flat = true;
    if (purpose == Purpose::Fetch) {
        mapping.attributes = {MemoryType::Normal, Caching::WriteThrough, Caching::WriteThrough};
    }
    mapping.attributes.secure = secure;
    return mapping;
}

FaultStatus Regime::check(const Mapping& mapping, Purpose purpose, bool privileged) const {
    // For each AP value: 0 no access, 1 read, 2 read and write.
    static constexpr std::array<uint8_t, 8> kPrivileged{0, 2, 2, 2, 0, 1, 1, 1},
        kUser{0, 0, 1, 2, 0, 0, 1, 1};
    constexpr unsigned kClient = 1, kManager = 3;
    const unsigned control = field(cp15[DACR] >> 2 * mapping.domain, 1, 0);
    if (mapping.flat || control == kManager) {
        return fault::NONE;
    }
    const FaultStatus where = (mapping.section() ? 0 : 2) + (mapping.domain << 4);
    if (control != kClient) {
        return kDomain + where;
    }
    const unsigned granted = (privileged ? kPrivileged : kUser)[mapping.permissions];
    const bool refused = granted < (purpose == Purpose::Write ? 2 : 1) ||
                         (purpose == Purpose::Fetch && mapping.execute_never);
    return refused ? kPermission + where : fault::NONE;
}

Attributes Regime::in_effect(Attributes attributes, Purpose purpose) const {
    if (!has_bit(cp15[SCTLR], purpose == Purpose::Fetch ? sctlr::I : sctlr::C)) {
        attributes.inner = attributes.outer = Caching::None;
    }
    return attributes;
}

} // namespace twoworlds::a9
