/* As FIPS 180-4 defines it. */
#include <string.h>

#include "crypto.h"

#define BLOCK_BYTES 64U

struct hash {
    uint32_t state[8];
    uint8_t block[BLOCK_BYTES];
    uint64_t length;
};

/* The first 32 fractional bits of the square roots, and of the cube roots, of the first primes. */
static const uint32_t square_roots[8] = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                                         0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
static const uint32_t cube_roots[64] = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2,
};

static uint32_t rotate(uint32_t word, unsigned by) { return word >> by | word << (32U - by); }

static void compress(struct hash* hash) {
    uint32_t schedule[64];
    for (size_t i = 0; i < 16U; i++) {
        const uint8_t* const at = &hash->block[4U * i];
        schedule[i] = (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
    }
    for (size_t i = 16; i < 64U; i++) {
        const uint32_t far = schedule[i - 15U], near = schedule[i - 2U];
        schedule[i] = schedule[i - 16U] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) +
                      schedule[i - 7U] + (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
    }
    uint32_t* const state = hash->state;
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (size_t i = 0; i < 64U; i++) {
        const uint32_t choice = (e & f) | (~e & g), majority = (a & b) | (c & (a | b));
        const uint32_t sum = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + choice +
                             cube_roots[i] + schedule[i];
        const uint32_t next = sum + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + majority;
        h = g, g = f, f = e, e = d + sum;
        d = c, c = b, b = a, a = next;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static void absorb(struct hash* hash, const uint8_t* data, size_t bytes) {
    while (bytes != 0U) {
        const size_t used = hash->length % BLOCK_BYTES;
        const size_t taken = bytes < BLOCK_BYTES - used ? bytes : BLOCK_BYTES - used;
        memcpy(&hash->block[used], data, taken);
        hash->length += taken;
        data += taken;
        bytes -= taken;
        if (used + taken == BLOCK_BYTES) {
            compress(hash);
        }
    }
}

static void absorb_byte(struct hash* hash, uint8_t byte) { absorb(hash, &byte, 1); }

struct digest sha256(const void* first, size_t first_bytes, const void* second,
                     size_t second_bytes) {
    struct hash hash = {.length = 0};
    memcpy(hash.state, square_roots, sizeof hash.state);
    absorb(&hash, first, first_bytes);
    absorb(&hash, second, second_bytes);

    const uint64_t bits = 8U * hash.length;
    absorb_byte(&hash, 0x80);
    while (hash.length % BLOCK_BYTES != BLOCK_BYTES - sizeof bits) {
        absorb_byte(&hash, 0);
    }
    for (int shift = 56; shift >= 0; shift -= 8) {
        absorb_byte(&hash, (uint8_t)(bits >> shift));
    }

    struct digest digest;
    for (size_t i = 0; i < sizeof digest.bytes; i++) {
        digest.bytes[i] = (uint8_t)(hash.state[i / 4U] >> (24U - 8U * (i % 4U)));
    }
    return digest;
}
