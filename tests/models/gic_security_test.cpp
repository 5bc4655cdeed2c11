#include "gic_bench.h"

namespace twoworlds {

TEST_F(GicBench, OnlySecureInterruptsBecomeFiqs) {
    open(BOTH | FIQ_EN);
    raise(40, kNonSecure, 0x80);
    EXPECT_TRUE(irq[0].read() && !fiq[0].read());
    raise(41, kSecure, 0x40);
    EXPECT_TRUE(fiq[0].read() && !irq[0].read());
    cpu.write(ICR, BOTH);
    EXPECT_TRUE(irq[0].read() && !fiq[0].read());
}

TEST_F(GicBench, TheSecureWorldNeedsAckCtlForNonSecureInterrupts) {
    open();
    raise(40, kNonSecure, 0x80);
    EXPECT_EQ(cpu.read(HPIR), 1022U);
    EXPECT_EQ(cpu.read(IAR), 1022U);
    cpu.write(ICR, BOTH | ACK_CTL);
    EXPECT_EQ(cpu.read(IAR), 40U);
    cpu.write(ICR, BOTH);
    cpu.write(EOIR, 40);
    EXPECT_TRUE(flag(ABR, 40));
    cpu.write(ICR, BOTH | ACK_CTL);
    cpu.write(EOIR, 40);
    EXPECT_FALSE(flag(ABR, 40));
}

TEST_F(GicBench, TheNonSecureWorldNeitherTakesNorEndsASecureInterrupt) {
    open(BOTH | ACK_CTL);
    configure(41, kNonSecure, 0x80);
    raise(40, kSecure, 0x40);
    become(0, kNonSecure);
    EXPECT_EQ(cpu.read(HPIR), kNone);
    EXPECT_EQ(cpu.read(IAR), kNone);
    become(0, kSecure);
    EXPECT_EQ(cpu.read(IAR), 40U);
    become(0, kNonSecure);
    cpu.write(EOIR, 40);
    cpu.write(EOIR, 41);
    EXPECT_EQ(cpu.read(RPR), 0U);
    become(0, kSecure);
    EXPECT_EQ(cpu.read(RPR), 0x40U);
}

TEST_F(GicBench, NonSecurePrioritiesAreTheLessUrgentHalf) {
    open();
    configure(40, kNonSecure, 0);
    become(0, kNonSecure);
    bus.write(IPR + 40, 0x20, 1);
    cpu.write(PMR, 0xF0);
    set(ISPR, 40);
    EXPECT_EQ(cpu.read(IAR), 40U);
    EXPECT_EQ(bus.read(IPR + 40), 0x20U);
    EXPECT_EQ(cpu.read(RPR), 0x20U);
    cpu.write(PMR, 0);
    cpu.write(BPR, 6);
    become(0, kSecure);
    EXPECT_EQ(bus.read(IPR + 40), 0x90U);
    EXPECT_EQ(cpu.read(PMR), 0x80U);
    EXPECT_EQ(cpu.read(BPR), 2U);
    EXPECT_EQ(cpu.read(ABPR), 6U);
}

TEST_F(GicBench, ASecureMaskIsOutOfNonSecureReach) {
    cpu.write(PMR, 0x78);
    become(0, kNonSecure);
    cpu.write(PMR, 0xFF);
    EXPECT_TRUE(cpu.ok());
    EXPECT_STREQ(cpu.reply.refusal.register_name, "ICCPMR");
    EXPECT_EQ(cpu.read(PMR), 0U);
    EXPECT_EQ(cpu.read(ABPR), 0U);
    become(0, kSecure);
    EXPECT_EQ(cpu.read(PMR), 0x78U);
}

TEST_F(GicBench, TheNonSecureWorldHasOneEnableBit) {
    bus.write(DCR, ENABLE_S);
    cpu.write(ICR, ENABLE_S | FIQ_EN);
    become(0, kNonSecure);
    EXPECT_EQ(bus.read(DCR) | cpu.read(ICR), 0U);
    bus.write(DCR, ~0U);
    cpu.write(ICR, ~0U);
    EXPECT_EQ(bus.read(DCR), 1U);
    EXPECT_EQ(cpu.read(ICR), 1U);
    become(0, kSecure);
    EXPECT_EQ(bus.read(DCR), uint32_t{BOTH});
    EXPECT_EQ(cpu.read(ICR), uint32_t{BOTH | FIQ_EN});
}

TEST_F(GicBench, AnSgiArrivesOnlyInTheGroupThatWasAskedFor) {
    constexpr uint32_t kToCpu1 = 2 << 16;
    constexpr uint32_t kSatt = 1 << 15;
    become(1, kSecure);
    bus.write(ISR, 0xF0);
    for (unsigned n = 0; n < 4; ++n) {
        become(0, n < 2);
        for (const unsigned id : {n, n + 4}) {
            bus.write(SGIR, kToCpu1 | (n % 2 != 0 ? kSatt : 0) | id);
        }
    }
    become(1, kSecure);
    EXPECT_EQ(bus.read(ISPR), 0xE1U);
}

TEST_F(GicBench, SecureInterruptsAreHiddenFromNonSecureSoftware) {
    open(BOTH | FIQ_EN);
    raise(40, kSecure, 0x40);
    configure(29, kSecure, 0x20);
    drive(distributor.spi(40), true);
    const auto before = distributor.registers();
    become(0, kNonSecure);
    for (uint32_t offset = ISR; offset <= SGIR; offset += 4) {
        bus.write(offset, 0);
        bus.write(offset, ~0U);
        EXPECT_EQ(bus.read(offset), 0U) << offset;
    }
    EXPECT_EQ(distributor.registers(), before);
    EXPECT_TRUE(fiq[0].read());
}

TEST_F(GicBench, AWriteToAMixedWordChangesItsNonSecurePart) {
    configure(40, kSecure, 0x40);
    configure(41, kNonSecure, 0x80);
    become(0, kNonSecure);
    bus.write(ICER + 4, ~0U);
    EXPECT_EQ(bus.reply.refusal.index, 32U);
    bus.write(IPR + 40, 0x4000);
    EXPECT_FALSE(bus.reply.refusal);
    bus.write(IPR + 40, 0x4040'4040);
    EXPECT_STREQ(bus.reply.refusal.register_name, "ICDISR");
    bus.write(IPR + 40, 0, 1);
    EXPECT_TRUE(bus.ok());
    EXPECT_STREQ(bus.reply.refusal.register_name, "ICDISR");
    EXPECT_EQ(bus.reply.refusal.register_value, bit(9));
    become(0, kSecure);
    EXPECT_EQ(bus.read(ISER + 4), bit(8));
    EXPECT_EQ(bus.read(IPR + 40), 0xA040U);
}

TEST_F(GicBench, CfgsdisableFreezesTheLockableSecureInterrupts) {
    open(BOTH | FIQ_EN);
    configure(61, kNonSecure, 0x80);
    configure(62, kSecure, 0x40);
    drive(distributor.cfgsdisable, true);
    bus.write(IPR + 62, 0, 1);
    EXPECT_STREQ(bus.reply.refusal.register_name, "CFGSDISABLE");
    bus.write(IPR + 60, 0x1010'1010);
    bus.write(ICER + 4, ~0U);
    bus.write(ISR + 4, ~0U);
    bus.write(DCR, 0);
    cpu.write(ICR, 0);
    EXPECT_EQ(bus.read(IPR + 60), 0x1040'1000U);
    EXPECT_EQ(bus.read(ISER + 4), bit(30));
    EXPECT_EQ(bus.read(ISR + 4), bit(29) | bit(31));
    drive(distributor.spi(62), true);
    EXPECT_TRUE(fiq[0].read());
    EXPECT_EQ(bus.read(DCR), uint32_t{ENABLE_S});
}

TEST_F(GicBench, OtherMastersAreRefused) {
    become(2, kSecure);
    bus.write(DCR, BOTH);
    EXPECT_TRUE(bus.reply.refusal);
    EXPECT_EQ(cpu.read(IAR), 0U);
    become(0, kSecure);
    EXPECT_EQ(bus.read(DCR), 0U);
}

} // namespace twoworlds
