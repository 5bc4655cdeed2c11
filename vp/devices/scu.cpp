#include "devices/scu.h"

namespace twoworlds {

Scu::Scu(const sc_core::sc_module_name& name, const ScuConfig& config)
    : Peripheral(name), config_(config) {
    configuration_.read = [this] { return configuration(); };
    for (Register* reg : {&control_, &filter_start_, &filter_end_}) {
        reg->write = [this, reg](uint32_t value) {
            if (value != reg->value) {
                reg->value = value;
                on_change();
            }
        };
    }
}

Refusal Scu::refusal(Block block, const Sideband& who) const {
    if (who.master >= cpus()) {
        return Ruling::fixed("SCU", kOnlyCores);
    }
    const unsigned position = static_cast<unsigned>(block) + who.master;
    if (!who.secure && !has_bit(snsac_, position)) {
        return snsac_.ruling("SCU", "bit {} is clear, which keeps this core's Non-secure world out",
                             position);
    }
    return {};
}

uint32_t Scu::configuration() const {
    const uint32_t tag_size = std::min(config_.data_cache_size / (32 * 1024), 2U);
    uint32_t value = cpus() - 1;
    for (unsigned cpu = 0; cpu < cpus(); ++cpu) {
        value |= bit_if(smp(cpu), 4 + cpu) | tag_size << (8 + 2 * cpu);
    }
    return value;
}

// SAC and SNSAC guard writes alone: a Non-secure kernel still learns how many CPUs there are.
Peripheral::Denial Scu::deny(uint32_t offset, bool write) const {
    constexpr uint32_t kInvalidateAll = 0x0C;
    constexpr uint32_t kSnsac = 0x54;
    const Sideband& who = requester();
    if (who.master >= cpus()) {
        return {Ruling::fixed("SCU", kOnlyCores)};
    }
    if (!write) {
        return {};
    }
    if (!has_bit(sac_, who.master)) {
        return {
            sac_.ruling("SCU", "bit {} is clear, so this core may not write to it", who.master)};
    }
    if (!who.secure && (offset == kInvalidateAll || offset == kSnsac)) {
        return {Ruling::fixed("SCU", kOnlySecure)};
    }
    return {refusal(Block::Registers, who)};
}

} // namespace twoworlds
