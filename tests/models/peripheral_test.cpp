#include <malloc.h>

#include "bench.h"

namespace twoworlds {

struct Gadget : Peripheral {
    explicit Gadget(const sc_core::sc_module_name& name) : Peripheral(name) {
        identify(0x12, 0x3B);
        computed.read = [this] { return elsewhere; };
        computed.write = [this](uint32_t value) { elsewhere = value; };
        popped.after_read = [this] { ++popped.value; };
        strobe.write = [this](uint32_t /*any*/) { ++strobes; };
    }
    using Peripheral::make_secure_only;

    Register plain{this, "PLAIN", 0x00, 0x1122'3344};
    Register partly{this, "PARTLY", 0x04, 0xAB00, 0xFF};
    Register computed{this, "COMPUTED", 0x08};
    Register popped{this, "POPPED", 0x0C};
    Register strobe{this, "STROBE", 0x10, 0, 1};
    uint32_t elsewhere = 0;
    unsigned strobes = 0;
};

struct PeripheralBench : DeviceBench {
    PeripheralBench() { attach(gadget); }

    Gadget gadget{"gadget"};
};

TEST_F(PeripheralBench, KeepsReadOnlyBits) {
    bus.write(0x04, 0xFFFF'0055);
    EXPECT_EQ(bus.read(0x04), 0xAB55U);
}

TEST_F(PeripheralBench, NarrowAccessesUseTheirLanes) {
    EXPECT_EQ(bus.read(0x01, 1), 0x33U);
    EXPECT_EQ(bus.read(0x02, 2), 0x1122U);
    bus.write(0x02, 0xEE, 1);
    EXPECT_EQ(bus.read(0x00), 0x11EE'3344U);
}

TEST_F(PeripheralBench, NarrowWriteKeepsTheRestOfAComputedRegister) {
    bus.write(0x08, 0x1122'3344);
    bus.write(0x08, 0xEEFF, 2);
    EXPECT_EQ(bus.read(0x08), 0x1122'EEFFU);
}

TEST_F(PeripheralBench, WriteThatMissesEveryWritableBitDoesNothing) {
    bus.write(0x11, 0xFF, 1);
    EXPECT_EQ(gadget.strobes, 0U);
    bus.write(0x10, 0xFF, 1);
    EXPECT_EQ(gadget.strobes, 1U);
}

TEST_F(PeripheralBench, RejectsWhatOneWordCannotCarry) {
    bus.write(0x02, 0);
    EXPECT_EQ(bus.status, tlm::TLM_BURST_ERROR_RESPONSE);
    uint32_t zero = 0;
    unsigned char enable = TLM_BYTE_ENABLED;
    Transaction masked(tlm::TLM_WRITE_COMMAND, 0x00, &zero, 4);
    masked.payload.set_byte_enable_ptr(&enable);
    bus.send(masked);
    EXPECT_EQ(bus.status, tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    EXPECT_EQ(bus.read(0x00), 0x1122'3344U);
}

TEST_F(PeripheralBench, DebugTransportHasNoSideEffect) {
    EXPECT_EQ(bus.peek(0x0C), 0U);
    EXPECT_EQ(gadget.registers().at("POPPED"), 0U);
    EXPECT_EQ(bus.read(0x0C), 0U);
    EXPECT_EQ(bus.peek(0x0C), 1U);
    uint32_t one = 1;
    EXPECT_EQ(bus.debug(tlm::TLM_WRITE_COMMAND, 0x10, &one, 4), 0U);
    EXPECT_EQ(gadget.strobes, 0U);
}

TEST_F(PeripheralBench, ReportsUnmodelledOffsets) {
    bus.write(0x80, 1);
    EXPECT_STREQ(bus.reply.unmodelled, "gadget");
    EXPECT_EQ(bus.read(0x80), 0U);
    EXPECT_TRUE(bus.ok());
    EXPECT_STREQ(bus.reply.unmodelled, "gadget");
    bus.read(0xFE0);
    EXPECT_EQ(bus.reply.unmodelled, nullptr);
}

TEST_F(PeripheralBench, Identifies) {
    EXPECT_EQ(bus.read(0xFD0), 4U);
    EXPECT_EQ(part_number(), 0x12'B8'3BU);
    EXPECT_EQ(bus.read(0xFF0), 0x0DU);
    EXPECT_EQ(bus.read(0xFFC), 0xB1U);
}

TEST_F(PeripheralBench, SecureOnlyDeviceShowsOthersOnlyItsIdentity) {
    gadget.make_secure_only("unit");
    bus.sideband.secure = false;
    bus.write(0x00, 0);
    EXPECT_EQ(gadget.plain.value, 0x1122'3344U);
    EXPECT_EQ(bus.read(0x00), 0U);
    EXPECT_STREQ(bus.reply.refusal.unit, "unit");
    EXPECT_EQ(bus.read(0xFE0), 0x12U);
}

TEST_F(PeripheralBench, ServesAnInitiatorWithoutASideband) {
    gadget.make_secure_only("unit");
    uint32_t value = 0;
    Transaction bare(tlm::TLM_READ_COMMAND, 0x00, &value, 4);
    bare.payload.clear_extension(&bare.sideband);
    bus.send(bare);
    EXPECT_EQ(value, 0x1122'3344U);
}

// Rings at the second that is written to it.
struct Bell : Peripheral {
    using Peripheral::Peripheral;

    void update() override {
        ++updates;
        if (const Tick due = second * kSecond; due > kernel_time()) {
            update_at(due);
        } else {
            rang_at = kernel_time();
        }
    }

    Register second{this, "SECOND", 0x00};
    unsigned updates = 0;
    Tick rang_at = 0;
};

struct BellBench : DeviceBench {
    BellBench() { attach(bell); }

    Bell bell{"bell"};
};

TEST_F(BellBench, ReachesAFarTimeExactlyAndInFewHops) {
    bus.write(0x00, 1000);
    sc_core::sc_start(to_sc_time(2000 * kSecond));
    EXPECT_EQ(bell.rang_at, 1000 * kSecond);
    EXPECT_LT(bell.updates, 30U);
}

TEST_F(BellBench, RewritingItForEverTakesNoMoreMemory) {
    sc_core::sc_event earlier; // behind which the kernel would keep what is cancelled
    earlier.notify(to_sc_time(100 * kSecond));
    const auto heap_after_rewrites = [this] {
        for (unsigned n = 0; n < 20'000; ++n) {
            bus.write(0x00, 1000 - n % 2);
            run(500);
        }
        return mallinfo2().uordblks;
    };
    const size_t first = heap_after_rewrites();
    EXPECT_LT(heap_after_rewrites(), first + 20'000);
}

} // namespace twoworlds
