/* Mbed TLS 2.28.3 begins an object identifier's text with "%c.%u", and the snprintf of Trusted
 * Firmware-A 2.8 has no %c. Without this, no certificate's extension is ever found. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <mbedtls/platform.h>

static int format(char* text, size_t room, const char* pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    int length;
    if (strcmp(pattern, "%c.%u") == 0) {
        const int digit = va_arg(arguments, int) - '0';
        length = snprintf(text, room, "%d.%u", digit, va_arg(arguments, unsigned));
    } else {
        length = vsnprintf(text, room, pattern, arguments);
    }
    va_end(arguments);
    return length;
}

int __wrap_mbedtls_platform_set_snprintf(__typeof__(format)* theirs);

int __wrap_mbedtls_platform_set_snprintf(__typeof__(format)* theirs) {
    (void)theirs;
    mbedtls_snprintf = format;
    return 0;
}
