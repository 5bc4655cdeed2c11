#pragma once

#include <optional>

#include "cpu/m33/config.h"
#include "cpu/m33/state.h"

namespace twoworlds::m33 {

// The System Control Space as one world sees it: a view of the core's State, made for one access.
// Offsets are from 0xE000_E000.
class SystemControl {
  public:
    SystemControl(State& state, const Config& config, bool secure)
        : state_(state), nvic_(state.nvic), bank_(state.bank(secure)), config_(config),
          secure_(secure) {}

    // Both fail where there is no register. `lanes` are the bits that a narrow write covers.
    std::optional<uint32_t> read(uint32_t offset);
    bool write(uint32_t offset, uint32_t value, uint32_t lanes);
    // Why a Non-secure write there is ignored, if it always is.
    static Refusal secure_only(uint32_t offset);

    Writer writer; // on whose behalf it writes

    // What the write did, beyond the registers.
    bool protection_changed = false;
    bool reset_requested = false;
    std::optional<Exception> pended;
    Refusal refusal;

  private:
    // A register that just holds bits, with those that this world may read and write.
    struct Cell {
        uint32_t* value;
        uint32_t mask;
        bool write_clears = false;
        Writer* writer = nullptr;
    };

    std::optional<Cell> cell(uint32_t offset);
    std::optional<Cell> region_cell(uint32_t offset);
    std::optional<uint32_t> constant(uint32_t offset) const;
    bool visible(Exception exception) const;
    void pend(Exception exception);
    uint32_t read_irq_bits(uint32_t offset) const;
    void refuse_irq(unsigned line);
    void write_irq_bits(uint32_t offset, uint32_t value);
    uint8_t* priority_byte(uint32_t offset);
    uint32_t read_icsr() const;
    void write_icsr(uint32_t value);
    void write_aircr(uint32_t value);
    uint32_t access_shcsr(std::optional<uint32_t> written);

    State& state_;
    Nvic& nvic_;
    Bank& bank_;
    const Config& config_;
    bool secure_;
    uint32_t nothing_ = 0;
};

} // namespace twoworlds::m33
