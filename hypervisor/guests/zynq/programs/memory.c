/* Latency and bandwidth against the size of the working set, for one kind of memory.
 * MEMORY_TYPE counts in `types`, and LARGEST the last size; at most 128 KiB if IN_OCM. */
#include "caches.h"
#include "guest.h"
#include "mmu.h"

#include <stddef.h>

#ifndef MEMORY_TYPE
#define MEMORY_TYPE 0
#define IN_OCM 0
#define LARGEST 0x400000U
#define VISITS 16384U
#define SEED 1
#endif

#define SMALLEST 4096U
#define OCM_WINDOW 0x00010000U
#define LINE_WORDS (CACHE_LINE_BYTES / 4U)

struct line {
    uint32_t words[LINE_WORDS];
};

static struct line
    arena[(LARGEST + SECTION_BYTES - 1) / SECTION_BYTES * SECTION_BYTES / sizeof(struct line)]
    __attribute__((section(".noinit"), aligned(SECTION_BYTES)));
static volatile uint32_t sink;

static uint32_t random_below(uint32_t limit) {
    static uint32_t state = SEED;
    state = state * 1664525U + 1013904223U;
    return (uint32_t)((uint64_t)state * limit >> 32);
}

/* Sattolo's shuffle: one cycle through all the lines, in an order that no prefetcher can guess. */
static void link_lines(struct line* lines, uint32_t count) {
    for (uint32_t n = 0; n < count; n++) {
        lines[n].words[0] = (uint32_t)&lines[n];
    }
    for (uint32_t n = count - 1; n > 0; n--) {
        uint32_t* other = &lines[random_below(n)].words[0];
        const uint32_t kept = lines[n].words[0];
        lines[n].words[0] = *other;
        *other = kept;
    }
}

/* Each of these visits `count` lines. */
static void chase(struct line* lines, uint32_t count) {
    uint32_t next = (uint32_t)lines;
#pragma GCC unroll 16
    for (uint32_t n = 0; n < count; n++) {
        next = *(const uint32_t*)next;
    }
    sink = next;
}

static void read_lines(struct line* lines, uint32_t count) {
    for (const struct line* end = lines + count; lines != end;) {
        __asm__ volatile("vldmia %0!, {d0-d3}" : "+r"(lines) : : "d0", "d1", "d2", "d3", "memory");
    }
}

static void write_lines(struct line* lines, uint32_t count) {
    for (const struct line* end = lines + count; lines != end;) {
        __asm__ volatile("vstmia %0!, {d0-d3}" : "+r"(lines) : : "memory");
    }
}

/* From the first half to the second, so it visits two lines for each that it moves. */
static void copy_lines(struct line* lines, uint32_t count) {
    struct line* to = lines + count / 2;
    for (const struct line* end = to; lines != end;) {
        __asm__ volatile("vldmia %0!, {d0-d3}; vstmia %1!, {d0-d3}"
                         : "+r"(lines), "+r"(to)
                         :
                         : "d0", "d1", "d2", "d3", "memory");
    }
}

/* Prints "NAME BYTES LINES CYCLES". One pass warms the caches, and whole passes are timed. */
static void measure(const char* name, void (*pass)(struct line*, uint32_t), struct line* lines,
                    uint32_t count) {
    pass(lines, count);
    uint32_t visited = 0;
    const uint32_t began = cycles();
    for (; visited < VISITS; visited += count) {
        pass(lines, count);
    }
    dsb();
    const uint32_t numbers[] = {count * sizeof *lines, visited, cycles() - began};
    print(name);
    for (size_t n = 0; n < sizeof numbers / sizeof *numbers; n++) {
        print(" ");
        print_number(numbers[n]);
    }
    print("\n");
}

int main(void) {
    static const uint32_t types[] = {SECTION_CACHED, SECTION_UNCACHED, SECTION_STRONGLY_ORDERED};
    struct line* lines = IN_OCM ? (struct line*)OCM_WINDOW : arena;
    for (uint32_t offset = 0; offset < LARGEST; offset += SECTION_BYTES) {
        const uint32_t section = ((uint32_t)lines & ~(SECTION_BYTES - 1)) + offset;
        map_section(section, section | types[MEMORY_TYPE] | SECTION_PRIVILEGED);
    }
    for (uint32_t bytes = SMALLEST; bytes <= LARGEST; bytes *= 2) {
        const uint32_t count = bytes / sizeof *lines;
        link_lines(lines, count);
        measure("latency", chase, lines, count);
        measure("read", read_lines, lines, count);
        measure("write", write_lines, lines, count);
        measure("copy", copy_lines, lines, count);
    }
    print("done\n");
    return 0;
}
