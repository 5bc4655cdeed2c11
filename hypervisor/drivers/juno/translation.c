#include "translation.h"

#include <string.h>

#define ENTRIES 512U
#define LAST_LEVEL 3U
#define VALID 1UL
#define TABLE_OR_PAGE 3UL
#define ACCESSED (1UL << 10)
#define ADDRESS_BITS 0xFFFFF000UL

static _Alignas(PAGE_BYTES) uint64_t tables[TABLES][ENTRIES] __attribute__((section(".noinit")));
static bool taken[TABLES];

static size_t span_at(uint32_t level) { return PAGE_BYTES << 9U * (LAST_LEVEL - level); }
static bool is_table(uint64_t entry, uint32_t level) {
    return level < LAST_LEVEL && (entry & TABLE_OR_PAGE) == TABLE_OR_PAGE;
}
static uint64_t* table_of(uint64_t entry) { return (uint64_t*)(entry & ADDRESS_BITS); }

uint64_t* table_create(void) {
    for (uint32_t n = 0; n < TABLES; n++) {
        if (!taken[n]) {
            taken[n] = true;
            return memset(tables[n], 0, sizeof tables[n]);
        }
    }
    return NULL;
}

uint32_t table_number(const uint64_t* table) { return (uint32_t)((table - tables[0]) / ENTRIES); }

static void destroy(uint64_t* table, uint32_t level) {
    for (uint32_t n = 0; n < ENTRIES; n++) {
        if (is_table(table[n], level)) {
            destroy(table_of(table[n]), level + 1);
        }
    }
    taken[table_number(table)] = false;
}

void table_destroy(uint64_t* root) { destroy(root, 1); }

/* The first entry on the way to an address that is no table. */
static uint64_t* walk(uint64_t* table, uintptr_t address, uint32_t* level) {
    for (*level = 1;; ++*level) {
        uint64_t* entry = &table[address / span_at(*level) % ENTRIES];
        if (!is_table(*entry, *level)) {
            return entry;
        }
        table = table_of(*entry);
    }
}

bool table_map(uint64_t* root, uintptr_t address, uintptr_t physical, size_t size, uint64_t how) {
    if ((address | physical | size) % PAGE_BYTES) {
        return false;
    }
    for (size_t done = 0; done < size;) {
        uint32_t level;
        uint64_t* entry = walk(root, address + done, &level);
        const size_t span = span_at(level);
        if (*entry & VALID) {
            return false;
        }
        if (((address + done) | (physical + done)) % span == 0 && size - done >= span) {
            *entry = (physical + done) | how | ACCESSED;
            *entry |= level == LAST_LEVEL ? TABLE_OR_PAGE : VALID;
            done += span;
            continue;
        }
        const uint64_t* below = table_create();
        if (!below) {
            return false;
        }
        __asm__ volatile("dsb ishst" ::: "memory"); /* a walk must not find it before its zeros */
        *entry = (uintptr_t)below | TABLE_OR_PAGE;
    }
    return true;
}

void table_unmap(uint64_t* root, uintptr_t address, size_t size) {
    for (const uintptr_t end = address + size; address < end;) {
        uint32_t level;
        *walk(root, address, &level) = 0;
        address += span_at(level) - address % span_at(level);
    }
}
