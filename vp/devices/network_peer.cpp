#include "devices/network_peer.h"

namespace twoworlds::ethernet {

namespace {

constexpr uint16_t kEchoPort = 7;
constexpr uint16_t kHttpPort = 80;
constexpr uint64_t kArpRequest = 0x0001'0800'0604'0001; // for IPv4 over Ethernet
constexpr size_t kIpHeader = 20;
constexpr size_t kTcpHeader = 20;
constexpr uint16_t kLongestSegmentOption = 0x0204;
constexpr Tick kLeastTimeout = kSecond / 5; // longer than clients delay their acknowledgements

std::optional<Segment> parse_segment(const Bytes& bytes) {
    const size_t header = 4 * (bytes[12] >> 4);
    if (header < kTcpHeader || header > bytes.size()) {
        return std::nullopt;
    }
    Segment segment;
    segment.sequence = number_at(bytes, 4, 4);
    segment.acknowledged = number_at(bytes, 8, 4);
    segment.flags = bytes[13];
    segment.window = number_at(bytes, 14, 2);
    segment.data.assign(bytes.begin() + header, bytes.end());
    for (size_t option = kTcpHeader; option + 4 <= header && bytes[option] != 0;) {
        if (number_at(bytes, option, 2) == kLongestSegmentOption) {
            segment.longest = number_at(bytes, option + 2, 2);
        }
        option += bytes[option] == 1 ? 1 : std::max<size_t>(bytes[option + 1], 2);
    }
    return segment;
}

Segment refusal_of(const Segment& segment) {
    Segment refusal;
    refusal.sequence = segment.has(Segment::Ack) ? segment.acknowledged : 0;
    refusal.acknowledged = segment.sequence + segment.data.size() +
                           (segment.has(Segment::Syn) ? 1 : 0) +
                           (segment.has(Segment::Fin) ? 1 : 0);
    refusal.flags = Segment::Reset | Segment::Ack;
    return refusal;
}

} // namespace

Peer::Peer(const sc_core::sc_module_name& name, const Settings& settings)
    : sc_module(name), cable(settings.megabits, settings.latency), settings_(settings) {
    cable.outward.deliver = [this](const Bytes& frame) {
        receive(frame);
        transmit();
    };
}

void Peer::receive(const Bytes& frame) {
    if (frame.size() < kShortest || frame.size() > kLongest) {
        return;
    }
    const uint64_t destination = number_at(frame, 0, 6);
    const uint64_t type = number_at(frame, 12, 2);
    if (destination != station() && destination != kBroadcast) {
        return;
    }
    if (type == Arp) {
        answer_arp(frame);
        return;
    }
    const auto packet = type == Ipv4 ? Packet::in(frame) : std::nullopt;
    if (packet && packet->protocol && number_at(frame, kHeader + 16, 4) == settings_.address &&
        packet->header_is_sound(frame) && packet->payload_is_sound(frame)) {
        const Client client{number_at(frame, 6, 6),
                            static_cast<uint32_t>(number_at(frame, kHeader + 12, 4)),
                            static_cast<uint16_t>(number_at(frame, packet->payload, 2))};
        answer_ip(client, *packet->protocol,
                  Bytes(frame.begin() + packet->payload, frame.begin() + packet->end));
    }
}

void Peer::answer_arp(const Bytes& frame) {
    if (number_at(frame, kHeader, 8) != kArpRequest ||
        number_at(frame, kHeader + 24, 4) != settings_.address) {
        return;
    }
    Bytes answer = frame_for(number_at(frame, kHeader + 8, 6), Arp, 28);
    put_number(answer, kHeader, 8, kArpRequest + 1);
    put_number(answer, kHeader + 8, 6, station());
    put_number(answer, kHeader + 14, 4, settings_.address);
    std::copy_n(&frame[kHeader + 8], 10, &answer[kHeader + 18]);
    reply(std::move(answer));
}

void Peer::answer_ip(const Client& client, Protocol protocol, Bytes payload) {
    constexpr uint8_t kEchoRequest = 8, kEchoReply = 0;
    const uint16_t port = number_at(payload, 2, 2);
    if (protocol == Icmp && payload[0] == kEchoRequest) {
        payload[0] = kEchoReply;
        reply(packet_for(client, Icmp, payload));
    } else if (protocol == Udp && port == kEchoPort) {
        std::swap_ranges(&payload[0], &payload[2], &payload[2]);
        reply(packet_for(client, Udp, payload));
    } else if (const auto segment = protocol == Tcp ? parse_segment(payload) : std::nullopt) {
        answer_tcp(client, port, *segment);
    }
}

void Peer::answer_tcp(const Client& client, uint16_t port, const Segment& segment) {
    const auto same = [&](const Connection& other) {
        return port == kHttpPort && other.client.address == client.address &&
               other.client.port == client.port;
    };
    const auto known = std::find_if(connections_.begin(), connections_.end(), same);
    const bool opens =
        segment.has(Segment::Syn) && !segment.has(Segment::Ack) && !segment.has(Segment::Reset);
    if (opens && port == kHttpPort) {
        connections_.remove_if(same);
        if (connections_.size() == kMostConnections) {
            connections_.erase(std::min_element(
                connections_.begin(), connections_.end(),
                [](const Connection& a, const Connection& b) { return a.heard < b.heard; }));
        }
        // The first number follows from the client's, so a repeated SYN gets the same answer.
        const HttpConnection server(segment, ~segment.sequence, settings_.seed,
                                    kLeastTimeout + 2 * settings_.latency);
        connections_.push_back({client, server, kernel_time()});
    } else if (known != connections_.end()) {
        known->heard = kernel_time();
        known->server.receive(segment);
    } else if (!segment.has(Segment::Reset)) {
        reply(segment_for(client, port, refusal_of(segment)));
    }
}

Bytes Peer::frame_for(uint64_t destination, Type type, size_t length) const {
    Bytes frame(kHeader + length);
    put_number(frame, 0, 6, destination);
    put_number(frame, 6, 6, station());
    put_number(frame, 12, 2, type);
    pad(frame);
    return frame;
}

Bytes Peer::packet_for(const Client& client, Protocol protocol, const Bytes& payload) const {
    constexpr uint16_t kDoNotFragment = 0x4000;
    constexpr uint8_t kTimeToLive = 64;
    const size_t length = kIpHeader + payload.size();
    Bytes frame = frame_for(client.station, Ipv4, length);
    frame[kHeader] = 0x45;
    put_number(frame, kHeader + 2, 2, length);
    put_number(frame, kHeader + 6, 2, kDoNotFragment);
    frame[kHeader + 8] = kTimeToLive;
    frame[kHeader + 9] = protocol;
    put_number(frame, kHeader + 12, 4, settings_.address);
    put_number(frame, kHeader + 16, 4, client.address);
    std::copy(payload.begin(), payload.end(), &frame[kHeader + kIpHeader]);
    Packet{true, kHeader, kHeader + kIpHeader, kHeader + length, protocol}.write_checksums(frame);
    return frame;
}

Bytes Peer::segment_for(const Client& client, uint16_t port, const Segment& segment) const {
    const size_t header = kTcpHeader + (segment.longest != 0 ? 4 : 0);
    Bytes bytes(header + segment.data.size());
    put_number(bytes, 0, 2, port);
    put_number(bytes, 2, 2, client.port);
    put_number(bytes, 4, 4, segment.sequence);
    put_number(bytes, 8, 4, segment.acknowledged);
    put_number(bytes, 12, 2, header / 4 << 12 | segment.flags);
    put_number(bytes, 14, 2, segment.window);
    if (segment.longest != 0) {
        put_number(bytes, kTcpHeader, 4, kLongestSegmentOption << 16 | segment.longest);
    }
    std::copy(segment.data.begin(), segment.data.end(), bytes.begin() + header);
    return packet_for(client, Tcp, bytes);
}

void Peer::reply(Bytes frame) {
    if (replies_.size() < kMostReplies) {
        replies_.push_back(std::move(frame));
    }
}

std::optional<Bytes> Peer::next_frame() {
    if (!replies_.empty()) {
        Bytes frame = std::move(replies_.front());
        replies_.pop_front();
        return frame;
    }
    for (size_t turn = 0; turn < connections_.size(); ++turn) {
        connections_.splice(connections_.end(), connections_, connections_.begin());
        if (const auto segment = connections_.back().server.next()) {
            return segment_for(connections_.back().client, kHttpPort, *segment);
        }
    }
    return std::nullopt;
}

void Peer::transmit() {
    if (auto frame = cable.inward.idle() ? next_frame() : std::nullopt) {
        cable.inward.send(std::move(*frame));
    }
    connections_.remove_if([](const Connection& connection) { return connection.server.closed(); });
    if (!cable.inward.idle()) {
        wire_idle_.set(cable.inward.idle_at());
        return;
    }
    Tick deadline = kNever;
    for (const Connection& connection : connections_) {
        deadline = std::min(deadline, connection.server.deadline());
    }
    // One that has moved away is left to ring early, since the kernel keeps what is cancelled.
    if (deadline == kNever) {
        timeout_.cancel();
    }
    timeout_.set(deadline);
}

} // namespace twoworlds::ethernet
