#pragma once

#include "memory/flash_array.h"

namespace twoworlds {

// A Micron MT25QL NOR flash, seen through its commands. Programs and erases complete at once.
class SerialFlash {
  public:
    explicit SerialFlash(size_t size) : cells(size) {}

    // One command, from select to deselect. False if it is not one that is modelled.
    bool execute(uint8_t opcode, uint32_t address, const std::vector<uint8_t>& written,
                 std::vector<uint8_t>& read);

    FlashArray cells;

  private:
    void program(uint32_t address, const std::vector<uint8_t>& data);
    void erase(uint32_t address, size_t size);

    bool write_enabled_ = false;
    uint8_t volatile_config_ = 0xFB;
    uint8_t enhanced_config_ = 0xFF;
};

} // namespace twoworlds
