// The static configuration, which is generated from the system file.
#pragma once

#include <stdint.h>

#include "hypercalls.h"
#include "system.h" // MAX_PARTITIONS, MAX_PORTS and MAX_LOCKS

namespace urtz {

using PartitionId = uint8_t;
using PartitionSet = uint32_t;
using Ticks = int32_t;

constexpr PartitionId nobody = 0xFF;
constexpr uint32_t interrupt_ids = 96;
constexpr uint8_t top_interrupt_level = 14;

constexpr uint32_t bit(uint32_t n) { return 1U << n; }
constexpr bool has(uint32_t set, uint32_t n) { return (set & bit(n)) != 0U; }
template <typename T> constexpr T min(T a, T b) { return b < a ? b : a; }

template <typename T> struct List {
    const T* first;
    uint8_t size;

    const T* begin() const { return first; }
    const T* end() const { return first + size; }
    const T& operator[](uint32_t n) const { return first[n]; }
};

enum class Object : uint8_t {
    none,
    revoked,
    self,
    address_space,
    event_gate,
    port,
    lock,
    interrupt,
    device,
    pages,
    slice
};

struct NamedCapability {
    const char* name;
    Object kind;
    uint8_t index;
    uint32_t rights;
};

struct PartitionConfig {
    bool is_guest;
    bool restarts;
    uint8_t priority;        // higher is more urgent
    uint8_t interrupt_limit; // the highest level of its Secure interrupts
    uint8_t domain;
    uint16_t own_slices; // those that a guest is linked into, one bit each
    uint32_t base;       // of its memory, as it sees it, and where it starts
    uint32_t physical;
    uint32_t size;
    uint32_t image; // where the system image holds its binary
    uint32_t image_size;
    uint32_t slices; // those that it may create, one bit each
    uint32_t fixed_rights[URTZ_FIRST_NAMED];
    List<NamedCapability> capabilities;
};

struct PortConfig {
    PartitionId owner;
    bool privileged;
};

struct DeviceConfig {
    uint32_t address;
    uint32_t gate;      // the register that opens it to the Non-secure world, or 0
    uint32_t gate_bits; // and which of its bits do
};

struct Config {
    List<PartitionConfig> partitions;
    List<Ticks> budgets; // by domain; only domain 0 may have none
    Ticks time_slice;    // within domain 0
    List<PortConfig> ports;
    List<DeviceConfig> devices;
};

} // namespace urtz
