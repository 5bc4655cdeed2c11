/* The NOR flash that only the Secure world reaches. Offsets are of words, in bytes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FLASH_BLOCK_BYTES (256U << 10)
#define FLASH_BLOCKS 16U
#define FLASH_ERASED 0xFFFFFFFFU

uint32_t flash_read(uint32_t offset);
bool flash_unlock(uint32_t offset);
bool flash_program(uint32_t offset, uint32_t word);
bool flash_erase(uint32_t offset);
