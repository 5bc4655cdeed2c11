/* Takes all that it can of the caches and the TLB, as a task, as a guest or under Linux. It dirties
 * twice as many lines as the L2 has, through twice as many translations as the TLB has, and runs
 * through twice as much code as the instruction cache holds. */
#ifdef __linux__
#include <stdint.h>
#else
#include "guest.h"
#include "mmu.h"
#endif

#define LINE 32U
#define PAGE 4096U
#define PAGES 256U

#ifndef __linux__
__attribute__((section(".noinit")))
#endif
static _Alignas(PAGE) uint8_t memory[PAGES * PAGE];
volatile uint32_t rounds;

#if defined __linux__ || IS_TASK
static uint32_t page(uint32_t n) { return (uint32_t)memory + n * PAGE; }
static void map_pages(void) {}
#else
/* A guest's table has sections, so each page is reached through a section of its own. */
#define WINDOW 0x80000000U

static uint32_t page(uint32_t n) {
    return WINDOW + n * SECTION_BYTES + ((uint32_t)memory + n * PAGE) % SECTION_BYTES;
}

static void map_pages(void) {
    for (uint32_t n = 0; n < PAGES; n++) {
        const uint32_t section = ((uint32_t)memory + n * PAGE) & -SECTION_BYTES;
        map_section(page(n), section | SECTION_CACHED | SECTION_USER_WRITE);
    }
}
#endif

__attribute__((naked)) static void visit_lines_of_code(void) {
    __asm__(".rept 2048\n b 1f\n .balign 32\n 1:\n .endr\n bx lr");
}

int main(void) {
    map_pages();
    for (;; rounds++) {
        for (uint32_t n = 0; n < PAGES; n++) {
            for (uint32_t offset = 0; offset < PAGE; offset += LINE) {
                *(volatile uint32_t*)(page(n) + offset) = offset;
            }
            if (n % 64 == 0) {
                visit_lines_of_code();
            }
        }
    }
}
