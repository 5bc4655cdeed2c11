// The part of the generated configuration that only the hardware side needs.
#pragma once

#include "core/config.h"

namespace urtz {

enum class CachePolicy : uint8_t { full, confined, none };

// What TTC1 does while a guest is away. Without a virtual timer, it is one partition's device.
enum class Timekeeping : uint8_t { no_virtual_timer, frozen, tickless };

constexpr uint32_t virtual_timer_address = 0xF800'2000;
constexpr uint8_t virtual_timer_irq = 69; // and the next two

struct Options {
    CachePolicy cache_policy;
    uint32_t l2_ways; // where lines are allocated, one bit each
    bool lock_in_l2;
    bool force_switch;
    bool cached_arguments;
    Timekeeping timekeeping;
};

extern const Config configuration;
extern const Options options;

} // namespace urtz
