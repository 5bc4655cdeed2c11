#include "cpu/a9/memory/pl310.h"

namespace twoworlds::a9 {

namespace {

constexpr uint32_t kPrefetchBits = 3U << 28; // shared by two registers
constexpr unsigned kSlaveErrorInterrupt = 7, kDecodeErrorInterrupt = 8;
constexpr unsigned kNonSecureLockdown = 26, kNonSecureInterrupts = 27;
constexpr uint64_t kSweepStep = 1000; // cycles between looks at a background operation

} // namespace

Pl310::Pl310(const sc_core::sc_module_name& name, L2Cache& cache, const Clock& clock, bool timed)
    : Peripheral(name), cache_(cache), clock_(clock), timed_(timed) {
    const uint32_t way_size = __builtin_ctz(cache.lines.size() / cache.lines.ways()) - 13;
    const uint32_t sixteen_ways = cache.lines.ways() == 16 ? 1 : 0;
    const uint32_t geometry = way_size << 8 | sixteen_ways << 6;
    type_.value = type_.reset = 0x9E00'0000 | geometry << 12 | geometry;
    auxiliary_.value = auxiliary_.reset |= way_size << 17 | sixteen_ways << 16;

    auxiliary_.write = [this](uint32_t value) {
        auxiliary_.value = merge(auxiliary_, value, auxiliary_.writable);
        prefetch_.value = merge(prefetch_, value, kPrefetchBits);
    };
    prefetch_.write = [this](uint32_t value) {
        prefetch_.value = value;
        auxiliary_.value = merge(auxiliary_, value, kPrefetchBits);
    };
    masked_status_.read = [this] { return raw_status_ & mask_; };
    clear_.write = [this](uint32_t value) { raw_status_.value &= ~value; };
    sync_.write = [this](uint32_t /*value*/) { finish_at(cache_.idle_at()); };
    dummy_.write = [](uint32_t /*value*/) {};
    unlock_ways_.write = [this](uint32_t ways) { cache_.unlock_lines(ways, requester().secure); };
    counter_control_.write = [this](uint32_t value) {
        counter_control_.value = value & 1;
        for (unsigned n = 0; n < counters_.size(); ++n) {
            counters_[n].value.value = has_bit(value, 1 + n) ? 0 : counters_[n].value.value;
        }
    };
    add_counter(0);
    add_counter(1);
    add_maintenance("inv", 0x770, Maintenance::Invalidate);
    add_maintenance("clean", 0x7B0, Maintenance::Clean);
    add_maintenance("clean_inv", 0x7F0, Maintenance::CleanAndInvalidate);
    for (unsigned n = 0; n < 16; ++n) {
        const std::string kind = n % 2 == 0 ? "d_lockdown" : "i_lockdown";
        lockdown_.push_back(
            &add(kind + std::to_string(n / 2), 0x900 + 4 * n, bit(cache.lines.ways()) - 1));
    }
    cache_.on_error = [this](BusError error) {
        raw_status_.value |=
            bit(error == BusError::Decode ? kDecodeErrorInterrupt : kSlaveErrorInterrupt);
        request_update();
    };
    configure();
}

Peripheral::Register& Pl310::add(const std::string& name, uint32_t offset, uint32_t writable) {
    return others_.emplace_back(this, name, offset, 0, writable);
}

void Pl310::add_counter(unsigned number) {
    const std::string name = "ev_counter" + std::to_string(number);
    counters_.push_back(
        {add(name + "_cfg", 0x208 - 4 * number, 0x3F), add(name, 0x210 - 4 * number)});
    counters_.back().configuration.write = [this, number](uint32_t value) {
        Counter& counter = counters_[number];
        counter.configuration.value = value;
        counter.seen = occurrences(counter);
        if (field(value, 1, 0) == 1 || field(value, 1, 0) == 2) {
            report_unmodelled(); // its interrupts
        }
    };
}

void Pl310::add_maintenance(const std::string& name, uint32_t offset, Maintenance operation) {
    add(name + "_pa", offset).write = [this, operation](uint32_t address) {
        finish_at(cache_.maintain_address(request(address), operation));
    };
    if (cleans(operation)) {
        add(name + "_index", offset + 8).write = [this, operation](uint32_t value) {
            const unsigned ways = cache_.lines.ways();
            const unsigned slot = cache_.lines.set_of(value) * ways + field(value, 31, 28) % ways;
            finish_at(cache_.maintain_slot(request(), slot, operation));
        };
    }
    Register& by_way = add(name + "_way", offset + 12, 0xFFFF);
    by_way.read = [this] { return cache_.ways_in_maintenance(); };
    by_way.write = [this, operation](uint32_t ways) {
        cache_.maintain_ways(request(), ways, operation);
    };
}

Request Pl310::request(uint32_t address) const {
    Attributes attributes;
    attributes.secure = requester().secure;
    return {requester().master % kCores, Purpose::WriteBack, address, attributes, true, now()};
}

// These operations keep the writer waiting.
void Pl310::finish_at(uint64_t cycle) {
    if (timed_ && cycle > now()) {
        delay_response((cycle - now()) * clock_.period());
    }
}

Peripheral::Denial Pl310::deny(uint32_t offset, bool write) const {
    if (!write) {
        return {};
    }
    if (!requester().secure) {
        const bool lockdown = offset >= 0x900 && offset <= 0x954;
        if ((lockdown && !has_bit(auxiliary_, kNonSecureLockdown)) ||
            ((offset == 0x214 || offset == 0x220) && !has_bit(auxiliary_, kNonSecureInterrupts))) {
            return {auxiliary_.ruling(
                        "PL310",
                        lockdown
                            ? "bit {} is clear, so only Secure code may lock the cache down"
                            : "bit {} is clear, so only Secure code may control its interrupts",
                        lockdown ? kNonSecureLockdown : kNonSecureInterrupts),
                    tlm::TLM_ADDRESS_ERROR_RESPONSE};
        }
        if (offset >> 8 == 0x1 || offset >> 8 == 0xC || offset == 0xF40 || offset == 0xF60) {
            return {Ruling::fixed("PL310", "only Secure code may configure it"),
                    tlm::TLM_ADDRESS_ERROR_RESPONSE};
        }
    }
    const bool fixed_while_enabled = offset >= 0x104 && offset <= 0x10C;
    if (cache_.ways_in_maintenance() != 0 || (fixed_while_enabled && has_bit(control_, 0))) {
        return {{}, tlm::TLM_GENERIC_ERROR_RESPONSE};
    }
    return {};
}

uint64_t Pl310::occurrences(const Counter& counter) const {
    uint64_t total = 0;
    for (const auto& counts : cache_.counts) {
        total += counts[field(counter.configuration, 5, 2)];
    }
    return total;
}

void Pl310::catch_up() {
    cache_.work_until(now());
    for (Counter& counter : counters_) {
        const uint64_t before = std::exchange(counter.seen, occurrences(counter));
        if (has_bit(counter_control_, 0)) {
            counter.value.value = std::min<uint64_t>(counter.value + (counter.seen - before), ~0U);
        }
    }
}

void Pl310::configure() {
    const auto cycles = [this](uint32_t control, unsigned low) {
        return timed_ ? field(control, 2, 0) + field(control, low + 2, low) + 2 : 0;
    };
    L2Cache::Settings& settings = cache_.settings;
    settings.enabled = has_bit(control_, 0);
    settings.ignore_shared = has_bit(auxiliary_, 22);
    settings.never_allocate_writes = field(auxiliary_, 24, 23) == 1;
    settings.always_allocate_writes = field(auxiliary_, 24, 23) == 2;
    settings.round_robin = has_bit(auxiliary_, 25);
    settings.prefetch = {has_bit(auxiliary_, 28), has_bit(auxiliary_, 29)};
    settings.prefetch_offset = field(prefetch_, 4, 0);
    settings.no_fills = has_bit(debug_, 0);
    settings.write_through = has_bit(debug_, 1);
    settings.lock_new_lines = has_bit(lock_lines_, 0);
    for (unsigned core = 0; core < kCores; ++core) {
        settings.locked_ways[core] = {*lockdown_[2 * core], *lockdown_[2 * core + 1]};
    }
    settings.tag_read = cycles(tag_ram_, 4);
    settings.tag_write = cycles(tag_ram_, 8);
    settings.data_read = cycles(data_ram_, 4);
}

void Pl310::update() {
    configure();
    irq.write((raw_status_ & mask_) != 0);
    if (cache_.ways_in_maintenance() != 0) {
        update_at(clock_.time_of(now() + kSweepStep));
    }
}

void Pl310::on_reset() {
    cache_.reset();
    configure();
}

} // namespace twoworlds::a9
