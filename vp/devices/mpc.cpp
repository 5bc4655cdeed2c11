#include "devices/mpc.h"

namespace twoworlds {

Mpc::Mpc(const sc_core::sc_module_name& name, uint32_t base, uint32_t size, uint32_t block_size)
    : Peripheral(name), base_(base), size_(size), block_size_(block_size),
      blocks_((size - 1) / block_size + 1), lut_((blocks_ + 31) / 32) {
    identify(0x60, 0x1B);
    make_secure_only("MPC");
    ctrl_.write = [this](uint32_t value) {
        // Gating is acknowledged at once.
        ctrl_.value = refuse_if_locked() ? ctrl_.value : value | bit_if(has_bit(value, 6), 7);
    };
    blk_idx_.write = [this](uint32_t index) { blk_idx_.value = index % lut_.size(); };
    blk_lut_.read = [this] { return lut_[blk_idx_]; };
    blk_lut_.after_read = [this] { step_index(); };
    blk_lut_.write = [this](uint32_t value) {
        if (!refuse_if_locked()) {
            lut_[blk_idx_] = value;
            lut_writers_[blk_idx_] = writer();
            filter.invalidate();
            step_index();
        }
    };
    int_clear_.write = [this](uint32_t value) { int_stat_.value &= ~value; };
    int_set_.write = [this](uint32_t value) { int_stat_.value |= value; };
    int_en_.write = [this](uint32_t value) {
        int_en_.value = refuse_if_locked() ? int_en_.value : value;
    };
}

bool Mpc::refuse_if_locked() {
    const bool locked = has_bit(ctrl_, 31);
    if (locked) {
        refuse(ctrl_.ruling(basename(), "bit 31 locks its settings until reset"));
    }
    return locked;
}

void Mpc::step_index() {
    if (has_bit(ctrl_, 8) && lanes() == ~0U) {
        blk_idx_.value = (blk_idx_ + 1) % lut_.size();
    }
}

Filter::Verdict Mpc::judge(uint64_t address, const Sideband& sideband) const {
    const auto block = static_cast<uint32_t>(address % size_ / block_size_);
    uint32_t first = block;
    uint32_t end = block + 1;
    while (first > 0 && non_secure(first - 1) == non_secure(block)) {
        --first;
    }
    while (end < blocks_ && non_secure(end) == non_secure(block)) {
        ++end;
    }
    const uint64_t origin = address - address % size_;
    Filter::Verdict verdict{{},
                            has_bit(ctrl_, 4),
                            origin + uint64_t{first} * block_size_,
                            origin + std::min(uint64_t{end} * block_size_, size_) - 1};
    const char* rule = non_secure(block)
                           ? "the bit of block {} is set, so it takes Non-secure transfers only"
                           : "the bit of block {} is clear, so it takes Secure transfers only";
    verdict.decide(non_secure(block) != sideband.secure, {basename(), "BLK_LUT", lut_[block / 32],
                                                          rule, block, &lut_writers_[block / 32]});
    return verdict;
}

void Mpc::record_violation(uint64_t address, const Sideband& sideband) {
    if (int_stat_ == 0) {
        int_stat_.value = 1;
        int_info1_.value = base_ + address;
        int_info2_.value =
            sideband.master | bit_if(!sideband.secure, 16) | bit_if(sideband.secure, 17);
        request_update();
    }
}

void Mpc::on_reset() {
    std::fill(lut_.begin(), lut_.end(), 0);
    std::fill(lut_writers_.begin(), lut_writers_.end(), Writer{});
    filter.invalidate();
}

} // namespace twoworlds
