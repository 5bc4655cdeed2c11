/* CPU0 runs from eSRAM, through its cache. */
#include "armv8m.h"
#include "bench.h"

#define ICCTRL REGISTER(0x50010004)

extern char code[], stack_top[];

void reset(void) {
    ICCTRL = 1;
    SCB->vtor = (uint32_t)code;
    synchronize();
    main();
    finish();
}

__attribute__((section(".boot"), used)) static const struct {
    char* stack;
    void (*entry)(void);
} boot_vectors = {stack_top, reset};
