#include "devices/gic400_cpu_interface.h"

namespace twoworlds {

namespace {

// The bits of GICC_CTLR that the Non-secure world has, where it sees them and where they are kept.
constexpr std::array<std::pair<unsigned, unsigned>, 4> kGiccSharedBits{
    {{0, 1}, {5, 7}, {6, 8}, {9, 10}}};

} // namespace

Gic400CpuInterface::Gic400CpuInterface(const sc_core::sc_module_name& name, GicState& state)
    : Gic400Interface(name, "GICC_", state.config), wake("wake", state.config.cpus), state_(state),
      mask_writers_(state.config.cpus) {
    state_.changed = [this] { request_update(); };
    mask_.read = [this] { return as_seen(cpu().mask); };
    mask_.write = [this](uint32_t value) {
        cpu().mask = state_.stored_priority(value, requester().secure);
        mask_writers_[requester().master] = writer();
    };
    running_.read = [this] {
        return cpu().any_active() == 0 ? 0xFF : as_seen(cpu().running_priority());
    };
    active_.read = [this] { return cpu().active[0]; };
    active_.write = [this](uint32_t value) { cpu().active[0] = value; };
    non_secure_active_.read = [this] { return cpu().active[1]; };
    non_secure_active_.write = [this](uint32_t value) { cpu().active[1] = value; };
    declare_non_secure_view();
}

void Gic400CpuInterface::declare_non_secure_view() {
    const auto bank = [this](Register& reg, const auto& read, const auto& write) {
        reg.read = [this, secure = reg.read, read] {
            return requester().secure ? secure() : read();
        };
        reg.write = [this, secure = reg.write, write](uint32_t value) {
            requester().secure ? secure(value) : write(value);
        };
    };
    bank(
        control_,
        [this] {
            uint32_t value = 0;
            for (const auto& [seen, kept] : kGiccSharedBits) {
                value |= bit_if(has_bit(cpu().control, kept), seen);
            }
            return value;
        },
        [this](uint32_t value) {
            for (const auto& [seen, kept] : kGiccSharedBits) {
                cpu().control = merge(cpu().control, bit_if(has_bit(value, seen), kept), bit(kept));
            }
        });
    bank(
        point_,
        [this] {
            return has_bit(cpu().control, CBPR) ? std::min(cpu().point + 1, 7U)
                                                : cpu().aliased_point;
        },
        [this](uint32_t value) {
            if (!has_bit(cpu().control, CBPR)) {
                cpu().set_aliased_point(value);
            }
        });
    bank(
        active_, [this] { return cpu().active[1] >> 16; },
        [this](uint32_t value) {
            cpu().active[1] = merge(cpu().active[1], value << 16, ~0xFFFFU);
        });
}

uint32_t Gic400CpuInterface::as_seen(uint32_t priority) const {
    return requester().secure || priority >= 0x80
               ? GicState::seen_priority(priority, requester().secure)
               : 0;
}

bool Gic400CpuInterface::is_in(unsigned id, Groups groups) const {
    return id < state_.config.ids &&
           groups != (has_bit(state_.word(requester().master, id / 32).non_secure, id % 32)
                          ? kGroup0
                          : kGroup1);
}

Gic400Interface::Groups Gic400CpuInterface::own_groups() const {
    return requester().secure ? Gic400Interface::own_groups() : kGroup1;
}

void Gic400CpuInterface::activate(const Interrupt& interrupt) {
    state_.activate(requester().master, interrupt);
}

void Gic400CpuInterface::end(unsigned id, Groups groups) {
    if (is_in(id, groups) && cpu().drop_priority(groups) &&
        !has_bit(cpu().control, groups == kGroup1 ? EOImodeNS : EOImodeS)) {
        state_.deactivate(requester().master, id);
    }
}

void Gic400CpuInterface::deactivate(unsigned id) {
    const bool secure = requester().secure;
    if (is_in(id, secure ? kBothGroups : kGroup1) &&
        (has_bit(cpu().control, EOImodeNS) || (secure && has_bit(cpu().control, EOImodeS)))) {
        state_.deactivate(requester().master, id);
    }
}

Peripheral::Denial Gic400CpuInterface::deny(uint32_t offset, bool write) const {
    if (const Denial denial = Gic400Interface::deny(offset, write); denial || requester().secure) {
        return denial;
    }
    const bool aliased = offset >= 0x1C && offset <= 0x28;
    if (aliased || offset == 0xE0) {
        return {Ruling::fixed("GIC", kOnlySecure)};
    }
    if (write && offset == 0x04 && cpu().mask < 0x80) {
        return {{"GIC", "GICC_PMR", cpu().mask, GicState::kSecureMask, 0,
                 &mask_writers_[requester().master]}};
    }
    return {};
}

void Gic400CpuInterface::update() {
    for (unsigned n = 0; n < cpus_.size(); ++n) {
        const Interrupt interrupt = state_.most_urgent(n);
        signal(n, interrupt);
        wake[n].write(interrupt.priority < cpus_[n].mask);
    }
}

void Gic400CpuInterface::on_reset() {
    Gic400Interface::on_reset();
    mask_writers_.assign(cpus_.size(), {});
}

} // namespace twoworlds
