#include "devices/gic_state.h"

namespace twoworlds {

GicState::GicState(const GicConfig& config)
    : config(config), words_(config.cpus + config.ids / 32 - 1) {
    reset();
}

void GicState::reset() {
    forwards_secure = forwards_non_secure = false;
    sgi_senders_ = {};
    for (Word& each : words_) {
        const uint32_t line = each.line;
        each = {};
        each.line = line;
    }
    for (unsigned cpu = 0; cpu < config.cpus; ++cpu) {
        Word& own = word(cpu, 0);
        own.enabled = own.edge = kSgis;
        own.sent_to[cpu] = ~0U;
        for (unsigned id = kFirstPpi; id < kFirstSpi; ++id) {
            own.edge |= bit_if(has_bit(config.ppi_triggers, 2 * (id - kFirstPpi) + 1), id);
        }
    }
}

void GicState::set_line(unsigned cpu, unsigned id, bool level) {
    Word& bits = word(cpu, id / 32);
    const uint32_t high = bit_if(level, id % 32);
    bits.latched |= high & ~bits.line & bits.edge;
    bits.line = merge(bits.line, high, bit(id % 32));
    changed();
}

void GicState::send_sgi(unsigned sender, unsigned cpu, unsigned id) {
    set_sgi_senders(cpu, id, sgi_senders(cpu, id) | bit(sender));
}

void GicState::set_sgi_senders(unsigned cpu, unsigned id, uint32_t senders) {
    sgi_senders_[cpu][id] = senders & (bit(config.cpus) - 1);
    Word& own = word(cpu, 0);
    own.latched = merge(own.latched, bit_if(sgi_senders(cpu, id) != 0, id), bit(id));
}

GicState::Interrupt GicState::most_urgent(unsigned cpu) const {
    Interrupt best;
    for (unsigned n = 0; n < config.ids / 32; ++n) {
        const Word& bits = word(cpu, n);
        const uint32_t forwarded =
            (forwards_secure ? ~bits.non_secure : 0) | (forwards_non_secure ? bits.non_secure : 0);
        uint32_t ready =
            bits.pending() & ~bits.active & bits.enabled & bits.sent_to[cpu] & forwarded;
        for (; ready != 0; ready &= ready - 1) {
            const unsigned i = __builtin_ctz(ready);
            if (bits.priority[i] < best.priority) {
                best = {32 * n + i, 0, bits.priority[i], !has_bit(bits.non_secure, i)};
            }
        }
    }
    if (best.id < kFirstPpi) {
        best.sender = __builtin_ctz(sgi_senders_[cpu][best.id]);
    }
    return best;
}

void GicState::activate(unsigned cpu, const Interrupt& interrupt) {
    const unsigned id = interrupt.id;
    Word& bits = word(cpu, id / 32);
    bits.active |= bit(id % 32);
    bits.latched &= ~bit(id % 32);
    if (id < kFirstPpi) {
        set_sgi_senders(cpu, id, sgi_senders(cpu, id) & ~bit(interrupt.sender));
    }
}

} // namespace twoworlds
