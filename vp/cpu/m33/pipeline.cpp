#include "cpu/m33/pipeline.h"

namespace twoworlds::m33 {

namespace {

constexpr unsigned kFrameWords = 8;

unsigned significant_bits(uint32_t value) { return value == 0 ? 0 : 32 - __builtin_clz(value); }

} // namespace

Pipeline::Pipeline(const Timing& timing, bool timed, const Wiring& wiring)
    : cycle_(wiring.clock.period()), timed_(timed),
      cache_is_local_(wiring.cache.slave.clock == &wiring.clock),
      lookahead_(4 * (timing.prefetch_words + 1)), timing_(timing), matrix_(wiring.matrix),
      master_(wiring.master), cache_(wiring.cache),
      cache_path_(wiring.master, wiring.clock, wiring.cache.slave, wiring.bridge_cycles),
      runner_(wiring.runner) {
    wiring.clock.on_change([this, &clock = wiring.clock] { cycle_ = clock.period(); });
}

Tick Pipeline::request_beyond_core(Bus& bus, Path& path, Tick time, uint32_t address,
                                   CodeCache::Outcome outcome) {
    Path* taken = &path;
    unsigned words = 1;
    if (outcome == CodeCache::Outcome::Hit) {
        taken = &cache_path_;
    } else {
        if (outcome == CodeCache::Outcome::Fill) {
            address &= ~(cache_.tags.line_size() - 1);
            words = cache_.tags.line_size() / 4;
        }
        last_request_ = time;
        path.arbitrate(time, [this](Tick position) { runner_.reach(position); });
    }
    const Path::Transfer transfer = taken->transfer(time, address, words);
    bus.free_at = transfer.done;
    if (transfer.done > time + cycle_) {
        bus.ledger.record(*taken, time, transfer);
    }
    // A bridge delays both ways alike.
    return transfer.served + (transfer.done - transfer.served) / 2;
}

void Pipeline::branch_to(uint32_t target) {
    const Tick time = now_ + static_cast<Tick>(redirect_delay_) * cycle_;
    prefetch_until(time);
    start_fetching(target, time);
}

void Pipeline::start_fetching(uint32_t target, Tick time) {
    next_pc_ = target;
    head_ = target & ~3U;
    fetch_end_ = head_ + lookahead_;
    fetch_from_ = time;
    fetch_bus_ = &bus_for(target);
    late_results_ = 0;
    pairable_ = false;
}

void Pipeline::flush(Tick time) {
    prefetch_until(time);
    now_ = beat_ = std::max(now_, time);
    next_pc_ = kNoPc;
    fetch_end_ = 0;
    redirect_delay_ = 0;
}

void Pipeline::use_fpu(const Instruction& instruction) {
    if (timed_) {
        const Tick wait = fpu_free_at_ > beat_ ? fpu_free_at_ - beat_ : 0;
        now_ += wait;
        beat_ += wait;
        fpu_free_at_ = beat_ + instruction.fpu_cycles * cycle_;
    }
}

Tick Pipeline::divide(uint32_t dividend, uint32_t divisor) const {
    const unsigned top = significant_bits(dividend);
    const unsigned bottom = significant_bits(divisor);
    if (!timed_) {
        return beat_;
    }
    // It finishes early in proportion to the leading zeros of the quotient.
    const unsigned quotient_bits = bottom != 0 && top >= bottom ? top - bottom + 1 : 0;
    const unsigned span = timing_.divide_max - timing_.divide_min;
    return beat_ + (timing_.divide_min - 1 + (span * quotient_bits + 31) / 32) * cycle_;
}

void Pipeline::await_turn(Path* path, uint32_t address) {
    if (timed_ && path != nullptr) {
        path->arbitrate(claim(bus_for(address)),
                        [this](Tick position) { runner_.reach(position); });
    }
}

void Pipeline::begin_entry(bool tail_chain) {
    flush(now_);
    const unsigned overlapped = kFetchLatency + (tail_chain ? 0 : kFrameWords);
    const unsigned total = tail_chain ? timing_.tail_chain : timing_.exception_entry;
    fetch_from_ = now_ + cycle_;
    now_ = beat_ = now_ + (timed_ ? total - overlapped : 1) * cycle_;
}

void Pipeline::fetch_handler(uint32_t vector_address, bool secure, uint32_t handler) {
    Path* path = matrix_.route(master_, vector_address).path;
    if (!timed_ || path == nullptr) {
        return;
    }
    // After a late arrival the first vector has been read already.
    const Tick time = next_pc_ == kNoPc ? std::max(fetch_from_, last_request_) : now_;
    Bus& bus = bus_for(vector_address);
    set_context(secure, true);
    request(bus, *path, std::max(time, bus.free_at), vector_address, secure);
    start_fetching(handler, bus.free_at + cycle_);
}

void Pipeline::end_entry() {
    if (timed_) {
        now_ = beat_ = now_ + kFetchLatency * cycle_;
    }
}

} // namespace twoworlds::m33
