#include "platform/virtual_gic.h"

#include "core/machine.h"
#include "gic.h"
#include "platform/address_spaces.h"
#include "platform/options.h"

namespace urtz {
namespace {

constexpr uint32_t words = GIC_IDS / 32U;
constexpr uint8_t this_core = 1;
// The Non-secure world can set no priority, and no mask, that is more urgent.
constexpr uint8_t non_secure_priority = 0x80;
constexpr uint32_t interface_control = GIC_ENABLE | GICC_SECURE_AS_FIQ;

// Level 14 is just below the kernel's timer.
uint8_t secure_priority(uint8_t level) {
    return static_cast<uint8_t>(non_secure_priority - 8U * (level + 1U));
}

} // namespace

void VirtualGic::start() { gic_start_secure(); }

void VirtualGic::add(uint32_t id, bool is_virtual) {
    if (count_ < max_lines) {
        Line& line = lines_[count_++];
        line = {};
        line.id = static_cast<uint8_t>(id);
        line.is_virtual = is_virtual;
        line.priority = GIC_OPEN_MASK;
        if (!is_virtual) {
            gic_clear_pending(id);
        }
    }
}

void VirtualGic::reset(const PartitionConfig& guest) {
    *this = {};
    priority_mask_ = non_secure_priority;
    add(URTZ_SOFTWARE_IRQ, true);
    add(URTZ_EVENT_IRQ, true);
    for (uint32_t n = 0; n < TTC_COUNTERS; ++n) {
        if (options.timekeeping != Timekeeping::no_virtual_timer) {
            add(virtual_timer_irq + n, true);
        }
    }
    for (const NamedCapability& named : guest.capabilities) {
        if (named.kind == Object::interrupt) {
            add(named.index, false);
        }
    }
}

void VirtualGic::save() {
    forwarding_ = GICD->control & GIC_ENABLE_NON_SECURE;
    signalling_ = GICC->control & GIC_ENABLE_NON_SECURE;
    priority_mask_ = GICC->priority_mask;
    binary_point_ = GICC->non_secure_binary_point;
    for (uint32_t n = 0; n < count_; ++n) {
        Line& line = lines_[n];
        line.enabled = gic_bit(&GICD->set_enable[0], line.id);
        gic_disable(line.id);
        line.priority = GICD->priority[line.id];
        line.targets = GICD->targets[line.id];
        line.edge_triggered = gic_is_edge_triggered(line.id);
        line.active = gic_bit(&GICD->active[0], line.id);
        line.pending = line.is_virtual && gic_bit(&GICD->set_pending[0], line.id);
    }
    end_handlers();
    for (const Line& line : lines()) {
        gic_set_non_secure(line.id, false);
        const Interrupt& interrupt = kernel.interrupts[line.id];
        if (interrupt.critical && line.enabled && !line.active) {
            machine::set_interrupt_level(line.id, interrupt.level);
            gic_enable(line.id);
        }
    }
}

void VirtualGic::restore() const {
    for (const Line& line : lines()) {
        gic_disable(line.id);
        gic_set_non_secure(line.id, true);
        GICD->priority[line.id] = line.priority;
        gic_set_edge_triggered(line.id, line.edge_triggered);
        if (line.is_virtual) {
            gic_clear_pending(line.id);
        }
    }
    GICC->non_secure_binary_point = binary_point_;
    resume_handlers();
    for (const Line& line : lines()) {
        GICD->targets[line.id] = line.targets;
        if (line.pending) {
            gic_set_pending(line.id);
        }
        if (line.enabled) {
            gic_enable(line.id);
        }
    }
    GICC->priority_mask = priority_mask_;
    GICC->control = interface_control | signalling_;
    GICD->control = GIC_ENABLE | forwarding_;
}

uint32_t VirtualGic::nesting(uint8_t (&ids)[max_lines]) const {
    uint8_t priorities[max_lines];
    uint32_t depth = 0;
    for (const Line& line : lines()) {
        if (line.active) {
            uint32_t at = depth++;
            for (; at > 0U && priorities[at - 1U] < line.priority; --at) {
                priorities[at] = priorities[at - 1U];
                ids[at] = ids[at - 1U];
            }
            priorities[at] = line.priority;
            ids[at] = line.id;
        }
    }
    return depth;
}

// A guest that is stopped in a handler would leave the running priority raised for the next one.
// This GIC's active state cannot be written, so the kernel ends each handler in the guest's name...
void VirtualGic::end_handlers() const {
    uint8_t ids[max_lines];
    for (uint32_t depth = nesting(ids); depth > 0U; --depth) {
        address_spaces::non_secure(GICC)->end_of_interrupt = ids[depth - 1U];
    }
}

// ...and later acknowledges each again, with nothing else enabled.
void VirtualGic::resume_handlers() const {
    uint8_t ids[max_lines];
    const uint32_t depth = nesting(ids);
    if (depth == 0U) {
        return;
    }
    uint32_t enabled[words];
    for (uint32_t word = 0; word < words; ++word) {
        enabled[word] = GICD->set_enable[word];
        GICD->clear_enable[word] = ~0U;
    }
    GICD->control = GIC_ENABLE | GIC_ENABLE_NON_SECURE;
    GICC->control = interface_control | GIC_ENABLE_NON_SECURE;
    GICC->priority_mask = GIC_OPEN_MASK;
    for (uint32_t n = 0; n < depth; ++n) {
        const uint32_t id = ids[n];
        const bool came_again = gic_bit(&GICD->set_pending[0], id);
        GICD->targets[id] = this_core;
        gic_set_pending(id);
        gic_enable(id);
        dsb();
        static_cast<void>(address_spaces::non_secure(GICC)->acknowledge);
        gic_disable(id);
        gic_clear_pending(id);
        if (came_again && !gic_bit(&GICD->set_pending[0], id)) {
            gic_set_pending(id);
        }
    }
    for (uint32_t word = 0; word < words; ++word) {
        GICD->set_enable[word] = enabled[word];
    }
}

void machine::raise_event_interrupt() { gic_set_pending(URTZ_EVENT_IRQ); }

void machine::set_interrupt_enabled(uint32_t id, bool enabled) {
    if (enabled) {
        gic_enable(id);
    } else {
        gic_disable(id);
    }
}

void machine::set_interrupt_level(uint32_t id, uint8_t level) {
    GICD->priority[id] = secure_priority(level);
    GICD->targets[id] = this_core;
}

} // namespace urtz
