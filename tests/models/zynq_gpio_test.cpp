#include "bench.h"
#include "zynq7000/gpio.h"

namespace twoworlds::zynq7000::gpio_bench {

struct ZynqGpioBench : DeviceBench {
    enum : uint16_t { // of bank 2
        MASK_LOW = 0x10,
        MASK_HIGH = 0x14,
        DATA = 0x48,
        INPUT = 0x68,
        DIRM = 0x284,
        OEN = 0x288,
        INT_MASK = 0x28C,
        INT_EN = 0x290,
        INT_DIS = 0x294,
        INT_STAT = 0x298,
        INT_TYPE = 0x29C,
        INT_POLARITY = 0x2A0,
        INT_ANY = 0x2A4
    };

    ZynqGpioBench() { attach(gpio); }

    void apply(uint32_t levels) {
        gpio.drive(2, levels);
        settle();
    }

    Gpio gpio{"gpio"};
};

TEST_F(ZynqGpioBench, AnOutputNeedsItsDirectionAndItsEnable) {
    apply(0xF0);
    bus.write(DATA, 0x0F);
    bus.write(DIRM, 0x33);
    bus.write(OEN, 0x55);
    EXPECT_EQ(gpio.pins(2), 0xE1U);
    EXPECT_EQ(bus.read(INPUT), 0xE1U);
    EXPECT_EQ(bus.read(DATA), 0x0FU);
    EXPECT_EQ(gpio.pins(3), 0U);
}

TEST_F(ZynqGpioBench, AMaskedWriteKeepsTheOtherPins) {
    bus.write(DATA, 0x1234'5678);
    bus.write(MASK_LOW, 0xFF0F'AAAA);
    bus.write(MASK_HIGH, 0x0FFF'BBBB);
    EXPECT_EQ(bus.read(DATA), 0xB234'56A8U);
    EXPECT_EQ(bus.read(MASK_HIGH), 0xB234U);
}

TEST_F(ZynqGpioBench, BankOneIsNarrower) {
    gpio.drive(1, ~0U);
    bus.write(0x0C, 0xFFFF);
    EXPECT_EQ(bus.read(0x64), 0x3F'FFFFU);
    EXPECT_EQ(bus.read(0x44), 0x3F'0000U);
}

TEST_F(ZynqGpioBench, RecordsTheChosenEdges) {
    bus.write(INT_POLARITY, 1);
    bus.write(INT_ANY, 4);
    apply(7);
    EXPECT_EQ(bus.read(INT_STAT), 5U);
    bus.write(INT_STAT, 7);
    apply(0);
    EXPECT_EQ(bus.read(INT_STAT), 6U);
}

TEST_F(ZynqGpioBench, OnlyEnabledPinsInterrupt) {
    gpio.drive(2, 0x101); // a pulse that takes no time
    apply(0);
    EXPECT_FALSE(gpio.irq.read());
    bus.write(INT_EN, 0x101);
    EXPECT_EQ(bus.read(INT_MASK), ~0x101U);
    bus.write(INT_STAT, 1, 1);
    EXPECT_TRUE(gpio.irq.read());
    bus.write(INT_DIS, 0x100);
    EXPECT_FALSE(gpio.irq.read());
}

TEST_F(ZynqGpioBench, ALevelCannotBeClearedWhileItLasts) {
    bus.write(INT_POLARITY, 1);
    bus.write(INT_TYPE, ~1U);
    bus.write(INT_EN, 1);
    apply(1);
    bus.write(INT_STAT, 1);
    EXPECT_TRUE(gpio.irq.read());
    apply(0);
    bus.write(INT_STAT, 1);
    EXPECT_FALSE(gpio.irq.read());
}

TEST_F(ZynqGpioBench, SurvivesRandomTraffic) {
    apply(0x1234'5678);
    check_random_traffic();
}

} // namespace twoworlds::zynq7000::gpio_bench
