#include "bench.h"
#include "devices/cadence_uart.h"

namespace twoworlds::cadence_uart_bench {

struct CadenceUartBench : DeviceBench {
    enum : uint8_t {
        CR = 0x00,
        MR = 0x04,
        IER = 0x08,
        IDR = 0x0C,
        IMR = 0x10,
        ISR = 0x14,
        BAUDGEN = 0x18,
        RXTOUT = 0x1C,
        RXWM = 0x20,
        SR = 0x2C,
        FIFO = 0x30,
        BAUDDIV = 0x34
    };
    enum : uint32_t { // NOLINT(performance-enum-size)
        RX_TRIGGER = 1,
        RX_EMPTY = 2,
        RX_FULL = 4,
        TX_EMPTY = 8,
        TX_FULL = 0x10,
        OVERRUN = 0x20,
        TIMEOUT = 0x100,
        TX_ACTIVE = 0x800,
        TX_OVERFLOW = 0x1000
    };
    static constexpr uint64_t kBit = 434; // 115200 baud
    static constexpr uint64_t kCharacter = 10 * kBit;

    CadenceUartBench() { attach(uart); }

    void configure(uint32_t mode = 0x20) {
        bus.write(BAUDGEN, 62);
        bus.write(BAUDDIV, 6);
        bus.write(MR, mode);
        bus.write(CR, 0x17);
    }

    void print(const std::string& text) {
        for (const char character : text) {
            bus.write(FIFO, character, 1);
        }
    }

    bool shows(uint32_t flag) { return (bus.read(SR) & flag) != 0; }

    std::string drain() {
        std::string text;
        while (!shows(RX_EMPTY) && text.size() < 100) {
            text.push_back(static_cast<char>(bus.read(FIFO)));
        }
        return text;
    }

    std::string output;
    CadenceUart uart{"uart", clock, output};
};

TEST_F(CadenceUartBench, HasItsResetValues) {
    EXPECT_EQ(bus.read(CR), 0x128U);
    EXPECT_EQ(bus.read(SR), 0xAU);
    EXPECT_EQ(bus.read(ISR), 0U);
    EXPECT_EQ(bus.read(BAUDGEN), 0x28BU);
    bus.write(BAUDDIV, 3);
    EXPECT_EQ(bus.read(BAUDDIV), 0xFU);
}

TEST_F(CadenceUartBench, CanBeLeftAsByAnFsbl) {
    clock.set_period(0, 10'000);
    uart.leave_as_fsbl();
    EXPECT_EQ(bus.read(BAUDGEN), 0x7CU);
    EXPECT_EQ(bus.read(BAUDDIV), 6U);
    print("hello");
    EXPECT_EQ(output, "hello");
    bus.write(RXWM, 1);
    bus.write(IER, RX_TRIGGER);
    uart.send("a");
    EXPECT_TRUE(rises_after(uart.irq, 8680));
}

TEST_F(CadenceUartBench, HoldsCharactersUntilTheTransmitterRuns) {
    print("ab");
    bus.write(CR, 0x30);
    run(100 * kCharacter);
    bus.write(BAUDGEN, 0);
    bus.write(CR, 0x10);
    EXPECT_EQ(output, "");
    EXPECT_TRUE(nothing_scheduled());
    bus.write(BAUDGEN, 62);
    EXPECT_EQ(output, "ab");
}

TEST_F(CadenceUartBench, IsActiveForEveryBitOfTheFrame) {
    for (const auto& [mode, half_bits] :
         {std::pair{0x20U, 20U}, {0x80, 24}, {0x64, 17}, {0x26, 18}, {0x21, 160}}) {
        configure(mode);
        print("a");
        run(half_bits * kBit / 2 - 1);
        EXPECT_EQ(bus.read(SR), RX_EMPTY | TX_EMPTY | TX_ACTIVE);
        run(1);
        EXPECT_EQ(bus.read(SR), RX_EMPTY | TX_EMPTY);
    }
}

TEST_F(CadenceUartBench, InterruptsOnceWhenTheTransmitFifoHasDrained) {
    configure();
    print(std::string(66, 'x'));
    EXPECT_EQ(output.size(), 65U);
    EXPECT_TRUE(shows(TX_FULL));
    EXPECT_NE(bus.read(ISR) & TX_OVERFLOW, 0U);
    bus.write(ISR, ~0U);
    bus.write(IER, TX_EMPTY);
    EXPECT_TRUE(rises_after(uart.irq, 64 * kCharacter));
    bus.write(ISR, TX_EMPTY);
    run(kCharacter);
    EXPECT_FALSE(uart.irq.read());
    EXPECT_TRUE(nothing_scheduled());
    print("x");
    EXPECT_TRUE(uart.irq.read());
    bus.write(IDR, TX_EMPTY);
    EXPECT_EQ(bus.read(IMR), 0U);
    EXPECT_FALSE(uart.irq.read());
}

TEST_F(CadenceUartBench, InputWaitsForTheReceiverAndForRoom) {
    uart.send(std::string(64, 'x') + "yz");
    run(100 * kCharacter);
    configure();
    bus.write(RXWM, 56);
    bus.write(IER, RX_TRIGGER);
    EXPECT_TRUE(rises_after(uart.irq, 56 * kCharacter));
    run(100 * kCharacter);
    EXPECT_TRUE(shows(RX_FULL));
    EXPECT_TRUE(nothing_scheduled());
    EXPECT_EQ(drain(), std::string(64, 'x'));
    run(2 * kCharacter);
    EXPECT_EQ(drain(), "yz");
    EXPECT_EQ(bus.read(ISR), RX_TRIGGER | RX_EMPTY | RX_FULL);
}

TEST_F(CadenceUartBench, TimesOutOnWhatStaysBelowTheTrigger) {
    configure();
    bus.write(RXTOUT, 10);
    bus.write(IER, RX_TRIGGER | TIMEOUT);
    uart.send("ab");
    EXPECT_TRUE(rises_after(uart.irq, 2 * kCharacter + 43 * kBit));
    EXPECT_EQ(bus.read(ISR), TIMEOUT);
    bus.write(ISR, TIMEOUT);
    EXPECT_TRUE(nothing_scheduled());
    bus.write(CR, 0x54);
    EXPECT_TRUE(rises_after(uart.irq, 43 * kBit));
    EXPECT_EQ(drain(), "ab");
}

TEST_F(CadenceUartBench, ResetsEmptyTheFifosAndClearThemselves) {
    configure();
    uart.send("a");
    run(kCharacter);
    print("bcd");
    bus.write(CR, 0x17);
    EXPECT_EQ(bus.read(CR), 0x14U);
    EXPECT_EQ(bus.read(SR), RX_EMPTY | TX_EMPTY);
}

TEST_F(CadenceUartBench, LocalLoopbackTakesTheTimeOfTheLineAndCanOverrun) {
    configure(0x220);
    uart.send("outside");
    bus.write(IER, OVERRUN);
    print(std::string(65, 'x'));
    EXPECT_TRUE(rises_after(uart.irq, 65 * kCharacter));
    EXPECT_EQ(drain(), std::string(64, 'x'));
    EXPECT_EQ(output, "");
}

TEST_F(CadenceUartBench, EchoAndRemoteLoopbackSendInputBack) {
    for (const auto& [mode, kept] : {std::pair{0x120U, "in"}, {0x320, ""}}) {
        configure(mode);
        uart.send("in");
        print("out");
        run(3 * kCharacter);
        EXPECT_EQ(std::exchange(output, ""), "in");
        EXPECT_EQ(drain(), kept);
    }
}

TEST_F(CadenceUartBench, FollowsItsClock) {
    configure();
    print("ab");
    bus.write(ISR, TX_EMPTY);
    bus.write(IER, TX_EMPTY);
    run(kBit);
    clock.set_period(kernel_time(), clock.period() / 2);
    EXPECT_TRUE(rises_after(uart.irq, kCharacter - kBit));
}

TEST_F(CadenceUartBench, SurvivesRandomTraffic) {
    uart.send(std::string(1000, 'x'));
    check_random_traffic();
}

} // namespace twoworlds::cadence_uart_bench
