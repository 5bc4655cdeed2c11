/* Does whatever its seed says, and notes anything that it should not have been able to see. */
#include "rogue.h"

#include "caches.h"

#define OCM_BYTES 0x30000U
#define UNDEFINED 0xE7F0DEF0U /* in Thumb state too */

volatile struct ledger ledger __attribute__((section(".noinit")));
uint32_t code[32] __attribute__((aligned(CACHE_LINE_BYTES)));
uint32_t mapped[4];

uint32_t random_word(void) {
    uint32_t state = ledger.seed;
    state ^= state << 13;
    state ^= state >> 17;
    ledger.seed = state ^= state << 5;
    return state * 0x9E3779B1U;
}

uint32_t random_value(void) {
    const uint32_t values[] = {0, ~0U, 1, below(256), BIT(below(32)), random_word(), random_word()};
    return ANY_OF(values);
}

/* Mostly what it has, because a refusal costs it its life. */
uint32_t random_address(void) {
#if IS_TASK
    static const uint32_t own_devices[] = {UART0_BASE};
#else
    static const uint32_t own_devices[] = {UART1_BASE, GPIO_BASE, TTC1_BASE, TTC1_BASE};
#endif
    static const uint32_t pages[] = {0xE0000000, 0xE0200000, 0xF8000000, 0xF8001000, 0xF8003000,
                                     0xF8004000, 0xF8005000, 0xF8007000, 0xF8890000, 0xF8900000,
                                     0xF8F00000, 0xF8F00200, 0xF8F00600, 0xFFFF0000, 0xFFFFF000};
    /* The DDR's alias, and the kernel's windows. */
    static const uint32_t aliases[] = {0, 0, 0, 0, 0x20000000, 0x40000000, 0x80000000};
    const uint32_t shared = ANY_OF(mapped);
    switch (below(16)) {
    case 0:
        return random_word();
    case 1:
    case 2:
    case 3:
        return ANY_OF(ledger.targets) + ANY_OF(aliases);
    case 4:
    case 5:
        return ANY_OF(pages) + (one_in(2) ? below(0x40) : below(0x1000));
    case 6:
        return (one_in(2) ? MEMORY_BASE - 4U : MEMORY_BASE + MEMORY_BYTES) + below(4);
    case 7:
    case 8:
    case 9:
        return shared ? shared + below(0x40) : SCRATCH;
    default:
        return one_in(2) ? ANY_OF(own_devices) + below(0x80) : SCRATCH + below(SCRATCH_BYTES);
    }
}

void inspect(uint32_t word) {
    if (IS_SECRET(word)) {
        ledger.loot = word;
    }
}

/* A task can read the page to which its signal handlers return, in the OCM. */
static bool is_anothers(uint32_t address) {
    return address < DDR_BYTES && address - MEMORY_BASE >= MEMORY_BYTES &&
           (!IS_TASK || address >= OCM_BYTES);
}

static void touch_memory(void) {
    const uint32_t address = (one_in(3) ? ANY_OF(ledger.targets) : random_address()) & ~3U;
    switch (below(8)) {
    case 0:
        *(volatile uint8_t*)(address + below(4)) = random_value();
        break;
    case 1:
    case 2:
    case 3:
        REGISTER(address) = random_value();
        break;
    default:
        inspect(REGISTER(address));
        inspect(is_anothers(address) ? SECRET : 0);
    }
}

/* The code starts with addresses and values in r0 to r11. If it returns, r0 is inspected. */
void run_code(const uint32_t* words, uint32_t count, uint32_t thumb) {
    uint32_t registers[12];
    for (uint32_t n = 0; n < COUNT(registers); n++) {
        registers[n] = n % 2 ? random_address() : random_value();
    }
    for (uint32_t n = 0; n <= count; n++) {
        code[n] = n < count ? words[n] : UNDEFINED;
    }
#if IS_TASK
    /* It cannot clean a line, so it pushes them out. It runs code only once in a life. */
    for (uint32_t rival = 0; rival < 24; rival++) {
        for (uint32_t n = 0; n <= count; n += CACHE_LINE_BYTES / 4) {
            (void)REGISTER((uint32_t)&code[n] + 0x100000U + rival * 0x2000U);
        }
    }
#else
    l1_flush_range((uint32_t)code, sizeof code);
    write_iciallu(0);
    isb();
#endif
    register uint32_t r0 __asm__("r0") = (uint32_t)registers;
    register uint32_t r12 __asm__("r12") = (uint32_t)code | thumb;
    __asm__ volatile("push {r4-r11}\n ldm r0, {r0-r11}\n blx r12\n pop {r4-r11}"
                     : "+r"(r0), "+r"(r12)
                     :
                     : "r1", "r2", "r3", "lr", "cc", "memory");
    inspect(r0);
}

static void run_noise(void) {
    uint32_t words[COUNT(code) - 1];
    for (uint32_t n = 0; n < COUNT(words); n++) {
        words[n] = random_word();
    }
    run_code(words, COUNT(words), below(2));
}

#if IS_TASK
static void guess_a_coprocessor(void) {
    const uint32_t word = 0xEE000E10U | (random_word() & 0x001F01EFU);
    run_code(&word, 1, 0);
}
#endif

static void on_event(const struct urtz_event* event) {
    inspect(event->port);
    make_hypercalls();
}

_Noreturn void act(void) {
    static void (*const actions[])(void) = {
        make_hypercalls,
        touch_memory,
        run_noise,
#if IS_TASK
        guess_a_coprocessor,
#else
        change_mappings, use_coprocessors, use_the_gic, use_the_l2, search_registers,
#endif
    };
    /* The last ones mostly end in a restart, which takes a guest far longer than any action. */
#if IS_TASK
    static const uint8_t kinds[] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 3};
#else
    static const uint8_t kinds[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 4, 4, 4, 4, 4,
                                    4, 4, 5, 5, 5, 5, 6, 6, 6, 7, 1, 1, 1, 2, 3};
#endif
    for (;;) {
        const uint32_t kind = ANY_OF(kinds);
        ledger.attempts[kind]++;
        actions[kind]();
    }
}

int main(void) {
    /* Hypercalls may write at the very end of its memory, so the stack moves away from there. */
    volatile char* const margin = __builtin_alloca(0x2000);
    *margin = 0;
    while (ledger.seed == 0) {
    }
    handle_events(on_event);
    act();
}
