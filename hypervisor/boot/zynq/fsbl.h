/* The first-stage boot loader. Whatever goes wrong in it ends in lock_down(). */
#pragma once

#include "system.h"
#include "zynq.h"

#define FLASH_BASE 0xFC000000U
#define SLCR_LOCK REGISTER(0xF8000004U)
#define SLCR_LOCK_KEY 0x767BU

/* board.c */
void start_clocks(void);
void start_ddr(void);

/* console.c. last_words() prints at most once, and returns when all has been sent. */
void start_console(void);
void last_words(const char* subject, const char* complaint);

/* devcfg.c */
_Noreturn void lock_down(const char* subject, const char* complaint);
uint32_t boot_image_offset(void);
void decrypt(const char* subject, uint32_t from, uint32_t from_words, uint32_t to,
             uint32_t to_words);

/* image.c. Returns the entry. */
uint32_t load_system_image(void);

static inline void require(bool holds, const char* subject, const char* complaint) {
    if (!holds) {
        lock_down(subject, complaint);
    }
}

/* Gives up after some seconds, which is longer than decrypting a whole flash takes. */
static inline bool await_any(const reg32* status, uint32_t bits) {
    for (uint32_t polls = 0; polls < BIT(25); polls++) {
        if ((*status & bits) != 0U) {
            return true;
        }
    }
    return false;
}
