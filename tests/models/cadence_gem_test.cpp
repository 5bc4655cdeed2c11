#include "bus/matrix.h"
#include "devices/cadence_gem.h"
#include "ethernet_bench.h"
#include "memory/ram.h"

namespace twoworlds::ethernet {

class GemBench : public DeviceBench {
  protected:
    // clang-format off
    static constexpr uint32_t
        Control = 0x00, Config = 0x04, Status = 0x08, Dma = 0x10, TxStatus = 0x14, RxQueue = 0x18,
        TxQueue = 0x1C, RxStatus = 0x20, Pending = 0x24, Enable = 0x28, Disable = 0x2C, Mdio = 0x34,
        HashBottom = 0x80, Address1 = 0x88, TypeId2 = 0xAC, OctetsSent = 0x100, FramesSent = 0x108,
        Oversize = 0x188, NoBuffer = 0x1A0, Overruns = 0x1A4, BadIp = 0x1A8, BadUdp = 0x1B0,
        On = 0x1C, Start = On | 0x200, Gigabit = 0xA0402, Bursts = 0x18'0710,
        Used = bit(31), Wrap = bit(30), OwnCrc = bit(16), Last = bit(15), Whole = 0xC000,
        TxRing = 0x100, RxRing = 0x200, TxData = 0x1000, RxData = 0x8000, Registers = 0x10'0000;
    // clang-format on

    GemBench() {
        attach(gem);
        const Slave& slave = matrix.add_slave({"ram", &matrix.add_port({"ram"}), &fast});
        matrix.add_master(gem.dma, fast);
        matrix.map(ram.socket, {0}, 0x1'0000, slave);
        matrix.map(mirror.socket, {Registers}, 0x1000, slave);
        mirror.socket.register_b_transport(this, &GemBench::write_own_register);
        cable.outward.deliver = [this](const Bytes& frame) {
            sent.push_back(frame);
            times.push_back(kernel_time());
        };
    }

    void start(uint32_t config = Gigabit, uint32_t dma = Bursts) {
        for (const auto& [offset, value] : {std::pair<uint32_t, uint32_t>{Config, config},
                                            {Dma, dma},
                                            {TxQueue, TxRing},
                                            {RxQueue, RxRing},
                                            {Address1, 2},
                                            {Address1 + 4, 0x200},
                                            {Enable, ~0U},
                                            {Control, On}}) {
            bus.write(offset, value);
        }
        for (unsigned n = 0; n < 16; ++n) {
            describe(TxRing, n, 0, Used);
            describe(RxRing, n, RxData + 0x800 * n + (n == 15 ? 2 : 0), 0);
        }
    }

    void put(uint32_t address, Bytes bytes) {
        matrix.backdoor(tlm::TLM_WRITE_COMMAND, address, bytes.data(), bytes.size(),
                        Backdoor::AsMapped);
    }

    Bytes get(uint32_t address, size_t length) {
        Bytes bytes(length);
        matrix.backdoor(tlm::TLM_READ_COMMAND, address, bytes.data(), length, Backdoor::AsMapped);
        return bytes;
    }

    uint32_t word(uint32_t address) { return __builtin_bswap32(number_at(get(address, 4), 0, 4)); }

    void describe(uint32_t ring, unsigned n, uint32_t first, uint32_t second) {
        Bytes bytes(8);
        put_number(bytes, 0, 8, __builtin_bswap64(uint64_t{second} << 32 | first));
        put(ring + 8 * n, bytes);
    }

    void transmit(const Bytes& frame, uint32_t flags = 0) {
        put(TxData, frame);
        describe(bus.read(TxQueue), 0, TxData, frame.size() | Last | flags);
        bus.write(Control, Start);
        run_for(40 * kMicrosecond);
    }

    // The status of the descriptor that was next, which is 0 if nothing was stored.
    uint32_t arrive(const Bytes& frame) {
        const uint32_t descriptor = bus.read(RxQueue);
        cable.inward.send(frame);
        run_for(40 * kMicrosecond);
        return word(descriptor + 4);
    }

    uint32_t mdio(uint32_t operation, unsigned index, uint16_t data = 0, unsigned phy = 0) {
        bus.write(Mdio, 0x4002'0000 | operation << 28 | phy << 23 | index << 18 | data);
        run_for(20 * kMicrosecond);
        return bus.read(Mdio) & 0xFFFF;
    }

    void write_own_register(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        bus.socket->b_transport(payload, delay);
    }

    struct Mirror : sc_core::sc_module {
        explicit Mirror(const sc_core::sc_module_name& name) : sc_module(name) {}
        tlm_utils::passthrough_target_socket<GemBench> socket{"socket"};
    } mirror{"mirror"};
    Clock fast{125'000'000};
    Clock transmit_clock{125'000'000};
    Cable cable{1000, kMicrosecond};
    Matrix matrix{"matrix", 0};
    Ram ram{"ram", 0x1'0000};
    CadenceGem gem{"gem", {fast, transmit_clock, 0, [] { return true; }, &cable}};
    std::vector<Bytes> sent;
    std::vector<Tick> times;
};

TEST_F(GemBench, GathersAFrameAndMarksItsFirstDescriptor) {
    start();
    const Bytes frame = frame_to(kPeerStation, 301);
    put(TxData + 1, frame);
    describe(TxRing, 0, TxData + 1, 101);
    describe(TxRing, 1, TxData + 102, 200 | Last);
    bus.write(Control, Start);
    EXPECT_EQ(bus.read(TxStatus), 8U);
    run_for(10 * kMicrosecond);
    EXPECT_EQ(sent, std::vector<Bytes>{frame});
    EXPECT_EQ(word(TxRing + 4), 101 | Used);
    EXPECT_EQ(word(TxRing + 12), 200 | Last);
    EXPECT_EQ(bus.read(TxQueue), TxRing + 16);
    EXPECT_EQ(bus.read(TxStatus), 0x21U);
    EXPECT_EQ(bus.read(Pending), 0x88U);
    EXPECT_EQ(bus.read(OctetsSent), 305U);
    EXPECT_EQ(bus.read(FramesSent), 1U);
    EXPECT_EQ(bus.read(FramesSent), 0U);
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(GemBench, FramesFollowEachOtherAtLinkSpeed) {
    start();
    for (unsigned n = 0; n < 3; ++n) {
        describe(TxRing, n, TxData, kLongest | Last);
    }
    bus.write(Control, Start);
    run_for(60 * kMicrosecond);
    ASSERT_EQ(times.size(), 3U);
    EXPECT_EQ(times[2] - times[1], 1538U * 8000);
}

TEST_F(GemBench, NothingCrossesAtTheWrongSpeedOrClock) {
    start();
    transmit_clock.set_period(kernel_time(), 40'000);
    transmit(frame_to(kPeerStation));
    EXPECT_NE(bus.reply.unmodelled, nullptr);
    bus.write(Config, 3);
    transmit(frame_to(kPeerStation));
    EXPECT_EQ(bus.read(FramesSent), 2U);
    EXPECT_TRUE(sent.empty());
    EXPECT_EQ(arrive(frame_to(kBroadcast)), 0U);
}

TEST_F(GemBench, WritesChecksumsUnlessTheFrameHasItsOwnCheckSequence) {
    start(Gigabit, Bursts | bit(11));
    transmit(datagram());
    Bytes zeros(60);
    transmit(Bytes(20));
    zeros.insert(zeros.end(), {0x08, 0x89, 0x12, 0x04});
    transmit(zeros, OwnCrc);
    zeros[0] = 1;
    transmit(zeros, OwnCrc);
    Bytes unsummed = datagram();
    append_check_sequence(unsummed);
    transmit(unsummed, OwnCrc);
    ASSERT_EQ(sent.size(), 4U);
    EXPECT_EQ(number_at(sent[0], 24, 2), 0xF6CAU);
    EXPECT_EQ(number_at(sent[0], 40, 2), 0xB382U);
    EXPECT_EQ(sent[1], Bytes(60));
    EXPECT_EQ(sent[2], Bytes(60));
    EXPECT_EQ(sent[3], datagram());
}

TEST_F(GemBench, ScattersAFrameOverSmallBuffers) {
    start(Gigabit | 2 << 14, 0x2'0704);
    const Bytes frame = frame_to(kBoardStation, 200);
    EXPECT_EQ(arrive(frame), 0x4000U);
    EXPECT_EQ(word(RxRing), RxData | 1);
    EXPECT_EQ(word(RxRing + 12), bit(27) | Last | 200);
    EXPECT_EQ(get(RxData + 2, 126), Bytes(frame.begin(), frame.begin() + 126));
    EXPECT_EQ(get(RxData + 0x800, 74), Bytes(frame.begin() + 126, frame.end()));
    EXPECT_EQ(get(RxData + 128, 4), Bytes(4));
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(GemBench, FiltersByAddressHashTypeAndLength) {
    constexpr uint64_t kGroup = 0x0100'0000'0000; // its hash is 1
    start();
    EXPECT_EQ(arrive(frame_to(kBroadcast)), bit(31) | Whole | 60);
    EXPECT_EQ(arrive(frame_to(kPeerStation)), 0U);
    EXPECT_EQ(arrive(frame_to(kBoardStation, kLongest + 1)), 0U);
    EXPECT_EQ(bus.read(Oversize), 1U);
    bus.write(Config, Gigabit | bit(6) | bit(5));
    EXPECT_EQ(arrive(frame_to(kBroadcast)), 0U);
    EXPECT_EQ(arrive(frame_to(kGroup)), 0U);
    bus.write(HashBottom, 2);
    EXPECT_EQ(arrive(frame_to(kGroup)), bit(30) | Whole | 60);
    bus.write(TypeId2, bit(31) | 0x1234);
    EXPECT_EQ(arrive(frame_to(kPeerStation, 60, 0x1234)), bit(24) | bit(22) | Whole | 60);
    bus.write(Address1, 2); // which turns it off
    EXPECT_EQ(arrive(frame_to(kBoardStation)), 0U);
    bus.write(Config, (Gigabit | bit(4)) & ~bit(17));
    EXPECT_EQ(arrive(frame_to(kBoardStation)), Whole | 64);
}

TEST_F(GemBench, DropsWhatFailsItsChecksums) {
    start(Gigabit | bit(24) | bit(4));
    Bytes frame = sealed(datagram());
    EXPECT_EQ(arrive(frame), 3 << 22 | Whole | 60);
    EXPECT_EQ(arrive(sealed(raw_packet(Tcp, Bytes(20)))), 2 << 22 | Whole | 60);
    ++frame[44];
    EXPECT_EQ(arrive(frame), 0U);
    EXPECT_EQ(arrive(datagram()), 0U);
    EXPECT_EQ(bus.read(BadUdp), 1U);
    EXPECT_EQ(bus.read(BadIp), 1U);
}

TEST_F(GemBench, WithoutBuffersFramesWaitThenOverrunOrAreDiscarded) {
    start();
    describe(RxRing, 0, RxData | 1, 0);
    for (unsigned n = 0; n < 3; ++n) {
        arrive(frame_to(kBoardStation, 1500));
    }
    EXPECT_EQ(bus.read(RxStatus), 5U);
    EXPECT_EQ(bus.read(Overruns), 1U);
    describe(RxRing, 0, RxData, 0);
    arrive(frame_to(kBoardStation));
    EXPECT_EQ(bus.read(RxQueue), RxRing + 24);

    bus.write(Control, 0);
    bus.write(Dma, Bursts | bit(24));
    bus.write(Control, On);
    bus.write(RxQueue, 0); // too late
    describe(RxRing, 3, RxData | 1, 0);
    arrive(frame_to(kBoardStation));
    EXPECT_EQ(bus.read(RxQueue), RxRing + 24);
    EXPECT_EQ(bus.read(NoBuffer), 1U);
}

TEST_F(GemBench, OnlyEnabledInterruptsAreKept) {
    start();
    arrive(frame_to(kBoardStation));
    EXPECT_TRUE(gem.irq.read());
    bus.write(Pending, 2);
    EXPECT_FALSE(gem.irq.read());
    bus.write(Disable, 2);
    arrive(frame_to(kBoardStation));
    bus.write(Enable, 2);
    EXPECT_EQ(bus.read(Pending), 0U);
}

TEST_F(GemBench, ThePhyNegotiatesAndLoopsBack) {
    start();
    bus.write(Mdio, 0x6002'0000);
    run_for(64 * 32 * fast.period() - 1);
    EXPECT_EQ(bus.read(Status) & 4, 0U);
    run_for(1);
    EXPECT_EQ(bus.read(Status) & 4, 4U);
    EXPECT_EQ(mdio(2, 1) & 0x24, 0x24U);
    EXPECT_EQ(mdio(2, 10) & 0x800, 0x800U);
    EXPECT_EQ(mdio(2, 1, 0, 1), 0xFFFFU);
    mdio(1, 9, 0);
    EXPECT_EQ(mdio(2, 1) & 0x24, 0U);
    EXPECT_EQ(arrive(frame_to(kBroadcast)), 0U);
    mdio(1, 0, 0x8000);
    EXPECT_EQ(mdio(2, 1) & 0x24, 0x24U);
    mdio(1, 0, 0x5140);
    transmit(frame_to(kBoardStation));
    EXPECT_EQ(get(RxData, 60), frame_to(kBoardStation));
    EXPECT_TRUE(sent.empty());
}

TEST_F(GemBench, BusErrorsAndBrokenChainsStopIt) {
    start();
    describe(TxRing, 0, TxData, 100); // and the next is used
    bus.write(Control, Start);
    run_for(10 * kMicrosecond);
    EXPECT_EQ(bus.read(TxStatus), 0x10U);
    EXPECT_EQ(bus.read(TxQueue), TxRing);
    describe(TxRing, 0, 0x5'0000, 100 | Last);
    bus.write(Control, Start);
    describe(RxRing, 0, 0x5'0000, 0);
    EXPECT_EQ(arrive(frame_to(kBoardStation)), 0U);
    EXPECT_EQ(bus.read(TxStatus), 0x110U);
    EXPECT_EQ(bus.read(RxStatus), 8U);
    EXPECT_EQ(bus.read(Pending), 0x840U);
    EXPECT_TRUE(sent.empty());
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(GemBench, EndlessRingsCostOnlySimulatedTime) {
    start();
    describe(TxRing, 0, TxData, Wrap);
    bus.write(Control, Start);
    run_for(100 * kMicrosecond);
    EXPECT_EQ(bus.read(TxStatus), 8U);
    describe(TxRing, 0, TxData, Wrap | 1); // which outgrows the packet buffer
    run_for(1000 * kMicrosecond);
    EXPECT_EQ(bus.read(TxStatus), 0x10U);
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(GemBench, AFrameMayTurnTheControllerOff) {
    start(Gigabit | bit(4), 0x18'0701);
    describe(RxRing, 0, Registers, 0);
    arrive(Bytes(100));
    EXPECT_EQ(bus.read(Control), 0U);
    EXPECT_EQ(bus.read(Config), Gigabit | bit(4));
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(GemBench, RandomRingsAndRegistersEndWithAReset) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    const auto pristine = gem.registers();
    for (unsigned round = 0; round < 100; ++round) {
        start(Gigabit | bit(4) | bit(24), (random() & 0x103'0F1F) | 0x300);
        for (unsigned n = 0; n < 64; ++n) {
            describe(TxRing, n, random() & (n % 8 == 7 ? 0x10'003F : 0x3FE),
                     random() & 0x4001'80FF);
        }
        bus.write(Control, Start | 2); // in loopback
        for (unsigned n = 0; n < 20; ++n) {
            run_for(kMicrosecond);
            bus.write(random() & 0xFC, random());
        }
        reset();
        ASSERT_EQ(gem.registers(), pristine);
        run_for(100 * kMicrosecond);
        ASSERT_TRUE(nothing_scheduled());
    }
}

} // namespace twoworlds::ethernet
