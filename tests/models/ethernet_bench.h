#pragma once

#include <numeric>

#include "bench.h"
#include "devices/ethernet_cable.h"

namespace twoworlds::ethernet {

constexpr uint64_t kBoardStation = 0x0200'0000'0002;
constexpr uint64_t kPeerStation = 0x0200'C000'0201;
constexpr uint32_t kBoardAddress = 0xC000'0202;
constexpr uint32_t kPeerAddress = 0xC000'0201;

inline void run_for(Tick time) {
    sc_core::sc_start(to_sc_time(time));
    settle();
}

// Bytes that count up, behind a header.
inline Bytes frame_to(uint64_t destination, size_t length = kShortest, uint16_t type = 0x88B5) {
    Bytes frame(length);
    std::iota(frame.begin(), frame.end(), 0);
    put_number(frame, 0, 6, destination);
    put_number(frame, 6, 6, kBoardStation);
    put_number(frame, 12, 2, type);
    return frame;
}

// From the board to the peer, with no checksums yet.
inline Bytes raw_packet(Protocol protocol, const Bytes& payload) {
    Bytes frame = frame_to(kPeerStation, kHeader + 20, Ipv4);
    put_number(frame, 14, 4, 0x4500'0000 + 20 + payload.size());
    put_number(frame, 18, 8, (uint64_t{0x4000} | protocol) << 16);
    put_number(frame, 26, 8, uint64_t{kBoardAddress} << 32 | kPeerAddress);
    frame.insert(frame.end(), payload.begin(), payload.end());
    pad(frame);
    return frame;
}

inline Bytes sealed(Bytes frame) {
    Packet::in(frame).value().write_checksums(frame); // NOLINT(bugprone-unchecked-optional-access)
    return frame;
}

// From port 1000 to the echo port.
inline Bytes datagram() { return raw_packet(Udp, {0x03, 0xE8, 0, 7, 0, 11, 0, 0, 'a', 'b', 'c'}); }

} // namespace twoworlds::ethernet
