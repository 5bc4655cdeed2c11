/* What only a guest can try. */
#include "caches.h"
#include "mmu.h"
#include "rogue.h"

#define MCR 0xEE000E10U
#define MRC (MCR | BIT(20))
#define RETURN 0xE12FFF1EU
#define NAME(p, opc1, crn, crm, opc2) ((p - 14) << 8 | opc1 << 21 | crn << 16 | opc2 << 5 | crm)
#define WINDOW 0x30000000U

/* After any exception of its own it goes on with the next action, on a fresh stack. */
__asm__(".global undefined_entry, svc_entry, prefetch_abort_entry, data_abort_entry\n"
        "undefined_entry: svc_entry: prefetch_abort_entry: data_abort_entry:\n"
        "cpsid i, #0x13\n ldr sp, =stack_top - 0x4000\n b act\n .ltorg");

static uint32_t any_register(void) {
    switch (below(6)) {
    case 0: /* the debug unit's status, and its breakpoints and watchpoints */
        return one_in(4) ? NAME(14, 0, 0, 2, 2) : NAME(14, 0, 0, below(6), (4 + below(4)));
    case 1: /* the PMU */
        return NAME(15, 0, 9, (12 + below(3)), below(6));
    case 2: /* maintenance */
        return NAME(15, 0, (7 + below(2)), below(15), below(3));
    case 3:
        return NAME(15, 0, below(16), below(2), below(5));
    case 4: /* those of the Security Extensions, and the core's own */
        return one_in(2) ? NAME(15, 0, 1, 1, below(4)) : NAME(15, 0, 15, 0, below(3));
    default:
        return random_word() & NAME(15, 7, 15, 15, 7);
    }
}

/* Those that translate, and those that drop its own dirty lines. */
static bool is_fatal(uint32_t name) {
    const uint32_t crn = name >> 16 & 0xF, crm = name & 0xF;
    return (name & BIT(8)) && crm == (crn == 7 ? 6U : 0U) && (BIT(crn) & 0x108E);
}

void use_coprocessors(void) {
    for (uint32_t n = 0; n < 4; n++) {
        const uint32_t name = any_register();
        const bool writes = !one_in(4) && (ledger.reckless || !is_fatal(name));
        const uint32_t words[] = {name | (writes ? MCR | below(8) << 12 : MRC), RETURN};
        run_code(words, COUNT(words), 0);
    }
}

void use_the_gic(void) {
    static const uint16_t offsets[] = {0x000, 0x080, 0x088, 0x100, 0x104, 0x108, 0x180, 0x188,
                                       0x200, 0x204, 0x208, 0x288, 0x41C, 0x434, 0x444, 0x450,
                                       0x458, 0x844, 0x850, 0x858, 0xC10, 0xC14, 0xF00};
    static const uint8_t ids[] = {29, 52, 69, 70, 71, 82, 90, 91};
    for (uint32_t n = below(24); n > 0; n--) {
        REGISTER((uint32_t)GICD + ANY_OF(offsets)) = random_value();
        if (one_in(2)) {
            REGISTER((uint32_t)GICC + 4 * below(8)) = one_in(2) ? ANY_OF(ids) : random_value();
        } else {
            (void)GICC->acknowledge;
        }
    }
    if (one_in(4)) {
        tick_start(random_value(), (void (*)(void))tick_acknowledge);
    }
    if (ledger.reckless) {
        irq_unmask();
    }
}

void use_the_l2(void) {
    static const uint16_t by_line[] = {0x730, 0x770, 0x7B0, 0x7B8, 0x7F0, 0x7F8, 0x200, 0xF80};
    if (!one_in(16)) {
        l2_wait();
    }
    if (one_in(16)) {
        REGISTER((uint32_t)L2 + 4 * below(0x400)) = random_value();
    } else if (one_in(8)) {
        REGISTER((uint32_t)L2 + (ledger.reckless ? 0x77C : 0x7BC) + 0x40 * below(2)) =
            BIT(below(8));
    } else {
        REGISTER((uint32_t)L2 + ANY_OF(by_line)) = random_address();
    }
}

/* Reaches something through a mapping of any memory type, even one that claims to be Secure. */
void change_mappings(void) {
    const uint32_t address = random_address() & ~3U;
    const uint32_t section = address & -SECTION_BYTES;
    l2_wait();
    map_section(WINDOW, section | (random_word() & 0xB700CU) | SECTION_USER_WRITE | 0x2U);
    reg32* const word = &REGISTER(WINDOW + address - section);
    inspect(*word);
    *word = random_value();
}

void search_registers(void) {
    uint32_t words[64 + 5];
    uint32_t* to = words;
    __asm__ volatile("vstm %0!, {d0-d15}\n vstm %0!, {d16-d31}" : "+l"(to)::"memory");
    *to++ = read_tpidrurw();
    *to++ = read_tpidruro();
    *to++ = read_tpidrprw();
    *to++ = read_dfar();
    *to++ = read_par();
    while (to != words) {
        inspect(*--to);
    }
}
