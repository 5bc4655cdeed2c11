/* No access here is unaligned, so these also work before the MMU is on. */
#include "string.h"

#include <stdint.h>

typedef uint64_t __attribute__((may_alias)) word;

void* memcpy(void* to, const void* from, size_t size) {
    size_t done = 0;
    if (((uintptr_t)to | (uintptr_t)from) % sizeof(word) == 0) {
        for (; size - done >= sizeof(word); done += sizeof(word)) {
            *(word*)((char*)to + done) = *(const word*)((const char*)from + done);
        }
    }
    for (; done < size; done++) {
        ((char*)to)[done] = ((const char*)from)[done];
    }
    return to;
}

void* memmove(void* to, const void* from, size_t size) {
    if ((uintptr_t)to - (uintptr_t)from >= size) {
        return memcpy(to, from, size); /* which goes upwards */
    }
    while (size--) {
        ((char*)to)[size] = ((const char*)from)[size];
    }
    return to;
}

void* memset(void* to, int byte, size_t size) {
    size_t done = 0;
    if ((uintptr_t)to % sizeof(word) == 0) {
        for (; size - done >= sizeof(word); done += sizeof(word)) {
            *(word*)((char*)to + done) = (uint8_t)byte * 0x0101010101010101UL;
        }
    }
    for (; done < size; done++) {
        ((char*)to)[done] = (char)byte;
    }
    return to;
}

int memcmp(const void* left, const void* right, size_t size) {
    for (size_t n = 0; n < size; n++) {
        const int difference = ((const uint8_t*)left)[n] - ((const uint8_t*)right)[n];
        if (difference) {
            return difference;
        }
    }
    return 0;
}

size_t strlen(const char* text) {
    size_t length = 0;
    while (text[length]) {
        length++;
    }
    return length;
}
