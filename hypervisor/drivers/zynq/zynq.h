/* The Zynq-7000's devices. Those that a system file can hand out get their addresses from it. */
#pragma once

#include "a9.h"

#define SLCR_UNLOCK REGISTER(0xF8000008U)
#define SLCR_KEY 0xDF0DU
#define SLCR_L2_RAM REGISTER(0xF8000A1CU)

/* In each of these a set bit means Non-secure. */
#define TZ_OCM_RAM0 REGISTER(0xF8000400U)
#define TZ_OCM_RAM1 REGISTER(0xF8000404U)
#define TZ_DDR_RAM REGISTER(0xF8000430U)
#define TZ_GEM REGISTER(0xF8000450U)
#define TZ_SDIO REGISTER(0xF8000454U)
#define TZ_USB REGISTER(0xF8000458U)
#define TZ_SYSTEM_APB REGISTER(0xF8900028U) /* opens TTC1 */
#define TZ_SYSTEM_APB_ALL 0x3FU
#define DDR_SEGMENT_BYTES 0x4000000U

#define DEVCFG_CONTROL REGISTER(0xF8007000U)
#define DEVCFG_INVASIVE_DEBUG (BIT(3) | BIT(5)) /* DBGEN and SPIDEN */

#define MPCORE_BASE 0xF8F00000U
#define SCU_CONTROL REGISTER(MPCORE_BASE)

struct private_timer {
    reg32 load, counter, control, event;
};

#define PRIVATE_TIMER ((struct private_timer*)(MPCORE_BASE + 0x600U))
/* Until it is armed, the watchdog is a second such timer. */
#define PRIVATE_WATCHDOG ((struct private_timer*)(MPCORE_BASE + 0x620U))
#define PRIVATE_TIMER_IRQ 29U
#define TIMER_RUN BIT(0)
#define TIMER_RELOAD BIT(1)
#define TIMER_INTERRUPT BIT(2)

struct global_timer {
    reg32 counter[2], control, event, comparator[2], increment;
};

#define GLOBAL_TIMER ((struct global_timer*)(MPCORE_BASE + 0x200U))
#define GLOBAL_TIMER_COMPARE BIT(1)
#define GLOBAL_TIMER_REPEAT BIT(3)

#define TTC_COUNTERS 3U

struct ttc {
    reg32 clock[TTC_COUNTERS], control[TTC_COUNTERS], value[TTC_COUNTERS], interval[TTC_COUNTERS];
    reg32 match[3][TTC_COUNTERS];
    reg32 status[TTC_COUNTERS]; /* reading clears it */
    reg32 enable[TTC_COUNTERS], event_control[TTC_COUNTERS], event[TTC_COUNTERS];
};

#define TTC_PRESCALE BIT(0) /* by 2 to the power of bits 4:1, plus one */
#define TTC_STOP BIT(0)
#define TTC_INTERVAL_MODE BIT(1)
#define TTC_DOWN BIT(2)
#define TTC_MATCH_MODE BIT(3)
#define TTC_RESTART BIT(4)
#define TTC_NO_WAVE BIT(5)
#define TTC_INTERVAL_EVENT BIT(0)
#define TTC_MATCH_EVENT(n) BIT(1U + (n))
#define TTC_OVERFLOW_EVENT BIT(4)

struct uart {
    reg32 control, mode, interrupt_enable, interrupt_disable, interrupt_mask, interrupt_status;
    reg32 baud_generator, receive_timeout, receive_trigger, modem[2], status, fifo, baud_divider;
};

#define UART_RECEIVE_TRIGGER BIT(0)
#define UART_RECEIVE_EMPTY BIT(1)
#define UART_TRANSMIT_EMPTY BIT(3)
#define UART_TRANSMIT_FULL BIT(4)

/* 115,200 baud, 8N1. */
static inline void uart_start(struct uart* uart, uint32_t reference_hertz) {
    const uint32_t samples = 7;
    uart->baud_generator = (reference_hertz + samples * 115200U / 2U) / (samples * 115200U);
    uart->baud_divider = samples - 1U;
    uart->mode = 0x20;
    uart->control = 0x14;
}

static inline void uart_put(struct uart* uart, char character) {
    while ((uart->status & UART_TRANSMIT_FULL) != 0U) {
    }
    uart->fifo = (uint8_t)character;
}
