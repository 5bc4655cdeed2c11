#pragma once

#include <vector>

#include "bus/filter.h"
#include "devices/peripheral.h"

namespace twoworlds {

// Arm's SIE-200 memory protection controller. `socket` has its registers; the memory goes behind
// `filter`.
class Mpc : public Peripheral, private Filter::Policy {
  public:
    // Addresses wrap at `size`. `base` serves only to report a violation.
    Mpc(const sc_core::sc_module_name& name, uint32_t base, uint32_t size, uint32_t block_size);

    Filter filter{"filter", *this};
    sc_core::sc_out<bool> irq{"irq"};

  private:
    Filter::Verdict judge(uint64_t address, const Sideband& sideband) const override;
    void record_violation(uint64_t address, const Sideband& sideband) override;
    bool non_secure(uint32_t block) const { return has_bit(lut_[block / 32], block % 32); }
    bool refuse_if_locked();
    void step_index();
    void update() override { irq.write((int_stat_ & int_en_) != 0); }
    void on_reset() override;

    uint32_t base_;
    uint64_t size_;
    uint32_t block_size_;
    uint32_t blocks_;
    std::vector<uint32_t> lut_;
    std::vector<Writer> lut_writers_{lut_.size()};
    Register ctrl_{this, "CTRL", 0x00, 0x100, 0x8000'0150};
    Register blk_max_{this, "BLK_MAX", 0x10, static_cast<uint32_t>(lut_.size() - 1), kReadOnly};
    Register blk_cfg_{this, "BLK_CFG", 0x14, static_cast<uint32_t>(__builtin_ctz(block_size_) - 5),
                      kReadOnly};
    Register blk_idx_{this, "BLK_IDX", 0x18};
    Register blk_lut_{this, "BLK_LUT", 0x1C};
    Register int_stat_{this, "INT_STAT", 0x20, 0, kReadOnly};
    Register int_clear_{this, "INT_CLEAR", 0x24, 0, 1};
    Register int_en_{this, "INT_EN", 0x28, 1, 1};
    Register int_info1_{this, "INT_INFO1", 0x2C, 0, kReadOnly};
    Register int_info2_{this, "INT_INFO2", 0x30, 0, kReadOnly};
    Register int_set_{this, "INT_SET", 0x34, 0, 1};
};

} // namespace twoworlds
