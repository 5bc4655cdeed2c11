#include "zynq7000/slcr.h"

namespace twoworlds::zynq7000 {

// Name, offset, reset value and writable bits.
void Slcr::declare_registers() {
    declare("SCL", 0x000, 0, 1);
    declare("SLCR_LOCK", 0x004, 0, 0xFFFF);
    declare("SLCR_UNLOCK", 0x008, 0, 0xFFFF);
    declare("SLCR_LOCKSTA", 0x00C, 1, kReadOnly);
    declare("ARM_PLL_CTRL", 0x100, 0x1'A008, 0x7'F01B);
    declare("DDR_PLL_CTRL", 0x104, 0x1'A008, 0x7'F01B);
    declare("IO_PLL_CTRL", 0x108, 0x1'A008, 0x7'F01B);
    declare("PLL_STATUS", 0x10C, 0, kReadOnly);
    declare("ARM_PLL_CFG", 0x110, 0x17'7EA0, 0x3F'FFF0);
    declare("DDR_PLL_CFG", 0x114, 0x17'7EA0, 0x3F'FFF0);
    declare("IO_PLL_CFG", 0x118, 0x17'7EA0, 0x3F'FFF0);
    declare("ARM_CLK_CTRL", 0x120, 0x1F00'0400, 0x1F00'3F30);
    declare("DDR_CLK_CTRL", 0x124, 0x1840'0003, 0xFFF0'0003);
    declare("DCI_CLK_CTRL", 0x128, 0x1E0'3201, 0x3F0'3F01);
    declare("APER_CLK_CTRL", 0x12C, 0x1FF'CCCD, 0x1FF'CCCD);
    declare("USB0_CLK_CTRL", 0x130, 0x10'1941, 0x3F0'3F71);
    declare("USB1_CLK_CTRL", 0x134, 0x10'1941, 0x3F0'3F71);
    declare("GEM0_RCLK_CTRL", 0x138, 1, 0x11);
    declare("GEM1_RCLK_CTRL", 0x13C, 1, 0x11);
    declare("GEM0_CLK_CTRL", 0x140, 0x3C01, 0x3F0'3F71);
    declare("GEM1_CLK_CTRL", 0x144, 0x3C01, 0x3F0'3F71);
    declare("SMC_CLK_CTRL", 0x148, 0x3C21, 0x3F31);
    declare("LQSPI_CLK_CTRL", 0x14C, 0x2821, 0x3F31);
    declare("SDIO_CLK_CTRL", 0x150, 0x1E03, 0x3F33);
    declare("UART_CLK_CTRL", 0x154, 0x3F03, 0x3F33);
    declare("SPI_CLK_CTRL", 0x158, 0x3F03, 0x3F33);
    declare("CAN_CLK_CTRL", 0x15C, 0x50'1903, 0x3F0'3F33);
    declare("CAN_MIOCLK_CTRL", 0x160, 0, 0x7F'007F);
    declare("DBG_CLK_CTRL", 0x164, 0xF03, 0x3F73);
    declare("PCAP_CLK_CTRL", 0x168, 0xF01, 0x3F31);
    declare("TOPSW_CLK_CTRL", 0x16C, 0, 1);
    declare("CLK_621_TRUE", 0x1C4, 1, 1);
    declare("PSS_RST_CTRL", 0x200, 0, 1);
    declare("DDR_RST_CTRL", 0x204, 0, 1);
    declare("TOPSW_RST_CTRL", 0x208, 0, 1);
    declare("DMAC_RST_CTRL", 0x20C, 0, 1);
    declare("USB_RST_CTRL", 0x210, 0, 3);
    declare("GEM_RST_CTRL", 0x214, 0, 0xF3);
    declare("SDIO_RST_CTRL", 0x218, 0, 0x33);
    declare("SPI_RST_CTRL", 0x21C, 0, 0xF);
    declare("CAN_RST_CTRL", 0x220, 0, 0xF);
    declare("I2C_RST_CTRL", 0x224, 0, 3);
    declare("UART_RST_CTRL", 0x228, 0, 0xF);
    declare("GPIO_RST_CTRL", 0x22C, 0, 1);
    declare("LQSPI_RST_CTRL", 0x230, 0, 3);
    declare("SMC_RST_CTRL", 0x234, 0, 3);
    declare("OCM_RST_CTRL", 0x238, 0, 1);
    declare("FPGA_RST_CTRL", 0x240, 0x1F3'3F0F, 0x1F3'3F0F);
    declare("A9_CPU_RST_CTRL", 0x244, 0, 0x133);
    declare("RS_AWDT_CTRL", 0x24C, 0, 3);
    declare("REBOOT_STATUS", 0x258, 0x40'0000, ~0U);
    declare("APU_CTRL", 0x300, 0, 7);
    declare("WDT_CLK_SEL", 0x304, 0, 1);
    declare("TZ_OCM_RAM0", 0x400, 0, ~0U);
    declare("TZ_OCM_RAM1", 0x404, 0, ~0U);
    declare("TZ_OCM", 0x408, 0, ~0U);
    declare("TZ_DDR_RAM", 0x430, 0, ~0U);
    declare("TZ_DMA_NS", 0x440, 0, 1);
    declare("TZ_DMA_IRQ_NS", 0x444, 0, 0xFFFF);
    declare("TZ_DMA_PERIPH_NS", 0x448, 0, 0xF);
    declare("TZ_GEM", 0x450, 0, 3);
    declare("TZ_SDIO", 0x454, 0, 3);
    declare("TZ_USB", 0x458, 0, 3);
    declare("TZ_FPGA_M", 0x484, 0, 3);
    declare("TZ_FPGA_AFI", 0x488, 0, 0xF);
    declare("DDR_URGENT", 0x600, 0, 0xFF);
    declare("DDR_CAL_START", 0x60C, 0, kReadOnly);
    declare("DDR_REF_START", 0x614, 0, kReadOnly);
    declare("DDR_CMD_STA", 0x618, 0, kReadOnly);
    declare("DDR_URGENT_SEL", 0x61C, 0, 0xFFFF);
    declare("DDR_DFI_STATUS", 0x620, 0, kReadOnly);
    declare("MIO_LOOPBACK", 0x804, 0, 0xF);
    declare("MIO_MST_TRI0", 0x80C, 0xFFFF'FFFF, ~0U);
    declare("MIO_MST_TRI1", 0x810, 0x3F'FFFF, 0x3F'FFFF);
    declare("SD0_WP_CD_SEL", 0x830, 0, 0x3F'003F);
    declare("SD1_WP_CD_SEL", 0x834, 0, 0x3F'003F);
    declare("LVL_SHFTR_EN", 0x900, 0, 0xF);
    declare("OCM_CFG", 0x910, 0, 0x1F);
    declare("L2C_RAM", 0xA1C, 0x1'0101, ~0U);
    declare("GPIOB_CTRL", 0xB00, 0, ~0U);
    declare("GPIOB_CFG_CMOS18", 0xB04, 0, ~0U);
    declare("GPIOB_CFG_CMOS25", 0xB08, 0, ~0U);
    declare("GPIOB_CFG_CMOS33", 0xB0C, 0, ~0U);
    declare("GPIOB_CFG_HSTL", 0xB14, 0, ~0U);
    declare("GPIOB_DRVR_BIAS_CTRL", 0xB18, 0, ~0U);
    declare("DDRIOB_ADDR0", 0xB40, 0x800, ~0U);
    declare("DDRIOB_ADDR1", 0xB44, 0x800, ~0U);
    declare("DDRIOB_DATA0", 0xB48, 0x800, ~0U);
    declare("DDRIOB_DATA1", 0xB4C, 0x800, ~0U);
    declare("DDRIOB_DIFF0", 0xB50, 0x800, ~0U);
    declare("DDRIOB_DIFF1", 0xB54, 0x800, ~0U);
    declare("DDRIOB_CLOCK", 0xB58, 0x800, ~0U);
    declare("DDRIOB_DRIVE_SLEW_ADDR", 0xB5C, 0, ~0U);
    declare("DDRIOB_DRIVE_SLEW_DATA", 0xB60, 0, ~0U);
    declare("DDRIOB_DRIVE_SLEW_DIFF", 0xB64, 0, ~0U);
    declare("DDRIOB_DRIVE_SLEW_CLOCK", 0xB68, 0, ~0U);
    declare("DDRIOB_DDR_CTRL", 0xB6C, 0, ~0U);
    declare("DDRIOB_DCI_CTRL", 0xB70, 0x20, ~0U);
    declare("DDRIOB_DCI_STATUS", 0xB74, 0, kReadOnly);
    for (unsigned n = 0; n < 4; ++n) {
        const std::string fpga = "FPGA" + std::to_string(n);
        declare(fpga + "_CLK_CTRL", 0x170 + 0x10 * n, 0x10'1800, 0x3F0'3F30);
        declare(fpga + "_THR_CTRL", 0x174 + 0x10 * n, 0, 0xF);
        declare(fpga + "_THR_CNT", 0x178 + 0x10 * n, 0, 0xFFFF);
        declare(fpga + "_THR_STA", 0x17C + 0x10 * n, 0x1'0000, kReadOnly);
    }
    for (unsigned pin = 0; pin < 54; ++pin) {
        const bool strap = pin >= 2 && pin <= 8; // these have no pull-up
        declare((pin < 10 ? "MIO_PIN_0" : "MIO_PIN_") + std::to_string(pin), 0x700 + 4 * pin,
                strap ? 0x601 : 0x1601, 0x3FFF);
    }
}

} // namespace twoworlds::zynq7000
