#include "devices/gic_cpu_interface.h"

#include <algorithm>

namespace twoworlds {

bool GicCpuInterface::Cpu::enables(const Interrupt& interrupt) const {
    return has_bit(control, interrupt.secure ? EnableS : EnableNS);
}

uint32_t GicCpuInterface::Cpu::group_bits(const Interrupt& interrupt) const {
    return interrupt.secure || has_bit(control, SBPR) ? ~1U << secure_point
                                                      : ~0U << non_secure_point;
}

bool GicCpuInterface::Cpu::signals(const Interrupt& interrupt) const {
    if (interrupt.priority >= mask || !enables(interrupt)) {
        return false;
    }
    const uint32_t group = group_bits(interrupt);
    return handlers.empty() ||
           (interrupt.priority & group) < (handlers.back().group_priority & group);
}

GicCpuInterface::GicCpuInterface(const sc_core::sc_module_name& name, GicDistributor& distributor)
    : Peripheral(name), irq("irq", distributor.state().config.cpus), fiq("fiq", irq.size()),
      state_(distributor.state()) {
    GicCpuInterface::on_reset();
    state_.changed = [this] { request_update(); };

    control_.read = [this] {
        return requester().secure ? cpu().control : field(cpu().control, EnableNS, EnableNS);
    };
    control_.write = [this](uint32_t value) { write_control(value); };
    mask_.read = [this] { return as_seen(cpu().mask); };
    mask_.write = [this](uint32_t value) {
        cpu().mask = state_.stored_priority(value, requester().secure);
        mask_writers_[requester().master] = writer();
    };
    point_.read = [this] {
        return requester().secure ? cpu().secure_point : cpu().non_secure_point;
    };
    point_.write = [this](uint32_t value) { write_point(requester().secure, value); };
    aliased_point_.read = [this] { return cpu().non_secure_point; };
    aliased_point_.write = [this](uint32_t value) { write_point(false, value); };
    acknowledge_.read = [this] {
        const Interrupt interrupt = state_.most_urgent(requester().master);
        return cpu().signals(interrupt) ? announce(interrupt) : GicState::kSpurious;
    };
    acknowledge_.after_read = [this] { acknowledge(); };
    end_.write = [this](uint32_t id) { end(id); };
    running_.read = [this] {
        return cpu().handlers.empty() ? 0xFF : as_seen(cpu().handlers.back().group_priority);
    };
    highest_.read = [this] { return announce(state_.most_urgent(requester().master)); };
}

// The one that puts every implemented bit in the group priority.
uint32_t GicCpuInterface::lowest_point(bool secure) const {
    return 7 - std::min(state_.config.priority_bits, 7U) + (secure ? 0 : 1);
}

uint32_t GicCpuInterface::as_seen(uint32_t priority) const {
    const bool hidden = !requester().secure && priority < 0x80;
    return hidden ? 0 : GicState::seen_priority(priority, requester().secure);
}

bool GicCpuInterface::may_handle(bool secure_interrupt) const {
    return requester().secure ? secure_interrupt || has_bit(cpu().control, AckCtl)
                              : !secure_interrupt;
}

// What the requester is told of an interrupt.
uint32_t GicCpuInterface::announce(const Interrupt& interrupt) const {
    constexpr uint32_t kForTheOtherWorld = 1022;
    if (interrupt.id == GicState::kSpurious || !cpu().enables(interrupt)) {
        return GicState::kSpurious;
    }
    if (!may_handle(interrupt.secure)) {
        return requester().secure ? kForTheOtherWorld : GicState::kSpurious;
    }
    return interrupt.sender << 10 | interrupt.id;
}

void GicCpuInterface::write_control(uint32_t value) {
    const bool secure = requester().secure;
    cpu().control = merge(cpu().control, secure ? value : value << EnableNS,
                          secure && !state_.locked ? ~0U : bit(EnableNS));
}

void GicCpuInterface::write_point(bool secure, uint32_t value) {
    (secure ? cpu().secure_point : cpu().non_secure_point) = std::max(value, lowest_point(secure));
}

void GicCpuInterface::acknowledge() {
    const Interrupt interrupt = state_.most_urgent(requester().master);
    if (cpu().signals(interrupt) && may_handle(interrupt.secure)) {
        state_.activate(requester().master, interrupt);
        cpu().handlers.push_back({interrupt.id, interrupt.priority & cpu().group_bits(interrupt)});
    }
}

// A CPU can end only what it has acknowledged, so no value lets the Non-secure world drop the
// priority of a Secure handler.
void GicCpuInterface::end(unsigned id) {
    auto& handlers = cpu().handlers;
    const auto handler = std::find_if(handlers.begin(), handlers.end(),
                                      [id](const Handler& each) { return each.id == id; });
    if (handler != handlers.end() &&
        may_handle(!has_bit(state_.word(requester().master, id / 32).non_secure, id % 32))) {
        handlers.erase(handler);
        state_.deactivate(requester().master, id);
    }
}

Peripheral::Denial GicCpuInterface::deny(uint32_t offset, bool write) const {
    constexpr uint32_t kMask = 0x04;
    constexpr uint32_t kAliasedPoint = 0x1C;
    const bool secure = requester().secure;
    if (requester().master >= cpus_.size() || (!secure && offset == kAliasedPoint)) {
        return {Ruling::fixed("GIC", requester().master < cpus_.size() ? kOnlySecure : kOnlyCores)};
    }
    if (!secure && write && offset == kMask && cpu().mask < 0x80) {
        return {{"GIC", "ICCPMR", cpu().mask, GicState::kSecureMask, 0,
                 &mask_writers_.at(requester().master)}};
    }
    return {};
}

void GicCpuInterface::update() {
    for (unsigned n = 0; n < cpus_.size(); ++n) {
        const Interrupt interrupt = state_.most_urgent(n);
        const bool signalled = cpus_[n].signals(interrupt);
        const bool fast = interrupt.secure && has_bit(cpus_[n].control, FIQEn);
        irq[n].write(signalled && !fast);
        fiq[n].write(signalled && fast);
    }
}

void GicCpuInterface::on_reset() {
    cpus_.assign(state_.config.cpus, {0, 0, lowest_point(true), lowest_point(false), {}});
    mask_writers_.assign(state_.config.cpus, {});
}

} // namespace twoworlds
