/* Divides twice on the FPGA, and sleeps until each interrupt. */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t*)(address))
#define DIVIDEND REGISTER(0x40000000)
#define DIVISOR REGISTER(0x40000004)
#define QUOTIENT REGISTER(0x40000008)
#define DIVIDER_ID 61

#define GICC_CONTROL REGISTER(0xF8F00100)
#define GICC_PRIORITY_MASK REGISTER(0xF8F00104)
#define GICC_ACKNOWLEDGE REGISTER(0xF8F0010C)
#define GICC_END_OF_INTERRUPT REGISTER(0xF8F00110)
#define GICD_CONTROL REGISTER(0xF8F01000)
#define GICD_SET_ENABLE(id) REGISTER(0xF8F01100 + (id) / 32 * 4)
#define GICD_TARGETS(id) (*(volatile uint8_t*)(0xF8F01800 + (id)))

enum { PRINT = 0x04, EXIT = 0x18, SUCCESS = 0x20026, FAILURE = 0x20023 };
void semihost(uint32_t operation, uintptr_t argument);

static volatile uint32_t quotient, interrupts;

__attribute__((interrupt("IRQ"))) void on_irq(void) {
    const uint32_t id = GICC_ACKNOWLEDGE;
    if (id == DIVIDER_ID) {
        quotient = QUOTIENT;
        interrupts++;
    }
    GICC_END_OF_INTERRUPT = id;
}

void on_data_abort(void) {
    semihost(PRINT, (uintptr_t)"data abort\n");
    semihost(EXIT, FAILURE);
}

static void print(const char* text, uint32_t number) {
    char digits[11] = {0};
    char* first = &digits[10];
    do {
        *--first = '0' + number % 10;
    } while ((number /= 10) != 0);
    semihost(PRINT, (uintptr_t)text);
    semihost(PRINT, (uintptr_t)first);
}

static void divide(uint32_t dividend, uint32_t divisor) {
    DIVIDEND = dividend;
    DIVISOR = divisor;
    /* A masked interrupt still wakes the core, so none can slip in before it sleeps. */
    __asm__ volatile("dsb; wfi; cpsie i; isb; cpsid i" ::: "memory");
    print("", dividend);
    print(" / ", divisor);
    print(" = ", quotient);
    print(", by interrupt ", interrupts);
    semihost(PRINT, (uintptr_t)"\n");
}

int main(void) {
    GICD_TARGETS(DIVIDER_ID) = 1;
    GICD_SET_ENABLE(DIVIDER_ID) = 1U << DIVIDER_ID % 32;
    GICD_CONTROL = 1;
    GICC_PRIORITY_MASK = 0xF8;
    GICC_CONTROL = 1;

    divide(1001, 7);
    divide(65536, 256);
    semihost(EXIT, SUCCESS);
    return 0;
}
