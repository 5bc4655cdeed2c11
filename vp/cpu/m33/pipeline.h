// When things happen in a Cortex-M33; what happens is decided elsewhere.
//
// An in-order pipeline takes instructions from a prefetcher, which runs a few words ahead. Fetches
// and data share the code bus below 0x2000_0000 and the system bus above, and data goes first.
// The prefetcher is simulated lazily, but always before anything later, so that the ports see this
// core's requests in the order of their times.
#pragma once

#include "bus/matrix.h"
#include "cpu/lockstep.h"
#include "cpu/m33/instruction.h"
#include "cpu/m33/segment.h"
#include "cpu/m33/stall_ledger.h"
#include "cpu/m33/timing.h"
#include "memory/code_cache.h"

namespace twoworlds::m33 {

class Pipeline {
  public:
    struct Wiring {
        Clock& clock;
        Matrix& matrix;
        unsigned master;
        CodeCache& cache;
        unsigned bridge_cycles;
        Lockstep::Runner& runner;
    };

    // Without `timed`, each instruction takes one cycle and memory takes none.
    Pipeline(const Timing& timing, bool timed, const Wiring& wiring);

    // The earliest that the next instruction can issue.
    Tick now() const { return now_; }
    // When the current instruction's next transfer can start.
    Tick next_beat() const { return beat_; }
    Tick last_request() const { return last_request_; }
    Tick cycle() const { return cycle_; }
    Tick next_prefetch() const { return head_ < fetch_end_ ? next_fetch() : kNever; }
    Path& cache_path() { return cache_path_; }
    const Path& cache_path() const { return cache_path_; }
    // How far it has gone in the order of the cores. No later request comes before this.
    Tick passed() const { return std::max(issued_, last_request_ + 1 + master_); }

    // All that decides how long the next instructions take, but for the cache's lines and the
    // ports.
    void save(std::vector<uint64_t>& posture) const;
    void restore(const std::vector<uint64_t>& posture, Tick now);
    // Tells the ports of the transfers that were under way in a restored posture.
    void occupy_ports();
    // Notes each use of the cache and the paths there, until it is given null.
    void log_to(Passage* passage) { log_ = passage; }
    // Without timing.
    void skip(uint64_t instructions) { now_ += instructions * cycle_; }

    // What the cache needs to know about fetches.
    void set_context(bool secure, bool handler_mode) {
        secure_ = secure;
        handler_mode_ = handler_mode;
    }

    // Fetches and issues an instruction. It calls `proceed` with the time of each step that it is
    // about to take, and that does not return if an interrupt comes first.
    template <typename Proceed>
    [[gnu::always_inline]] void issue(const Instruction& instruction, Proceed proceed) {
        if (!timed_) {
            proceed(now_);
            beat_ = now_;
            now_ += cycle_;
            return;
        }
        Tick ready = now_;
        if (instruction.pc != next_pc_) {
            branch_to(instruction.pc);
        } else if ((instruction.operands & late_results_) != 0) {
            ready += cycle_;
        } else if (instruction.pairs_second && pairable_) {
            ready -= cycle_;
        }
        while (head_ <= instruction.last_word) {
            proceed(next_fetch());
            fetch();
        }
        const Tick time = std::max(ready, fetched_[instruction.last_word / 4 % kRing]);
        proceed(time);
        prefetch_until(time);
        if (time > ready) {
            fetch_bus_->ledger.charge(std::max(ready, now_) - cycle_, time - cycle_, cycle_);
        }

        const bool paired = time < now_;
        // A branch that issues beside an instruction which leaves the flags alone resolves early.
        redirect_delay_ = paired && !flags_written_ ? -1 : instruction.redirect_delay;
        pairable_ = instruction.pairs_first && !paired;
        flags_written_ = instruction.sets_flags;
        late_results_ = instruction.late_results;
        next_pc_ = instruction.pc + instruction.size;
        issued_ = beat_ = time;
        now_ = time + instruction.cycles * cycle_;
        if (head_ >= fetch_end_) {
            fetch_from_ = std::max(fetch_from_, time); // it had been waiting for room
        }
        fetch_end_ = uint64_t{instruction.last_word} + lookahead_;
    }

    // The instruction just issued failed its condition, so it is a NOP.
    void annul() {
        now_ = beat_ + cycle_;
        late_results_ = 0;
        flags_written_ = false;
    }

    void use_fpu(const Instruction& instruction);
    // The cycles of a division after its first.
    unsigned divide(uint32_t dividend, uint32_t divisor) const;
    void finish_at(Tick last_cycle) {
        prefetch_until(last_cycle);
        issued_ = last_cycle;
        now_ = last_cycle + cycle_;
    }

    // A target took longer than its bus.
    void wait(Tick delay) {
        const Tick whole = timed_ ? (delay + cycle_ - 1) / cycle_ * cycle_ : delay;
        beat_ += whole;
        now_ += whole;
    }

    // Lets all that would be served before this core's next transfer happen.
    void await_turn(Path* path, uint32_t address);

    // One transfer of the current instruction. Returns when the slave served it.
    [[gnu::always_inline]] Tick transfer(Path& path, uint32_t address, bool secure, bool write) {
        if (!timed_) {
            return beat_;
        }
        Bus& bus = bus_for(address);
        const Tick time = claim(bus);
        issued_ = beat_;
        const Tick served = write ? request_beyond_core(bus, path, time, address, kWrite)
                                  : request(bus, path, time, address, secure);
        bus.ledger.charge(beat_ + cycle_, bus.free_at, cycle_);
        beat_ = bus.free_at + (&bus == &code_bus_ ? timing_.code_bus_data * cycle_ : 0);
        now_ = std::max(now_, beat_);
        return served;
    }

    // A transfer that stays inside the core, or that nothing answers.
    void internal_transfer() {
        if (timed_) {
            beat_ += cycle_;
            now_ = std::max(now_, beat_);
        }
    }

    [[gnu::always_inline]] void prefetch_until(Tick time) {
        while (head_ < fetch_end_ && next_fetch() < time) {
            fetch();
        }
    }

    // Drops what was prefetched; whatever comes next is fetched afresh, from `time` or later.
    void flush(Tick time);
    // Exception entry: the vector is read and the handler fetched while the frame is stacked.
    void begin_entry(bool tail_chain);
    void fetch_handler(uint32_t vector_address, bool secure, uint32_t handler);
    void end_entry();

  private:
    static constexpr unsigned kRing = 8;
    static constexpr uint32_t kNoPc = 1;

    static constexpr std::optional<CodeCache::Outcome> kWrite = std::nullopt;

    struct Bus {
        Tick free_at = 0;
        Port* port = nullptr; // of its last transfer
        Tick port_free_at = 0;
        StallLedger ledger;
    };

    Tick next_fetch() const { return std::max(fetch_from_, fetch_bus_->free_at); }
    Bus& bus_for(uint32_t address) { return on_code_bus(address) ? code_bus_ : system_bus_; }

    // When the next data transfer gets the bus, after the fetches that were earlier.
    [[gnu::always_inline]] Tick claim(Bus& bus) {
        prefetch_until(&bus == fetch_bus_ ? beat_ : std::max(beat_, bus.free_at));
        return std::max(beat_, bus.free_at);
    }

    [[gnu::always_inline]] void fetch() {
        const auto address = static_cast<uint32_t>(head_);
        if (TW_UNLIKELY(address - fetch_route_.base >= fetch_route_.size)) {
            fetch_route_ = matrix_.route(master_, address);
        }
        Bus& bus = *fetch_bus_;
        const Tick time = next_fetch();
        if (fetch_route_.path != nullptr) {
            request(bus, *fetch_route_.path, time, address, secure_);
        } else {
            bus.free_at = time + cycle_;
        }
        fetched_[address / 4 % kRing] = bus.free_at + cycle_;
        head_ += 4;
    }

    [[gnu::always_inline]] Tick request(Bus& bus, Path& path, Tick time, uint32_t address,
                                        bool secure) {
        auto outcome = CodeCache::Outcome::Bypass;
        if (&bus == &code_bus_) {
            outcome = cache_.read(address, secure, handler_mode_);
            if (TW_UNLIKELY(log_ != nullptr) && cache_.enabled) {
                log_->lookups.push_back({cache_.tags().tag_of(address, secure), outcome});
            }
            if (outcome == CodeCache::Outcome::Hit && cache_is_local_) {
                return bus.free_at = time + cycle_;
            }
        }
        return request_beyond_core(bus, path, time, address, outcome);
    }

    Tick request_beyond_core(Bus& bus, Path& path, Tick time, uint32_t address,
                             std::optional<CodeCache::Outcome> read);
    void arbitrate(Path& path, Tick time, bool writes_code_bus);
    void branch_to(uint32_t target);
    void start_fetching(uint32_t target, Tick time);

    Tick now_ = 0;
    Tick beat_ = 0;
    Tick issued_ = 0; // or, if later, when a beat began or the pipeline was flushed
    Tick cycle_;
    Passage* log_ = nullptr;
    uint64_t late_results_ = 0;
    uint32_t next_pc_ = kNoPc;
    int redirect_delay_ = 0;
    bool timed_;
    bool pairable_ = false;
    bool flags_written_ = false;
    bool secure_ = true;
    bool handler_mode_ = false;
    bool cache_is_local_;

    uint64_t head_ = 0;      // the next word to fetch; wide, so that it cannot wrap
    uint64_t fetch_end_ = 0; // the buffer has no room for this word
    Tick fetch_from_ = 0;
    unsigned lookahead_;
    std::array<Tick, kRing> fetched_{}; // when each word's instructions can issue
    Bus* fetch_bus_ = &code_bus_;
    Matrix::Route fetch_route_;
    Bus code_bus_;
    Bus system_bus_;

    Tick last_request_ = 0;
    // Of its waits for a port. A stack push can follow one for the vector, and yet be earlier.
    Tick furthest_ = 0;
    Tick fpu_free_at_ = 0;
    Timing timing_;
    const Clock& clock_;
    Matrix& matrix_;
    unsigned master_;
    CodeCache& cache_;
    Path cache_path_;
    Lockstep::Runner& runner_;
};

} // namespace twoworlds::m33
