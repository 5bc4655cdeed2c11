/* The start of a task, and its way to the console. */
#include "nizza_console.h"
#include "runtime.h"

void print(const char* text) {
    for (size_t left = strlen(text); left > 0;) {
        const size_t length = left < CONSOLE_BYTES ? left : CONSOLE_BYTES;
        console_write(text, length);
        text += length;
        left -= length;
    }
}

void start(void) {
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    main();
    nizza_exit();
}
