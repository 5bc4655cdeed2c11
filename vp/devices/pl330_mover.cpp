#include "devices/pl330_mover.h"

namespace twoworlds::pl330 {

Mover::Burst::Burst(const Thread& thread, Bus::Kind kind, bool single)
    : channel(thread.id), control(kind == Bus::Kind::Read ? Control::source(thread.ccr)
                                                          : Control::destination(thread.ccr)),
      // The CCR may be left over from a time when the channel was Secure.
      access{kind, thread.id, thread.pc, thread.secure && control.secure, control.privileged},
      address(kind == Bus::Kind::Read ? thread.sar : thread.dar), swap(swap_bytes(thread.ccr)),
      acknowledgement(single ? Acknowledgement::Single : Acknowledgement::Burst) {
    if (single) {
        control.beats = 1;
    }
    const unsigned skipped = address % control.beat_bytes;
    length = control.beats * control.beat_bytes - skipped * (control.increment ? 1 : control.beats);
}

Mover::Admission Mover::load(const Burst& burst) {
    if (work_.reads.queued.size() == kQueueDepth) {
        return Admission::QueueFull;
    }
    unsigned needed = burst.length;
    for (const Share& share : work_.shares) {
        needed += share.reserved;
    }
    if (needed > kFifoBytes || work_.load_lock.value_or(burst.channel) != burst.channel) {
        return Admission::NoRoom;
    }
    work_.load_lock = burst.channel;
    work_.shares[burst.channel].reserved += burst.length;
    work_.shares[burst.channel].unclaimed += burst.length;
    work_.reads.queued.push_back(burst);
    ++work_.reads.unfinished[burst.channel];
    return Admission::Queued;
}

Mover::Admission Mover::store(const Burst& burst) {
    Share& share = work_.shares[burst.channel];
    const unsigned needed = burst.zeros ? 0 : burst.length;
    if (needed > share.unclaimed) {
        return Admission::NoData;
    }
    if (work_.writes.queued.size() == kQueueDepth) {
        return Admission::QueueFull;
    }
    release_load_lock(burst.channel);
    share.unclaimed -= needed;
    work_.writes.queued.push_back(burst);
    ++work_.writes.unfinished[burst.channel];
    return Admission::Queued;
}

void Mover::release_load_lock(unsigned channel) {
    if (work_.load_lock == channel) {
        work_.load_lock.reset();
    }
}

void Mover::discard(unsigned thread) {
    for (Direction* direction : {&work_.reads, &work_.writes}) {
        std::deque<Burst>& queued = direction->queued;
        const auto dropped = std::remove_if(queued.begin(), queued.end(), [&](const Burst& burst) {
            return burst.channel == thread;
        });
        direction->unfinished[thread] -= queued.end() - dropped;
        queued.erase(dropped, queued.end());
    }
    work_.shares[thread] = {};
    release_load_lock(thread);
}

void Mover::abort(Thread& thread, uint32_t fault) {
    thread.fault |= fault;
    thread.status = Status::FaultCompleting;
    discard(thread.id);
}

void Mover::advance() {
    for (Direction* direction : {&work_.reads, &work_.writes}) {
        while (!direction->in_flight.empty() &&
               direction->in_flight.front().answer.done <= kernel_time()) {
            finish(*direction);
        }
        if (can_start(*direction) && direction->free_at <= kernel_time()) {
            start(*direction);
        }
    }
}

Tick Mover::next_due() const {
    Tick due = kNever;
    for (const Direction* direction : {&work_.reads, &work_.writes}) {
        if (!direction->in_flight.empty()) {
            due = std::min(due, direction->in_flight.front().answer.done);
        }
        if (can_start(*direction)) {
            due = std::min(due, direction->free_at);
        }
    }
    return due;
}

bool Mover::can_start(const Direction& direction) const {
    if (direction.queued.empty() || direction.in_flight.size() == kInFlight) {
        return false;
    }
    const Burst& burst = direction.queued.front();
    return burst.access.kind == Bus::Kind::Read || burst.zeros ||
           work_.shares[burst.channel].arrived.size() >= burst.length;
}

void Mover::start(Direction& direction) {
    Burst& burst = direction.in_flight.emplace_back(direction.queued.front());
    direction.queued.pop_front();
    if (burst.access.kind == Bus::Kind::Write && !burst.zeros) {
        take_from_fifo(burst);
    }
    direction.free_at = kernel_time() + burst.control.beats * clock_.period();
    burst.answer.done = direction.free_at;
    const unsigned piece = burst.length / (burst.control.increment ? 1 : burst.control.beats);
    for (unsigned moved = 0; moved < burst.length; moved += piece) {
        bus_.move(burst.access, burst.address, &burst.data[moved], piece, burst.answer);
    }
}

void Mover::take_from_fifo(Burst& burst) {
    Share& share = work_.shares[burst.channel];
    const auto end = share.arrived.begin() + burst.length;
    std::copy(share.arrived.begin(), end, burst.data.begin());
    share.arrived.erase(share.arrived.begin(), end);
    share.reserved -= burst.length;
    for (unsigned first = 0; burst.swap > 1 && first + burst.swap <= burst.length;
         first += burst.swap) {
        std::reverse(burst.data.begin() + first, burst.data.begin() + first + burst.swap);
    }
}

void Mover::finish(Direction& direction) {
    const Burst burst = direction.in_flight.front();
    direction.in_flight.pop_front();
    --direction.unfinished[burst.channel];
    Thread& thread = state_.threads[burst.channel];
    if (!thread.running()) {
        return;
    }
    const bool read = burst.access.kind == Bus::Kind::Read;
    if (burst.answer.failed) {
        abort(thread, read ? ReadError : WriteError);
        return;
    }
    if (read) {
        std::deque<uint8_t>& arrived = work_.shares[burst.channel].arrived;
        arrived.insert(arrived.end(), burst.data.begin(), burst.data.begin() + burst.length);
    }
    if (burst.line && acknowledge_) {
        acknowledge_(*burst.line, burst.acknowledgement);
    }
}

} // namespace twoworlds::pl330
