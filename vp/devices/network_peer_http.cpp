#include "devices/network_peer_http.h"

#include <charconv>
#include <string_view>
#include <utility>

namespace twoworlds::ethernet {

namespace {

constexpr uint16_t kDefaultSegment = 536;
constexpr uint16_t kShortestSegment = 64;
constexpr uint16_t kLongestSegment = 1460;
constexpr size_t kLongestRequest = 4096;
constexpr unsigned kMostTimeouts = 6;

uint8_t body_byte(uint64_t position, uint32_t seed) {
    return static_cast<uint32_t>((position + seed) * 2'654'435'761U) >> 24;
}

std::optional<uint32_t> length_asked_by(std::string_view request) {
    constexpr std::string_view kStart = "GET /";
    if (request.substr(0, kStart.size()) != kStart) {
        return std::nullopt;
    }
    uint32_t length = 0;
    const char* end = request.data() + request.size();
    const auto [after, error] = std::from_chars(request.data() + kStart.size(), end, length);
    return error == std::errc{} && after != end && *after == ' ' ? std::optional(length)
                                                                 : std::nullopt;
}

} // namespace

HttpConnection::HttpConnection(const Segment& syn, uint32_t first_sequence, uint32_t seed,
                               Tick timeout)
    : first_sequence_(first_sequence), seed_(seed), timeout_(timeout),
      longest_(syn.longest != 0 ? std::clamp(syn.longest, kShortestSegment, kLongestSegment)
                                : kDefaultSegment),
      expected_(syn.sequence + 1), window_(syn.window), congestion_window_(10 * longest_) {}

bool HttpConnection::closed() const {
    return aborted_ || (client_finished_ && acknowledged_ == end() && !owes_acknowledgement_);
}

void HttpConnection::receive(const Segment& segment) {
    if (segment.has(Segment::Reset)) {
        aborted_ = true;
    } else if (segment.has(Segment::Ack)) {
        timeouts_ = 0;
        acknowledge(segment);
        take_data(segment);
    }
}

void HttpConnection::acknowledge(const Segment& segment) {
    const uint32_t gained = segment.acknowledged - first_sequence_ - acknowledged_;
    if (gained > highest_ - acknowledged_) {
        return;
    }
    const bool brings_news =
        std::exchange(window_, segment.window) != segment.window || !segment.data.empty();
    if (gained != 0) {
        acknowledged_ += gained;
        next_ = std::max(next_, acknowledged_);
        const uint64_t growth =
            congestion_window_ < slow_start_end_ ? gained : gained * longest_ / congestion_window_;
        congestion_window_ = std::min<uint64_t>(congestion_window_ + growth, 0xFFFF);
        repeats_ = 0;
        deadline_ = kNever;
    } else if (acknowledged_ < next_ && acknowledged_ > recovered_ && !brings_news &&
               ++repeats_ == 3) {
        go_back();
        congestion_window_ = slow_start_end_;
    }
    if (window_ == 0) { // so a probe was not taken
        next_ = acknowledged_;
    }
}

// What comes out of order is dropped, and the client is told what is missing.
void HttpConnection::take_data(const Segment& segment) {
    owes_acknowledgement_ |=
        !segment.data.empty() || segment.has(Segment::Fin) || segment.sequence + 1 == expected_;
    const uint32_t known = expected_ - segment.sequence;
    if (known > segment.data.size() || client_finished_ || acknowledged_ == 0) {
        return;
    }
    client_finished_ = segment.has(Segment::Fin);
    expected_ += segment.data.size() - known + (client_finished_ ? 1 : 0);
    if (header_.empty()) {
        request_.append(segment.data.begin() + known, segment.data.end());
        answer();
    }
}

void HttpConnection::answer() {
    const bool whole = request_.find("\r\n\r\n") != std::string::npos;
    if (whole || client_finished_ || request_.size() > kLongestRequest) {
        const auto length = whole ? length_asked_by(request_) : std::nullopt;
        body_length_ = length.value_or(0);
        header_ = std::string("HTTP/1.0 ") + (length ? "200 OK" : "404 Not Found") +
                  "\r\nContent-Length: " + std::to_string(body_length_) + "\r\n\r\n";
    }
}

void HttpConnection::go_back() {
    slow_start_end_ = std::max((next_ - acknowledged_) / 2, 2 * longest_);
    recovered_ = highest_;
    next_ = acknowledged_;
}

std::optional<Segment> HttpConnection::next() {
    const bool timed_out = kernel_time() >= deadline_;
    if (timed_out) {
        aborted_ |= ++timeouts_ > kMostTimeouts;
        go_back();
        congestion_window_ = longest_;
        deadline_ = kNever;
    }
    if (aborted_) {
        return std::nullopt;
    }
    if (acknowledged_ < end() && deadline_ == kNever) {
        deadline_ = kernel_time() + (timeout_ << timeouts_);
    }
    Segment segment;
    segment.sequence = first_sequence_ + next_;
    segment.acknowledged = expected_;
    segment.flags = Segment::Ack;
    segment.window = 0xFFFF;
    const uint64_t before = next_;
    // After a timeout one byte probes a window that is shut.
    const uint64_t window = std::max<uint64_t>(window_, timed_out ? 1 : 0);
    const uint64_t limit = acknowledged_ + std::min(window, congestion_window_);
    fill(segment, limit - std::min(limit, next_));
    highest_ = std::max(highest_, next_);
    const bool owed = std::exchange(owes_acknowledgement_, false);
    return next_ != before || owed ? std::optional(std::move(segment)) : std::nullopt;
}

void HttpConnection::fill(Segment& segment, uint64_t room) {
    if (next_ == 0) {
        segment.flags |= Segment::Syn;
        segment.longest = kLongestSegment;
        next_ = 1;
        return;
    }
    if (next_ == end()) {
        return;
    }
    const uint64_t wanted = std::min(longest_, end() - 1 - next_);
    if (room < wanted && next_ != acknowledged_) { // wait for room, rather than send a scrap
        return;
    }
    segment.data.resize(std::min(wanted, room));
    uint64_t position = next_ - 1;
    for (uint8_t& byte : segment.data) {
        byte = position < header_.size() ? header_[position]
                                         : body_byte(position - header_.size(), seed_);
        ++position;
    }
    next_ += segment.data.size();
    if (next_ == end() - 1) {
        segment.flags |= Segment::Push | Segment::Fin;
        ++next_;
    }
}

} // namespace twoworlds::ethernet
