#include "bench.h"
#include "musca_a/privilege_control.h"

namespace twoworlds::musca_a {

struct PrivilegeBench : DeviceBench {
    using Security = m33::Security;
    enum : uint8_t {
        SPCSECCTRL = 0,
        SECRESPCFG = 0x10,
        NSCCFG = 0x14,
        MPCINTSTATUS = 0x1C,
        PPCINTSTAT = 0x20,
        PPCINTCLR = 0x24,
        PPCINTEN = 0x28,
        AHBNSPPCEXP0 = 0x60,
        APBNSPPC0 = 0x70,
        APBSPPPC0 = 0xB0,
        APBNSPPPC0 = 0xB0
    };
    static constexpr unsigned kPort = 3;

    PrivilegeBench() {
        attach(control);
        non_secure_bus.socket.bind(control.non_secure.socket);
        master.socket.bind(filter.in);
        filter.out.bind(guarded.socket);
    }

    bool passes(bool secure, bool privileged) {
        master.sideband.secure = secure;
        master.sideband.privileged = privileged;
        master.read(0);
        return !master.reply.refusal;
    }

    PrivilegeControl control{"control"};
    Filter filter{"filter", control.port("APB0", kPort)};
    Peripheral guarded{"guarded"};
    Probe non_secure_bus{"non_secure_bus"};
    Probe master{"master"};
};

TEST_F(PrivilegeBench, IsTwoDevices) {
    EXPECT_EQ(part_number(), 0x52'B8'0BU);
    EXPECT_EQ(non_secure_bus.read(0xFE0), 0x53U);
    non_secure_bus.write(APBNSPPC0, bit(kPort));
    EXPECT_EQ(bus.read(APBNSPPC0), 0U);
}

TEST_F(PrivilegeBench, PpcFollowsItsTruthTable) {
    for (uint32_t row = 0; row < 32; ++row) {
        const bool secure = has_bit(row, 0);
        const bool privileged = has_bit(row, 1);
        const bool secure_port = has_bit(row, 2);
        const bool secure_user = has_bit(row, 3);
        const bool non_secure_user = has_bit(row, 4);
        // The other ports are set the opposite way.
        const auto only = [](bool set) { return set ? bit(kPort) : ~bit(kPort); };
        bus.write(APBNSPPC0, only(!secure_port));
        bus.write(APBSPPPC0, only(secure_user));
        non_secure_bus.write(APBNSPPPC0, only(non_secure_user));
        const bool user = secure_port ? secure_user : non_secure_user;
        EXPECT_EQ(passes(secure, privileged), secure == secure_port && (privileged || user))
            << "in row " << row;
    }
}

TEST_F(PrivilegeBench, NamesTheRegisterThatRefused) {
    passes(false, true);
    EXPECT_STREQ(master.reply.refusal.unit, "APB0 PPC");
    EXPECT_STREQ(master.reply.refusal.register_name, "APBNSPPC0");
    passes(true, false);
    EXPECT_STREQ(master.reply.refusal.register_name, "APBSPPPC0");
    bus.write(APBNSPPC0, bit(kPort));
    passes(false, false);
    EXPECT_STREQ(master.reply.refusal.register_name, "APBNSPPPC0");
}

TEST_F(PrivilegeBench, RefusesQuietlyOrWithABusError) {
    master.sideband.secure = false;
    EXPECT_EQ(master.read(0), 0U);
    EXPECT_TRUE(master.ok());
    bus.write(SECRESPCFG, 1);
    master.read(0);
    EXPECT_FALSE(master.ok());
}

TEST_F(PrivilegeBench, ViolationInterruptsIfEnabled) {
    passes(false, true);
    EXPECT_EQ(bus.read(PPCINTSTAT), 1U);
    EXPECT_FALSE(control.ppc_irq.read());
    bus.write(PPCINTEN, 1);
    EXPECT_TRUE(control.ppc_irq.read());
    bus.write(PPCINTCLR, 1);
    EXPECT_FALSE(control.ppc_irq.read());
}

TEST_F(PrivilegeBench, EachPpcHasItsRegisterAndStatusBit) {
    const std::vector<std::tuple<std::string, uint32_t, unsigned>> ppcs{{"APB1", 0x74, 1},
                                                                        {"APBEXP0", 0x80, 4},
                                                                        {"APBEXP3", 0x8C, 7},
                                                                        {"AHBEXP0", 0x60, 20},
                                                                        {"AHBEXP3", 0x6C, 23}};
    for (const auto& [name, offset, status_bit] : ppcs) {
        Filter::Policy& port = control.port(name, 0);
        EXPECT_FALSE(port.judge(0, {}).refusal) << name;
        bus.write(offset, 1);
        EXPECT_TRUE(port.judge(0, {}).refusal) << name;
        bus.write(PPCINTCLR, ~0U);
        port.record_violation(0, {});
        EXPECT_EQ(bus.read(PPCINTSTAT), bit(status_bit)) << name;
    }
    EXPECT_THROW(control.port("APB2", 0), std::invalid_argument);
}

TEST_F(PrivilegeBench, GathersTheMpcs) {
    drive(control.mpc_status[17], true);
    EXPECT_EQ(bus.read(MPCINTSTATUS), bit(17));
    EXPECT_TRUE(control.mpc_irq.read());
    drive(control.mpc_status[17], false);
    EXPECT_FALSE(control.mpc_irq.read());
}

TEST_F(PrivilegeBench, LockHoldsUntilReset) {
    non_secure_bus.write(APBNSPPPC0, 1);
    bus.write(SPCSECCTRL, 1);
    bus.write(SPCSECCTRL, 0);
    for (const uint32_t offset : {NSCCFG, AHBNSPPCEXP0, APBSPPPC0}) {
        bus.write(offset, 1);
        EXPECT_EQ(bus.read(offset), 0U);
    }
    reset();
    bus.write(NSCCFG, 1);
    EXPECT_EQ(bus.read(NSCCFG), 1U);
    EXPECT_EQ(non_secure_bus.read(APBNSPPPC0), 0U);
}

TEST_F(PrivilegeBench, IdauMakesOddRegionsSecure) {
    for (uint32_t number = 0; number < 14; ++number) {
        const auto region = control.lookup(number << 28 | 0x1234);
        EXPECT_EQ(region.security, number % 2 == 1 ? Security::Secure : Security::NonSecure);
        EXPECT_EQ(region.number, number);
        EXPECT_EQ(region.range.first, number << 28);
        EXPECT_EQ(region.range.last, number << 28 | 0x0FFF'FFFF);
        EXPECT_FALSE(region.exempt);
    }
}

TEST_F(PrivilegeBench, IdauExemptsTheFirstMegabyteOfTheLastTwoRegions) {
    for (const uint32_t base : {0xE000'0000U, 0xF000'0000U}) {
        EXPECT_TRUE(control.lookup(base).exempt);
        EXPECT_EQ(control.lookup(base).range.last, base + 0xF'FFFF);
        EXPECT_FALSE(control.lookup(base + 0x10'0000).exempt);
        EXPECT_EQ(control.lookup(base + 0x20'0000).range.first, base + 0x10'0000);
    }
}

TEST_F(PrivilegeBench, NsccfgMakesCodeOrRamCallable) {
    unsigned changes = 0;
    control.on_attribution_change = [&] { ++changes; };
    bus.write(NSCCFG, 1);
    EXPECT_EQ(control.lookup(0x1000'0000).security, Security::Callable);
    EXPECT_EQ(control.lookup(0x3000'0000).security, Security::Secure);
    bus.write(NSCCFG, ~1U);
    EXPECT_EQ(control.lookup(0x1000'0000).security, Security::Secure);
    EXPECT_EQ(control.lookup(0x3000'0000).security, Security::Callable);
    EXPECT_EQ(control.lookup(0x5000'0000).security, Security::Secure);
    EXPECT_EQ(changes, 2U);
}

TEST_F(PrivilegeBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds::musca_a
