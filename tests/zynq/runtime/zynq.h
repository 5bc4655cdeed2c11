// The Zynq's own devices.
#pragma once

#include "registers.h"

#define ZYNQ_PRIVATE_REGION 0xF8F00000U
#define CPU1_ENTRY REG(0xFFFFFFF0)
#define OCM_HIGH 0xFFFC0000U

#define SLCR(offset) REG(0xF8000000 + (offset))
#define SLCR_SCL SLCR(0x000)
#define SLCR_LOCK SLCR(0x004)
#define SLCR_UNLOCK SLCR(0x008)
#define SLCR_LOCKSTA SLCR(0x00C)
#define ARM_PLL_CTRL SLCR(0x100)
#define PLL_STATUS SLCR(0x10C)
#define ARM_CLK_CTRL SLCR(0x120)
#define APER_CLK_CTRL SLCR(0x12C)
#define PSS_RST_CTRL SLCR(0x200)
#define DMAC_RST_CTRL SLCR(0x20C)
#define A9_CPU_RST_CTRL SLCR(0x244)
#define RS_AWDT_CTRL SLCR(0x24C)
#define REBOOT_STATUS SLCR(0x258)
#define APU_CTRL SLCR(0x300)
#define TZ_OCM_RAM0 SLCR(0x400)
#define TZ_OCM_RAM1 SLCR(0x404)
#define TZ_DDR_RAM SLCR(0x430)
#define TZ_DMA_NS SLCR(0x440)
#define TZ_DMA_IRQ_NS SLCR(0x444)
#define OCM_CFG SLCR(0x910)
enum { LOCK_KEY = 0x767B, UNLOCK_KEY = 0xDF0D };

#define SEGMENT(address) BIT((address) >> 26)
#define GUARDED 0x08000000U // a segment of DDR that is Secure until a case opens it

#define L2(offset) REG(0xF8F02000 + (offset))
#define L2_CONTROL L2(0x100)
#define L2_AUXILIARY L2(0x104)
#define L2_INTERRUPT_MASK L2(0x214)
#define L2_RAW_INTERRUPTS L2(0x21C)
#define L2_CLEAR_INTERRUPTS L2(0x220)
#define L2_SYNC L2(0x730)
#define L2_INVALIDATE L2(0x770)
#define L2_INVALIDATE_WAYS L2(0x77C)
#define L2_CLEAN L2(0x7B0)
#define L2_CLEAN_WAYS L2(0x7BC)
#define L2_FLUSH L2(0x7F0)
#define L2_FLUSH_WAYS L2(0x7FC)
#define L2_DATA_LOCKDOWN(cpu) L2(0x900 + 8 * (cpu))
#define L2_DEBUG L2(0xF40)

static inline void l2_on_all_ways(volatile uint32_t* operation) {
    DO("dsb");
    *operation = 0xFF;
    while (*operation != 0) {
    }
    L2_SYNC = 0;
}

static inline void l2_on(void) {
    l2_on_all_ways(&L2_INVALIDATE_WAYS);
    L2_CONTROL = 1;
}
