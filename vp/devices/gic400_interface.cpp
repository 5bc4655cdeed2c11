#include "devices/gic400_interface.h"

namespace twoworlds {

bool Gic400Interface::Cpu::enables(const Interrupt& interrupt) const {
    return has_bit(control, interrupt.secure ? EnableGrp0 : EnableGrp1);
}

uint32_t Gic400Interface::Cpu::group_bits(const Interrupt& interrupt) const {
    return interrupt.secure || has_bit(control, CBPR) ? ~1U << point : ~0U << aliased_point;
}

bool Gic400Interface::Cpu::signals(const Interrupt& interrupt) const {
    const uint32_t bits = group_bits(interrupt);
    return interrupt.priority < mask && enables(interrupt) &&
           (any_active() == 0 || (interrupt.priority & bits) < (running_priority() & bits));
}

uint32_t Gic400Interface::Cpu::running_priority() const {
    return any_active() != 0 ? 8 * __builtin_ctz(any_active()) : 0xFF;
}

bool Gic400Interface::Cpu::drop_priority(Groups groups) {
    const uint32_t first = groups != kGroup1 ? active[0] : 0;
    const uint32_t second = groups != kGroup0 ? active[1] : 0;
    const uint32_t lowest = (first | second) & -(first | second);
    active[0] ^= first & lowest;
    active[1] ^= second & lowest;
    return lowest != 0;
}

Gic400Interface::Gic400Interface(const sc_core::sc_module_name& name, const std::string& prefix,
                                 const GicConfig& config)
    : Peripheral(name), irq("irq", config.cpus), fiq("fiq", config.cpus), cpus_(config.cpus),
      control_(this, prefix + "CTLR", 0x00, 0, 0x7FF), mask_(this, prefix + "PMR", 0x04, 0, 0xFF),
      point_(this, prefix + "BPR", 0x08, 0, 7), running_(this, prefix + "RPR", 0x14, 0, kReadOnly),
      aliased_point_(this, prefix + "ABPR", 0x1C, 0, 7), active_(this, prefix + "APR0", 0xD0) {
    control_.read = [this] { return cpu().control; };
    control_.write = [this](uint32_t value) { cpu().control = value; };
    mask_.read = [this] { return cpu().mask; };
    mask_.write = [this](uint32_t value) { cpu().mask = value & kPriorityBits; };
    point_.read = [this] { return cpu().point; };
    point_.write = [this](uint32_t value) { cpu().set_point(value); };
    aliased_point_.read = [this] { return cpu().aliased_point; };
    aliased_point_.write = [this](uint32_t value) { cpu().set_aliased_point(value); };
    running_.read = [this] { return cpu().running_priority(); };
    declare_handling(prefix, 0x0C, 0x18, [this] { return own_groups(); });
    declare_handling(prefix + "A", 0x20, 0x28, [] { return kGroup1; });
    // Five bits of priority need only the first, but drivers clear all four.
    for (unsigned n = 1; n < 4; ++n) {
        others_.emplace_back(this, prefix + "APR" + std::to_string(n), 0xD0 + 4 * n, 0, kReadOnly);
    }
    others_.emplace_back(this, prefix + "IIDR", 0xFC, config.cpu_interface_id, kReadOnly);
    others_.emplace_back(this, prefix + "DIR", 0x1000, 0, 0x3FF).write = [this](uint32_t id) {
        if (id < kFirstSpecialId) {
            deactivate(id);
        }
    };
}

void Gic400Interface::declare_handling(const std::string& prefix, uint32_t base, uint32_t highest,
                                       const std::function<Groups()>& groups) {
    Register& iar = others_.emplace_back(this, prefix + "IAR", base, 0, kReadOnly);
    iar.read = [this, groups] {
        const Interrupt interrupt = most_urgent(requester().master);
        return cpu().signals(interrupt) ? announce(interrupt, groups()) : GicState::kSpurious;
    };
    iar.after_read = [this, groups] { acknowledge(groups()); };
    Register& eoir = others_.emplace_back(this, prefix + "EOIR", base + 4, 0, 0x3FF);
    eoir.write = [this, groups](uint32_t id) {
        if (id < kFirstSpecialId) {
            end(id, groups());
        }
    };
    Register& hppir = others_.emplace_back(this, prefix + "HPPIR", highest, 0, kReadOnly);
    hppir.read = [this, groups] { return announce(most_urgent(requester().master), groups()); };
}

Gic400Interface::Groups Gic400Interface::own_groups() const {
    return has_bit(cpu().control, AckCtl) ? kBothGroups : kGroup0;
}

uint32_t Gic400Interface::announce(const Interrupt& interrupt, Groups groups) const {
    constexpr uint32_t kForGroup1 = 1022;
    if (interrupt.id == GicState::kSpurious || !cpu().enables(interrupt)) {
        return GicState::kSpurious;
    }
    if (groups == (interrupt.secure ? kGroup1 : kGroup0)) {
        return interrupt.secure ? GicState::kSpurious : kForGroup1;
    }
    return interrupt.sender << 10 | interrupt.id;
}

void Gic400Interface::acknowledge(Groups groups) {
    const Interrupt interrupt = most_urgent(requester().master);
    if (cpu().signals(interrupt) && groups != (interrupt.secure ? kGroup1 : kGroup0)) {
        activate(interrupt);
        cpu().active[interrupt.secure ? 0 : 1] |=
            bit((interrupt.priority & cpu().group_bits(interrupt)) / 8);
    }
}

void Gic400Interface::signal(unsigned n, const Interrupt& interrupt) {
    const bool signalled = cpus_[n].signals(interrupt);
    const bool fast = interrupt.secure && has_bit(cpus_[n].control, FIQEn);
    irq[n].write(signalled && !fast);
    fiq[n].write(signalled && fast);
}

Peripheral::Denial Gic400Interface::deny(uint32_t /*offset*/, bool /*write*/) const {
    return requester().master < cpus_.size() ? Denial{} : Denial{Ruling::fixed("GIC", kOnlyCores)};
}

} // namespace twoworlds
