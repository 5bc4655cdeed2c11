#include "devices/network_peer.h"
#include "ethernet_bench.h"

namespace twoworlds::ethernet {

class PeerBench : public Bench {
  protected:
    static constexpr Tick kLatency = 10 * kMicrosecond;
    static constexpr uint32_t kSeed = 7;
    static constexpr uint32_t kFirst = 0x0000'1000; // so that the peer's numbers wrap

    PeerBench() {
        peer.cable.inward.deliver = [this](const Bytes& frame) {
            heard.push_back(frame);
            if (fetching && !loses()) {
                take(frame);
            }
        };
    }

    std::vector<Bytes> ask(const Bytes& frame) {
        peer.cable.outward.send(frame);
        run_for(100 * kMicrosecond);
        return std::exchange(heard, {});
    }

    Bytes segment(uint8_t flags, const std::string& data = "", uint16_t from = 1000,
                  uint16_t to = 80) const {
        Bytes bytes(24);
        put_number(bytes, 0, 4, from << 16 | to);
        put_number(bytes, 4, 8, uint64_t{sequence} << 32 | expected);
        put_number(bytes, 12, 4, (0x6000 | flags) << 16 | window);
        put_number(bytes, 20, 4, 0x0204'05B4);
        bytes.insert(bytes.end(), data.begin(), data.end());
        return sealed(raw_packet(Tcp, bytes));
    }

    // A client that takes only what comes in order.
    void take(const Bytes& frame) {
        const auto packet = Packet::in(frame);
        if (!packet || !packet->header_is_sound(frame) || !packet->payload_is_sound(frame)) {
            FAIL() << "a bad packet";
        }
        const uint32_t number = number_at(frame, 38, 4);
        const uint8_t flags = frame[47];
        if ((flags & Segment::Syn) != 0) {
            expected = number + 1;
            peer.cable.outward.send(segment(Segment::Ack, request));
            sequence += request.size();
            return;
        }
        if (number == expected && packet->end - 54 <= window) {
            answer.append(frame.begin() + 54, frame.begin() + packet->end);
            expected += packet->end - 54 + (flags & Segment::Fin);
            finished = (flags & Segment::Fin) != 0 ? kernel_time() : finished;
        }
        fetching = finished == kNever;
        peer.cable.outward.send(segment(fetching ? Segment::Ack : Segment::Ack | Segment::Fin));
    }

    void fetch(const std::string& path) {
        request = "GET " + path + " HTTP/1.1\r\nHost: peer\r\n\r\n";
        fetching = true;
        peer.cable.outward.send(segment(Segment::Syn));
        ++sequence;
    }

    static std::string file(uint32_t length) {
        std::string text =
            "HTTP/1.0 200 OK\r\nContent-Length: " + std::to_string(length) + "\r\n\r\n";
        for (uint32_t n = 0; n < length; ++n) {
            text += static_cast<char>((n + kSeed) * 2'654'435'761U >> 24);
        }
        return text;
    }

    Peer peer{"peer", {1000, kLatency, kPeerAddress, kSeed}};
    std::vector<Bytes> heard;
    std::function<bool()> loses = [] { return false; };
    bool fetching = false;
    std::string request;
    std::string answer;
    uint32_t sequence = kFirst;
    uint32_t expected = 0;
    uint16_t window = 0xFFFF;
    Tick finished = kNever;
};

TEST_F(PeerBench, AnswersArpForItsOwnAddressAfterTheRoundTrip) {
    Bytes frame = frame_to(kBroadcast, kShortest, Arp);
    put_number(frame, 14, 8, 0x0001'0800'0604'0001);
    put_number(frame, 22, 6, kBoardStation);
    put_number(frame, 28, 4, kBoardAddress);
    put_number(frame, 38, 4, kPeerAddress + 5);
    EXPECT_TRUE(ask(frame).empty());
    put_number(frame, 38, 4, kPeerAddress);
    peer.cable.outward.send(frame);
    run_for(2 * (kLatency + 72 * 8000) - 1);
    EXPECT_TRUE(heard.empty());
    run_for(2);
    ASSERT_EQ(heard.size(), 1U);
    EXPECT_EQ(number_at(heard[0], 0, 6), kBoardStation);
    EXPECT_EQ(number_at(heard[0], 20, 8), uint64_t{2} << 48 | kPeerStation);
    EXPECT_EQ(number_at(heard[0], 38, 4), kBoardAddress);
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(PeerBench, EchoesPingsAndDatagramsThatAreSound) {
    const auto pong = ask(sealed(raw_packet(Icmp, {8, 0, 0, 0, 0, 1, 0, 2, 3})));
    ASSERT_EQ(pong.size(), 1U);
    EXPECT_EQ(Bytes(&pong[0][34], &pong[0][43]), (Bytes{0, 0, 0xFC, 0xFC, 0, 1, 0, 2, 3}));
    Bytes frame = sealed(datagram());
    const auto echo = ask(frame);
    ASSERT_EQ(echo.size(), 1U);
    EXPECT_EQ(number_at(echo[0], 30, 8), uint64_t{kBoardAddress} << 32 | 7 << 16 | 1000);
    EXPECT_EQ(number_at(echo[0], 42, 3), 0x61'6263U);
    ++frame[43];
    EXPECT_TRUE(ask(frame).empty());
}

TEST_F(PeerBench, ServesAFileAtLinkSpeedAndCloses) {
    fetch("/1000000");
    run_for(kSecond / 100);
    EXPECT_TRUE(answer == file(1'000'000));
    EXPECT_GT(finished, 8427 * kMicrosecond); // 1538 bytes on the wire for each 1460
    EXPECT_LT(finished, 8500 * kMicrosecond);
    EXPECT_TRUE(nothing_scheduled());
    EXPECT_EQ(ask(segment(Segment::Ack)).back()[47], Segment::Reset | Segment::Ack);
}

TEST_F(PeerBench, RecoversFromLosses) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    loses = [&] { return random() % 8 == 0; };
    fetch("/200000");
    run_for(60 * kSecond);
    EXPECT_TRUE(answer == file(200'000));
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(PeerBench, KeepsToTheWindowAndProbesOneThatIsShut) {
    window = 0;
    fetch("/5000");
    run_for(3 * kSecond);
    EXPECT_EQ(answer, "");
    EXPECT_LT(heard.size(), 20U);
    window = 100; // of which the peer is not told
    run_for(kSecond);
    EXPECT_TRUE(answer == file(5000));
}

TEST_F(PeerBench, RepeatedAcknowledgementsMeanALossUnlessTheWindowMoves) {
    expected = number_at(ask(segment(Segment::Syn)).at(0), 38, 4) + 1;
    ++sequence;
    window = 8000;
    request = "GET /100000 \r\n\r\n";
    EXPECT_EQ(ask(segment(Segment::Ack, request)).size(), 5U);
    sequence += request.size();
    for (const bool moves : {true, true, true, false, false}) {
        window += moves ? 1 : 0;
        EXPECT_TRUE(ask(segment(Segment::Ack)).empty());
    }
    EXPECT_EQ(number_at(ask(segment(Segment::Ack)).at(0), 38, 4), expected);
}

TEST_F(PeerBench, RefusesOtherPathsAndPorts) {
    EXPECT_EQ(ask(segment(Segment::Syn, "", 1000, 81)).at(0)[47], Segment::Reset | Segment::Ack);
    fetch("/99999999999");
    run_for(kSecond);
    EXPECT_EQ(answer, "HTTP/1.0 404 Not Found\r\nContent-Length: 0\r\n\r\n");
}

TEST_F(PeerBench, KeepsFewConnectionsAndGivesUpOnSilentOnes) {
    for (uint16_t port = 0; port < 100; ++port) {
        EXPECT_EQ(ask(segment(Segment::Syn, "", port)).size(), 1U);
    }
    run_for(kSecond / 4);
    EXPECT_EQ(heard.size(), Peer::kMostConnections);
    run_for(30 * kSecond);
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(PeerBench, StillServesAfterMangledFrames) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    expected = ~kFirst + 1;
    for (unsigned n = 0; n < 3000; ++n) {
        sequence = kFirst + random() % 2;
        Bytes frame = n % 4 == 0 ? datagram() : segment(random() % 32, "GET /9 \r\n\r\n", 1);
        frame[12 + random() % 48] = random();
        frame.resize(random() % 8 == 0 ? random() % 2000 : frame.size());
        ask(Packet::in(frame) ? sealed(frame) : frame);
    }
    run_for(30 * kSecond);
    EXPECT_TRUE(nothing_scheduled());
    fetch("/3000");
    run_for(kSecond);
    EXPECT_TRUE(answer == file(3000));
}

} // namespace twoworlds::ethernet
