// The fetcher gathers one frame from memory while the sender has the one before it on the wire. So,
// as in the silicon, a ring needs a used descriptor at its end, or its frames go out twice.
#include "devices/cadence_gem.h"

namespace twoworlds {

namespace {

// In a descriptor's second word.
constexpr uint32_t kGemTxUsed = bit(31);
constexpr uint32_t kGemTxWrap = bit(30);
constexpr uint32_t kGemTxOwnCheckSequence = bit(16);
constexpr uint32_t kGemTxLast = bit(15);

} // namespace

void CadenceGem::start_transmitter() {
    if (!transmit_clock_fits()) {
        report_unmodelled();
    }
    transmitter_.halting = false;
    transmitter_.restarted = true;
    if (!std::exchange(transmitter_.going, true) && !transmitter_.waiting) {
        fetch_descriptor();
    }
}

void CadenceGem::stop_transmitter() {
    fetcher_.cancel();
    sender_.cancel();
    transmitter_ = {};
    tx_ring_.current = tx_ring_.base;
}

// A cycle carries a byte at a gigabit, and half of one below. A crystal's error is forgiven.
bool CadenceGem::transmit_clock_fits() const {
    const Tick wanted = (megabits() == 1000 ? 8 : 4) * kMicrosecond / megabits();
    const Tick period = transmit_clock_.period();
    return std::max(period, wanted) - std::min(period, wanted) <= wanted / 1000;
}

void CadenceGem::fetch_descriptor() {
    if (transmitter_.halting && !transmitter_.gathering) {
        transmitter_.going = false;
        return;
    }
    transmitter_.restarted = false;
    fetcher_.read_descriptor(tx_ring_.current, [this] {
        if ((fetcher_.word(1) & kGemTxUsed) == 0) {
            gather(fetcher_.word(0), fetcher_.word(1));
        } else if (transmitter_.restarted) { // what was read may be out of date
            fetch_descriptor();
        } else if (transmitter_.gathering) {
            fail_to_send(false);
        } else {
            transmitter_.going = false;
            tx_status_.value |= bit(0);
            raise(NothingToSend);
        }
    });
}

void CadenceGem::gather(uint32_t buffer, uint32_t control) {
    if (!transmitter_.gathering) {
        transmitter_.gathering = {tx_ring_.current, control, {}};
    }
    Bytes& frame = transmitter_.gathering->bytes;
    const size_t length = field(control, 13, 0);
    if (frame.size() + length > kPacketBuffer >> (1 - field(dma_cfg_, 10, 10))) {
        fail_to_send(false);
        return;
    }
    fetcher_.read(buffer, length, burst(), [this, control, &frame] {
        frame.insert(frame.end(), fetcher_.data().begin(), fetcher_.data().end());
        tx_ring_.advance((control & kGemTxWrap) != 0);
        if ((control & kGemTxLast) == 0) {
            fetch_descriptor();
            return;
        }
        transmitter_.waiting = std::exchange(transmitter_.gathering, std::nullopt);
        send_waiting();
    });
}

void CadenceGem::send_waiting() {
    if (!transmitter_.waiting || sender_.busy()) {
        return;
    }
    Outgoing frame = std::move(*transmitter_.waiting);
    transmitter_.waiting.reset();
    bool intact = true;
    if ((frame.control & kGemTxOwnCheckSequence) != 0) {
        intact = ethernet::strip_check_sequence(frame.bytes);
    } else {
        ethernet::pad(frame.bytes);
        if (auto packet = ethernet::Packet::in(frame.bytes); packet && has_bit(dma_cfg_, 11)) {
            if (packet->protocol == ethernet::Icmp) {
                packet->protocol.reset();
            }
            packet->write_checksums(frame.bytes);
        }
    }
    const Tick end = put_on_wire(frame.bytes, intact);
    sender_.wait_until(end, [this, intact, frame = std::move(frame)] {
        statistics_.count(gem::Statistics::Direction::Sent, frame.bytes);
        if (looped_back() && intact) {
            receive(frame.bytes);
        }
        sender_.write_words(frame.descriptor + 4, {frame.control | kGemTxUsed}, [this] {
            tx_status_.value |= bit(5);
            raise(Sent);
            send_waiting();
        });
    });
    if (transmitter_.going) {
        fetch_descriptor();
    }
}

// Returns when the frame has left. It takes its time even if nobody can make sense of it, as when
// it runs into one that was on the wire before the transmitter was last stopped.
Tick CadenceGem::put_on_wire(Bytes frame, bool intact) {
    const bool linked = !looped_back() && phy_.speed() == megabits() && transmit_clock_fits();
    if (intact && linked && cable_->outward.idle()) {
        return cable_->outward.send(std::move(frame));
    }
    return kernel_time() + ethernet::time_on_wire(frame, megabits());
}

// The next start tries the unfinished frame again.
void CadenceGem::fail_to_send(bool bus_error) {
    fetcher_.cancel();
    if (const auto frame = std::exchange(transmitter_.gathering, std::nullopt)) {
        tx_ring_.current = frame->descriptor;
        tx_status_.value |= bit(4);
        raise(SendFailed);
    }
    transmitter_.going = false;
    tx_status_.value |= bit_if(bus_error, 8);
    raise(bus_error ? BusError : 0);
    send_waiting();
}

} // namespace twoworlds
