#pragma once

#include "memory/flash_array.h"

namespace twoworlds {

// A Spansion S25FL128S NOR flash with 64 KiB sectors, seen a byte at a time. Programs and erases
// complete at once, nothing is write-protected, and a command without a model does nothing.
class SpansionFlash {
  public:
    static constexpr uint32_t kSize = 16 << 20;

    // How a command uses the wires between its opcode and its data.
    struct Format {
        unsigned address_bytes = 0;
        unsigned dummy_bytes = 0; // mode bits included
        unsigned address_lanes = 1;
        unsigned data_lanes = 1;
    };

    static Format format_of(uint8_t opcode);

    // Shifts a byte in and a byte out. The first after deselect() is an opcode.
    uint8_t exchange(uint8_t in);
    // Ends the command; one that writes takes effect now.
    void deselect();
    // How many wires carry the next byte.
    unsigned lanes() const;

    FlashArray cells{kSize};

  private:
    uint64_t data_start() const { return 1 + format_.address_bytes + format_.dummy_bytes; }
    uint8_t answer(uint64_t index) const;
    void change();

    uint64_t count_ = 0; // of the bytes since the command began
    uint8_t opcode_ = 0;
    Format format_;
    uint32_t address_ = 0;
    std::vector<uint8_t> written_; // the page buffer

    bool write_enabled_ = false;
    uint8_t status_ = 0;
    uint8_t config_ = 0x02; // four lanes are allowed
};

} // namespace twoworlds
