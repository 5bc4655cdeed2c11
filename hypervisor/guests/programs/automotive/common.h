/* Our own equivalents of MiBench's automotive programs, from a description of what they do. Each
 * is standard C, makes its own input, and is small unless it is built with LARGE = 1. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "system.h"

#ifndef LARGE
#define LARGE 0
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Each program defines these. Only the second is timed, and it does the same work every time. */
void make_input(void);
void run_program(void);

/* A file in RAM. Those who want to check a result read `output` with a debugger. */
struct file {
    uint32_t length, position;
    char bytes[LARGE ? 1700000 : 60000];
};

extern struct file input, output;

void file_write(struct file* file, const void* bytes, size_t length);
void file_print(struct file* file, const char* format, ...);
void file_read(struct file* file, void* bytes, size_t length);
/* Returns false at the end of the file. */
bool file_read_line(struct file* file, char* line, size_t capacity);

/* The same sequence at every start. */
uint32_t random_below(uint32_t limit);
