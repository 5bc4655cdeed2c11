// The timing of a bus matrix. Cores call it directly for the data that they move by DMI, and the
// router calls the same objects for everyone else's transactions.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "base/clock.h"
#include "bus/backlog.h"

namespace twoworlds {

constexpr unsigned kMaxMasters = 6;
// Only this many, the first, may call arbitrate().
constexpr unsigned kRankedMasters = 4;

// One slave port of the matrix: it carries one transfer at a time, in the order of arrival.
struct Port {
    enum class Arbitration : uint8_t { RoundRobin, FixedPriority };

    std::string name;
    Arbitration arbitration = Arbitration::RoundRobin;
    unsigned handover_cycles = 0;    // to turn from one master to another
    bool held_across_bridge = false; // until the answer has reached a master on another clock

    Tick free_at = 0;
    unsigned owner = 0;
    std::array<Tick, kRankedMasters> requested_at{kNever, kNever, kNever, kNever};
    // With one, transfers that are posted are arbitrated too.
    std::optional<Backlog> backlog = std::nullopt;

    // Round robin: the longer since a master's turn, the lower its rank.
    unsigned rank(unsigned master) const {
        return (master + kRankedMasters - 1 - std::min(owner, kRankedMasters - 1)) % kRankedMasters;
    }

    bool loses_tie(unsigned master, Tick time) const {
        for (unsigned other = master + 1; other < kRankedMasters; ++other) {
            if (requested_at[other] == time && rank(other) < rank(master)) {
                return true;
            }
        }
        return false;
    }
};

// How long a memory or a peripheral bus holds its port for a word.
struct Slave {
    std::string name;
    Port* port = nullptr;
    const Clock* clock = nullptr;
    unsigned word_cycles = 1;
    unsigned seek_cycles = 0; // more, unless the word follows the last (flash) or its row is open
    unsigned latency_cycles = 0; // more, after the port is free for the next transfer
    unsigned words_at_once = 1;  // the width of the data path
    unsigned row_bytes = 0;      // of DRAM, whose banks take rows in turn and keep one open each

    std::array<uint32_t, 8> open_rows{};
    uint32_t next_word = ~0U;
    unsigned last_master = 0;
};

// The way from one master to one slave, with the time that the master has stood still for it.
class Path {
  public:
    // A transfer's phases end at these times, in this order.
    struct Transfer {
        Tick granted;
        Tick resumed; // after seeking back to where the other master interrupted a sequence
        Tick served;
        Tick done; // back across the clock bridge
        unsigned culprit;
    };

    struct Stalls {
        std::array<Tick, kMaxMasters> contention{};
        std::array<Tick, kMaxMasters> broken_sequence{};
        Tick wait_states = 0;
        Tick bridge = 0;
    };

    Path(unsigned master, const Clock& clock, Slave& slave, unsigned bridge_cycles)
        : master_(master), clock_(&clock), slave_(&slave), port_(slave.port),
          bridged_(&clock != slave.clock), bridge_cycles_(bridge_cycles) {}

    const Slave& slave() const { return *slave_; }

    // Waits until every request that goes before this one has been made.
    // `reach` is the master's way to wait for the others; a few added ticks order a cycle's
    // requests.
    template <typename Reach> void arbitrate(Tick request, Reach reach) {
        port_->requested_at[master_] = request;
        reach(request + 1 + master_);
        if (port_->arbitration == Port::Arbitration::FixedPriority) {
            while (port_->free_at > request) {
                request = port_->free_at;
                reach(request + 1 + master_);
            }
        } else if (port_->loses_tie(master_, request)) {
            reach(request + 1 + kRankedMasters + port_->rank(master_));
        }
    }

    // Requests must come in the order of their times. To keep that so, the whole delay of the
    // clock bridge is spent on the way back.
    Transfer transfer(Tick request, uint32_t address, unsigned words = 1) {
        Transfer result{};
        const Tick period = slave_->clock->period();
        result.granted = std::max(request, port_->free_at);
        result.culprit = port_->owner;
        if (port_->owner != master_) {
            result.granted += port_->handover_cycles * period;
            port_->owner = master_;
        }
        result.resumed = result.granted;
        const unsigned beats = words == 1 ? 1 : (words - 1) / slave_->words_at_once + 1;
        result.served = result.granted + Tick{beats} * slave_->word_cycles * period;
        if (slave_->row_bytes != 0) {
            open_row(result, address / slave_->row_bytes, period);
        } else if (slave_->seek_cycles != 0) {
            seek(result, address / 4, words, period);
        }
        result.done = bridged_ ? cross_bridge(result.served) : result.served;
        port_->free_at = port_->held_across_bridge ? result.done : result.served;
        result.done += slave_->latency_cycles * period;
        return result;
    }

    // The same for a master that does not call arbitrate(), since it cannot wait.
    Transfer post(Tick request, uint32_t address, unsigned words) {
        return port_->backlog ? book(*port_->backlog, request, address, words)
                              : transfer(request, address, words);
    }

    Stalls stalls;

  private:
    [[gnu::noinline]] Transfer book(Backlog& backlog, Tick request, uint32_t address,
                                    unsigned words) {
        const auto follow = [this](const Backlog::Booking& booking) {
            port_->free_at = booking.end;
            port_->owner = booking.master;
        };
        const size_t place = backlog.place_for(
            master_, request, port_->arbitration == Port::Arbitration::FixedPriority);
        if (place != 0) {
            follow(backlog.before(place));
        }
        const Tick start = std::max(request, port_->free_at);
        Transfer result = transfer(request, address, words);
        backlog.insert(place, {start, port_->free_at, master_});
        follow(backlog.last());

        const Backlog::Debt debt = backlog.collect(master_);
        if (request + debt.delay > result.granted) {
            const Tick late = request + debt.delay - result.granted;
            result = {result.granted + late, result.resumed + late, result.served + late,
                      result.done + late, debt.culprit};
        }
        return result;
    }

    void open_row(Transfer& transfer, uint32_t row, Tick period) {
        if (std::exchange(slave_->open_rows[row % slave_->open_rows.size()], row) != row) {
            transfer.served += slave_->seek_cycles * period;
        }
    }

    void seek(Transfer& transfer, uint32_t word, unsigned words, Tick period) {
        if (word != slave_->next_word) {
            transfer.served += slave_->seek_cycles * period;
            if (word == next_word_ && slave_->last_master != master_) {
                transfer.resumed += slave_->seek_cycles * period;
                transfer.culprit = slave_->last_master;
            }
        }
        next_word_ = slave_->next_word = word + words;
        slave_->last_master = master_;
    }

    Tick cross_bridge(Tick served) const {
        const Tick period = slave_->clock->period();
        if (period == clock_->period()) {
            return served + bridge_cycles_ * period;
        }
        return clock_->edge_from(served + bridge_cycles_ * std::max(period, clock_->period()));
    }

    unsigned master_;
    const Clock* clock_;
    Slave* slave_;
    Port* port_;
    bool bridged_;
    unsigned bridge_cycles_;
    uint32_t next_word_ = ~0U;
};

} // namespace twoworlds
