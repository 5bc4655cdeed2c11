#pragma once

#include "bench.h"

uint32_t crc32(const void* bytes, size_t length);

void check_packets(void);
void sort_numbers(void);
void multiply_matrices(void);
