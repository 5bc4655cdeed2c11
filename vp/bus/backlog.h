// Arbitration among masters that have several transfers in flight, and so cannot stand and wait for
// their turn: each is told at once when its transfer will end. One that is overtaken has been told
// too early a time, so its master owes the difference, and pays it with its next transfer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <map>
#include <utility>

#include "base/clock.h"

namespace twoworlds {

// The transfers that a port has accepted, in the order in which it will carry them.
class Backlog {
  public:
    struct Booking {
        Tick start;
        Tick end;
        unsigned master;
    };

    struct Debt {
        Tick delay = 0;
        unsigned culprit = 0;
    };

    bool empty() const { return bookings_.empty(); }
    const Booking& last() const { return bookings_.back(); }
    const Booking& before(size_t place) const { return bookings_[place - 1]; }

    // Where a request goes: after the transfer that is under way, and after its master's own.
    size_t place_for(unsigned master, Tick request, bool by_priority) {
        while (bookings_.size() > kDeepest ||
               (bookings_.size() > 1 && bookings_[1].start < request)) {
            bookings_.pop_front();
        }
        size_t place = bookings_.size();
        while (place > 1 &&
               (by_priority ? before(place).master > master : before(place).master != master)) {
            --place;
        }
        return by_priority || empty() ? place : after_one_round(place);
    }

    void insert(size_t place, const Booking& booking) {
        bookings_.insert(bookings_.begin() + static_cast<ptrdiff_t>(place), booking);
        std::map<unsigned, Tick> delays; // of each master's first that has to move
        for (size_t n = place + 1; n < bookings_.size() && bookings_[n].start < before(n).end;
             ++n) {
            Booking& moved = bookings_[n];
            const Tick delay = before(n).end - moved.start;
            moved.start += delay;
            moved.end += delay;
            delays.emplace(moved.master, delay);
        }
        for (const auto& [master, delay] : delays) {
            debts_[master] = {debts_[master].delay + delay, booking.master};
        }
    }

    Debt collect(unsigned master) { return std::exchange(debts_[master], {}); }

  private:
    // No transfer goes ahead of more than this many.
    static constexpr size_t kDeepest = 64;

    // Up to where a master would have its second turn since the one before `first`.
    size_t after_one_round(size_t first) const {
        unsigned served = 1U << before(first).master;
        size_t place = first;
        while (place < bookings_.size() && (served >> bookings_[place].master & 1U) == 0) {
            served |= 1U << bookings_[place++].master;
        }
        return place;
    }

    std::deque<Booking> bookings_;
    std::map<unsigned, Debt> debts_; // by master
};

} // namespace twoworlds
