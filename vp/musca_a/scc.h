#pragma once

#include <deque>

#include "devices/peripheral.h"

namespace twoworlds::musca_a {

// The serial configuration controller. Its pin settings are stored and have no effect. A change to
// the clock source, the PLL or the peripherals' resets would have one, so it is reported.
class Scc : public Peripheral {
  public:
    explicit Scc(const sc_core::sc_module_name& name) : Peripheral(name) {
        for (Register* reg : {&reset_ctrl_, &clk_ctrl_, &pll_ctrl_}) {
            reg->write = [this, reg](uint32_t value) {
                if (value != reg->value) {
                    report_unmodelled();
                }
                reg->value = value;
            };
        }
        for (const auto& [group, base] :
             {std::pair{"MAIN", 0x30U}, {"ALTF1", 0x40U}, {"ALTF2", 0x50U}, {"ALTF3", 0x94U}}) {
            add(std::string("IOMUX_") + group + "_", {"INSEL", "OUTSEL", "OENSEL"}, base, ~0U);
            add(std::string("IOMUX_") + group + "_", {"DEFAULT_IN"}, base + 12, 0);
        }
        add("IOPAD_", {"DS0", "DS1", "PE", "PS", "SR", "IS"}, 0x68, ~0U);
        add("CPU", {"0_VTOR_SRAM", "0_VTOR_FLASH", "1_VTOR_SRAM", "1_VTOR_FLASH"}, 0x20, 0);
    }

  private:
    static constexpr uint32_t kChipId = 0x0797'0477;

    void add(const std::string& prefix, std::initializer_list<const char*> names, uint32_t offset,
             uint32_t reset) {
        for (const char* name : names) {
            stored_.emplace_back(this, prefix + name, offset, reset);
            offset += 4;
        }
    }

    Register reset_ctrl_{this, "RESET_CTRL", 0x00, ~0U};
    Register clk_ctrl_{this, "CLK_CTRL", 0x04, 0x24};
    Register pll_ctrl_{this, "PLL_CTRL", 0x0C, 0x0BEB'0F08};
    Register dbg_ctrl_{this, "DBG_CTRL", 0x10, 0x1F};
    Register intr_ctrl_{this, "INTR_CTRL", 0x18};
    // The sources give two offsets.
    Register chip_id_{this, "CHIP_ID", 0x100, kChipId, kReadOnly};
    Register chip_id_alias_{this, "CHIP_ID", 0x158, kChipId, kReadOnly};
    std::deque<Register> stored_;
};

} // namespace twoworlds::musca_a
