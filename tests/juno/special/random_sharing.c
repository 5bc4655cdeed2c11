// Four cores use their own 16 bytes of the same lines, from all levels and through two addresses,
// among maintenance that must lose nothing. Each keeps a copy, and counts where the two differ.
#include "juno.h"
#include "mmu.h"

enum { LINES = 0x300, COPIES = 0x10000, TOTAL = WINDOW + MB, ALIAS = 2 * MB };

KEPT volatile uint32_t seed, turns;
static volatile uint64_t mistakes[4], additions[4], finished[4];

ROUTINE(add_one, "1: ldxr x2, [x0]; add x2, x2, #1; stxr w3, x2, [x0]; cbnz w3, 1b")

static uint64_t copy_of(uint64_t offset, unsigned core) {
    return WINDOW + offset + (core + 1) * COPIES;
}

static void act(uint64_t word, unsigned core) {
    static const uint8_t places[] = {EL3, S_EL1, EL2, NS_EL1};
    const uint64_t line = (word >> 8) % (word & BIT(7) ? LINES : 4);
    const uint64_t offset = line * 64 + core * 16 + (word >> 24) % 9;
    const uint64_t shared = WINDOW + offset + (word & BIT(6) ? ALIAS : 0);
    const uint64_t copy = copy_of(offset, core);
    switch (word % 16) {
    case 0:
        word& BIT(4) ? RUN("dc cvac, x0", shared, 0) : RUN("dc civac, x0", shared, 0);
        break;
    case 1:
        word& BIT(4) ? RUN("dc csw, x0", word >> 32 & 0xF000FFC2, 0)
                     : RUN("dc cisw, x0", word >> 32 & 0xF000FFC2, 0);
        break;
    case 2:
        RUN("tlbi vaae1is, x0", shared >> 12, 0);
        go(places[word >> 4 & 3]);
        break;
    case 3:
        add_one(TOTAL, 0);
        ++additions[core];
        break;
    case 4 ... 8:
        store(shared, word);
        store(copy, word);
        break;
    default:
        if (load(shared, 0) != load(copy, 0)) {
            ++mistakes[core];
        }
    }
}

static void work(void) {
    const unsigned core = this_core();
    uint64_t state = seed * 4 + core;
    mmu_on();
    for (unsigned turn = turns; turn != 0; --turn) {
        state = state * 6364136223846793005 + 1442695040888963407;
        act(state ^ state >> 32, core);
    }
    finished[core] = true;
}

// Notes the mistakes, the lost additions, and whether anything was added.
CASE(sharing, "0 0 1") {
    mmu_on();
    FOR(base, WINDOW, WINDOW + ALIAS) { map_in(&stage1, 2, base, SCRATCH | AF | CACHED | NS); }
    FOR(core, 1, 2, 3) { start_core(core, work); }
    work();
    uint64_t wrong = 0, added = 0;
    FOR(core, 0, 1, 2, 3) {
        while (!finished[core]) {
        }
        wrong += mistakes[core];
        added += additions[core];
    }
    for (uint64_t offset = 0; offset < LINES * 64; offset += 8) {
        MAINTAIN("dc civac", WINDOW + offset);
        wrong += REG64(SCRATCH + offset) != REG64(copy_of(offset, offset / 16 % 4));
    }
    note(wrong);
    note(added - REG64(TOTAL));
    note(added != 0);
}
