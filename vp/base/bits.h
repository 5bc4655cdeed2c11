#pragma once

#include <cstdint>

namespace twoworlds {

constexpr uint32_t bit(unsigned n) { return 1U << n; }

constexpr uint32_t bit_if(bool condition, unsigned n) { return condition ? bit(n) : 0; }

constexpr bool has_bit(uint32_t value, unsigned n) { return ((value >> n) & 1) != 0; }

// Bits [high:low], as manuals write them.
constexpr uint32_t field(uint32_t value, unsigned high, unsigned low) {
    return (value >> low) & (~0U >> (31 - high + low));
}

// `old`, with the bits of `mask` taken from `value`.
constexpr uint32_t merge(uint32_t old, uint32_t value, uint32_t mask) {
    return (old & ~mask) | (value & mask);
}

constexpr uint32_t byte_mask(unsigned bytes) { return bytes >= 4 ? ~0U : bit(8 * bytes) - 1; }

template <typename Action>
[[gnu::always_inline]] inline void for_each_bit(uint64_t bits, const Action& action) {
    for (; bits != 0; bits &= bits - 1) {
        action(__builtin_ctzll(bits));
    }
}

} // namespace twoworlds

#define TW_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
