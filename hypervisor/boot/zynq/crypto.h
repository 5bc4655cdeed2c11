/* SHA-256, and the checking of RSA-2048 signatures. Neither handles a secret.
 *
 * They are our own because no library that we can pin is as small: Monocypher has neither, and Mbed
 * TLS's RSA would bring a heap and thousands of lines into the root of trust. They touch no
 * register, so the tests also run them on the host, against OpenSSL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RSA_WORDS 64U

struct digest {
    uint8_t bytes[32];
};

struct rsa_number {
    uint32_t words[RSA_WORDS]; /* the lowest first */
};

struct rsa_key {
    struct rsa_number modulus;
    struct rsa_number r_squared; /* 2 to the power of 4096, modulo the modulus */
    uint32_t exponent;
};

/* Of two pieces, one after the other. */
struct digest sha256(const void* first, size_t first_bytes, const void* second,
                     size_t second_bytes);

/* By PKCS #1 v1.5. The key must be a trusted one, and its exponent 65537. */
bool rsa_verify(const struct rsa_key* key, const struct rsa_number* signature,
                const struct digest* digest);
