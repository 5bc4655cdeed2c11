#include "cpu/m33/pipeline.h"

namespace twoworlds::m33 {

namespace {

constexpr unsigned kFrameWords = 8;

unsigned significant_bits(uint32_t value) { return value == 0 ? 0 : 32 - __builtin_clz(value); }

} // namespace

Pipeline::Pipeline(const Timing& timing, bool timed, const Wiring& wiring)
    : cycle_(wiring.clock.period()), timed_(timed),
      cache_is_local_(wiring.cache.slave.clock == &wiring.clock),
      lookahead_(4 * (timing.prefetch_words + 1)), timing_(timing), clock_(wiring.clock),
      matrix_(wiring.matrix), master_(wiring.master), cache_(wiring.cache),
      cache_path_(wiring.master, wiring.clock, wiring.cache.slave, wiring.bridge_cycles),
      runner_(wiring.runner) {
    wiring.clock.on_change([this, &clock = wiring.clock] { cycle_ = clock.period(); });
}

// A write on the code bus can reach another core through its cache, which asks no port.
[[gnu::always_inline]] inline void Pipeline::arbitrate(Path& path, Tick time,
                                                       bool writes_code_bus) {
    const void* port = path.slave().port;
    const auto reach = [this](Tick position) {
        runner_.reach(position);
        furthest_ = std::max(furthest_, position);
    };
    runner_.want(writes_code_bus ? Lockstep::kEverything : port, time,
                 std::max(passed(), furthest_), [&] { path.arbitrate(time, reach); });
}

Tick Pipeline::request_beyond_core(Bus& bus, Path& path, Tick time, uint32_t address,
                                   std::optional<CodeCache::Outcome> read) {
    Path* taken = &path;
    unsigned words = 1;
    if (read == CodeCache::Outcome::Hit) {
        taken = &cache_path_;
    } else {
        if (read == CodeCache::Outcome::Fill) {
            address &= ~(cache_.tags().line_size() - 1);
            words = cache_.tags().line_size() / 4;
        }
        arbitrate(path, time, read == kWrite && &bus == &code_bus_);
        last_request_ = time;
    }
    const Path::Transfer transfer = taken->transfer(time, address, words);
    bus.free_at = transfer.done;
    bus.port = taken->slave().port;
    bus.port_free_at = bus.port->free_at;
    if (TW_UNLIKELY(log_ != nullptr)) {
        log_->note_use(taken->slave(), transfer.granted != time);
    }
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
    issued_ = std::max(issued_, time);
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

unsigned Pipeline::divide(uint32_t dividend, uint32_t divisor) const {
    const unsigned top = significant_bits(dividend);
    const unsigned bottom = significant_bits(divisor);
    if (!timed_) {
        return 0;
    }
    // It finishes early in proportion to the leading zeros of the quotient.
    const unsigned quotient_bits = bottom != 0 && top >= bottom ? top - bottom + 1 : 0;
    const unsigned span = timing_.divide_max - timing_.divide_min;
    return timing_.divide_min - 1 + (span * quotient_bits + 31) / 32;
}

void Pipeline::await_turn(Path* path, uint32_t address) {
    if (timed_ && path != nullptr) {
        arbitrate(*path, claim(bus_for(address)), on_code_bus(address));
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

void Pipeline::save(std::vector<uint64_t>& posture) const {
    // Nothing to come is compared with an earlier time than this, so all such times are alike.
    const Tick floor =
        std::max(std::min(issued_, next_pc_ == kNoPc ? now_ : next_fetch()), cycle_) - cycle_;
    const bool fetching = next_pc_ != kNoPc;
    PostureWriter out(posture, now_);
    out.word(cycle_);
    out.word(clock_.edge_from(now_) - now_);
    out.word(bit_if(secure_, 0) | bit_if(handler_mode_, 1) | bit_if(cache_.enabled, 2) |
             bit_if(cache_.handlers_allocate, 3));
    out.word(bit_if(pairable_, 0) | bit_if(flags_written_, 1) |
             bit_if(fetch_bus_ == &code_bus_, 2));
    out.word(redirect_delay_);
    out.word(next_pc_);
    out.word(late_results_);
    out.word(fetching ? head_ : 0);
    out.word(fetch_end_);
    for (const Tick time : {issued_, last_request_, fetch_from_, fpu_free_at_}) {
        out.time(std::max(time, floor));
    }
    for (const Tick time : fetched_) {
        out.time(fetching ? std::max(time, floor) : floor);
    }
    for (const Bus* bus : {&code_bus_, &system_bus_}) {
        out.time(std::max(bus->free_at, floor));
        out.pointer(bus->port_free_at > floor ? bus->port : nullptr);
        out.time(std::max(bus->port_free_at, floor));
        bus->ledger.save(out, floor);
    }
}

void Pipeline::restore(const std::vector<uint64_t>& posture, Tick now) {
    constexpr unsigned kSettings = 3; // words that only tell postures apart
    PostureReader in(posture.data() + kSettings, now);
    now_ = beat_ = now;
    const uint64_t flags = in.word();
    pairable_ = has_bit(flags, 0);
    flags_written_ = has_bit(flags, 1);
    fetch_bus_ = has_bit(flags, 2) ? &code_bus_ : &system_bus_;
    redirect_delay_ = static_cast<int>(in.word());
    next_pc_ = in.word();
    late_results_ = in.word();
    head_ = in.word();
    fetch_end_ = in.word();
    for (Tick* time : {&issued_, &last_request_, &fetch_from_, &fpu_free_at_}) {
        *time = in.time();
    }
    for (Tick& time : fetched_) {
        time = in.time();
    }
    for (Bus* bus : {&code_bus_, &system_bus_}) {
        bus->free_at = in.time();
        bus->port = in.pointer<Port>();
        bus->port_free_at = in.time();
        bus->ledger.restore(in);
    }
}

void Pipeline::occupy_ports() {
    for (const Bus* bus : {&code_bus_, &system_bus_}) {
        if (bus->port != nullptr) {
            bus->port->free_at = std::max(bus->port->free_at, bus->port_free_at);
        }
    }
}

} // namespace twoworlds::m33
