#include "cpu/a53/memory/translation.h"

namespace twoworlds::a53 {

namespace {

constexpr unsigned kPhysicalBits = 40;
constexpr unsigned kLargestMapping = 29; // a TLB holds a 1 GiB block in halves

enum DescriptorBit : uint8_t {
    VALID = 0,
    TABLE = 1,
    NS = 5,
    AP_EL0 = 6,       // at stage 2: readable
    AP_READ_ONLY = 7, // at stage 2: writable
    AF = 10,
    NOT_GLOBAL = 11,
    PXN = 53,
    XN = 54,
    PXN_TABLE = 59,
    XN_TABLE = 60,
    NO_EL0_TABLE = 61,
    READ_ONLY_TABLE = 62,
    NS_TABLE = 63,
};

Fault fault_at(Fault::Status status, unsigned level) {
    return {static_cast<uint8_t>(status + level)};
}

unsigned output_bits(uint64_t size) { return std::min<unsigned>(32 + 4 * size, kPhysicalBits); }

uint8_t rights_of(bool read, bool write, bool execute) {
    return bit_if(read, 0) | bit_if(write, 1) | bit_if(execute, 2);
}

// From the IRGN and ORGN fields at bit 8 of a control register.
Mapping table_memory(uint64_t control, bool secure) {
    Mapping memory;
    memory.type =
        is_set(control, 8) && is_set(control, 10) ? Mapping::kWriteBack : Mapping::kNonCacheable;
    memory.secure = secure;
    return memory;
}

// The weaker of one half of a MAIR type and two bits of stage 2.
uint8_t combine_half(unsigned half, unsigned limit) {
    if (limit <= 1 || half == 4) {
        return 4;
    }
    return limit == 2 ? half & ~4U : half;
}

uint8_t combine(uint8_t type, unsigned stage2) {
    if (stage2 < 4) {
        return type < 0x10 ? std::min<unsigned>(type, stage2 << 2) : stage2 << 2;
    }
    return type < 0x10
               ? type
               : combine_half(type >> 4, stage2 >> 2) << 4 | combine_half(type & 0xF, stage2 & 3);
}

} // namespace

Attributes Mapping::attributes() const {
    Attributes result;
    result.type = type == 0 ? MemoryType::StronglyOrdered
                            : (device() ? MemoryType::Device : MemoryType::Normal);
    result.secure = secure;
    return result;
}

Fault check(const Fault& found, const Mapping& mapping, uint64_t address, Access access,
            bool privileged) {
    if (found && (!found.stage2 || found.on_stage1_walk)) {
        return found;
    }
    const uint8_t wanted = right(access, privileged);
    if ((mapping.rights & wanted) == 0) {
        return fault_at(Fault::PERMISSION, mapping.level);
    }
    if ((mapping.stage2_rights & wanted) == 0) {
        return {fault_at(Fault::PERMISSION, mapping.stage2_level).status, true, false,
                address + mapping.to_intermediate};
    }
    return found;
}

Fault Walker::translate(uint64_t address, Mapping& mapping, bool both_stages) {
    mapping = {};
    mapping.context = regime_.context();
    mapping.asid = regime_.asid();
    Fault fault = regime_.stage1 ? stage1(address, mapping) : flat(address, mapping);
    mapping.mask = ~ones(std::min<unsigned>(mapping.stage1_bits, kLargestMapping));
    mapping.to_intermediate = mapping.offset;
    mapping.stage1_device = !fault && mapping.device();
    if (!fault && regime_.stage2 && both_stages) {
        fault = stage2(address + mapping.offset, mapping, hints_ != nullptr);
    }
    mapping.base = address & mapping.mask;
    return fault;
}

Fault Walker::flat(uint64_t address, Mapping& mapping) const {
    mapping.stage1_bits = kLargestMapping;
    mapping.secure = regime_.secure();
    mapping.type = regime_.default_cacheable ? Mapping::kWriteBack : 0;
    mapping.shareability = regime_.default_cacheable ? 0 : 2;
    return address >> kPhysicalBits != 0 ? fault_at(Fault::ADDRESS_SIZE, 0) : Fault{};
}

Fault Walker::stage1(uint64_t address, Mapping& mapping) {
    const bool upper = regime_.has_el0() && is_set(address, 55);
    const uint64_t control = upper ? regime_.tcr >> 16 : regime_.tcr;
    const unsigned input = 64 - std::clamp<unsigned>(bits_of(control, 5, 0), 16, 39);
    if ((upper ? ~address : address) >> input != 0 || (regime_.has_el0() && is_set(control, 7))) {
        return fault_at(Fault::TRANSLATION, 0);
    }
    const unsigned granule = bits_of(control, 15, 14) == (upper ? 3 : 1) ? 16 : 12;
    const Tables tables{false,
                        upper ? regime_.ttbr1 : regime_.ttbr0,
                        input,
                        output_bits(regime_.tcr >> (regime_.has_el0() ? 32 : 16) & 7),
                        granule,
                        static_cast<int>(3 - (input - granule - 1) / (granule - 3)),
                        table_memory(control, regime_.secure())};
    Leaf leaf;
    if (const Fault fault = descend(tables, address, hints_ != nullptr, leaf)) {
        return fault;
    }
    const bool left_secure = is_set(leaf.inherited, NS_TABLE);
    mapping.offset = leaf.output - address;
    mapping.stage1_bits = leaf.bits;
    mapping.level = leaf.level;
    mapping.rights = stage1_rights(leaf);
    mapping.type = regime_.mair >> 8 * bits_of(leaf.descriptor, 4, 2);
    mapping.shareability = bits_of(leaf.descriptor, 9, 8);
    mapping.secure = regime_.secure() && !left_secure && !is_set(leaf.descriptor, NS);
    mapping.global = !regime_.has_el0() ||
                     !(is_set(leaf.descriptor, NOT_GLOBAL) || (regime_.secure() && left_secure));
    return {};
}

uint8_t Walker::stage1_rights(const Leaf& leaf) const {
    const auto either = [&](unsigned own, unsigned of_table) {
        return is_set(leaf.descriptor, own) || is_set(leaf.inherited, of_table);
    };
    const bool writable = !either(AP_READ_ONLY, READ_ONLY_TABLE);
    const bool forbidden = writable && regime_.writable_never_executes;
    if (!regime_.has_el0()) {
        return rights_of(true, writable, !either(XN, XN_TABLE) && !forbidden) << 3;
    }
    const bool user = is_set(leaf.descriptor, AP_EL0) && !is_set(leaf.inherited, NO_EL0_TABLE);
    return rights_of(user, user && writable, !either(XN, XN_TABLE) && !(user && forbidden)) |
           rights_of(true, writable, !either(PXN, PXN_TABLE) && !forbidden && !(user && writable))
               << 3;
}

// Continues a mapping that leads as far as the intermediate `address`.
Fault Walker::stage2(uint64_t address, Mapping& mapping, bool timed) {
    const uint64_t control = regime_.vtcr;
    const unsigned input = 64 - std::min<unsigned>(bits_of(control, 5, 0), 39);
    const unsigned granule = bits_of(control, 15, 14) == 1 ? 16 : 12;
    const int start = static_cast<int>(bits_of(control, 7, 6));
    const int level = (granule == 12 ? 2 : 3) - start;
    const int index_bits = static_cast<int>(input - granule - (3 - level) * (granule - 3));
    Leaf leaf;
    Fault fault = fault_at(Fault::TRANSLATION, 0);
    // Up to sixteen tables may stand side by side at the first level.
    if (input <= kPhysicalBits && address >> input == 0 && start < 2 && index_bits >= 1 &&
        index_bits <= static_cast<int>(granule) + 1) {
        const Tables tables{true,
                            regime_.vttbr,
                            input,
                            output_bits(bits_of(control, 18, 16)),
                            granule,
                            level,
                            table_memory(control, false)};
        fault = descend(tables, address, timed, leaf);
    }
    if (fault) {
        return {fault.status, true, false, address};
    }
    const uint8_t rights =
        rights_of(is_set(leaf.descriptor, AP_EL0), is_set(leaf.descriptor, AP_READ_ONLY),
                  !is_set(leaf.descriptor, XN));
    mapping.offset += leaf.output - address;
    mapping.mask |= ~ones(leaf.bits);
    mapping.stage2_level = leaf.level;
    mapping.stage2_rights = rights | rights << 3;
    mapping.type = combine(mapping.type, bits_of(leaf.descriptor, 5, 2));
    const uint8_t shared = bits_of(leaf.descriptor, 9, 8);
    mapping.shareability =
        shared == 2 || mapping.shareability == 2 ? 2 : shared | mapping.shareability;
    return {};
}

Fault Walker::descend(const Tables& tables, uint64_t address, bool timed, Leaf& leaf) {
    const unsigned stride = tables.granule_bits - 3;
    const uint64_t context = regime_.context() + (uint64_t{regime_.asid()} << 16);
    const bool path_known =
        timed && !tables.stage2 &&
        hints_->knows(false, address >> (tables.granule_bits + stride), context);
    unsigned top = tables.input_bits;
    uint64_t table = tables.root & ones(48);
    for (unsigned level = tables.first_level;; ++level) {
        const unsigned low = tables.granule_bits + (3 - level) * stride;
        table &= ~ones(top - low + 3);
        if (table >> tables.output_bits != 0) {
            return fault_at(Fault::ADDRESS_SIZE, top == tables.input_bits ? 0 : level - 1);
        }
        if (const Fault fault = read(tables, table + 8 * bits_of(address, top - 1, low),
                                     timed && (!path_known || level == 3), level, leaf)) {
            return fault;
        }
        const bool is_table = is_set(leaf.descriptor, TABLE);
        if (!is_set(leaf.descriptor, VALID) || (!is_table && (level == 3 || low > 30))) {
            return fault_at(Fault::TRANSLATION, level);
        }
        table = leaf.descriptor & ones(48);
        if (is_table && level < 3) {
            leaf.inherited |= leaf.descriptor & ~ones(PXN_TABLE);
            top = low;
            continue;
        }
        leaf.output = (table & ~ones(low)) | (address & ones(low));
        leaf.bits = low;
        leaf.level = level;
        if (leaf.output >> tables.output_bits != 0) {
            return fault_at(Fault::ADDRESS_SIZE, level);
        }
        return is_set(leaf.descriptor, AF) ? Fault{} : fault_at(Fault::ACCESS_FLAG, level);
    }
}

// The tables of stage 1 are themselves at intermediate addresses.
Fault Walker::read(const Tables& tables, uint64_t address, bool timed, unsigned level, Leaf& leaf) {
    Mapping memory = tables.memory;
    memory.secure = memory.secure && !is_set(leaf.inherited, NS_TABLE);
    if (!tables.stage2 && regime_.stage2) {
        Fault fault = stage2(address, memory,
                             timed && !hints_->knows(true, address >> 12, regime_.context()));
        memory.stage2_rights = regime_.protects_walks && memory.device() ? 0 : memory.stage2_rights;
        fault = fault ? fault : check({}, memory, address, Access::Read, true);
        if (fault) {
            fault.on_stage1_walk = true;
            return fault;
        }
    }
    const auto descriptor = read_(address + memory.offset, memory, timed);
    leaf.descriptor = descriptor.value_or(0);
    return descriptor ? Fault{} : fault_at(Fault::EXTERNAL_ON_WALK, level);
}

} // namespace twoworlds::a53
