#include "zynq7000/devcfg.h"

namespace twoworlds::zynq7000 {

Devcfg::Devcfg(const sc_core::sc_module_name& name, const Secrets& secrets, Clock& pcap_clock)
    : Peripheral(name), secrets_(secrets), clock_(pcap_clock) {
    update_on(pcap_clock);
    control_.write = [this](uint32_t value) { write_control(value); };
    lock_.write = [this](uint32_t bits) {
        lock_.value |= bits;
        keep_across_reset();
    };
    interrupts_.read = [this] { return interrupts(); };
    interrupts_.write = [this](uint32_t bits) {
        if (has_bit(bits & lanes(), DMA_DONE) && done_count_ != 0) {
            --done_count_;
        }
        interrupts_.value &= ~(bits & lanes());
    };
    status_.read = [this] { return status(); };
    status_.write = [this](uint32_t bits) { done_count_ = bits != 0 ? 0 : done_count_; };
    destination_length_.write = [this](uint32_t words) {
        destination_length_.value = words;
        enqueue();
    };
    multiboot_.write = [this](uint32_t index) { set_multiboot(index); };
    unlock_.write = [this](uint32_t word) {
        status_.value |= bit_if(word != 0x757B'DF0D, ILLEGAL_ACCESS);
        keep_across_reset();
    };
}

Peripheral::Denial Devcfg::deny(uint32_t /*offset*/, bool write) const {
    if (write && (has_bit(status_, ILLEGAL_ACCESS) || locked_down())) {
        return {{"devcfg", "STATUS", status(),
                 "a wrong word in UNLOCK, or a lockdown, has closed it to writes"}};
    }
    return {};
}

uint32_t Devcfg::locked_bits() const {
    constexpr std::array<uint32_t, 5> kGuarded{0x7F, bit(SEC_EN), bit(SEU_EN), kAesEnable,
                                               bit(AES_FUSE)};
    uint32_t bits = 0;
    for (unsigned lock = 0; lock < kGuarded.size(); ++lock) {
        bits |= has_bit(lock_, lock) ? kGuarded[lock] : 0;
    }
    return bits;
}

// What only a power-on reset clears.
void Devcfg::keep_across_reset() {
    constexpr uint32_t kLasting =
        bit(SEC_EN) | bit(SEU_EN) | kAesEnable | bit(AES_FUSE) | bit(MULTIBOOT_EN);
    control_.reset = merge(control_.reset, control_, kLasting);
    lock_.reset = lock_;
    status_.reset = status_;
}

void Devcfg::drive_debug_enables() const {
    on_debug_enables(has_bit(control_, DBGEN), has_bit(control_, SPIDEN));
}

void Devcfg::write_control(uint32_t value) {
    const uint32_t old = control_;
    control_.value = merge(value | (old & bit(SEU_EN)), old, locked_bits() | bit(SEC_EN));
    keep_across_reset();
    drive_debug_enables();
    if (has_bit(old ^ value, PROG_B)) { // the FPGA clears itself at once, and INIT follows
        raise(has_bit(value, PROG_B) ? INIT_ROSE : INIT_FELL);
        fpga_ = {};
    }
    if (const uint32_t aes = control_ & kAesEnable; aes != 0 && aes != kAesEnable) {
        lock_down("software wrote unequal AES enable bits to devcfg's CTRL");
    } else if (has_bit(value, FORCE_RST)) {
        lock_down("software set FORCE_RST in devcfg's CTRL");
    }
}

uint32_t Devcfg::status() const {
    return status_.value | bit_if(secrets_.secure_boot_only, EFUSE_SEC_EN) |
           bit_if(has_bit(control_, PROG_B), PCFG_INIT) | done_count_ << 28 |
           bit_if(queue_.empty(), QUEUE_EMPTY) | bit_if(queue_.size() == kQueueDepth, QUEUE_FULL);
}

bool Devcfg::select_key(KeySource source) {
    constexpr uint32_t kChoice = bit(SEC_EN) | kAesEnable | bit(AES_FUSE);
    constexpr uint32_t kChoiceLocks = 0x1A;
    constexpr uint32_t kDebugEnables = 0x7F;
    const uint32_t wanted =
        source == KeySource::None
            ? kDebugEnables
            : bit(SEC_EN) | kAesEnable | bit_if(source == KeySource::Efuse, AES_FUSE);
    control_.value = merge(control_, wanted, (kChoice | kDebugEnables) & ~locked_bits());
    control_.value |= bit(PROG_B);
    lock_.value |= kChoiceLocks;
    keep_across_reset();
    drive_debug_enables();
    return ((control_ ^ wanted) & kChoice) == 0;
}

const Key* Devcfg::key() const {
    if ((control_ & kAesEnable) != kAesEnable) {
        return nullptr;
    }
    return has_bit(control_, AES_FUSE) ? &secrets_.efuse_key : &secrets_.battery_key;
}

void Devcfg::lock_down(const std::string& reason) {
    status_.value |= bit(SECURE_RST);
    keep_across_reset();
    on_reset();
    if (on_lockdown) {
        on_lockdown(reason);
    }
}

void Devcfg::on_reset() {
    queue_.clear();
    done_count_ = 0;
    fpga_ = {};
}

void Devcfg::update() {
    const auto next_step = [this] { return std::max(bus_free_at_, clock_.time_of(port_free_at_)); };
    if (!queue_.empty() && next_step() <= kernel_time()) {
        step();
    }
    if (!queue_.empty()) {
        update_at(next_step());
    }
    irq.write((interrupts() & ~mask_) != 0);
}

} // namespace twoworlds::zynq7000
