#include <set>

#include "gic_bench.h"

namespace twoworlds {

TEST_F(GicBench, IdentifiesItself) {
    EXPECT_EQ(bus.read(ICTR), 0xFC22U);
    EXPECT_EQ(bus.read(IIDR), 0x0102'043BU);
    EXPECT_EQ(cpu.read(CPU_IIDR), 0x3901'243BU);
    uint32_t offset = 0xFD0;
    for (const uint32_t byte : {4, 0, 0, 0, 0x90, 0xB3, 0x1B, 0, 0x0D, 0xF0, 0x05, 0xB1}) {
        EXPECT_EQ(bus.read(offset), byte);
        offset += 4;
    }
}

TEST_F(GicBench, HasItsResetValues) {
    EXPECT_EQ(bus.read(ISER), 0xFFFFU);
    EXPECT_EQ(bus.read(ICFR), 0xAAAA'AAAAU);
    EXPECT_EQ(bus.read(ICFR + 4), 0x7DC0'0000U);
    EXPECT_EQ(bus.read(ICFR + 8), 0x5555'5555U);
    EXPECT_EQ(cpu.read(BPR), 2U);
    EXPECT_EQ(cpu.read(ABPR), 3U);
    EXPECT_EQ(cpu.read(IAR), kNone);
    EXPECT_EQ(cpu.read(HPIR), kNone);
    EXPECT_EQ(cpu.read(RPR), 0xFFU);
}

TEST_F(GicBench, KeepsOnlyTheBitsThatExist) {
    const std::map<uint32_t, uint32_t> kept{
        {ISR, ~0U},          {ISR + 8, ~0U},           {IPR, 0xF8F8'F8F8},
        {IPTR, 0x0101'0101}, {IPTR + 92, 0x0303'0303}, {ICFR, 0xAAAA'AAAA},
        {ICFR + 20, ~0U},    {ICFR + 4, 0x7DC0'0000},  {ISPR, 0xFFFF'0000}};
    for (const auto& [offset, bits] : kept) {
        bus.write(offset, ~0U);
        EXPECT_EQ(bus.read(offset), bits) << offset;
    }
    bus.write(ICER, ~0U);
    EXPECT_EQ(bus.read(ISER), 0xFFFFU);
    cpu.write(PMR, 0xFF);
    cpu.write(BPR, 0);
    cpu.write(ABPR, 0);
    EXPECT_EQ(cpu.read(PMR), 0xF8U);
    EXPECT_EQ(cpu.read(BPR), 2U);
    EXPECT_EQ(cpu.read(ABPR), 3U);
}

TEST_F(GicBench, ANarrowWriteLeavesItsNeighbours) {
    bus.write(IPR + 40, 0x1020'3040);
    bus.write(IPR + 41, 0xA0, 1);
    EXPECT_EQ(bus.read(IPR + 40), 0x1020'A040U);
    bus.write(ISER + 4, ~0U);
    bus.write(ICER + 5, 1, 1);
    EXPECT_EQ(bus.read(ISER + 4), ~0x100U);
    drive(distributor.spi(32), true);
    bus.write(ISPR + 5, 1, 1);
    drive(distributor.spi(32), false);
    EXPECT_EQ(bus.read(ISPR + 4), 0x100U);
}

TEST_F(GicBench, ALevelIsPendingForAsLongAsItIsHigh) {
    open();
    configure(82, kSecure, 0x40);
    drive(distributor.spi(82), true);
    EXPECT_EQ(bus.read(LINES + 8), bit(82 - 64));
    EXPECT_EQ(cpu.read(IAR), 82U);
    EXPECT_FALSE(irq[0].read());
    EXPECT_TRUE(flag(ABR, 82));
    cpu.write(EOIR, 82);
    set(ICPR, 82);
    EXPECT_TRUE(irq[0].read());
    drive(distributor.spi(82), false);
    EXPECT_FALSE(irq[0].read());
    EXPECT_EQ(cpu.read(IAR), kNone);
}

TEST_F(GicBench, AnEdgeIsRememberedAndTakenOnce) {
    bus.write(ICFR + 8, 2 << 18);
    drive(distributor.spi(41), true);
    drive(distributor.spi(41), false);
    open();
    configure(41, kSecure, 0x40);
    EXPECT_EQ(cpu.read(IAR), 41U);
    drive(distributor.spi(41), true);
    EXPECT_FALSE(irq[0].read());
    cpu.write(EOIR, 41);
    EXPECT_EQ(cpu.read(IAR), 41U);
    cpu.write(EOIR, 41);
    EXPECT_FALSE(irq[0].read());
}

TEST_F(GicBench, EachGateHoldsAnInterruptBack) {
    open();
    raise(50, kSecure, 0x40);
    const auto shuts = [this](Probe& probe, uint32_t offset, uint32_t value, unsigned length = 4) {
        const uint32_t before = probe.read(offset, length);
        probe.write(offset, value, length);
        const bool shut = !irq[0].read() && cpu.read(IAR) == kNone;
        probe.write(offset, before, length);
        return shut && irq[0].read();
    };
    EXPECT_TRUE(shuts(bus, DCR, ENABLE_NS));
    EXPECT_TRUE(shuts(bus, IPTR + 50, 2, 1));
    EXPECT_TRUE(shuts(cpu, ICR, ENABLE_NS));
    EXPECT_TRUE(shuts(cpu, PMR, 0x40));
    set(ICER, 50);
    EXPECT_FALSE(irq[0].read());
}

TEST_F(GicBench, OnlyAMoreUrgentGroupPreempts) {
    open();
    cpu.write(BPR, 4);
    raise(40, kSecure, 0x58);
    EXPECT_EQ(cpu.read(IAR), 40U);
    raise(41, kSecure, 0x40);
    EXPECT_FALSE(irq[0].read());
    EXPECT_EQ(cpu.read(HPIR), 41U);
    raise(42, kSecure, 0x38);
    EXPECT_EQ(cpu.read(IAR), 42U);
    EXPECT_EQ(cpu.read(RPR), 0x20U);
    cpu.write(EOIR, 42);
    EXPECT_EQ(cpu.read(RPR), 0x40U);
    EXPECT_FALSE(irq[0].read());
    cpu.write(EOIR, 40);
    EXPECT_EQ(cpu.read(RPR), 0xFFU);
    EXPECT_TRUE(irq[0].read());
}

TEST_F(GicBench, NonSecureGroupsFollowTheirOwnPointUnlessItIsShared) {
    open(BOTH | ACK_CTL);
    cpu.write(BPR, 5);
    cpu.write(ABPR, 5);
    raise(40, kNonSecure, 0xA0);
    EXPECT_EQ(cpu.read(IAR), 40U);
    raise(41, kNonSecure, 0x98);
    EXPECT_TRUE(irq[0].read());
    cpu.write(ICR, BOTH | SBPR);
    EXPECT_FALSE(irq[0].read());
}

TEST_F(GicBench, OneOfTheTargetsTakesASharedInterrupt) {
    open();
    configure(60, kSecure, 0x40, 3);
    drive(distributor.spi(60), true);
    EXPECT_TRUE(irq[0].read() && irq[1].read());
    become(1, kSecure);
    EXPECT_EQ(cpu.read(IAR), 60U);
    become(0, kSecure);
    EXPECT_FALSE(irq[0].read());
    EXPECT_EQ(cpu.read(IAR), kNone);
    cpu.write(EOIR, 60);
    EXPECT_TRUE(flag(ABR, 60));
}

TEST_F(GicBench, EachCpuHasItsOwnPrivateInterrupts) {
    open();
    become(1, kSecure);
    configure(29, kSecure, 0x40);
    drive(distributor.ppi(0, 29), true);
    EXPECT_FALSE(irq[0].read() || irq[1].read());
    drive(distributor.ppi(1, 29), true);
    EXPECT_EQ(bus.read(LINES), bit(13));
    EXPECT_EQ(bus.read(IPTR + 28), 0x0202'0202U);
    EXPECT_EQ(cpu.read(IAR), 29U);
    EXPECT_FALSE(flag(ISPR, 29));
    become(0, kSecure);
    EXPECT_TRUE(flag(ISPR, 29));
    EXPECT_EQ(bus.read(IPR + 29, 1), 0U);
}

TEST_F(GicBench, AnSgiIsPendingOnceForEachSender) {
    open();
    become(1, kSecure);
    bus.write(SGIR, 1 << 24 | 5);
    become(0, kSecure);
    bus.write(SGIR, 2 << 24 | 5);
    bus.write(SGIR, 1 << 16 | 5);
    EXPECT_FALSE(irq[1].read());
    for (const uint32_t expected : {5U, 1U << 10 | 5, kNone}) {
        EXPECT_EQ(cpu.read(IAR), expected);
        cpu.write(EOIR, expected);
    }
}

TEST_F(GicBench, ADebuggerAcknowledgesNothing) {
    open();
    raise(40, kSecure, 0x40);
    EXPECT_EQ(cpu.peek(IAR), 40U);
    EXPECT_EQ(interfaces.registers().at("ICCIAR"), 40U);
    EXPECT_EQ(cpu.read(IAR), 40U);
}

TEST_F(GicBench, AResetForgetsAllButTheLines) {
    const auto pristine = interfaces.registers();
    open();
    configure(40, kSecure, 0x40);
    drive(distributor.spi(40), true);
    EXPECT_EQ(cpu.read(IAR), 40U);
    interfaces.reset();
    reset();
    EXPECT_EQ(interfaces.registers(), pristine);
    EXPECT_FALSE(flag(ABR, 40));
    EXPECT_TRUE(flag(ISPR, 40));
}

TEST_F(GicBench, SurvivesRandomTraffic) { check_random_traffic(); }

// Whoever writes whatever, an interface signals just what it would hand over.
TEST_F(GicBench, SurvivesRandomTrafficFromEveryone) {
    std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed)
    const std::array<uint32_t, 8> arrays{ISR, ISER, ICER, ISPR, ICPR, ICFR + 8, IPR, IPTR};
    unsigned taken = 0;
    for (unsigned step = 0; step < 4000 && !HasFailure(); ++step) {
        if (step % 100 == 0) { // so that no unfinished handler blocks the rest for long
            interfaces.reset();
            reset();
            open();
        }
        const uint64_t deltas = sc_core::sc_delta_count();
        become(random() % 4, random() % 2 != 0);
        const uint32_t base = arrays[random() % arrays.size()];
        bus.write(base + random() % (base == IPR || base == IPTR ? 96 : 12), random(), 1);
        bus.write(SGIR, random());
        cpu.write(random() % 64 * 4, random());
        drive(distributor.spi(32 + random() % 64), random() % 2 != 0);
        for (unsigned n = 0; n < 4; ++n) {
            cpu.write(EOIR, random() % 96);
        }
        const unsigned n = random() % 2;
        become(n, kSecure);
        const bool signalled = irq[n].read() || fiq[n].read();
        const uint32_t id = cpu.read(IAR);
        EXPECT_EQ(id != kNone, signalled) << "at step " << step;
        taken += id % 1024 < 96 ? 1 : 0;
        if (random() % 16 != 0) {
            cpu.write(EOIR, id);
        }
        EXPECT_LT(sc_core::sc_delta_count() - deltas, 100U);
    }
    EXPECT_GT(taken, 100U);
    EXPECT_TRUE(nothing_scheduled());
}

struct LargeGicBench : GicBench {
    LargeGicBench() : GicBench({256, 6, 8}) {}
};

TEST_F(LargeGicBench, HandsOverByPriorityAndThenById) {
    std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed)
    EXPECT_EQ(bus.read(ICTR), 0xFCA7U);
    open();
    become(5, kSecure);
    std::set<std::pair<uint32_t, unsigned>> expected;
    for (unsigned id = 16; id < 256; ++id) {
        const uint32_t priority = random() % 0xFF;
        configure(id, kSecure, priority, bit(5));
        set(ISPR, id);
        expected.emplace(priority, id);
    }
    for (const auto& [priority, id] : expected) {
        ASSERT_EQ(cpu.read(IAR), id);
        EXPECT_EQ(cpu.read(RPR), priority & 0xFE);
        cpu.write(EOIR, id);
    }
    EXPECT_FALSE(irq[5].read());
}

} // namespace twoworlds
