#include "devices/gic400_virtual.h"

namespace twoworlds {

uint32_t Gic400VirtualInterface::List::matching(uint32_t mask, uint32_t value) const {
    uint32_t found = 0;
    for (unsigned n = 0; n < kListRegisters; ++n) {
        found |= bit_if((entries[n] & mask) == value, n);
    }
    return found;
}

unsigned Gic400VirtualInterface::List::next() const {
    unsigned best = kListRegisters;
    for_each_bit(has_bit(control, 0) ? matching(kState, kPending) : 0, [&](unsigned n) {
        if (best == kListRegisters || field(entries[n], 27, 23) < field(entries[best], 27, 23)) {
            best = n;
        }
    });
    return best;
}

Gic400VirtualInterface::Gic400VirtualInterface(const sc_core::sc_module_name& name, GicState& state)
    : Gic400Interface(name, "GICV_", state.config), maintenance("maintenance", state.config.cpus),
      state_(state), lists_(state.config.cpus) {
    control_.writable = kControlBits;
    active_.read = [this] { return cpu().any_active(); };
    active_.write = [this](uint32_t value) { cpu().active = {value, 0}; };
}

GicState::Interrupt Gic400VirtualInterface::most_urgent(unsigned cpu) const {
    const unsigned n = lists_[cpu].next();
    if (n == kListRegisters) {
        return {};
    }
    const uint32_t entry = lists_[cpu].entries[n];
    const unsigned id = field(entry, 9, 0);
    const bool sgi = (entry & kHardware) == 0 && id < GicState::kFirstPpi;
    return {id, sgi ? field(entry, 12, 10) : 0, 8 * field(entry, 27, 23), !has_bit(entry, 30)};
}

void Gic400VirtualInterface::activate(const Interrupt& /*interrupt*/) {
    List& list = lists_[requester().master];
    list.entries[list.next()] ^= kState;
}

// GICH_APR does not keep the groups apart, so either register ends either.
void Gic400VirtualInterface::end(unsigned id, Groups /*groups*/) {
    if (cpu().drop_priority(kBothGroups) && !has_bit(cpu().control, EOImodeS)) {
        retire(id);
    }
}

void Gic400VirtualInterface::deactivate(unsigned id) {
    if (has_bit(cpu().control, EOImodeS)) {
        retire(id);
    }
}

void Gic400VirtualInterface::retire(unsigned id) {
    const unsigned n = requester().master;
    List& list = lists_[n];
    const uint32_t found = list.matching(kActive | 0x3FF, kActive | id);
    if (found == 0) {
        list.control += bit(27); // EOICount
        return;
    }
    uint32_t& entry = list.entries[__builtin_ctz(found)];
    entry &= ~kActive;
    // The link acts as a Non-secure write would, so it cannot end a Secure interrupt.
    const unsigned linked = field(entry, 19, 10);
    if ((entry & kHardware) != 0 && linked >= GicState::kFirstPpi && linked < state_.config.ids &&
        has_bit(state_.word(n, linked / 32).non_secure, linked % 32)) {
        state_.deactivate(n, linked);
        state_.changed();
    }
}

// GICH_MISR. But for the first, each bit is enabled by the same bit of GICH_HCR.
uint32_t Gic400VirtualInterface::maintenance_causes(unsigned n) const {
    const List& list = lists_[n];
    const bool underflow = __builtin_popcount(list.matching(kState, 0)) >= int{kListRegisters} - 1;
    const uint32_t conditions = bit_if(underflow, 1) | bit_if(field(list.control, 31, 27) != 0, 2) |
                                bit_if(list.matching(kState, kPending) == 0, 3) |
                                bit(has_bit(cpus_[n].control, EnableGrp0) ? 4 : 5) |
                                bit(has_bit(cpus_[n].control, EnableGrp1) ? 6 : 7);
    return bit_if(list.ended() != 0, 0) | (conditions & list.control);
}

void Gic400VirtualInterface::update() {
    for (unsigned n = 0; n < cpus_.size(); ++n) {
        signal(n, most_urgent(n));
        maintenance[n].write(has_bit(lists_[n].control, 0) && maintenance_causes(n) != 0);
    }
}

void Gic400VirtualInterface::on_reset() {
    Gic400Interface::on_reset();
    lists_.assign(lists_.size(), {});
}

Gic400VirtualControl::Gic400VirtualControl(const sc_core::sc_module_name& name, Guest& guest)
    : Peripheral(name), guest_(guest) {
    add(
        "HCR", 0x00, [this] { return list().control; }, 0xF800'00FF,
        [this](uint32_t value) { list().control = value; });
    add("VTR", 0x04, [] { return 0x9000'0000 | (Guest::kListRegisters - 1); });
    add(
        "VMCR", 0x08,
        [this] {
            return cpu().mask << 24 | cpu().point << 21 | cpu().aliased_point << 18 | cpu().control;
        },
        ~0U,
        [this](uint32_t value) {
            cpu().control = value & Guest::kControlBits;
            cpu().set_aliased_point(field(value, 20, 18));
            cpu().set_point(field(value, 23, 21));
            cpu().mask = value >> 24 & Guest::kPriorityBits;
        });
    add("MISR", 0x10, [this] { return guest_.maintenance_causes(requester().master); });
    add("EISR0", 0x20, [this] { return list().ended(); });
    add("ELRSR0", 0x30, [this] { return list().matching(Guest::kState, 0) & ~list().ended(); });
    add(
        "APR", 0xF0, [this] { return cpu().any_active(); }, ~0U,
        [this](uint32_t value) { cpu().active = {value, 0}; });
    for (unsigned n = 0; n < Guest::kListRegisters; ++n) {
        add(
            "LR" + std::to_string(n), 0x100 + 4 * n, [this, n] { return list().entries[n]; },
            0xFF8F'FFFF, [this, n](uint32_t value) { list().entries[n] = value; });
    }
}

void Gic400VirtualControl::add(const std::string& name, uint32_t offset,
                               const std::function<uint32_t()>& read, uint32_t writable,
                               const std::function<void(uint32_t)>& write) {
    Register& reg = registers_.emplace_back(this, "GICH_" + name, offset, 0, writable);
    reg.read = read;
    reg.write = [this, write](uint32_t value) {
        write(value);
        guest_.request_update();
    };
}

Peripheral::Denial Gic400VirtualControl::deny(uint32_t /*offset*/, bool /*write*/) const {
    const bool core = requester().master < guest_.lists_.size();
    return core ? Denial{} : Denial{Ruling::fixed("GIC", kOnlyCores)};
}

} // namespace twoworlds
