#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "debug/host.h"

namespace twoworlds {

// Reads a byte with the rights of the caller, so that no world can print another's memory.
using GuestByte = std::function<std::optional<uint8_t>(uint32_t address)>;

// Arm semihosting, for the console and for exit only: host files and commands are refused.
uint32_t semihosting_call(Host& host, uint32_t operation, uint32_t argument, const GuestByte& read);

// After a call: whether the run must pause, because the guest has exited or has printed much.
bool semihosting_pauses(const Host& host);

} // namespace twoworlds
