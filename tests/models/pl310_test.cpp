#include "bench.h"
#include "cpu/a9/memory/pl310.h"
#include "memory/ram.h"

namespace twoworlds::a9 {

struct Pl310Bench : DeviceBench, AddressView {
    static constexpr uint32_t kControl = 0x100, kAuxiliary = 0x104, kFlushLine = 0x7F0,
                              kFlushWays = 0x7FC, kInvalidateWays = 0x77C, kDataLockdown = 0x900;
    static constexpr uint32_t kWay = 0x1'0000, kRam = 0x20'0000;

    Pl310Bench() {
        matrix.map(ram.socket, {0}, kRam,
                   matrix.add_slave({"ram", &matrix.add_port({"ram"}), &clock}));
        attach(registers);
        sc_core::sc_start(sc_core::SC_ZERO_TIME);
    }

    std::optional<Destination> resolve(uint32_t address) const override {
        return Destination{address, true};
    }

    static Config config() {
        Config config{};
        config.timed = true;
        config.l2 = {8 * kWay, 8, 13, 8, 8, 0, 4};
        return config;
    }

    Request request(Purpose purpose, uint32_t address, bool secure) const {
        const Attributes cached{MemoryType::Normal, Caching::WriteAllocate, Caching::WriteAllocate,
                                false, secure};
        return {0, purpose, address, cached, true, clock.cycles_at(kernel_time())};
    }

    void store(uint32_t address, uint8_t value, bool secure = true) {
        cache.write(request(Purpose::Write, address, secure), &value, 1);
    }

    uint8_t load(uint32_t address, bool secure = true) {
        uint8_t value = 0;
        cache.read(request(Purpose::Read, address, secure), &value, 1);
        return value;
    }

    uint8_t in_memory(uint32_t address) { return *outer.direct(address, true); }

    void sweep(uint32_t operation) {
        bus.write(operation, 0xFF);
        run(1'000'000);
    }

    Host host;
    Matrix matrix{"matrix", 0};
    Ram ram{"ram", kRam};
    BusInterface outer{"outer", kCores, matrix, clock,
                       *this,   host,   true,   [](unsigned) { return Event{}; }};
    L2Cache cache{config(), outer};
    Pl310 registers{"l2", cache, clock, true};
};

TEST_F(Pl310Bench, KeepsWritesOnlyOnceEnabled) {
    store(0x100, 1);
    bus.write(kControl, 1);
    store(0x200, 2);
    EXPECT_EQ(in_memory(0x100), 1);
    EXPECT_EQ(in_memory(0x200), 0);
    bus.write(kFlushLine, 0x200);
    EXPECT_EQ(in_memory(0x200), 2);
    EXPECT_GT(bus.delay, 0U);
}

TEST_F(Pl310Bench, SweepsInTheBackgroundAndRefusesWritesMeanwhile) {
    bus.write(kControl, 1);
    store(kWay - 32, 7);
    bus.write(kFlushWays, 0xFFFF);
    EXPECT_EQ(bus.read(kFlushWays), 0xFFU);
    EXPECT_EQ(in_memory(kWay - 32), 0);
    bus.write(kFlushLine, 0);
    EXPECT_EQ(bus.status, tlm::TLM_GENERIC_ERROR_RESPONSE);
    run(1'000'000);
    EXPECT_EQ(in_memory(kWay - 32), 7);
    EXPECT_EQ(bus.read(kFlushWays), 0U);
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(Pl310Bench, TheNonSecureWorldInvalidatesOnlyItsOwnLines) {
    bus.write(kControl, 1);
    store(0, 1, true);
    store(0, 2, false);
    bus.sideband.secure = false;
    sweep(kInvalidateWays);
    EXPECT_EQ(load(0, true), 1);
    EXPECT_EQ(load(0, false), 0);
}

TEST_F(Pl310Bench, ALockedWayKeepsItsLine) {
    bus.write(kControl, 1);
    store(0, 9);
    bus.write(kDataLockdown, 1);
    for (unsigned n = 1; n < kRam / kWay; ++n) {
        load(n * kWay);
    }
    EXPECT_EQ(in_memory(0), 0);
    bus.write(kDataLockdown, 0xFE);
    load(kWay, false);
    EXPECT_EQ(in_memory(0), 9);
}

TEST_F(Pl310Bench, NonSecureLockdownNeedsPermission) {
    for (const bool permitted : {false, true}) {
        bus.sideband.secure = true;
        bus.write(kAuxiliary, bit_if(permitted, 26));
        bus.sideband.secure = false;
        bus.write(kDataLockdown, 0xF);
        EXPECT_EQ(bus.ok(), permitted);
        EXPECT_EQ(bus.read(kDataLockdown), permitted ? 0xFU : 0U);
    }
}

} // namespace twoworlds::a9
