/* The compiler's C library needs Linux. This is as much of one as the workloads call. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* It knows %s and %lu. */
int vsnprintf(char* line, size_t size, const char* format, va_list values) {
    size_t length = 0;
    for (; *format; format++) {
        char digits[21] = {0};
        char* first = &digits[sizeof digits - 1];
        const char* piece;
        if (*format != '%') {
            *--first = *format;
            piece = first;
        } else if (*++format == 's') {
            piece = va_arg(values, const char*);
        } else {
            format++;
            for (unsigned long n = va_arg(values, unsigned long); n || !*first; n /= 10) {
                *--first = (char)('0' + n % 10);
            }
            piece = first;
        }
        while (*piece && length + 1 < size) {
            line[length++] = *piece++;
        }
    }
    line[length] = 0;
    return (int)length;
}

int snprintf(char* line, size_t size, const char* format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsnprintf(line, size, format, values);
    va_end(values);
    return length;
}

static void swap(char* one, char* other, size_t size) {
    while (size--) {
        const char kept = one[size];
        one[size] = other[size];
        other[size] = kept;
    }
}

/* Shell's sort. */
void qsort(void* items, size_t count, size_t size, int (*compare)(const void*, const void*)) {
    for (size_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (size_t next = gap; next < count; next++) {
            for (size_t at = next; at >= gap; at -= gap) {
                char* later = (char*)items + at * size;
                if (compare(later - gap * size, later) <= 0) {
                    break;
                }
                swap(later - gap * size, later, size);
            }
        }
    }
}

/* Its series, for a power that has been halved until it is small. */
double exp(double power) {
    int halvings = 0;
    for (; fabs(power) > 0.5; halvings++) {
        power /= 2;
    }
    double sum = 1;
    for (int n = 16; n > 0; n--) {
        sum = 1 + sum * power / n;
    }
    while (halvings--) {
        sum *= sum;
    }
    return sum;
}
