/* The Musca-A's devices. Those that a system file can hand out get their addresses from it. */
#pragma once

#include "armv8m.h"

struct timer {
    reg32 ctrl, value, reload, intstatus;
};

#define TIMER_ENABLE BIT(0)
#define TIMER_INTERRUPT BIT(3)

struct uart {
    reg32 dr, rsr, reserved0[4], fr, reserved1[2], ibrd, fbrd, lcr_h, cr;
};

struct mhu {
    struct {
        reg32 stat, set, clear, reserved;
    } core[2];
};

struct mpc {
    reg32 ctrl, reserved[3], blk_max, blk_cfg, blk_idx, blk_lut;
};

#define MPC_BUS_ERROR BIT(4)
#define MPC_LOCK BIT(31)

#define CPU_IDENTITY REGISTER(0x5001F000)
#define CPUWAIT REGISTER(0x50021118)
#define SECRESPCFG REGISTER(0x50080010)
#define NSCCFG REGISTER(0x50080014)
