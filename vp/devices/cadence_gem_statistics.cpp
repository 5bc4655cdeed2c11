#include "devices/cadence_gem_statistics.h"

namespace twoworlds::gem {

namespace {

// In the order of their offsets. Both directions start with the same thirteen.
// clang-format off
constexpr std::array kCounterNames{
    "octets_tx_bot", "octets_tx_top", "frames_tx", "broadcast_frames_tx", "multi_frames_tx",
    "pause_frames_tx", "frames_64b_tx", "frames_65to127b_tx", "frames_128to255b_tx",
    "frames_256to511b_tx", "frames_512to1023b_tx", "frames_1024to1518b_tx", "frames_gt1518b_tx",
    "tx_under_runs", "single_collisn_frames", "multi_collisn_frames", "excessive_collisns",
    "late_collisns", "deferred_tx_frames", "carrier_sense_errs",
    "octets_rx_bot", "octets_rx_top", "frames_rx", "bdcast_frames_rx", "multi_frames_rx",
    "pause_rx", "frames_64b_rx", "frames_65to127b_rx", "frames_128to255b_rx",
    "frames_256to511b_rx", "frames_512to1023b_rx", "frames_1024to1518b_rx", "frames_gt1518b_rx",
    "undersz_rx", "oversz_rx", "jab_rx", "fcs_errors", "length_field_errors", "rx_symbol_errors",
    "align_errors", "rx_resource_errors", "rx_overrun_errors", "ip_hdr_csum_errors",
    "tcp_csum_errors", "udp_csum_errors"};
// clang-format on

} // namespace

Statistics::Statistics(Peripheral* owner) {
    for (const char* name : kCounterNames) {
        auto& counter = counters_.emplace_back(owner, name, 0x100 + 4 * counters_.size(), 0,
                                               Peripheral::kReadOnly);
        counter.after_read = [&counter] { counter.value = 0; };
    }
}

void Statistics::count(Direction direction, const ethernet::Bytes& frame) {
    const auto first = static_cast<uint32_t>(direction);
    const size_t length = frame.size() + ethernet::kCheckSequence;
    if (__builtin_add_overflow(at(first), length, &at(first))) {
        increment(first + 0x4, 16);
    }
    increment(first + 0x8);
    if (length >= ethernet::kHeader && has_bit(frame[0], 0)) {
        increment(first + (ethernet::number_at(frame, 0, 6) == ethernet::kBroadcast ? 0xC : 0x10));
    }
    uint32_t by_length = first + 0x18;
    for (const size_t longest : {64, 127, 255, 511, 1023, 1518}) {
        by_length += length > longest ? 4 : 0;
    }
    increment(by_length);
}

void Statistics::count(Error error) {
    const unsigned bits = error >= Error::IpChecksum ? 8 : 10;
    increment(static_cast<uint32_t>(error), error == Error::NoBuffer ? 18 : bits);
}

void Statistics::clear() {
    for (Peripheral::Register& counter : counters_) {
        counter.value = 0;
    }
}

void Statistics::increment(uint32_t offset, unsigned bits) {
    at(offset) += at(offset) < field(~0U, bits - 1, 0) ? 1 : 0;
}

} // namespace twoworlds::gem
