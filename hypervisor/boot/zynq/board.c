/* Clocks and DDR.
 *
 * Two things that a real board needs are NOT here, since they depend on its wiring and cannot be
 * tried without it: the set-up of the MIO and DDR pins, and the DDR controller's timings and
 * training values. Take them from the board's ps7_init, and apply them before start_ddr(). */
#include "fsbl.h"

enum pll { ARM_PLL, DDR_PLL, IO_PLL, PLL_COUNT };

#define PLL_CONTROL(pll) REGISTER(0xF8000100U + 4U * (pll))
#define PLL_STATUS REGISTER(0xF800010CU)
#define PLL_FILTER(pll) REGISTER(0xF8000110U + 4U * (pll))
#define PLL_RESET BIT(0)
#define PLL_OBEY_STRAP BIT(3)
#define PLL_BYPASS BIT(4)
/* The ZYBO's loop filter and longest lock time. They suit multipliers from 20 to 26. */
#define ZYBO_FILTER 0x001F42C0U

#define ARM_CLOCK REGISTER(0xF8000120U)
#define DDR_CLOCK REGISTER(0xF8000124U)
#define DCI_CLOCK REGISTER(0xF8000128U)
#define QSPI_CLOCK REGISTER(0xF800014CU)
#define UART_CLOCK REGISTER(0xF8000154U)
#define PCAP_CLOCK REGISTER(0xF8000168U)
#define DDR_2X_DIVISOR (DDR_DIVISOR < 42 ? DDR_DIVISOR * 3U / 2U : 63U)

#define QSPI_CONFIG REGISTER(0xE000D000U)
#define QSPI_DIVIDER (7U << 3)
#define QSPI_BY_EIGHT (2U << 3) /* slow enough to need no feedback clock */

#define DCI_CONTROL REGISTER(0xF8000B70U)
#define DCI_STATUS REGISTER(0xF8000B74U)
#define DCI_NOT_RESET BIT(0)
#define DCI_ENABLE BIT(1)
#define DCI_DONE BIT(13)
#define DCI_ZYBO_OPTIONS 0x820U

#define DDRC_CONTROL REGISTER(DDRC_BASE)
#define DDRC_STATUS REGISTER(DDRC_BASE + 0x54U)
#define DDRC_RUN_32_BITS 0x81U
#define DDRC_MODE 7U

/* The divisors change while all runs from the crystal, so no clock is ever too fast. */
void start_clocks(void) {
    static const uint32_t multipliers[PLL_COUNT] = {ARM_MULTIPLIER, DDR_MULTIPLIER, IO_MULTIPLIER};
    for (enum pll pll = ARM_PLL; pll < PLL_COUNT; pll++) {
        const uint32_t bypassed = multipliers[pll] << 12 | PLL_OBEY_STRAP | PLL_BYPASS;
        PLL_CONTROL(pll) |= PLL_BYPASS;
        PLL_FILTER(pll) = ZYBO_FILTER;
        PLL_CONTROL(pll) = bypassed | PLL_RESET;
        PLL_CONTROL(pll) = bypassed;
        require(await_any(&PLL_STATUS, BIT(pll)), "PLL", "it does not lock");
    }
    /* Beside each divisor are the clock's gates. */
    ARM_CLOCK = CPU_DIVISOR << 8 | 0x1F000000U;
    DDR_CLOCK = DDR_2X_DIVISOR << 26 | DDR_DIVISOR << 20 | 3U;
    DCI_CLOCK = 2U << 20 | 52U << 8 | 1U; /* 10 MHz on a ZYBO */
    UART_CLOCK = UART_DIVISOR << 8 | 3U;
    QSPI_CLOCK = QSPI_DIVISOR << 8 | 1U;
    PCAP_CLOCK = PCAP_DIVISOR << 8 | 1U;
    QSPI_CONFIG = (QSPI_CONFIG & ~QSPI_DIVIDER) | QSPI_BY_EIGHT;
    for (enum pll pll = ARM_PLL; pll < PLL_COUNT; pll++) {
        PLL_CONTROL(pll) &= ~PLL_BYPASS;
    }
}

void start_ddr(void) {
    DCI_CONTROL |= DCI_NOT_RESET;
    DCI_CONTROL &= ~DCI_NOT_RESET;
    DCI_CONTROL = DCI_ZYBO_OPTIONS | DCI_ENABLE | DCI_NOT_RESET;
    require(await_any(&DCI_STATUS, DCI_DONE), "DDR", "its pins do not calibrate");
    DDRC_CONTROL = DDRC_RUN_32_BITS;
    require(await_any(&DDRC_STATUS, DDRC_MODE), "DDR", "its controller does not start");
}
