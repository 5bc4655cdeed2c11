// What each kind of descriptor maps, and accesses at the edge of a page.
#include "mmu.h"

// Each marked word of memory holds its own offset in SCRATCH.
static void mark(uint32_t offset) { REG(SCRATCH + offset) = offset; }

static void look(uint32_t address, uint32_t expected_offset) {
    mark(expected_offset);
    note(load(address, 0));
}

CASE(sections, "200000 2ffffc data(5,80100000) data(805,7ffffffc)") {
    mmu_on();
    map(WINDOW, SCRATCH + 2 * MB, OPEN | UNCACHED);
    look(WINDOW, 2 * MB);
    look(WINDOW + MB - 4, 3 * MB - 4);
    load(WINDOW + MB, 0);
    store(WINDOW - 4, 0);
}

CASE(supersections, "4 abcde0 fffffc") {
    mmu_on();
    for (unsigned n = 0; n < 16; ++n) {
        map(WINDOW + n * MB, SCRATCH, SUPERSECTION | OPEN | UNCACHED);
    }
    look(WINDOW + 4, 4);
    look(WINDOW + 0xABCDE0, 0xABCDE0);
    look(WINDOW + 0xFFFFFC, 0xFFFFFC);
}

CASE(large_pages, "50000 5abc0 5fffc data(7,80040000)") {
    mmu_on();
    map_large_page(WINDOW + 0x30000, SCRATCH + 0x50000, OPEN | UNCACHED);
    look(WINDOW + 0x30000, 0x50000);
    look(WINDOW + 0x3ABC0, 0x5ABC0);
    look(WINDOW + 0x3FFFC, 0x5FFFC);
    load(WINDOW + 0x40000, 0);
}

CASE(small_pages, "7ffc 3000 data(807,80002000) prefetch(7,80002000) prefetch(5,80100002)") {
    mmu_on();
    map_page(WINDOW, SCRATCH + 0x7000, OPEN | UNCACHED);
    map_page(WINDOW + 0x1000, SCRATCH + 0x3000, OPEN | UNCACHED);
    look(WINDOW + 0xFFC, 0x7FFC);
    look(WINDOW + 0x1000, 0x3000);
    store(WINDOW + 0x2000, 0);
    jump(WINDOW + 0x2000, 0);
    jump(WINDOW + MB + 3, 0);
}

ARM(load_pair, "ldm r0, {r0, r1}; add r0, r1")

CASE(accesses_that_span_two_pages, "66554433 aaaa8866 ccbbaa11 667766dd data(7,80002000)") {
    mmu_on();
    map_page(WINDOW, SCRATCH + 0x7000, OPEN | UNCACHED);
    map_page(WINDOW + 0x1000, SCRATCH + 0x3000, OPEN | UNCACHED);
    REG(SCRATCH + 0x7FFC) = 0x44332211;
    REG(SCRATCH + 0x3000) = 0x66776655;
    note(load(WINDOW + 0xFFE, 0));
    note(load_pair(WINDOW + 0xFFC, 0));
    store(WINDOW + 0xFFD, 0xDDCCBBAA);
    note(REG(SCRATCH + 0x7FFC));
    note(REG(SCRATCH + 0x3000));
    load(WINDOW + 0x1FFE, 0);
}

BOTH(load_four, "push {r4}; ldm r0, {r0, r2-r4}; pop {r4}")
BOTH(store_four, "stm r0!, {r1-r3, r12}")

CASE(an_abort_in_a_later_word_keeps_the_base,
     "data(7,80001000) 80000ff8 data(7,80001000) 80000ff8 data(807,80001000) 80000ff8") {
    mmu_on();
    map_page(WINDOW, SCRATCH, OPEN | UNCACHED);
    note(load_four_arm(WINDOW + 0xFF8, 0));
    note(load_four_thumb(WINDOW + 0xFF8, 0));
    note(store_four_thumb(WINDOW + 0xFF8, 0));
}

static void map_the_rest(struct Frame* frame) {
    name_exception(frame);
    note(GET(IFAR));
    note(frame->lr);
    map_page(WINDOW + 0x1000, SCRATCH + 0x3000, OPEN | UNCACHED);
    frame->lr -= 4;
}

CASE(an_instruction_that_spans_two_pages, "prefetch 80001000 80001002 42") {
    mmu_on();
    map_page(WINDOW, SCRATCH, OPEN | UNCACHED);
    REG(SCRATCH + 0xFFC) = 0xF04F2001;  // movs r0, #1 and half of mov.w r0, #0x42
    REG(SCRATCH + 0x3000) = 0x47700042; // the rest, and bx lr
    SYNC();
    handlers[PREFETCH_ABORT] = map_the_rest;
    note(jump(WINDOW + 0xFFD, 0));
}

CASE(code_runs_up_to_the_end_of_its_page, "prefetch(7,80001000) 2") {
    mmu_on();
    map_page(WINDOW, SCRATCH, OPEN | UNCACHED);
    REG(SCRATCH + 0xFF8) = 0xE3A00001; // mov r0, #1
    REG(SCRATCH + 0xFFC) = 0xE2800001; // add r0, #1
    SYNC();
    note(jump(WINDOW + 0xFF8, 0));
}
