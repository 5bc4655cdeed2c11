/* The files, and a FreeRTOS task that runs the program back to back and times it. */
#include "common.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "FreeRTOS.h"
#include "guest.h"
#include "task.h"

#ifndef WINDOW_MS
#define WINDOW_MS 100
#endif

#define STACK_WORDS 4096

/* A variable, so that its value does not move the code. */
static const volatile uint32_t window_ms = WINDOW_MS;

struct file input, output;

static void require(bool condition) {
    if (!condition) {
        print("error: a file or a line is too long\n");
        vTaskSuspend(NULL);
    }
}

void file_write(struct file* file, const void* bytes, size_t length) {
    require(length <= sizeof file->bytes - file->length);
    memcpy(&file->bytes[file->length], bytes, length);
    file->length += length;
}

void file_print(struct file* file, const char* format, ...) {
    const size_t room = sizeof file->bytes - file->length;
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(&file->bytes[file->length], room, format, arguments);
    va_end(arguments);
    require(length < room);
    file->length += length;
}

void file_read(struct file* file, void* bytes, size_t length) {
    require(length <= file->length - file->position);
    memcpy(bytes, &file->bytes[file->position], length);
    file->position += length;
}

bool file_read_line(struct file* file, char* line, size_t capacity) {
    const char* const start = &file->bytes[file->position];
    const char* const end = memchr(start, '\n', file->length - file->position);
    if (end == NULL) {
        return false;
    }
    const size_t length = (size_t)(end - start) + 1;
    require(length < capacity);
    file_read(file, line, length);
    line[length] = '\0';
    return true;
}

uint32_t random_below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U; /* Knuth's constants */
    return (uint32_t)((state >> 32) * limit >> 32);
}

static void run_once(void) {
    input.position = output.length = 0;
    run_program();
}

/* The cycle counter wraps within seconds, so the ticks supply its upper bits. */
static uint64_t cycles_since(TickType_t first_tick, uint32_t first_cycle) {
    const uint64_t roughly = (uint64_t)(xTaskGetTickCount() - first_tick) * TICK_CYCLES;
    return roughly + (int32_t)(cycles() - first_cycle - (uint32_t)roughly);
}

static void measure(void* unused) {
    (void)unused;
    make_input();
    vTaskDelay(pdMS_TO_TICKS(window_ms)); /* the next switch of guests flushes all that as well */
    run_once();                           /* to warm the caches */
    const TickType_t first_tick = xTaskGetTickCount();
    const uint32_t first_cycle = cycles();
    uint32_t runs = 0;
    uint64_t elapsed;
    do {
        run_once();
        runs++;
        elapsed = cycles_since(first_tick, first_cycle);
    } while (elapsed <= (uint64_t)window_ms * (CORE_HZ / 1000));
    report("runs", runs);
    report("microseconds", (uint32_t)(elapsed * 1000000 / CORE_HZ));
    vTaskSuspend(NULL);
}

int main(void) {
    xTaskCreate(measure, "", STACK_WORDS, NULL, 1, NULL);
    vTaskStartScheduler();
    return 0;
}
