#include "bench.h"
#include "devices/gpio.h"

namespace twoworlds {

struct GpioBench : DeviceBench {
    enum : uint8_t {
        DATA = 0,
        DATAOUT = 4,
        OUTEN = 0x10,
        ALTFUNC = 0x18,
        INTEN = 0x20,
        INTTYPE = 0x28,
        INTPOL = 0x30,
        INTSTATUS = 0x38
    };
    static constexpr uint32_t kClear = 4;

    GpioBench() { attach(gpio); }

    void apply(uint32_t levels) {
        gpio.drive(levels);
        settle();
    }

    Gpio gpio{"gpio", true};
};

TEST_F(GpioBench, EnabledOutputsOverrideTheOutside) {
    apply(0x0F0F);
    bus.write(DATA, 0x3333);
    bus.write(OUTEN, 0x00FF);
    EXPECT_EQ(bus.read(DATAOUT), 0x3333U);
    EXPECT_EQ(bus.read(DATA), 0x0F33U);
    EXPECT_EQ(gpio.pins(), 0x0F33U);
}

TEST_F(GpioBench, SetAndClearRegistersShareTheirBits) {
    for (const uint32_t pair : {OUTEN, ALTFUNC, INTEN, INTTYPE, INTPOL}) {
        bus.write(pair, 0xF'0003);
        bus.write(pair, 0x0104);
        bus.write(pair + kClear, 0x01, 1);
        EXPECT_EQ(bus.read(pair), 0x0106U);
        EXPECT_EQ(bus.read(pair + kClear), 0x0106U);
    }
}

TEST_F(GpioBench, ByteWriteLeavesTheOtherOutputs) {
    apply(0xFFFF);
    bus.write(DATAOUT, 0x1200);
    bus.write(DATA, 0x34, 1);
    EXPECT_EQ(bus.read(DATAOUT), 0x1234U);
}

TEST_F(GpioBench, LevelInterruptFollowsItsPin) {
    bus.write(INTEN, bit(3));
    bus.write(INTSTATUS, bit(3));
    EXPECT_TRUE(gpio.pin_irq[3].read());
    EXPECT_FALSE(gpio.pin_irq[2].read());
    EXPECT_TRUE(gpio.combined_irq.read());
    apply(bit(3));
    EXPECT_FALSE(gpio.combined_irq.read());
    bus.write(INTPOL, bit(3));
    EXPECT_TRUE(gpio.combined_irq.read());
}

TEST_F(GpioBench, EdgeInterruptStaysUntilCleared) {
    bus.write(INTTYPE, 0x0101);
    bus.write(INTPOL, 0x0001);
    bus.write(INTEN, 0x0101);
    apply(0x0101);
    EXPECT_EQ(bus.read(INTSTATUS), 0x0001U);
    apply(0);
    EXPECT_EQ(bus.read(INTSTATUS), 0x0101U);
    bus.write(INTSTATUS, 0x01, 1);
    EXPECT_EQ(bus.read(INTSTATUS), 0x0100U);
}

TEST_F(GpioBench, RefusesNonSecureTransfers) {
    bus.sideband.secure = false;
    bus.write(DATAOUT, 1);
    EXPECT_STREQ(bus.reply.refusal.unit, "GPIO");
    EXPECT_EQ(gpio.registers().at("DATAOUT"), 0U);
}

TEST_F(GpioBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds
