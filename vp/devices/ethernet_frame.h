// What a controller and its peer both need to know of frames, and of the IP packets in them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace twoworlds::ethernet {

// Frames go without their check sequence. One that would fail the check is never delivered.
using Bytes = std::vector<uint8_t>;

constexpr size_t kHeader = 14;
constexpr size_t kShortest = 60;
constexpr size_t kLongest = 1514;
constexpr size_t kCheckSequence = 4;
constexpr uint64_t kBroadcast = 0xFFFF'FFFF'FFFF;

enum Type : uint16_t { Ipv4 = 0x0800, Arp = 0x0806, Vlan = 0x8100, Ipv6 = 0x86DD };
enum Protocol : uint8_t { Icmp = 1, Tcp = 6, Udp = 17 };

// These two are in network order.
uint64_t number_at(const Bytes& bytes, size_t offset, unsigned length);
void put_number(Bytes& bytes, size_t offset, unsigned length, uint64_t value);

void pad(Bytes& frame);
void append_check_sequence(Bytes& frame);
// False if it was wrong.
bool strip_check_sequence(Bytes& frame);

// Where the parts of an IP packet lie in its frame.
struct Packet {
    // Empty unless the frame holds all that the headers promise.
    static std::optional<Packet> in(const Bytes& frame);

    bool header_is_sound(const Bytes& frame) const;
    bool payload_is_sound(const Bytes& frame) const;
    void write_checksums(Bytes& frame) const;

    bool version4;
    size_t header;
    size_t payload;
    size_t end;
    std::optional<Protocol> protocol; // empty for any other, and for a fragment
};

} // namespace twoworlds::ethernet
