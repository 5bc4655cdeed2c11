#include "cpu/a9/pmu.h"

namespace twoworlds::a9 {

namespace {

enum PmuRegister : uint8_t {
    PMCR = 0xC0,
    PMCNTENSET,
    PMCNTENCLR,
    PMOVSR,
    PMSWINC,
    PMSELR,
    PMCCNTR = 0xD0,
    PMXEVTYPER,
    PMXEVCNTR,
    PMUSERENR = 0xE0,
    PMINTENSET,
    PMINTENCLR,
};

constexpr uint32_t kPmuIdentity = 0x4109'3000;

} // namespace

void Pmu::reset() {
    counters_ = {};
    counters_[kCycles].event = CYCLE;
    control_ = enabled_ = overflowed_ = interrupts_ = selected_ = for_user_ = 0;
}

bool Pmu::allows(unsigned name, bool write, bool privileged) const {
    if (name == PMUSERENR) {
        return privileged || !write;
    }
    if ((name >= PMCR && name <= PMSELR) || (name >= PMCCNTR && name <= PMXEVCNTR)) {
        return privileged || for_user_ != 0;
    }
    return privileged && (name == PMINTENSET || name == PMINTENCLR);
}

void Pmu::add(unsigned number, uint64_t events) {
    Counter& counter = counters_[number];
    if (has_bit(running(), number)) {
        overflowed_ |= bit_if(counter.value + events > ~0U, number);
        counter.value += events;
    }
}

void Pmu::catch_up() {
    for (uint32_t rest = kAll; rest != 0; rest &= rest - 1) {
        const unsigned number = __builtin_ctz(rest);
        Counter& counter = counters_[number];
        const unsigned shift = number == kCycles && has_bit(control_, 3) ? 6 : 0;
        const uint64_t total = std::max(totals_(counter.event), counter.seen);
        add(number, (total >> shift) - (counter.seen >> shift));
        counter.seen = total;
    }
}

bool Pmu::interrupting() {
    if (interrupts_ == 0) {
        return false;
    }
    catch_up();
    return has_bit(control_, 0) && (overflowed_ & interrupts_) != 0;
}

uint32_t Pmu::read(unsigned name) {
    catch_up();
    const Counter selected = selected_ < kEventCounters ? counters_[selected_] : Counter{};
    switch (name) {
    case PMCR:
        return kPmuIdentity | control_;
    case PMCNTENSET:
    case PMCNTENCLR:
        return enabled_;
    case PMOVSR:
        return overflowed_;
    case PMSELR:
        return selected_;
    case PMCCNTR:
        return counters_[kCycles].value;
    case PMXEVTYPER:
        return selected.event;
    case PMXEVCNTR:
        return selected.value;
    case PMUSERENR:
        return for_user_;
    case PMINTENSET:
    case PMINTENCLR:
        return interrupts_;
    default:
        return 0;
    }
}

void Pmu::write(unsigned name, uint32_t value) {
    catch_up();
    Counter absent;
    Counter& selected = selected_ < kEventCounters ? counters_[selected_] : absent;
    switch (name) {
    case PMCR:
        control_ = value & 0x39;
        for (unsigned number = 0; number < counters_.size(); ++number) {
            counters_[number].value =
                has_bit(value, number == kCycles ? 2 : 1) ? 0 : counters_[number].value;
        }
        break;
    case PMCNTENSET:
    case PMCNTENCLR:
        enabled_ = merge(enabled_, name == PMCNTENSET ? kAll : 0, value);
        break;
    case PMOVSR:
        overflowed_ &= ~value;
        break;
    case PMSWINC:
        for (unsigned number = 0; number < kEventCounters; ++number) {
            add(number,
                has_bit(value, number) && counters_[number].event == SOFTWARE_INCREMENT ? 1 : 0);
        }
        break;
    case PMSELR:
        selected_ = field(value, 4, 0);
        break;
    case PMCCNTR:
        counters_[kCycles].value = value;
        break;
    case PMXEVTYPER:
        selected.event = field(value, 7, 0);
        selected.seen = totals_(selected.event);
        break;
    case PMXEVCNTR:
        selected.value = value;
        break;
    case PMUSERENR:
        for_user_ = value & 1;
        break;
    default:
        interrupts_ = merge(interrupts_, name == PMINTENSET ? kAll : 0, value);
    }
}

} // namespace twoworlds::a9
