#include "mmu.h"

enum { BLOCK = 1, TABLE = 3, ADDRESS = 0xFFFFFFFFF000, FORTY_BITS = 2 };

struct Tables stage1, stage2;
KEPT static uint64_t pool[MB / 8] __attribute__((aligned(64 * KB)));
static uint64_t pool_used;

static volatile uint64_t* allocate(uint64_t entries) {
    pool_used = (pool_used + entries - 1) / entries * entries + entries;
    if (pool_used > COUNT(pool)) {
        say("out of tables");
        finish();
    }
    volatile uint64_t* table = &pool[pool_used - entries];
    for (uint64_t n = 0; boots > 1 && n < entries; ++n) {
        table[n] = 0;
    }
    return table;
}

static unsigned shift_at(const struct Tables* tables, unsigned level) {
    return tables->granule + (3 - level) * (tables->granule - 3);
}

struct Tables empty_tables(unsigned granule, unsigned bits, unsigned first_level) {
    struct Tables tables = {0, granule, bits, first_level};
    const uint64_t entries = BIT(bits - shift_at(&tables, first_level));
    tables.root = allocate(entries < 8 ? 8 : entries);
    return tables;
}

volatile uint64_t* entry(const struct Tables* tables, uint64_t address, unsigned level) {
    const uint64_t index = address % BIT(tables->bits) >> shift_at(tables, level);
    if (level == tables->first_level) {
        return &tables->root[index];
    }
    const uint64_t entries = BIT(tables->granule - 3);
    volatile uint64_t* above = entry(tables, address, level - 1);
    if ((*above & TABLE) != TABLE) {
        *above = (uint64_t)allocate(entries) | TABLE;
    }
    return (volatile uint64_t*)(*above & ADDRESS) + index % entries;
}

void map_in(const struct Tables* tables, unsigned level, uint64_t address, uint64_t descriptor) {
    *entry(tables, address, level) = descriptor | (level == 3 ? TABLE : BLOCK);
    SYNC();
}

static void identity(const struct Tables* tables, uint64_t start, uint64_t size, uint64_t bits) {
    unsigned level = tables->first_level;
    while (BIT(shift_at(tables, level)) > size) {
        ++level;
    }
    for (uint64_t at = start; at < start + size; at += BIT(shift_at(tables, level))) {
        map_in(tables, level, at, at | bits);
    }
}

struct Tables stage1_tables(unsigned granule, unsigned bits) {
    const struct Tables tables =
        empty_tables(granule, bits, 3 - (bits - granule - 1) / (granule - 3));
    identity(&tables, 0, WINDOW, OPEN | DEVICE | XN);
    identity(&tables, RAM, 2 * MB, OPEN | CACHED | READ_ONLY);
    identity(&tables, RAM + 2 * MB, 2 * MB, OPEN | UNCACHED | XN);
    identity(&tables, SCRATCH, 16 * MB, OPEN | UNCACHED | XN);
    return tables;
}

struct Tables stage2_tables(unsigned granule, unsigned bits, unsigned first_level) {
    const struct Tables tables = empty_tables(granule, bits, first_level);
    identity(&tables, 0, WINDOW, S2_OPEN | S2_DEVICE | XN);
    identity(&tables, RAM, 4 * MB, S2_OPEN | S2_CACHED);
    identity(&tables, SCRATCH, 16 * MB, S2_OPEN | S2_CACHED);
    return tables;
}

void flush_tlbs(void) {
    const uint64_t scr = GET(scr_el3);
    SET(scr_el3, scr | SCR_NS);
    DO("dsb sy; tlbi alle1; tlbi alle2; tlbi alle3");
    SET(scr_el3, scr & ~SCR_NS);
    DO("tlbi alle1; dsb sy");
    SET(scr_el3, scr);
}

static uint64_t control_for(const struct Tables* tables) {
    return (64 - tables->bits) | (tables->granule == LARGE ? BIT(14) : 0);
}

void mmu_on(void) {
    enum { ON = SCTLR_M | SCTLR_C | SCTLR_I, RES1 = BIT(31) | BIT(23) };
    if (!stage1.root) {
        stage1 = stage1_tables(SMALL, 39);
    }
    const uint64_t control = control_for(&stage1);
    LOWER(sctlr_el3, ON);
    SET(mair_el1, MAIR);
    SET(mair_el2, MAIR);
    SET(mair_el3, MAIR);
    SET(ttbr0_el1, stage1.root);
    SET(ttbr0_el2, stage1.root);
    SET(ttbr0_el3, stage1.root);
    SET(tcr_el1, control | TCR_EPD1 | 25 << 16 | BIT(31) | (uint64_t)FORTY_BITS << 32);
    SET(tcr_el2, control | RES1 | FORTY_BITS << 16);
    SET(tcr_el3, control | RES1 | FORTY_BITS << 16);
    flush_tlbs();
    RAISE(sctlr_el1, ON);
    RAISE(sctlr_el2, ON);
    RAISE(sctlr_el3, ON);
}

void translate_with(struct Tables tables) {
    stage1 = tables;
    mmu_on();
}

void upper_half(struct Tables tables) {
    SET(ttbr1_el1, tables.root);
    LOWER(tcr_el1, 0xFFFF0000);
    RAISE(tcr_el1, (64 - tables.bits) << 16 | (tables.granule == LARGE ? 3UL : 2UL) << 30);
    flush_tlbs();
}

void stage2_on(void) {
    if (!stage2.root) {
        stage2 = stage2_tables(SMALL, 39, 1);
    }
    const uint64_t start = (stage2.granule == LARGE ? 3 : 2) - stage2.first_level;
    SET(vtcr_el2, control_for(&stage2) | start << 6 | FORTY_BITS << 16 | BIT(31));
    SET(vttbr_el2, stage2.root);
    RAISE(hcr_el2, HCR_VM);
    flush_tlbs();
}

void confine_with(struct Tables tables) {
    stage2 = tables;
    stage2_on();
}

void maintain_sets(unsigned level, bool invalidate) {
    SET(csselr_el1, 2 * (level - 1));
    const uint64_t sizes = GET(ccsidr_el1);
    const uint32_t last_way = sizes >> 3 & 0x3FF, last_set = sizes >> 13 & 0x7FFF;
    for (uint64_t way = 0; way <= last_way; ++way) {
        for (uint64_t set = 0; set <= last_set; ++set) {
            const uint64_t place = way << __builtin_clz(last_way) | set << 6 | 2 * (level - 1);
            invalidate ? RUN("dc cisw, x0", place, 0) : RUN("dc csw, x0", place, 0);
        }
    }
    SYNC();
}

uint64_t frame(unsigned n) {
    const uint64_t address = SCRATCH + n * 64 * KB;
    REG(address) = RET;
    REG64(address + 8) = n;
    return address;
}
