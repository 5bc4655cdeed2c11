// A GICv2 with its virtualisation, wherever the board has it.
#pragma once

#include "cases.h"

extern struct Gic {
    uint64_t distributor, cpu, control, virtual_cpu;
} gic;
extern volatile uint64_t acknowledging; // the CPU interface that EL1's default handler uses

#define GICD(offset) REG(gic.distributor + (offset))
#define GICD_CTLR GICD(0)
#define GICD_IGROUPR(id) GICD(0x080 + (id) / 32 * 4)
#define GICD_ISENABLER(id) GICD(0x100 + (id) / 32 * 4)
#define GICD_ICENABLER(id) GICD(0x180 + (id) / 32 * 4)
#define GICD_ISPENDR(id) GICD(0x200 + (id) / 32 * 4)
#define GICD_ICPENDR(id) GICD(0x280 + (id) / 32 * 4)
#define GICD_ISACTIVER(id) GICD(0x300 + (id) / 32 * 4)
#define GICD_ICACTIVER(id) GICD(0x380 + (id) / 32 * 4)
#define GICD_IPRIORITYR(id) REG8(gic.distributor + 0x400 + (id))
#define GICD_ITARGETSR(id) REG8(gic.distributor + 0x800 + (id))
#define GICD_SGIR GICD(0xF00)
#define GICC(offset) REG(gic.cpu + (offset))
#define GICV(offset) REG(gic.virtual_cpu + (offset))
#define GICH(offset) REG(gic.control + (offset))
#define GICH_LR(n) GICH(0x100 + 4 * (n))
#define BIT_OF(id) (1U << (id) % 32)

// clang-format off
enum { CTLR = 0, PMR = 4, BPR = 8, IAR = 0xC, EOIR = 0x10, RPR = 0x14, HPPIR = 0x18, ABPR = 0x1C,
       DIR = 0x1000 };
enum { HCR = 0, VTR = 4, VMCR = 8, MISR = 0x10, EISR = 0x20, ELRSR = 0x30, APR = 0xF0 };
enum { GROUP0 = 1, GROUP1 = 2, ACK_CTL = 4, FIQ_EN = 8, EOI_MODE = BIT(9) };
enum { SGI_TO_SELF = BIT(25) };
enum { MAINTENANCE_ID = 25, HYP_TIMER_ID, VIRTUAL_TIMER_ID, SECURE_TIMER_ID = 29, TIMER_ID };
enum { SPARE_ID = 120 }; // and the next few: neither board raises them
// clang-format on

void gic_on(void); // both groups for this core, with Group 0 as FIQ
void enable_interrupt(unsigned id, unsigned group, unsigned priority); // GROUP0 or GROUP1
void pend(unsigned id);
