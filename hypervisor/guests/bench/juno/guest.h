/* What bench.c defines. On the other boards, the guests' runtimes declare it. */
#pragma once

#include <stdint.h>

void print(const char* text);
void report(const char* name, uint32_t value);
void unhandled_exception(void);
