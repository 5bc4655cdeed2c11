/* Translation tables for 8 GiB of addresses, with pages of 4 KiB. Nothing here touches a TLB. */
#pragma once

/* T0SZ, and walks through the inner shareable write-back caches. */
#define TCR_TABLES 0x351F
/* Attribute 0 is Device-nGnRE, and 1 is write-back memory. */
#define MAIR_ATTRIBUTES 0xFF04

#define SCTLR_MMU 0x1
#define SCTLR_CACHES 0x1004

#ifndef __ASSEMBLER__
#include "juno.h"

#define PAGE_BYTES 4096UL
#define TABLES 128U /* in all */

/* Bits of a descriptor. */
#define MAP_DEVICE MAP_NO_EXECUTE
#define MAP_MEMORY (1UL << 2 | 3UL << 8)
#define MAP_NON_SECURE (1UL << 5)
#define MAP_USER (1UL << 6)
#define MAP_READ_ONLY (1UL << 7)
#define MAP_NOT_GLOBAL (1UL << 11)
#define MAP_NO_KERNEL_EXECUTE (1UL << 53)
#define MAP_NO_USER_EXECUTE (1UL << 54)
#define MAP_NO_EXECUTE (MAP_NO_KERNEL_EXECUTE | MAP_NO_USER_EXECUTE)

/* An empty table, or NULL if none is left. */
uint64_t* table_create(void);
/* Below TABLES, and its own for as long as it exists. */
uint32_t table_number(const uint64_t* table);
/* With all the tables below it. */
void table_destroy(uint64_t* root);

/* Takes whole pages that are not mapped yet, and uses blocks where it can. It fails, with part of
 * the range mapped, if one is mapped already or the tables run out. */
bool table_map(uint64_t* root, uintptr_t address, uintptr_t physical, size_t size, uint64_t how);
/* Removes every page and block that has a byte in the range. */
void table_unmap(uint64_t* root, uintptr_t address, size_t size);
#endif
