#pragma once

#include <string>

#include "base/clock.h"
#include "devices/ethernet_frame.h"

namespace twoworlds::ethernet {

struct Segment {
    enum Flag : uint8_t { Fin = 1, Syn = 2, Reset = 4, Push = 8, Ack = 16 };

    bool has(Flag flag) const { return (flags & flag) != 0; }

    uint32_t sequence = 0;
    uint32_t acknowledged = 0;
    uint8_t flags = 0;
    uint16_t window = 0;
    uint16_t longest = 0; // the MSS option, or 0
    Bytes data;
};

// The server's end of one TCP connection, which answers one HTTP request and closes. GET /N gives N
// bytes. They are a function of their position, so nothing is kept for retransmission.
//
// The congestion window is Reno's. After a loss it goes back and sends everything again.
class HttpConnection {
  public:
    HttpConnection(const Segment& syn, uint32_t first_sequence, uint32_t seed, Tick timeout);

    void receive(const Segment& segment);
    // What it would send now, if anything.
    std::optional<Segment> next();
    // When next() is due though nothing arrives.
    Tick deadline() const { return deadline_; }
    bool closed() const;

  private:
    void acknowledge(const Segment& segment);
    void take_data(const Segment& segment);
    void answer();
    void go_back();
    void fill(Segment& segment, uint64_t room);
    uint64_t end() const { return header_.empty() ? 1 : 1 + header_.size() + body_length_ + 1; }

    uint32_t first_sequence_;
    uint32_t seed_;
    Tick timeout_;
    uint64_t longest_;

    uint32_t expected_;
    std::string request_;
    bool client_finished_ = false;
    bool owes_acknowledgement_ = false;
    bool aborted_ = false;

    std::string header_; // empty until the request is whole
    uint64_t body_length_ = 0;
    // Positions in what it sends: the SYN, the header, the body and the FIN.
    uint64_t acknowledged_ = 0;
    uint64_t next_ = 0;
    uint64_t highest_ = 0;
    uint64_t recovered_ = 0; // repeated acknowledgements up to here tell of no new loss

    uint64_t window_;
    uint64_t congestion_window_;
    uint64_t slow_start_end_ = 0xFFFF;
    unsigned repeats_ = 0;
    unsigned timeouts_ = 0; // since the client was last heard
    Tick deadline_ = kNever;
};

} // namespace twoworlds::ethernet
