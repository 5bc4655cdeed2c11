// What the core says of itself, and its registers after a reset.
#include "cpu/a53/core.h"

namespace twoworlds::a53 {

namespace {

constexpr uint64_t kAffinity = 0x8000'0100; // the second cluster

uint64_t cache_size_id(unsigned size, unsigned ways, uint32_t policies) {
    return policies << 28 | (size / ways / kLine - 1) << 13 | (ways - 1) << 3 | 2;
}

} // namespace

// The bits that are reserved as one, and that say AArch64, are not writable.
void Core::reset_registers() {
    system_ = {};
    debug_.clear();
    scr_writer_ = {};
    system_[SCTLR_EL1] = 0x30D5'0838;
    system_[SCTLR_EL2] = system_[SCTLR_EL3] = 0x30C5'0838;
    system_[SCR_EL3] = 0x30 | bit(scr::RW);
    system_[HCR_EL2] = bit(hcr::RW);
    system_[CPTR_EL2] = 0x33FF;
    system_[TCR_EL2] = system_[TCR_EL3] = 0x8080'0000;
    system_[VTCR_EL2] = 0x8000'0000;
    system_[MDCR_EL2] = Pmu::kCounters;
    system_[CNTHCTL_EL2] = 3;
    system_[VPIDR_EL2] = config_.midr;
    system_[VMPIDR_EL2] = kAffinity + id_;
    system_[RMR_EL3] = 1;
    system_[L2CTLR_EL1] = (kCores - 1) << 24;
    system_[L2ACTLR_EL1] = 0x8000'0008;
    system_[CPUACTLR_EL1] = 0x090C'A000;
}

std::optional<uint64_t> Core::identify(const Key& key) {
    if (key.op1 == 0 && key.crn == 0 && key.crm >= 1 && key.crm <= 7) {
        trap_guest_if(hcr::TID3);
        static const std::map<unsigned, uint64_t> kFeatures{
            {key_of(3, 0, 0, 4, 0), 0x1111},      // four levels, in AArch64 only
            {key_of(3, 0, 0, 5, 0), 0x1030'5106}, // debug, and the PMU
            {key_of(3, 0, 0, 6, 0), 0x0001'1120}, // AES, SHA-1, SHA-256 and CRC
            {key_of(3, 0, 0, 7, 0), 0x1022},      // 40 bits; 16-bit ASIDs; little-endian only
        };
        return kFeatures.count(key.all) != 0 ? kFeatures.at(key.all) : 0;
    }
    switch (key.all) {
    case key_of(3, 0, 0, 0, 0):
        return in_guest() ? system_[VPIDR_EL2] : config_.midr;
    case key_of(3, 0, 0, 0, 5):
        return in_guest() ? system_[VMPIDR_EL2] : kAffinity + id_;
    case key_of(3, 0, 0, 0, 6): // REVIDR_EL1
    case key_of(3, 1, 0, 0, 7): // AIDR_EL1
        trap_guest_if(hcr::TID1);
        return 0;
    case key_of(3, 1, 0, 0, 0): { // CCSIDR_EL1
        trap_guest_if(hcr::TID2);
        const std::array sizes{cache_size_id(config_.l1.data_size, config_.l1.data_ways, 7),
                               cache_size_id(config_.l1.code_size, config_.l1.code_ways, 2),
                               cache_size_id(config_.l2.size, config_.l2.ways, 7)};
        return system_[CSSELR_EL1] < sizes.size() ? sizes[system_[CSSELR_EL1]] : 0;
    }
    case key_of(3, 1, 0, 0, 1): // CLIDR_EL1
        trap_guest_if(hcr::TID2);
        return 0x0A20'0023;
    case key_of(3, 3, 0, 0, 1): // CTR_EL0
        trap_el0_unless(sctlr::UCT);
        trap_guest_if(hcr::TID2);
        return 0x8444'8004;
    case key_of(3, 3, 0, 0, 7): // DCZID_EL0
        return 4 | bit_if((level_ == 0 && !is_set(system_[SCTLR_EL1], sctlr::DZE)) ||
                              hypervisor_says(hcr::TDZ),
                          4);
    case key_of(3, 0, 12, 1, 0): { // ISR_EL1
        catch_up();
        const auto pending = [this](Vector vector, hcr::Bit claim) {
            return asserted(vector, hypervisor_says(claim));
        };
        return bit_if(pending(FIQ, hcr::FMO), pstate::F) |
               bit_if(pending(IRQ, hcr::IMO), pstate::I) |
               bit_if(pending(SERROR, hcr::AMO), pstate::A);
    }
    case key_of(3, 6, 12, 0, 1): // RVBAR_EL3
        return reset_vector_;
    case key_of(3, 1, 15, 3, 0): // CBAR_EL1, which serves only a GICv3
        return 0;
    default:
        return std::nullopt;
    }
}

} // namespace twoworlds::a53
