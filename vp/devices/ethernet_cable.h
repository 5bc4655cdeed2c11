#pragma once

#include <deque>
#include <utility>

#include "base/alarm.h"
#include "devices/ethernet_frame.h"

namespace twoworlds::ethernet {

// The time of a frame on a wire, from its preamble to its check sequence.
inline Tick time_on_wire(const Bytes& frame, unsigned megabits) {
    constexpr size_t kPreamble = 8;
    return (kPreamble + frame.size() + kCheckSequence) * 8 * kMicrosecond / megabits;
}

// One direction of a cable. Senders wait until it is idle, which bounds what is in flight.
class Wire {
  public:
    Wire(unsigned megabits, Tick latency) : megabits_(megabits), latency_(latency) {}

    bool idle() const { return kernel_time() >= idle_at_; }
    Tick idle_at() const { return idle_at_; }

    // Returns when the last bit leaves.
    Tick send(Bytes frame) {
        constexpr Tick kGapBits = 96;
        const Tick start = std::max(kernel_time(), idle_at_ + kGapBits * kMicrosecond / megabits_);
        idle_at_ = start + time_on_wire(frame, megabits_);
        in_flight_.emplace_back(idle_at_ + latency_, std::move(frame));
        arrival_.set(in_flight_.front().first);
        return idle_at_;
    }

    // Called as the last bit arrives.
    std::function<void(Bytes)> deliver = [](const Bytes&) {};

  private:
    void arrive() {
        Bytes frame = std::move(in_flight_.front().second);
        in_flight_.pop_front();
        arrival_.set(in_flight_.empty() ? kNever : in_flight_.front().first);
        deliver(std::move(frame));
    }

    unsigned megabits_;
    Tick latency_;
    Tick idle_at_ = 0;
    std::deque<std::pair<Tick, Bytes>> in_flight_;
    Alarm arrival_{[this] { arrive(); }};
};

// A full-duplex link, whose far end knows only one speed.
struct Cable {
    Cable(unsigned megabits, Tick latency)
        : megabits(megabits), outward(megabits, latency), inward(megabits, latency) {}

    const unsigned megabits;
    Wire outward; // from the board
    Wire inward;
};

} // namespace twoworlds::ethernet
