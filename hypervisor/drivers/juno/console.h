/* Text on the PL011 that "system.h" names, which Trusted Firmware-A has set up. */
#pragma once

#include "frame.h"

void print(const char* text);
void print_number(uint64_t number);
void print_hex(uint64_t number);
/* A line "NAME VALUE". */
void report(const char* name, uint64_t value);
/* A line about an exception that nobody expected. */
void report_fault(const struct frame* frame);
