#include "bench.h"
#include "devices/gic400_cpu_interface.h"
#include "devices/gic400_virtual.h"
#include "devices/gic_distributor.h"

namespace twoworlds {

// `bus` is on the distributor. Both groups are enabled everywhere, and the bench is Secure CPU 0.
struct Gic400Bench : DeviceBench {
    enum : uint8_t { CTLR = 0, PMR = 4, BPR = 8, IAR = 0xC, EOIR = 0x10, RPR = 0x14, HPPIR = 0x18 };
    enum : uint16_t {
        ABPR = 0x1C,
        AIAR = 0x20,
        AEOIR = 0x24,
        APR = 0xD0,
        NSAPR = 0xE0,
        DIR = 0x1000
    };
    enum : uint16_t { ISPENDR = 0x200, ISACTIVER = 0x300, ICACTIVER = 0x380, SGIR = 0xF00 };
    enum : uint16_t { HCR = 0, VMCR = 8, MISR = 0x10, EISR = 0x20, ELRSR = 0x30, LR = 0x100 };
    enum : uint16_t { BOTH = 3, ACK_CTL = 4, FIQ_EN = 8, CBPR = 16, SPLIT = 0x200 };
    static constexpr uint32_t kNone = 1023;
    static constexpr uint32_t kPending = bit(28);

    Gic400Bench() {
        wire_up(physical);
        wire_up(guest);
        attach(distributor);
        gicc.socket.bind(physical.socket);
        gicv.socket.bind(guest.socket);
        gich.socket.bind(control.socket);
    }

    void SetUp() override {
        DeviceBench::SetUp();
        for (unsigned n = 4; n-- > 0;) {
            become(n, true);
            for (Probe* interface : {&gicc, &gicv}) {
                interface->write(CTLR, BOTH);
                interface->write(PMR, 0xFF);
            }
            gich.write(HCR, 1);
        }
        bus.write(CTLR, BOTH);
    }

    void become(unsigned master, bool secure) {
        for (Probe* probe : {&bus, &gicc, &gicv, &gich}) {
            probe->sideband.master = master;
            probe->sideband.secure = secure;
        }
    }

    void raise(unsigned id, unsigned group, uint32_t priority) {
        const uint32_t groups = 0x80 + id / 32 * 4;
        bus.write(groups, bus.read(groups) | group << id % 32);
        bus.write(0x400 + id, priority, 1);
        bus.write(0x800 + id, 1, 1);
        set(0x100, id);
        set(ISPENDR, id);
    }

    void set(uint32_t base, unsigned id) { bus.write(base + id / 32 * 4, bit(id % 32)); }
    bool active(unsigned id) { return has_bit(bus.read(ISACTIVER + id / 32 * 4), id % 32); }
    static uint32_t entry(unsigned id, uint32_t priority) { return kPending | priority << 20 | id; }

    GicDistributor distributor{"distributor", GicConfig::gic400(224, 4)};
    Gic400CpuInterface physical{"physical", distributor.state()};
    Gic400VirtualInterface guest{"guest", distributor.state()};
    Gic400VirtualControl control{"control", guest};
    Probe gicc{"gicc"};
    Probe gicv{"gicv"};
    Probe gich{"gich"};
    const std::array<std::pair<Probe*, Peripheral*>, 4> parts{
        {{&bus, &distributor}, {&gicc, &physical}, {&gich, &control}, {&gicv, &guest}}};
};

TEST_F(Gic400Bench, SaysWhatItIs) {
    EXPECT_EQ(part_number(), 0x90'B4'2BU);
    EXPECT_EQ(bus.read(4), 0xFC66U);
    EXPECT_EQ(gicc.read(0xFC), 0x0202'143BU);
    EXPECT_EQ(gich.read(4), 0x9000'0003U);
    EXPECT_EQ(gicc.read(PMR), 0xF8U);
}

TEST_F(Gic400Bench, NestsByGroupPriority) {
    gicc.write(BPR, 4);
    raise(40, 0, 0x58);
    EXPECT_EQ(gicc.read(IAR), 40U);
    EXPECT_EQ(gicc.read(RPR), 0x40U);
    raise(41, 0, 0x40);
    EXPECT_FALSE(physical.irq[0].read());
    EXPECT_EQ(gicc.read(HPPIR), 41U);
    raise(223, 0, 0x38);
    EXPECT_EQ(gicc.read(IAR), 223U);
    EXPECT_EQ(gicc.read(APR), bit(0x40 / 8) | bit(0x20 / 8));
    gicc.write(EOIR, 223);
    EXPECT_EQ(gicc.read(IAR), kNone);
    gicc.write(EOIR, 40);
    EXPECT_TRUE(physical.irq[0].read() && !physical.irq[1].read());
}

TEST_F(Gic400Bench, SecureCodeHandlesGroup1ThroughTheAliasesOrWithAckCtl) {
    gicc.write(CTLR, BOTH | FIQ_EN);
    raise(40, 1, 0xA0);
    EXPECT_TRUE(physical.irq[0].read());
    EXPECT_EQ(gicc.read(IAR), 1022U);
    EXPECT_EQ(gicc.read(AIAR), 40U);
    gicc.write(EOIR, 40);
    EXPECT_TRUE(active(40));
    gicc.write(AEOIR, 40);
    EXPECT_FALSE(active(40));

    gicc.write(CTLR, BOTH | FIQ_EN | ACK_CTL);
    set(ISPENDR, 40);
    EXPECT_EQ(gicc.read(IAR), 40U);
    raise(41, 0, 0);
    EXPECT_TRUE(physical.fiq[0].read() && !physical.irq[0].read());
    EXPECT_EQ(gicc.read(AIAR), kNone);
}

TEST_F(Gic400Bench, TheNonSecureWorldHasItsOwnView) {
    raise(40, 1, 0xA0);
    become(0, false);
    gicc.write(CTLR, ~0U);
    EXPECT_EQ(gicc.read(CTLR), 0x261U);
    gicc.write(BPR, 5);
    EXPECT_EQ(gicc.read(IAR), 40U);
    EXPECT_EQ(gicc.read(RPR), 0x40U);
    EXPECT_EQ(gicc.read(APR), bit(4));
    become(0, true);
    EXPECT_EQ(gicc.read(CTLR), 0x583U);
    EXPECT_EQ(gicc.read(ABPR), 5U);
    EXPECT_EQ(gicc.read(NSAPR), bit(20));
    gicc.write(CTLR, CBPR);
    become(0, false);
    gicc.write(BPR, 7);
    EXPECT_EQ(gicc.read(BPR), 3U);
}

TEST_F(Gic400Bench, NoNonSecureWriteDisturbsASecureHandler) {
    gicc.write(CTLR, BOTH | FIQ_EN);
    raise(41, 0, 0x10);
    ASSERT_EQ(gicc.read(IAR), 41U);
    raise(42, 0, 0x20);
    gicc.write(PMR, 0x70);
    become(0, false);
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (const auto& [probe, part] : parts) {
        for (const uint32_t offset : part->register_offsets()) {
            for (const uint32_t value : {0U, 41U, 42U, ~0U, static_cast<uint32_t>(random())}) {
                probe->write(offset, value);
                probe->read(offset);
            }
        }
    }
    gicc.write(PMR, 0xFF);
    EXPECT_STREQ(gicc.reply.refusal.register_name, "GICC_PMR");
    become(0, true);
    EXPECT_TRUE(active(41));
    EXPECT_EQ(gicc.read(RPR), 0x10U);
    gicc.write(EOIR, 41);
    EXPECT_TRUE(physical.fiq[0].read());
    EXPECT_EQ(gicc.read(IAR), 42U);
}

TEST_F(Gic400Bench, CanDropThePriorityAndDeactivateApart) {
    raise(40, 1, 0xA0);
    become(0, false);
    gicc.write(CTLR, 1 | SPLIT);
    gicc.write(EOIR, gicc.read(IAR));
    EXPECT_EQ(gicc.read(RPR), 0xFFU);
    set(ISPENDR, 40);
    EXPECT_FALSE(physical.irq[0].read());
    gicc.write(DIR, 40);
    EXPECT_TRUE(physical.irq[0].read());
    set(ISACTIVER, 40);
    EXPECT_FALSE(physical.irq[0].read());
    set(ICACTIVER, 40);
    EXPECT_TRUE(physical.irq[0].read());
}

TEST_F(Gic400Bench, KeepsAnSgiPendingFromEachSender) {
    for (const unsigned sender : {3, 1}) {
        become(sender, true);
        bus.write(SGIR, bit(16 + 2) | 5);
    }
    become(2, true);
    EXPECT_EQ(bus.read(0xF25, 1), 0b1010U);
    bus.write(0xF25, 0xF1, 1);
    bus.write(0xF15, 0b0010, 1);
    for (const uint32_t expected : {5U, 3U << 10 | 5, kNone}) {
        EXPECT_EQ(gicc.read(IAR), expected);
        gicc.write(EOIR, expected);
    }
}

TEST_F(Gic400Bench, AsksForWakeUpWithItsInterfaceDisabled) {
    gicc.write(CTLR, 0);
    raise(40, 1, 0xA0);
    EXPECT_TRUE(physical.wake[0].read() && !physical.irq[0].read() && !physical.wake[1].read());
    gicc.write(PMR, 0xA0);
    EXPECT_FALSE(physical.wake[0].read());
}

TEST_F(Gic400Bench, AGuestTakesItsListInOrderOfPriority) {
    become(1, false);
    gich.write(LR, entry(50, 0xA0));
    gich.write(LR + 8, entry(2 << 10 | 3, 0x80));
    EXPECT_EQ(gich.read(ELRSR), 0b1010U);
    EXPECT_TRUE(guest.irq[1].read() && !guest.irq[0].read());
    EXPECT_EQ(gicv.read(IAR), 2U << 10 | 3);
    EXPECT_EQ(gich.read(LR + 8) >> 28, 2U);
    EXPECT_EQ(gich.read(0xF0), bit(16));
    EXPECT_FALSE(guest.irq[1].read());
    gicv.write(EOIR, 2 << 10 | 3);
    EXPECT_EQ(gich.read(ELRSR), 0b1110U);
    EXPECT_TRUE(guest.irq[1].read());
    gicv.write(CTLR, BOTH | FIQ_EN);
    EXPECT_TRUE(guest.fiq[1].read() && !guest.irq[1].read());
    gich.write(HCR, 0);
    EXPECT_FALSE(guest.fiq[1].read());
    EXPECT_EQ(gicv.read(IAR), kNone);
}

TEST_F(Gic400Bench, AGuestsGroup1HasTheAliases) {
    gich.write(LR, bit(30) | entry(50, 0xA0));
    EXPECT_EQ(gicv.read(IAR), 1022U);
    EXPECT_EQ(gicv.read(AIAR), 50U);
    gicv.write(AEOIR, 50);
    EXPECT_EQ(gich.read(ELRSR), 0xFU);
}

TEST_F(Gic400Bench, VmcrHoldsAGuestsSettings) {
    gich.write(VMCR, 0xA0U << 24 | 4 << 21 | 6 << 18 | SPLIT | 1);
    EXPECT_EQ((std::array{gicv.read(CTLR), gicv.read(PMR), gicv.read(BPR), gicv.read(ABPR)}),
              (std::array{0x201U, 0xA0U, 4U, 6U}));
    gicv.write(PMR, 0x47);
    EXPECT_EQ(gich.read(VMCR) >> 24, 0x40U);
}

TEST_F(Gic400Bench, AGuestEndsALinkedInterruptUnlessItIsSecure) {
    for (const unsigned group : {0, 1}) {
        bus.write(0x80, group << 27);
        set(ISACTIVER, 27);
        gicv.write(CTLR, BOTH | SPLIT);
        gich.write(LR, bit(31) | 27 << 10 | entry(60, 0xA0));
        gicv.write(EOIR, gicv.read(IAR));
        EXPECT_TRUE(active(27));
        gicv.write(DIR, 60);
        EXPECT_EQ(active(27), group == 0);
    }
}

TEST_F(Gic400Bench, AsksForMaintenance) {
    gich.write(LR + 4, bit(19) | entry(50, 0xA0));
    gicv.write(EOIR, gicv.read(IAR));
    EXPECT_EQ((std::array{gich.read(MISR), gich.read(EISR), gich.read(ELRSR)}),
              (std::array{1U, 0b0010U, 0b1101U}));
    EXPECT_TRUE(guest.maintenance[0].read());

    gich.write(LR, entry(50, 0xA0));
    gich.write(LR + 4, entry(51, 0xB0));
    gich.write(HCR, 0xF);
    EXPECT_FALSE(guest.maintenance[0].read());
    gicv.read(IAR);
    gich.write(LR, 0); // the hypervisor takes the active entry away
    EXPECT_EQ(gich.read(MISR), 0b0010U);
    gicv.write(EOIR, 50);
    gicv.read(IAR);
    EXPECT_EQ(gich.read(HCR) >> 27, 1U);
    EXPECT_EQ(gich.read(MISR), 0b1110U);

    gich.write(HCR, 0xF1);
    gicv.write(CTLR, 1);
    EXPECT_EQ(gich.read(MISR), 0x90U);
}

TEST_F(Gic400Bench, OnlyTheCoresReachIt) {
    become(4, true);
    for (Probe* probe : {&bus, &gicc, &gicv, &gich}) {
        EXPECT_EQ(probe->read(CTLR), 0U);
        EXPECT_TRUE(probe->reply.refusal);
    }
}

TEST_F(Gic400Bench, SurvivesRandomTraffic) {
    const auto reset_all = [&] {
        std::vector<std::map<std::string, uint32_t>> values;
        for (const auto& part : parts) {
            part.second->reset();
        }
        values.reserve(parts.size());
        for (const auto& part : parts) {
            values.push_back(part.second->registers());
        }
        return values;
    };
    const auto pristine = reset_all();
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (unsigned step = 0; step < 8000; ++step) {
        become(random() % 2, random() % 2 != 0);
        const auto& [probe, part] = parts[step % 4];
        const auto offsets = part->register_offsets();
        const uint32_t offset = offsets[random() % offsets.size()];
        probe->write(offset, random());
        probe->read(offset);
        ASSERT_TRUE(probe->ok());
    }
    EXPECT_EQ(reset_all(), pristine);
}

} // namespace twoworlds
