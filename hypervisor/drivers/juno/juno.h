/* The Juno's addresses and interrupts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef volatile uint32_t reg32;
#define BIT(n) (1U << (n))

#define CORES 4U
#define FIRST_MPIDR 0x100U

#define TRUSTED_SRAM_BASE 0x04000000UL
#define BOOT_FLASH_BASE 0x08000000UL
#define BL1_BASE 0x0BEC0000UL
#define SECURE_FLASH_BASE 0x0C000000UL
#define UART1_BASE 0x7FF70000UL
#define UART0_BASE 0x7FF80000UL
#define DRAM_BASE 0x80000000UL
#define SECURE_DRAM_BASE 0xFF000000UL /* as Trusted Firmware-A divides it */
#define DRAM_END 0x100000000UL

#define HYPERVISOR_TIMER_IRQ 26U
#define SECURE_TIMER_IRQ 29U
