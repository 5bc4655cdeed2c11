#include "devices/ethernet_frame.h"

#include <algorithm>
#include <boost/crc.hpp>

namespace twoworlds::ethernet {

namespace {

constexpr size_t kIpv4Header = 20;
constexpr size_t kIpv6Header = 40;

// The Internet checksum. It is zero for data that includes a right one.
uint16_t checksum(const Bytes& bytes, size_t first, size_t end, uint32_t sum = 0) {
    for (; first + 1 < end; first += 2) {
        sum += bytes[first] << 8 | bytes[first + 1];
    }
    sum += first < end ? bytes[first] << 8 : 0;
    while (sum > 0xFFFF) {
        sum = (sum & 0xFFFF) + (sum >> 16);
    }
    return ~sum;
}

uint16_t payload_checksum(const Packet& packet, Protocol protocol, const Bytes& frame) {
    uint32_t pseudo_header = 0;
    if (protocol != Icmp) {
        const size_t addresses = packet.header + (packet.version4 ? 12 : 8);
        const size_t end = packet.header + (packet.version4 ? kIpv4Header : kIpv6Header);
        pseudo_header =
            0xFFFF - checksum(frame, addresses, end, protocol + packet.end - packet.payload);
    }
    return checksum(frame, packet.payload, packet.end, pseudo_header);
}

size_t checksum_offset(Protocol protocol) {
    if (protocol == Icmp) {
        return 2;
    }
    return protocol == Tcp ? 16 : 6;
}

std::optional<Protocol> known_protocol(uint8_t number, size_t length) {
    const bool known = number == Icmp || number == Tcp || number == Udp;
    return known && length >= (number == Tcp ? 20 : 8) ? std::optional(Protocol{number})
                                                       : std::nullopt;
}

} // namespace

uint64_t number_at(const Bytes& bytes, size_t offset, unsigned length) {
    uint64_t value = 0;
    for (unsigned n = 0; n < length; ++n) {
        value = value << 8 | bytes.at(offset + n);
    }
    return value;
}

void put_number(Bytes& bytes, size_t offset, unsigned length, uint64_t value) {
    for (; length > 0; value >>= 8) {
        bytes.at(offset + --length) = value;
    }
}

void pad(Bytes& frame) { frame.resize(std::max(frame.size(), kShortest)); }

void append_check_sequence(Bytes& frame) {
    boost::crc_32_type crc;
    crc.process_bytes(frame.data(), frame.size());
    for (unsigned n = 0; n < kCheckSequence; ++n) {
        frame.push_back(crc.checksum() >> 8 * n);
    }
}

bool strip_check_sequence(Bytes& frame) {
    constexpr uint32_t kResidue = 0x2144'DF1C; // of any data that ends in its own CRC
    boost::crc_32_type crc;
    crc.process_bytes(frame.data(), frame.size());
    frame.resize(frame.size() - std::min(frame.size(), kCheckSequence));
    return crc.checksum() == kResidue;
}

std::optional<Packet> Packet::in(const Bytes& frame) {
    if (frame.size() < kHeader + 4 + kIpv4Header) {
        return std::nullopt;
    }
    const size_t header = kHeader + (number_at(frame, 12, 2) == Vlan ? 4 : 0);
    const uint64_t type = number_at(frame, header - 2, 2);
    const unsigned version = frame[header] >> 4;
    if (type == Ipv4 && version == 4) {
        const size_t payload = header + 4 * (frame[header] & 0xF);
        const size_t end = header + number_at(frame, header + 2, 2);
        const bool fragment = (number_at(frame, header + 6, 2) & 0x3FFF) != 0;
        if (header + kIpv4Header <= payload && payload <= end && end <= frame.size()) {
            return Packet{true, header, payload, end,
                          known_protocol(frame[header + 9], fragment ? 0 : end - payload)};
        }
    } else if (type == Ipv6 && version == 6) {
        const size_t payload = header + kIpv6Header;
        const size_t end = payload + number_at(frame, header + 4, 2);
        if (end <= frame.size()) {
            return Packet{false, header, payload, end,
                          known_protocol(frame[header + 6], end - payload)};
        }
    }
    return std::nullopt;
}

bool Packet::header_is_sound(const Bytes& frame) const {
    return !version4 || checksum(frame, header, payload) == 0;
}

bool Packet::payload_is_sound(const Bytes& frame) const {
    const bool omitted =
        protocol == Udp && number_at(frame, payload + checksum_offset(Udp), 2) == 0;
    return !protocol || omitted || payload_checksum(*this, *protocol, frame) == 0;
}

void Packet::write_checksums(Bytes& frame) const {
    if (version4) {
        put_number(frame, header + 10, 2, 0);
        put_number(frame, header + 10, 2, checksum(frame, header, payload));
    }
    if (protocol) {
        const size_t place = payload + checksum_offset(*protocol);
        put_number(frame, place, 2, 0);
        const uint16_t sum = payload_checksum(*this, *protocol, frame);
        put_number(frame, place, 2, sum == 0 && protocol == Udp ? 0xFFFF : sum);
    }
}

} // namespace twoworlds::ethernet
