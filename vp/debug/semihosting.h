#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "debug/host.h"

namespace twoworlds {

// Reads a byte with the rights of the caller, so that no world can print another's memory.
using GuestByte = std::function<std::optional<uint8_t>(uint64_t address)>;

// Arm semihosting, for the console and for exit only: host files and commands are refused.
// A parameter has `width` bytes: 4, or 8 in AArch64.
uint64_t semihosting_call(Host& host, uint32_t operation, uint64_t argument, const GuestByte& read,
                          unsigned width = 4);

// After a call: whether the run must pause, because the guest has exited or has printed much.
bool semihosting_pauses(const Host& host);

} // namespace twoworlds
