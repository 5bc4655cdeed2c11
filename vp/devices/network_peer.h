#pragma once

#include <list>

#include "devices/ethernet_cable.h"
#include "devices/network_peer_http.h"

namespace twoworlds::ethernet {

// The host at the far end of a cable. It answers ARP, ping, UDP echo and HTTP over IPv4, takes no
// time to think, and never speaks first. It lives wholly in the simulation.
class Peer : public sc_core::sc_module {
  public:
    struct Settings {
        unsigned megabits;
        Tick latency; // each way
        uint32_t address;
        uint32_t seed; // of the files that it serves
    };

    static constexpr size_t kMostConnections = 8; // one more evicts the longest silent
    static constexpr size_t kMostReplies = 64;    // waiting for the wire; more are dropped

    Peer(const sc_core::sc_module_name& name, const Settings& settings);

    Cable cable;

  private:
    struct Client {
        uint64_t station;
        uint32_t address;
        uint16_t port = 0;
    };

    struct Connection {
        Client client;
        HttpConnection server;
        Tick heard;
    };

    // A locally administered address, which ends in the IP address.
    uint64_t station() const { return uint64_t{0x0200} << 32 | settings_.address; }
    void receive(const Bytes& frame);
    void answer_arp(const Bytes& frame);
    void answer_ip(const Client& client, Protocol protocol, Bytes payload);
    void answer_tcp(const Client& client, uint16_t port, const Segment& segment);
    Bytes frame_for(uint64_t destination, Type type, size_t length) const;
    Bytes packet_for(const Client& client, Protocol protocol, const Bytes& payload) const;
    Bytes segment_for(const Client& client, uint16_t port, const Segment& segment) const;
    void reply(Bytes frame);
    std::optional<Bytes> next_frame();
    void transmit();

    Settings settings_;
    std::deque<Bytes> replies_;
    std::list<Connection> connections_; // in the order of their turns on the wire
    Alarm wire_idle_{[this] { transmit(); }};
    Alarm timeout_{[this] { transmit(); }};
};

} // namespace twoworlds::ethernet
