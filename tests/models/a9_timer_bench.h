#pragma once

#include "bench.h"
#include "devices/scu.h"

namespace twoworlds {

// For a timer that an SCU guards.
struct A9TimerBench : DeviceBench {
    A9TimerBench() { scu_bus.socket.bind(scu.socket); }

    // Checks that a register is shut to a Non-secure CPU 1 until just that bit of SNSAC is set.
    void check_guarded(uint32_t offset, unsigned snsac_bit) {
        constexpr uint32_t kSnsac = 0x54;
        bus.sideband.master = 1;
        bus.write(offset, 7);
        scu_bus.write(kSnsac, ~bit(snsac_bit));
        bus.sideband.secure = false;
        bus.write(offset, 9);
        EXPECT_EQ(bus.read(offset), 0U);
        EXPECT_TRUE(bus.ok());
        EXPECT_STREQ(bus.reply.refusal.register_name, "SNSAC");
        scu_bus.write(kSnsac, bit(snsac_bit));
        EXPECT_EQ(bus.read(offset), 7U);
        bus.sideband = {};
        bus.sideband.master = 2;
        bus.write(offset, 9);
        EXPECT_TRUE(bus.reply.refusal);
    }

    Scu scu{"scu"};
    Probe scu_bus{"scu_bus"};
};

} // namespace twoworlds
