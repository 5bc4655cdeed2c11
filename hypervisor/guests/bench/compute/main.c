/* A round runs three of the automotive programs and three kernels. Their output goes into the
 * checksum. The build gives each program's two functions its name. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "../../programs/automotive/common.h"
#include "bench.h"
#include "kernels.h"

struct file input BULK, output BULK;

void file_write(struct file* file, const void* bytes, size_t length) {
    if (file == &output) {
        fold(crc32(bytes, length));
    } else {
        memcpy(file->bytes + file->length, bytes, length);
        file->length += length;
    }
}

void file_print(struct file* file, const char* format, ...) {
    char line[64];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    file_write(file, line, strlen(line));
}

void file_read(struct file* file, void* bytes, size_t length) {
    memcpy(bytes, file->bytes + file->position, length);
    file->position += length;
}

uint32_t random_below(uint32_t limit) { return (uint32_t)((uint64_t)random_word() * limit >> 32); }

#define RUN(program)                                                                               \
    do {                                                                                           \
        void program##_make_input(void), program##_run(void);                                      \
        input.length = input.position = 0;                                                         \
        program##_make_input();                                                                    \
        program##_run();                                                                           \
    } while (0)

int main(void) {
    for (uint32_t round = 0; round < ROUNDS; round++) {
        RUN(bitcount);
        RUN(smoothing);
        RUN(edges);
        check_packets();
        sort_numbers();
        multiply_matrices();
    }
    return 0;
}
