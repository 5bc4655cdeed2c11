#pragma once

#include <deque>

#include "devices/pl330_bus.h"

namespace twoworlds::pl330 {

// The read queue, the write queue, and the MFIFO between them. Loads and stores only join a queue,
// so a thread runs ahead of its data until a queue or the MFIFO is full.
class Mover {
  public:
    static constexpr unsigned kBusBytes = 8;

    struct Burst {
        // Of one side of the thread's CCR. An unaligned address shortens the first beat, or every
        // beat if it is fixed.
        Burst(const Thread& thread, Bus::Kind kind, bool single);

        unsigned channel;
        Control control;
        Bus::Access access;
        uint32_t address;
        unsigned length;
        unsigned swap;
        bool zeros = false;           // a store that takes nothing from the MFIFO
        std::optional<unsigned> line; // to acknowledge when it is done
        Acknowledgement acknowledgement;
        std::array<uint8_t, 16 * kBusBytes> data{};
        Bus::Answer answer;
    };

    enum class Admission : uint8_t { Queued, QueueFull, NoRoom, NoData };

    Mover(State& state, Bus& bus, const Clock& clock, const Acknowledge& acknowledge)
        : state_(state), bus_(bus), clock_(clock), acknowledge_(acknowledge) {}

    void reset() { work_ = {}; }

    Admission load(const Burst& burst);
    Admission store(const Burst& burst);
    // A channel that has loaded keeps the others from loading until it stores, waits or ends. So
    // they cannot each fill a part of the MFIFO, and all lack the rest.
    void release_load_lock(unsigned channel);
    // Drops what the thread has in the queues and the MFIFO. Bursts on the bus run to their end.
    void discard(unsigned thread);
    void abort(Thread& thread, uint32_t fault);

    bool reading(unsigned channel) const { return work_.reads.unfinished[channel] != 0; }
    bool writing(unsigned channel) const { return work_.writes.unfinished[channel] != 0; }
    bool idle() const { return work_.reads.idle() && work_.writes.idle(); }

    // Takes the answers that are due, and starts at most one burst each way.
    void advance();
    Tick next_due() const;

  private:
    static constexpr unsigned kFifoBytes = 128 * kBusBytes;
    static constexpr unsigned kQueueDepth = 16;
    static constexpr unsigned kInFlight = 8;

    struct Direction {
        bool idle() const { return queued.empty() && in_flight.empty(); }

        std::deque<Burst> queued;
        std::deque<Burst> in_flight;
        std::array<unsigned, kChannels + 1> unfinished{};
        Tick free_at = 0; // the data wires carry one beat in each cycle
    };

    // One thread's part of the MFIFO.
    struct Share {
        std::deque<uint8_t> arrived;
        unsigned reserved = 0;  // from a load's execution until the store's burst starts
        unsigned unclaimed = 0; // from a load's execution until the store's
    };

    struct Work {
        Direction reads;
        Direction writes;
        std::array<Share, kChannels + 1> shares;
        std::optional<unsigned> load_lock;
    };

    bool can_start(const Direction& direction) const;
    void start(Direction& direction);
    void take_from_fifo(Burst& burst);
    void finish(Direction& direction);

    State& state_;
    Bus& bus_;
    const Clock& clock_;
    const Acknowledge& acknowledge_;
    Work work_;
};

} // namespace twoworlds::pl330
