#include "memory/cfi_flash.h"

#include <array>
#include <cstring>
#include <map>
#include <utility>

#include "base/bits.h"

namespace twoworlds {

namespace {

constexpr uint32_t kCfiLockError = bit(1);
constexpr uint32_t kCfiProgramError = bit(4);
constexpr uint32_t kCfiEraseError = bit(5);
constexpr uint32_t kCfiReady = bit(7);
constexpr uint8_t kCfiConfirm = 0xD0;

// The query table gives times as the power of two that is enough.
uint32_t cfi_exponent(Tick time, Tick unit) { return 64 - __builtin_clzll(time / unit | 1); }

} // namespace

CfiFlash::CfiFlash(const sc_core::sc_module_name& name, const Settings& settings)
    : sc_module(name), settings_(settings),
      bytes_(static_cast<uint8_t*>(std::malloc(settings.size))), blocks_(settings.size / kBlock) {
    if (!bytes_) {
        throw std::bad_alloc();
    }
    socket.register_b_transport(this, &CfiFlash::b_transport);
    socket.register_transport_dbg(this, &CfiFlash::transport_dbg);
    socket.register_get_direct_mem_ptr(this, &CfiFlash::get_direct_mem_ptr);
}

void CfiFlash::reset() {
    enter(Mode::Array);
    errors_ = 0;
    busy_until_ = 0;
    for (Block& block : blocks_) {
        block.protection = kUnlocked;
    }
}

// Good to the end of its block.
uint8_t* CfiFlash::cells(uint32_t address) {
    if (!std::exchange(blocks_[address / kBlock].used, true)) {
        std::memset(bytes_.get() + (address - address % kBlock), 0xFF, kBlock);
    }
    return bytes_.get() + address;
}

// Of one chip, when it does not show its array.
uint32_t CfiFlash::answer(uint32_t address, Tick now) const {
    const uint32_t index = address % kBlock / 4;
    if (mode_ == Mode::Identity) {
        const std::array<uint32_t, 3> codes{0x0089, 0x0018, blocks_[address / kBlock].protection};
        return index < codes.size() ? codes[index] : 0;
    }
    if (mode_ == Mode::Query) {
        return query(index);
    }
    return now < busy_until_ ? 0 : kCfiReady | errors_;
}

uint32_t CfiFlash::query(uint32_t index) const {
    const auto last_block = static_cast<uint32_t>(blocks_.size() - 1);
    const std::map<uint32_t, uint32_t> table{
        {0x10, 'Q'},
        {0x11, 'R'},
        {0x12, 'Y'},
        {0x13, 1},    // Intel's command set
        {0x15, 0x31}, // where its own table is
        {0x1B, 0x27},
        {0x1C, 0x36}, // volts
        {0x1F, cfi_exponent(settings_.program_time, kMicrosecond)},
        {0x21, cfi_exponent(settings_.erase_time, 1000 * kMicrosecond)},
        {0x23, 1},
        {0x25, 1}, // each takes at most twice that
        {0x27, __builtin_ctz(settings_.size / 2)},
        {0x28, 1}, // 16 bits wide
        {0x2C, 1}, // all blocks have one size
        {0x2D, last_block & 0xFF},
        {0x2E, last_block >> 8},
        {0x30, kBlock / 2 >> 16},
        {0x31, 'P'},
        {0x32, 'R'},
        {0x33, 'I'},
        {0x34, '1'},
        {0x35, '0'},
        {0x36, bit(5)}, // blocks lock singly, at once
        {0x3B, 3},      // and show it
    };
    const auto entry = table.find(index);
    return entry != table.end() ? entry->second : 0;
}

void CfiFlash::read(uint32_t address, uint8_t* data, unsigned length, Tick now) {
    for (uint32_t at = address; at < address + length; ++at) {
        *data++ = mode_ == Mode::Array ? *cells(at) : answer(at, now) >> (8 * (at % 2));
    }
}

bool CfiFlash::write(uint32_t address, const uint8_t* data, unsigned length, Tick now) {
    if (now < busy_until_) {
        return true;
    }
    if (mode_ < Mode::Program) {
        return start(*data);
    }
    finish(address, data, length, now);
    enter(Mode::Status);
    return true;
}

bool CfiFlash::start(uint8_t command) {
    constexpr uint8_t kClearStatus = 0x50;
    static const std::map<uint8_t, Mode> modes{
        {0xFF, Mode::Array},   {0x70, Mode::Status},  {0x90, Mode::Identity}, {0x98, Mode::Query},
        {0x40, Mode::Program}, {0x10, Mode::Program}, {0x20, Mode::Erase},    {0x60, Mode::Lock}};
    if (command == kClearStatus) {
        errors_ = 0;
        return true;
    }
    const auto found = modes.find(command);
    enter(found != modes.end() ? found->second : Mode::Array);
    return found != modes.end();
}

// The cells change at once, and nothing shows them until the time is up.
void CfiFlash::finish(uint32_t address, const uint8_t* data, unsigned length, Tick now) {
    Block& block = blocks_[address / kBlock];
    static const std::map<uint8_t, Protection> locks{
        {kCfiConfirm, kUnlocked}, {0x01, kLocked}, {0x2F, kLockedDown}};
    if (mode_ == Mode::Lock && locks.count(*data) != 0) {
        block.protection = block.protection == kLockedDown ? kLockedDown : locks.at(*data);
    } else if (mode_ != Mode::Program && *data != kCfiConfirm) {
        errors_ |= kCfiProgramError | kCfiEraseError;
    } else if (block.protection != kUnlocked) {
        errors_ |= kCfiLockError | (mode_ == Mode::Erase ? kCfiEraseError : kCfiProgramError);
    } else if (mode_ == Mode::Erase) {
        block.used = false;
        busy_until_ = now + settings_.erase_time;
    } else {
        for (unsigned n = 0; n < length; ++n) {
            *cells(address + n) &= data[n];
        }
        busy_until_ = now + settings_.program_time;
    }
}

void CfiFlash::enter(Mode mode) {
    const bool was_array = std::exchange(mode_, mode) == Mode::Array;
    if (was_array != (mode == Mode::Array) && std::exchange(dmi_answered_, false)) {
        socket->invalidate_direct_mem_ptr(0, settings_.size - 1);
    }
}

void CfiFlash::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const uint64_t address = payload.get_address();
    const unsigned length = payload.get_data_length();
    if (address >= settings_.size || length > settings_.size - address) {
        payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        return;
    }
    if (payload.get_byte_enable_ptr() != nullptr) {
        payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
        return;
    }
    const Tick now = kernel_time() + delay.value();
    if (payload.is_read()) {
        read(address, payload.get_data_ptr(), length, now);
    }
    for (unsigned done = 0; payload.is_write() && done < length;) {
        const unsigned part = std::min<unsigned>(length - done, 4 - (address + done) % 4);
        if (!write(address + done, payload.get_data_ptr() + done, part, now)) {
            mark_unmodelled(payload, basename());
        }
        done += part;
    }
    payload.set_dmi_allowed(mode_ == Mode::Array);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

// A backdoor sees the cells in any mode.
unsigned CfiFlash::transport_dbg(tlm::tlm_generic_payload& payload) {
    const uint64_t address = payload.get_address();
    if (address >= settings_.size) {
        return 0;
    }
    const auto length = std::min<unsigned>(payload.get_data_length(), kBlock - address % kBlock);
    if (payload.is_write()) {
        std::memcpy(cells(address), payload.get_data_ptr(), length);
    } else if (sideband_of(payload).backdoor != Backdoor::None) {
        std::memcpy(payload.get_data_ptr(), cells(address), length);
    } else if (payload.is_read()) {
        read(address, payload.get_data_ptr(), length, kernel_time());
    }
    return length;
}

bool CfiFlash::get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
    const uint64_t first = payload.get_address() / kBlock * kBlock;
    dmi_answered_ = true;
    dmi.set_start_address(first);
    dmi.set_end_address(first + kBlock - 1);
    if (mode_ != Mode::Array || first >= settings_.size) {
        return false;
    }
    dmi.set_dmi_ptr(cells(first));
    dmi.allow_read();
    return true;
}

} // namespace twoworlds
