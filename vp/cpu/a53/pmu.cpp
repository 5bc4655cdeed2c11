#include "cpu/a53/pmu.h"

namespace twoworlds::a53 {

namespace {

enum Pmcr : uint8_t { ENABLE, RESET_EVENTS, RESET_CYCLES, DIVIDER, DISABLE_PROHIBITED = 5, LONG };
enum Filter : uint8_t { NOT_EL3 = 26, IN_EL2, NOT_NS_EL0, NOT_NS_EL1, NOT_EL0, NOT_EL1 };

constexpr uint32_t kPmcrIdentity = 0x4103'0000;
constexpr uint32_t kEventsThatCount = 0x01FF'0F3F;

constexpr uint16_t kPmcr = key_of(3, 3, 9, 12, 0), kSoftwareIncrement = key_of(3, 3, 9, 12, 4),
                   kSelection = key_of(3, 3, 9, 12, 5), kCycleCount = key_of(3, 3, 9, 13, 0),
                   kSelectedType = key_of(3, 3, 9, 13, 1), kSelectedCount = key_of(3, 3, 9, 13, 2),
                   kUserEnable = key_of(3, 3, 9, 14, 0);

} // namespace

void Pmu::reset() { state_ = {}; }

uint32_t Pmu::visible() const {
    const bool guest = !situation_.secure && situation_.level < 2;
    return ones(guest ? for_guests() : kCounters) | bit(kCycles);
}

// EL2 has a switch of its own for the counters that it keeps.
uint32_t Pmu::running() const {
    const uint32_t common = ones(for_guests()) | bit(kCycles);
    return (has_bit(state_.control, ENABLE) ? common : 0) |
           (has_bit(situation_.mdcr_el2, mdcr::HPME) ? ~common : 0);
}

bool Pmu::counts(unsigned n) const {
    if (situation_.secure && !situation_.secure_counting &&
        (n != kCycles || has_bit(state_.control, DISABLE_PROHIBITED))) {
        return false;
    }
    const auto says = [&](Filter filter) { return has_bit(state_.counters[n].type, filter); };
    switch (situation_.level) {
    case 0:
        return says(NOT_EL0) == (!situation_.secure && says(NOT_NS_EL0));
    case 1:
        return says(NOT_EL1) == (!situation_.secure && says(NOT_NS_EL1));
    case 2:
        return says(IN_EL2);
    default:
        return says(NOT_EL1) == says(NOT_EL3);
    }
}

unsigned Pmu::width(unsigned n) const {
    return n == kCycles && has_bit(state_.control, LONG) ? 64 : 32;
}

uint64_t Pmu::total(unsigned n) const {
    if (n != kCycles) {
        return total_(field(state_.counters[n].type, 9, 0));
    }
    return total_(CPU_CYCLES) / (has_bit(state_.control, DIVIDER) && width(n) == 32 ? 64 : 1);
}

void Pmu::add(unsigned n, uint64_t amount) {
    uint64_t& value = state_.counters[n].value;
    state_.overflowed |= bit_if(amount > (~value & ones(width(n))), n);
    value = (value + amount) & ones(n == kCycles ? 64 : 32);
}

void Pmu::settle() {
    for_each_bit(std::exchange(state_.counting, 0),
                 [&](unsigned n) { add(n, total(n) - state_.counters[n].total); });
    for_each_bit(state_.enabled & running(), [&](unsigned n) {
        state_.counting |= bit_if(counts(n), n);
        state_.counters[n].total = total(n);
    });
}

bool Pmu::interrupting() const { return (state_.overflowed & state_.interrupts & running()) != 0; }

// No event comes more than four times in a cycle.
uint64_t Pmu::cycles_without_interrupt() const {
    uint64_t least = ones(48);
    for_each_bit(state_.counting & state_.interrupts, [&](unsigned n) {
        least = std::min(least, (~state_.counters[n].value & ones(width(n))) / 4);
    });
    return least;
}

bool Pmu::open_to_el0(const Key& key, bool write) const {
    const bool count = key.all == kSelectedCount || (key.crn == 14 && key.crm < 12);
    const unsigned also = bit_if(key.all == kSoftwareIncrement, 1) |
                          bit_if(key.all == kCycleCount && !write, 2) |
                          bit_if(key.all == kSelection || (count && !write), 3);
    return key.all == kUserEnable || (state_.user & (1 | also)) != 0;
}

bool Pmu::access(const Key& key, uint64_t& value, bool write) {
    settle();
    state_.counting = 0;
    bool exists = false;
    if (key.crn == 14) {
        const unsigned n = key.crm % 4 * 8 + key.op2;
        exists = key.op1 == 3 && (n < kCounters || (n == kCycles && key.crm == 15)) &&
                 access_counter(n, key.crm >= 12, value, write);
    } else {
        exists = access_control(key, value, write);
    }
    settle();
    return exists;
}

bool Pmu::access_counter(unsigned n, bool type, uint64_t& value, bool write) {
    Counter& counter = state_.counters[n];
    if (!has_bit(visible(), n)) {
        value = 0;
    } else if (!write) {
        value = type ? counter.type : counter.value;
    } else if (type) {
        counter.type = value & (n == kCycles ? 0xFC00'0000 : 0xFC00'03FF);
    } else {
        counter.value = value & ones(n == kCycles ? 64 : 32);
    }
    return true;
}

void Pmu::write_pmcr(uint32_t value) {
    state_.control = value & 0x79;
    for_each_bit(visible(), [&](unsigned n) {
        if (has_bit(value, n == kCycles ? RESET_CYCLES : RESET_EVENTS)) {
            state_.counters[n].value = 0;
        }
    });
}

bool Pmu::access_control(const Key& key, uint64_t& value, bool write) {
    const auto mask = [&](uint32_t& bits, bool sets) {
        bits = write ? merge(bits, sets ? ~0U : 0, value & visible()) : bits;
        value = bits & visible();
        return true;
    };
    const auto plain = [&](uint32_t& bits, uint32_t writable) {
        value = bits = write ? value & writable : bits;
        return true;
    };
    switch (key.all) {
    case kPmcr:
        if (write) {
            write_pmcr(value);
        }
        value = kPmcrIdentity | (__builtin_popcount(visible()) - 1) << 11 | state_.control;
        return true;
    case key_of(3, 3, 9, 12, 1):
    case key_of(3, 3, 9, 12, 2):
        return mask(state_.enabled, key.op2 == 1);
    case key_of(3, 3, 9, 12, 3):
    case key_of(3, 3, 9, 14, 3):
        return mask(state_.overflowed, key.crm == 14);
    case key_of(3, 0, 9, 14, 1):
    case key_of(3, 0, 9, 14, 2):
        return mask(state_.interrupts, key.op2 == 1);
    case kSoftwareIncrement:
        for_each_bit(value & visible() & state_.enabled & running(), [&](unsigned n) {
            add(n, n != kCycles && field(state_.counters[n].type, 9, 0) == SW_INCR && counts(n));
        });
        return true;
    case kSelection:
        return plain(state_.selected, 31);
    case key_of(3, 3, 9, 12, 6):
    case key_of(3, 3, 9, 12, 7):
        value = key.op2 == 6 ? kEventsThatCount : 0;
        return true;
    case kCycleCount:
        return access_counter(kCycles, false, value, write);
    case kSelectedType:
        return access_counter(state_.selected, true, value, write);
    case kSelectedCount: // which never shows the cycles
        return access_counter(std::min(state_.selected, kCycles - 1), false, value, write);
    case kUserEnable:
        return plain(state_.user, 0xF);
    default:
        return false;
    }
}

} // namespace twoworlds::a53
