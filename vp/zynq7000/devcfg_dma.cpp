// devcfg's DMA engine. Each step moves one burst, so a command of any length costs the host a
// bounded amount for each unit of simulated time.
#include "zynq7000/devcfg.h"

namespace twoworlds::zynq7000 {

std::pair<uint32_t, uint32_t> Devcfg::Stream::take(uint32_t most_words) {
    constexpr uint32_t kBurstWords = 32; // aligned, so that none straddles two targets
    const uint32_t first = address;
    const uint32_t count =
        std::min({words, most_words, advances ? kBurstWords - address / 4 % kBurstWords : 1});
    words -= count;
    address += advances ? 4 * count : 0;
    return {first, count};
}

void Devcfg::enqueue() {
    // An address of all ones stands for the FPGA, whatever the length beside it.
    const auto stream = [](uint32_t address, uint32_t words, bool fixed) {
        return Stream{address & ~3U, address == ~0U ? 0 : words, !fixed};
    };
    const Command command{stream(source_, source_length_, has_bit(config_, 5)),
                          stream(destination_, destination_length_, has_bit(config_, 4)),
                          has_bit(misc_, 4), source_ & ~3U};
    const bool port_open = has_bit(control_, PCAP_MODE) && has_bit(control_, PCAP_PR);
    if (queue_.size() == kQueueDepth) {
        raise(QUEUE_OVERFLOW);
    } else if (command.loopback ? command.source.words != command.destination.words : !port_open) {
        raise(COMMAND_ERROR);
    } else {
        queue_.push_back(command);
    }
}

void Devcfg::step() {
    Command& command = queue_.front();
    if (command.source.words != 0) {
        send(command);
    } else if (command.destination.words != 0) {
        receive(command);
    } else {
        finish();
    }
}

void Devcfg::send(Command& command) {
    // A copy's two sides may be aligned differently; a burst suits both.
    const uint32_t most = command.loopback ? Stream(command.destination).take(~0U).second : ~0U;
    const auto [address, count] = command.source.take(most);
    const unsigned word_cycles = has_bit(control_, QUARTER_RATE) ? 8 : 2;
    port_free_at_ = clock_.cycles_at(kernel_time()) + count * word_cycles;
    Words data(count);
    if (!transfer(tlm::TLM_READ_COMMAND, address, data)) {
        return;
    }
    if (command.loopback) {
        transfer(tlm::TLM_WRITE_COMMAND, command.destination.take(count).first, data);
    } else if (has_bit(control_, PROG_B)) {
        for (const uint32_t word : data) {
            if (const auto complaint = fpga_.accept(word, key())) {
                raise(HMAC_ERROR);
                lock_down("devcfg cannot decrypt the data at " + hex_text(command.origin) + ": " +
                          *complaint);
                return;
            }
        }
    }
}

void Devcfg::receive(Command& command) {
    if (fpga_.output.size() < command.delivered + command.destination.words) {
        abandon(LENGTH_ERROR);
        return;
    }
    const auto [address, count] = command.destination.take(~0U);
    const auto first = fpga_.output.begin() + command.delivered;
    Words data(first, first + count);
    command.delivered += count;
    transfer(tlm::TLM_WRITE_COMMAND, address, data);
}

// A write can reach any register, these included, so the command may be gone afterwards.
bool Devcfg::transfer(tlm::tlm_command direction, uint32_t address, Words& data) {
    Sideband sideband;
    sideband.master = kMaster;
    Transaction transaction(direction, address, data.data(), 4 * data.size(), sideband);
    sc_core::sc_time delay;
    dma->b_transport(transaction.payload, delay);
    bus_free_at_ = std::max(bus_free_at_, kernel_time() + Tick{delay.value()});
    if (transaction.payload.is_response_error()) {
        abandon(direction == tlm::TLM_READ_COMMAND ? READ_ERROR : WRITE_ERROR);
    }
    return transaction.payload.is_response_ok();
}

void Devcfg::finish() {
    if (queue_.front().delivered != 0) {
        fpga_.output = Words();
    }
    queue_.pop_front();
    raise(DMA_DONE);
    raise(DMA_AND_PCAP_DONE);
    done_count_ = std::min(done_count_ + 1, 3U);
}

void Devcfg::abandon(Interrupt error) {
    raise(error);
    queue_.clear();
    fpga_.output = Words();
}

} // namespace twoworlds::zynq7000
