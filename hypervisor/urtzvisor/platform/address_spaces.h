// The Secure world's translation tables (section 3.4).
//
// There are two. One shows the guests' memory where it is, for the time when a guest runs. The
// other is rewritten for each task. Both have the kernel's segment, the devices, and two windows
// onto DDR, through which the kernel reaches partitions that are not running. The tables are in
// the OCM and uncached, so a change needs no cache maintenance.
#pragma once

#include "core/kernel.h"
#include "mmu.h"

namespace urtz::address_spaces {

constexpr uint32_t non_secure_window = 0x4000'0000;
constexpr uint32_t secure_window = 0x8000'0000;

// Where the kernel can make a Non-secure access to the MPCore's registers, or to a slice.
constexpr uint32_t non_secure_mpcore_section = 0xF900'0000;
constexpr uint32_t non_secure_ocm_section = 0xF910'0000;

template <typename Registers> Registers* non_secure(Registers* registers) {
    return reinterpret_cast<Registers*>(non_secure_mpcore_section +
                                        reinterpret_cast<uintptr_t>(registers) % SECTION_BYTES);
}

constexpr uint32_t non_secure_ocm(uint32_t address) {
    return non_secure_ocm_section + address % SECTION_BYTES;
}

// Builds the tables, and turns on the MMU.
void start();
// From now on the kernel's code is fetched from there.
void map_code(uint32_t physical);

void enter_guest();
void enter_task(const Partition& task);
void forget_translations();

} // namespace urtz::address_spaces
