#include "bench.h"
#include "devices/pl011.h"

namespace twoworlds {

struct Pl011Bench : DeviceBench {
    enum : uint8_t {
        DR = 0,
        RSR = 4,
        FR = 0x18,
        IBRD = 0x24,
        FBRD = 0x28,
        LCR_H = 0x2C,
        CR = 0x30,
        IFLS = 0x34,
        IMSC = 0x38,
        RIS = 0x3C,
        MIS = 0x40,
        ICR = 0x44
    };
    enum : uint8_t { BUSY = 8, RXFE = 0x10, TXFF = 0x20, RXFF = 0x40, TXFE = 0x80 };
    enum : uint16_t { RXI = 0x10, TXI = 0x20, RTI = 0x40, OEI = 0x400 };
    enum : uint8_t { PARITY = 2, TWO_STOP_BITS = 8, FIFO = 0x10, EIGHT_BITS = 0x60 };
    enum : uint16_t { ENABLED = 0x301, LOOPBACK = 0x80 };
    static constexpr uint64_t kBit = 434; // 115200 baud
    static constexpr uint64_t kCharacter = 10 * kBit;

    Pl011Bench() { attach(uart); }

    void configure(uint32_t line, uint32_t control = ENABLED) {
        bus.write(IBRD, 27);
        bus.write(FBRD, 8);
        bus.write(LCR_H, line);
        bus.write(CR, control);
    }

    void print(const std::string& text) {
        for (const char character : text) {
            bus.write(DR, character, 1);
        }
    }

    std::string drain() {
        std::string text;
        while ((bus.read(FR) & RXFE) == 0 && text.size() < 100) {
            text.push_back(static_cast<char>(bus.read(DR)));
        }
        return text;
    }

    std::string output;
    Pl011 uart{"uart", clock, 16, output};
};

TEST_F(Pl011Bench, HasItsResetValues) {
    EXPECT_EQ(part_number(), 0x11'10'14U);
    EXPECT_EQ(bus.read(FR), 0x90U);
    EXPECT_EQ(bus.read(CR), 0x300U);
    EXPECT_EQ(bus.read(IFLS), 0x12U);
}

TEST_F(Pl011Bench, PrintsWithoutSetUp) {
    print("no baud rate, and so no waiting");
    EXPECT_EQ(output, "no baud rate, and so no waiting");
    EXPECT_EQ(bus.read(FR) & BUSY, 0U);
}

TEST_F(Pl011Bench, IsBusyForEveryBitOfTheFrame) {
    for (const auto& [line, bits] : {std::pair<uint32_t, unsigned>{EIGHT_BITS, 10},
                                     {EIGHT_BITS | PARITY | TWO_STOP_BITS, 12},
                                     {0, 7}}) {
        configure(line);
        print("a");
        run(bits * kBit - 1);
        EXPECT_EQ(bus.read(FR), 0U + BUSY + RXFE + TXFE);
        run(1);
        EXPECT_EQ(bus.read(FR), 0U + RXFE + TXFE);
    }
}

TEST_F(Pl011Bench, WithoutAFifoHoldsOneCharacterBehindTheLine) {
    configure(EIGHT_BITS);
    print("abc");
    EXPECT_EQ(output, "ab");
    EXPECT_NE(bus.read(FR) & TXFF, 0U);
    run(kCharacter);
    EXPECT_EQ(bus.read(FR) & TXFF, 0U);
}

TEST_F(Pl011Bench, TransmitFifoInterruptsAsItDrainsToItsLevel) {
    configure(EIGHT_BITS | FIFO);
    bus.write(IMSC, TXI);
    print(std::string(20, 'x'));
    EXPECT_EQ(output.size(), 17U);
    EXPECT_TRUE(rises_after(uart.irq[Pl011::TX], 8 * kCharacter));
    EXPECT_TRUE(uart.irq[Pl011::COMBINED].read());
    bus.write(ICR, TXI);
    run(9 * kCharacter);
    EXPECT_FALSE(uart.irq[Pl011::TX].read());
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(Pl011Bench, InputWaitsForTheReceiver) {
    uart.send("hi");
    run(10 * kCharacter);
    configure(EIGHT_BITS);
    bus.write(IMSC, RXI);
    EXPECT_TRUE(rises_after(uart.irq[Pl011::RX], kCharacter));
    run(10 * kCharacter);
    EXPECT_NE(bus.read(FR) & RXFF, 0U);
    EXPECT_EQ(bus.peek(DR), uint32_t{'h'});
    EXPECT_EQ(drain(), "h");
    EXPECT_TRUE(rises_after(uart.irq[Pl011::RX], kCharacter));
    EXPECT_EQ(drain(), "i");
    EXPECT_EQ(bus.read(RSR), 0U);
}

TEST_F(Pl011Bench, ReceiveFifoInterruptsAtItsLevel) {
    configure(EIGHT_BITS | FIFO);
    bus.write(IFLS, 1 << 3); // a quarter
    bus.write(IMSC, RXI);
    uart.send("abcd");
    EXPECT_TRUE(rises_after(uart.irq[Pl011::RX], 4 * kCharacter));
    EXPECT_EQ(bus.read(DR), uint32_t{'a'});
    EXPECT_FALSE(uart.irq[Pl011::RX].read());
}

TEST_F(Pl011Bench, TimesOutOnWhatStaysBelowTheLevel) {
    configure(EIGHT_BITS | FIFO);
    bus.write(IMSC, RXI | RTI);
    uart.send("ab");
    EXPECT_TRUE(rises_after(uart.irq[Pl011::RX_TIMEOUT], 2 * kCharacter + 32 * kBit + 1));
    EXPECT_EQ(bus.read(MIS), 0U + RTI);
    EXPECT_EQ(drain(), "ab");
    EXPECT_FALSE(uart.irq[Pl011::COMBINED].read());
}

TEST_F(Pl011Bench, MaskedInterruptsStayOffTheLines) {
    print("a");
    EXPECT_EQ(bus.read(RIS), 0U + TXI);
    EXPECT_FALSE(uart.irq[Pl011::COMBINED].read());
}

TEST_F(Pl011Bench, LoopbackTakesTheTimeOfTheLine) {
    configure(EIGHT_BITS | FIFO, ENABLED | LOOPBACK);
    print("ab");
    run(kCharacter - 1);
    EXPECT_EQ(drain(), "");
    run(1);
    EXPECT_EQ(drain(), "a");
    run(kCharacter);
    EXPECT_EQ(drain(), "b");
    EXPECT_EQ(output, "");
}

TEST_F(Pl011Bench, LoopbackCanOverrun) {
    configure(EIGHT_BITS, ENABLED | LOOPBACK);
    bus.write(IMSC, OEI);
    print("ab");
    EXPECT_TRUE(rises_after(uart.irq[Pl011::ERROR], 2 * kCharacter));
    EXPECT_EQ(drain(), "a");
    EXPECT_EQ(bus.read(RSR), 8U);
    bus.write(RSR, 0);
    EXPECT_EQ(bus.read(RSR), 0U);
}

TEST_F(Pl011Bench, SurvivesRandomTraffic) {
    uart.send(std::string(1000, 'x'));
    check_random_traffic();
}

} // namespace twoworlds
