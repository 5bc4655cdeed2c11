/* Montgomery arithmetic, with R = 2^2048. No branch depends on a valid key or signature, so a boot
 * takes the same time with any keys. */
#include <string.h>

#include "crypto.h"

#define SQUARINGS 16U
#define EXPONENT ((1U << SQUARINGS) + 1U)

/* Minus the inverse of an odd word. Each of Newton's steps doubles the bits that are right. */
static uint32_t negative_inverse(uint32_t odd) {
    uint32_t inverse = odd;
    for (unsigned right = 3; right < 32U; right *= 2U) {
        inverse *= 2U - odd * inverse;
    }
    return 0U - inverse;
}

/* Returns the borrow. */
static uint32_t subtract(struct rsa_number* difference, const struct rsa_number* a,
                         const struct rsa_number* b) {
    uint32_t borrow = 0;
    for (size_t i = 0; i < RSA_WORDS; i++) {
        const uint64_t wide = (uint64_t)a->words[i] - b->words[i] - borrow;
        difference->words[i] = (uint32_t)wide;
        borrow = (uint32_t)(wide >> 63);
    }
    return borrow;
}

/* Sets `a` to a * b / R modulo `n`. Both must be below `n`. */
static void multiply(struct rsa_number* a, const struct rsa_number* b, const struct rsa_number* n) {
    const uint32_t inverse = negative_inverse(n->words[0]);
    struct rsa_number sum = {{0}};
    uint32_t overflow = 0;
    for (size_t i = 0; i < RSA_WORDS; i++) {
        /* Adds one word's product, and the multiple of `n` that clears the lowest word to drop. */
        const uint64_t word = a->words[i];
        uint64_t product = word * b->words[0] + sum.words[0];
        const uint64_t multiple = (uint32_t)((uint32_t)product * inverse);
        uint64_t cleared = multiple * n->words[0] + (uint32_t)product;
        for (size_t j = 1; j < RSA_WORDS; j++) {
            product = word * b->words[j] + sum.words[j] + (product >> 32);
            cleared = multiple * n->words[j] + (uint32_t)product + (cleared >> 32);
            sum.words[j - 1U] = (uint32_t)cleared;
        }
        const uint64_t top = (product >> 32) + (cleared >> 32) + overflow;
        sum.words[RSA_WORDS - 1U] = (uint32_t)top;
        overflow = (uint32_t)(top >> 32);
    }
    const uint32_t already_below = overflow - subtract(a, &sum, n); /* all ones, or zero */
    for (size_t i = 0; i < RSA_WORDS; i++) {
        a->words[i] ^= (a->words[i] ^ sum.words[i]) & already_below;
    }
}

/* The one number that a signature may yield. Comparing with it leaves nothing to parse. */
static struct rsa_number encode(const struct digest* digest) {
    static const uint8_t sha256_info[] = {0x00, 0x30, 0x31, 0x30, 0x0D, 0x06, 0x09,
                                          0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04,
                                          0x02, 0x01, 0x05, 0x00, 0x04, 0x20};
    uint8_t bytes[sizeof(struct rsa_number)];
    uint8_t* const tail = &bytes[sizeof bytes - sizeof *digest];
    memset(bytes, 0xFF, sizeof bytes);
    bytes[0] = 0;
    bytes[1] = 1;
    memcpy(tail - sizeof sha256_info, sha256_info, sizeof sha256_info);
    memcpy(tail, digest, sizeof *digest);

    struct rsa_number number = {{0}};
    for (size_t i = 0; i < sizeof bytes; i++) {
        number.words[i / 4U] |= (uint32_t)bytes[sizeof bytes - 1U - i] << 8U * (i % 4U);
    }
    return number;
}

bool rsa_verify(const struct rsa_key* key, const struct rsa_number* signature,
                const struct digest* digest) {
    struct rsa_number power;
    if (key->exponent != EXPONENT || subtract(&power, signature, &key->modulus) == 0U) {
        return false;
    }
    power = *signature;
    multiply(&power, &key->r_squared, &key->modulus);
    for (unsigned i = 0; i < SQUARINGS; i++) {
        multiply(&power, &power, &key->modulus);
    }
    multiply(&power, signature, &key->modulus); /* which also takes the factor R out again */
    const struct rsa_number expected = encode(digest);
    return memcmp(&power, &expected, sizeof power) == 0;
}
