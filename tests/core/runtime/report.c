// A case's line. What follows the bar depends on the compiler, so only QEMU can vouch for it.
#include "cases.h"

static void print(const char* text) { semihost(SYS_WRITE0, text); }

static void print_hex(const char* label, uint32_t value) {
    char digits[9] = {0};
    char* first = &digits[8];
    do {
        *--first = "0123456789abcdef"[value % 16];
        value /= 16;
    } while (value != 0);
    print(label);
    print(first);
}

static void print_flags(uint32_t value, const char* const names[32], const char* suffix) {
    for (unsigned n = 0; n < 32; ++n) {
        if ((value & BIT(n)) != 0 && names[n]) {
            print(" ");
            print(names[n]);
            print(suffix);
        }
    }
}

// clang-format off
static const char* const exception_names[IRQ0] = {
    [2] = "NMI", "HardFault", "MemManage", "BusFault", "UsageFault", "SecureFault",
    [11] = "SVCall", [14] = "PendSV", "SysTick"};
static const char* const cfsr_names[32] = {
    "IACCVIOL", "DACCVIOL", [3] = "MUNSTKERR", "MSTKERR", "MLSPERR",
    [8] = "IBUSERR", "PRECISERR", "IMPRECISERR", "UNSTKERR", "STKERR", "BLSPERR",
    [16] = "UNDEFINSTR", "INVSTATE", "INVPC", "NOCP", "STKOF", [24] = "UNALIGNED", "DIVBYZERO"};
static const char* const sfsr_names[32] = {
    "INVEP", "INVIS", "INVER", "AUVIOL", "INVTRAN", "LSPERR", [7] = "LSERR"};
static const char* const hfsr_names[32] = {[1] = "VECTTBL", [30] = "FORCED", "DEBUGEVT"};
// clang-format on

void print_line(const char* name) {
    print(name);
    print(":");
    for (uint32_t n = 0; n < note_count; ++n) {
        print_hex(" ", notes[n]);
    }
}

static void print_status(void) {
    print_flags(HFSR, hfsr_names, "");
    print_flags(SFSR, sfsr_names, "");
    print_flags(CFSR, cfsr_names, "");
    print_flags(NS(CFSR) & ~0xFF00U, cfsr_names, "_NS");
    if (CFSR & BIT(7)) {
        print_hex(" MMFAR=", MMFAR);
    }
    if (NS(CFSR) & BIT(7)) {
        print_hex(" MMFAR_NS=", NS(MMFAR));
    }
    if (CFSR & BIT(15)) {
        print_hex(" BFAR=", BFAR);
    }
}

static void print_frame(uint32_t token, uint32_t msp) {
    const bool secure = token & BIT(6);
    const bool same_world = secure == (bool)(token & BIT(0));
    const uint32_t control = secure ? GET(control) : GET(control_ns);
    const bool process = (token & BIT(3)) && (same_world ? token & BIT(2) : control & SPSEL);
    const uint32_t stacks[2][2] = {{GET(msp_ns), GET(psp_ns)}, {msp, GET(psp)}};
    const bool extended = secure && (!same_world || !(token & BIT(5)));
    const uint32_t frame = stacks[secure][process] + (extended ? 0x28 : 0);
    print_hex(" frame=", frame);
    if (frame - NS_CODE < 0x7FE0 || frame - 0x30000000 < 0x7FE0) {
        print_hex(" pc=", REG(frame + 24));
        print_hex(" xpsr=", REG(frame + 28));
    }
}

void print_exception(uint32_t token, bool secure, uint32_t msp) {
    const uint32_t number = GET(ipsr);
    if (number < IRQ0 && exception_names[number]) {
        print(" ");
        print(exception_names[number]);
    } else {
        print_hex(" exception_", number);
    }
    print(secure ? "" : "_NS");
    print_status();
    print_hex(" | lr=", token);
    print_frame(token, msp);
    print_hex(" shcsr=", SHCSR);
    print_hex(" shcsr_ns=", NS(SHCSR));
}
