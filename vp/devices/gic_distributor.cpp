#include "devices/gic_distributor.h"

namespace twoworlds {

namespace {

constexpr uint32_t kGicGroups = 0x080;
constexpr uint32_t kGicSetEnable = 0x100;

uint32_t gic_type(const GicConfig& config) {
    constexpr uint32_t kSecurityExtensions = bit(10);
    return config.lockable_spis << 11 | kSecurityExtensions | (config.cpus - 1) << 5 |
           (config.ids / 32 - 1);
}

} // namespace

GicDistributor::GicDistributor(const sc_core::sc_module_name& name, const GicConfig& config)
    : Peripheral(name), ppis("ppi", config.cpus * kPpisPerCpu),
      spis("spi", config.ids - GicState::kFirstSpi), state_(config),
      type_(this, named("ICDICTR", "GICD_TYPER"), 0x004, gic_type(config), kReadOnly),
      implementer_(this, named("ICDIIDR", "GICD_IIDR"), 0x008, config.distributor_id, kReadOnly) {
    identify(config.part, config.revision, config.designer);
    control_.read = [this] {
        return requester().secure
                   ? bit_if(state_.forwards_secure, 0) | bit_if(state_.forwards_non_secure, 1)
                   : bit_if(state_.forwards_non_secure, 0);
    };
    control_.write = [this](uint32_t value) { write_control(value); };
    sgi_.write = [this](uint32_t request) { send_sgi(request); };
    for (unsigned n = 0; n < config.ids / 32; ++n) {
        declare_flags(n);
    }
    declare_fields();
    if (config.version() != 1) {
        declare_sgi_senders();
    }

    for (unsigned cpu = 0; cpu < config.cpus; ++cpu) {
        for (unsigned id = GicState::kFirstPpi; id < GicState::kFirstSpi; ++id) {
            follow(ppi(cpu, id), [this, cpu, id](bool level) { state_.set_line(cpu, id, level); });
        }
    }
    for (unsigned id = GicState::kFirstSpi; id < config.ids; ++id) {
        follow(spi(id), [this, id](bool level) { state_.set_line(0, id, level); });
    }
    follow(cfgsdisable, [this](bool level) { state_.locked = level; });
}

// The registers with one bit for each interrupt of word n.
void GicDistributor::declare_flags(unsigned n) {
    const auto add = [&](const char* name, uint32_t base, uint32_t writable,
                         const std::function<uint32_t(const Word&)>& read) -> Register& {
        const uint32_t offset = base + 4 * n;
        Register& reg = arrays_.emplace_back(this, name + std::to_string(n), offset, 0, writable);
        reg.read = [this, n, read] { return read(word(n)) & visible(n); };
        if (writable != kReadOnly) {
            spans_[offset] = {32 * n, 1};
        }
        return reg;
    };
    const auto add_pair = [&](const char* set, const char* clear, uint32_t base,
                              uint32_t Word::* flags,
                              const std::function<uint32_t(const Word&)>& read) {
        const uint32_t writable = n == 0 && flags != &Word::active ? ~GicState::kSgis : ~0U;
        add(set, base, writable, read).write = [this, n, flags](uint32_t bits) {
            word(n).*flags |= admit(n, bits & lanes());
        };
        add(clear, base + 0x80, writable, read).write = [this, n, flags](uint32_t bits) {
            word(n).*flags &= ~admit(n, bits & lanes());
        };
    };

    add(named("ICDISR", "GICD_IGROUPR"), kGicGroups, ~0U, &Word::non_secure).write =
        [this, n](uint32_t bits) {
            word(n).non_secure = merge(word(n).non_secure, bits, changeable(n));
            word(n).grouped_by = writer();
        };
    add_pair(named("ICDISER", "GICD_ISENABLER"), named("ICDICER", "GICD_ICENABLER"), kGicSetEnable,
             &Word::enabled, &Word::enabled);
    add_pair(named("ICDISPR", "GICD_ISPENDR"), named("ICDICPR", "GICD_ICPENDR"), 0x200,
             &Word::latched, &Word::pending);
    if (state_.config.version() == 1) {
        add("ICDABR", 0x300, kReadOnly, &Word::active);
        // A driver for both versions writes here too.
        add("RESERVED", 0x380, kReadOnly, [](const Word&) { return 0U; });
    } else {
        add_pair("GICD_ISACTIVER", "GICD_ICACTIVER", 0x300, &Word::active, &Word::active);
    }
    add("LINE_STATUS", 0xD00, kReadOnly, &Word::line).read = [this, n] {
        return (word(n).line & visible(n)) >> (n == 0 ? GicState::kFirstPpi : 0);
    };
}

void GicDistributor::declare_fields() {
    declare({named("ICDIPR", "GICD_IPRIORITYR"), 0x400, 8,
             [this](const Word& bits, unsigned id) {
                 return GicState::seen_priority(bits.priority[id % 32], requester().secure);
             },
             [this](Word& bits, unsigned id, uint32_t value) {
                 bits.priority[id % 32] = state_.stored_priority(value, requester().secure);
             }});
    declare({named("ICDIPTR", "GICD_ITARGETSR"), 0x800, 8,
             [this](const Word& bits, unsigned id) {
                 uint32_t targets = 0;
                 for (unsigned cpu = 0; cpu < state_.config.cpus; ++cpu) {
                     targets |= bit_if(has_bit(bits.sent_to[cpu], id % 32), cpu);
                 }
                 return targets;
             },
             [this](Word& bits, unsigned id, uint32_t targets) {
                 const uint32_t mask = bit_if(id >= GicState::kFirstSpi, id % 32);
                 for (unsigned cpu = 0; cpu < state_.config.cpus; ++cpu) {
                     bits.sent_to[cpu] =
                         merge(bits.sent_to[cpu], has_bit(targets, cpu) ? mask : 0, mask);
                 }
             }});
    declare({named("ICDICFR", "GICD_ICFGR"), 0xC00, 2,
             [this](const Word& bits, unsigned id) {
                 if (id >= GicState::kFirstSpi) {
                     return bit_if(has_bit(bits.edge, id % 32), 1) | 1;
                 }
                 return id < GicState::kFirstPpi
                            ? 2
                            : state_.config.ppi_triggers >> (2 * (id - GicState::kFirstPpi)) & 3;
             },
             [](Word& bits, unsigned id, uint32_t trigger) {
                 const uint32_t mask = bit_if(id >= GicState::kFirstSpi, id % 32);
                 bits.edge = merge(bits.edge, has_bit(trigger, 1) ? mask : 0, mask);
             }});
}

void GicDistributor::declare_sgi_senders() {
    const auto senders = [this](const Word& /*bits*/, unsigned id) {
        return state_.sgi_senders(requester().master, id);
    };
    declare({"GICD_CPENDSGIR", 0xF10, 8, senders,
             [this, senders](Word& bits, unsigned id, uint32_t cpus) {
                 state_.set_sgi_senders(requester().master, id, senders(bits, id) & ~cpus);
             }},
            GicState::kFirstPpi);
    declare({"GICD_SPENDSGIR", 0xF20, 8, senders,
             [this, senders](Word& bits, unsigned id, uint32_t cpus) {
                 state_.set_sgi_senders(requester().master, id, senders(bits, id) | cpus);
             }},
            GicState::kFirstPpi);
}

void GicDistributor::declare(const Fields& fields, unsigned ids) {
    const unsigned each = 32 / fields.width;
    for (unsigned first = 0; first < ids; first += each) {
        const uint32_t offset = fields.offset + 4 * first / each;
        const unsigned n = first / 32;
        spans_[offset] = {first, fields.width};
        Register& reg =
            arrays_.emplace_back(this, fields.name + std::to_string(first / each), offset);
        reg.read = [this, fields, first, n] {
            uint32_t value = 0;
            for (unsigned id = first, low = 0; low < 32; ++id, low += fields.width) {
                value |= has_bit(visible(n), id % 32) ? fields.read(word(n), id) << low : 0;
            }
            return value;
        };
        reg.write = [this, fields, first, n](uint32_t value) {
            for (unsigned id = first, low = 0; low < 32; ++id, low += fields.width) {
                const uint32_t wanted = field(value, low + fields.width - 1, low);
                const uint32_t seen = has_bit(visible(n), id % 32) ? fields.read(word(n), id) : 0;
                if (has_bit(lanes(), low) && has_bit(changeable(n), id % 32)) {
                    fields.write(word(n), id, wanted);
                } else if (has_bit(lanes(), low) && wanted != seen) {
                    refuse(refusal_for(id, word(n)));
                }
            }
        };
    }
}

// A process for each input, so that a change costs the same however many lines there are.
void GicDistributor::follow(sc_core::sc_in<bool>& input, const std::function<void(bool)>& take) {
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.set_sensitivity(&input);
    sc_core::sc_spawn([&input, take] { take(input.read()); }, nullptr, &options);
}

void GicDistributor::write_control(uint32_t value) {
    state_.forwards_non_secure = has_bit(value, requester().secure ? 1 : 0);
    if (requester().secure && !state_.locked) {
        state_.forwards_secure = has_bit(value, 0);
    }
}

void GicDistributor::send_sgi(uint32_t request) {
    const unsigned sender = requester().master;
    const unsigned id = field(request, 3, 0);
    const bool non_secure = !requester().secure || has_bit(request, 15);
    const std::array<uint32_t, 4> filters{field(request, 23, 16), ~bit(sender), bit(sender), 0};
    for (unsigned cpu = 0; cpu < state_.config.cpus; ++cpu) {
        if (!has_bit(filters[field(request, 25, 24)], cpu)) {
            continue;
        }
        if (has_bit(state_.word(cpu, 0).non_secure, id) == non_secure) {
            state_.send_sgi(sender, cpu, id);
        } else if (!requester().secure) {
            refuse(refusal_for(id, state_.word(cpu, 0)));
        }
    }
}

uint32_t GicDistributor::visible(unsigned n) const {
    return requester().secure ? ~0U : word(n).non_secure;
}

uint32_t GicDistributor::changeable(unsigned n) const {
    const uint32_t lockable = state_.locked && n == 1 ? bit(state_.config.lockable_spis) - 1 : 0;
    return visible(n) & (word(n).non_secure | ~lockable);
}

Refusal GicDistributor::refusal_for(unsigned id, const Word& bits) const {
    if (requester().secure) {
        return {"GIC", "CFGSDISABLE", 1, "the SLCR's APU_CTRL has locked Secure interrupt {}", id};
    }
    return {"GIC",
            named("ICDISR", "GICD_IGROUPR"),
            bits.non_secure,
            "the bit of interrupt {} is clear, so it is Secure",
            id,
            &bits.grouped_by};
}

uint32_t GicDistributor::admit(unsigned n, uint32_t wanted) {
    if (const uint32_t barred = wanted & ~changeable(n); barred != 0) {
        refuse(refusal_for(32 * n + __builtin_ctz(barred), word(n)));
    }
    return wanted & changeable(n);
}

// A write is denied whole if it covers no interrupt that it may change. Otherwise the handlers pass
// over the others.
Peripheral::Denial GicDistributor::deny(uint32_t offset, bool write) const {
    if (requester().master >= state_.config.cpus) {
        return {Ruling::fixed("GIC", kOnlyCores)};
    }
    if (!requester().secure && offset >= kGicGroups && offset < kGicSetEnable) {
        return {Ruling::fixed("GIC", kOnlySecure)};
    }
    const auto entry = write ? spans_.find(offset) : spans_.end();
    if (entry == spans_.end()) {
        return {};
    }
    const auto [first, width] = entry->second;
    const unsigned n = first / 32;
    const uint32_t covered = field(~0U, __builtin_popcount(lanes()) / width - 1, 0)
                             << (first % 32 + __builtin_ctz(lanes()) / width);
    if ((covered & changeable(n)) != 0) {
        return {};
    }
    if (offset >= kGicSetEnable && width == 1 && requester().inquiry == nullptr) {
        // Its handler can tell which interrupt was meant.
        return {};
    }
    return {refusal_for(32 * n + __builtin_ctz(covered), word(n))};
}

} // namespace twoworlds
