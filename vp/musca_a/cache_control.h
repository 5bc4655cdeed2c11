#pragma once

#include "devices/peripheral.h"
#include "memory/code_cache.h"

namespace twoworlds::musca_a {

// The registers of one core's instruction cache. Every operation completes at once.
class CacheControl : public Peripheral {
  public:
    CacheControl(const sc_core::sc_module_name& name, CodeCache& cache)
        : Peripheral(name), cache_(cache),
          hwparams_(this, "ICHWPARAMS", 0x000, __builtin_ctz(cache.tags().size()) | bit(4),
                    kReadOnly) {
        ctrl_.write = [this](uint32_t value) { control(value); };
        irqsclr_.write = [this](uint32_t bits) { irqstat_.value &= ~bits; };
    }

    sc_core::sc_out<bool> irq{"irq"};

  private:
    enum Control : uint8_t { CACHEEN = 0, FINV = 2, STATEN = 3, STATC = 4, HALLOC = 5 };
    enum Done : uint8_t { INVALIDATED = 0, DISABLED = 1, ENABLED = 2, COUNTERS_FULL = 5 };

    void control(uint32_t value) {
        const bool enable = has_bit(value, CACHEEN);
        if (enable != cache_.enabled) {
            irqstat_.value |= bit(enable ? ENABLED : DISABLED);
        }
        if (has_bit(value, FINV)) {
            cache_.lines.invalidate();
            irqstat_.value |= bit(INVALIDATED);
        }
        if (has_bit(value, STATC)) {
            hits_.value = misses_.value = uncached_.value = 0;
        }
        cache_.enabled = enable;
        cache_.handlers_allocate = has_bit(value, HALLOC);
        ctrl_.value = value & (bit(CACHEEN) | bit(STATEN) | bit(HALLOC));
    }

    void count(Register& counter, uint64_t more) {
        const uint64_t total = counter + more;
        counter.value = std::min<uint64_t>(total, ~0U);
        irqstat_.value |= bit_if(total > ~0U, COUNTERS_FULL);
    }

    void catch_up() override {
        if (has_bit(ctrl_, STATEN)) {
            count(hits_, cache_.counts.hits - seen_.hits);
            count(misses_, cache_.counts.misses - seen_.misses);
            count(uncached_, cache_.counts.uncached - seen_.uncached);
        }
        seen_ = cache_.counts;
    }

    void update() override { irq.write((irqstat_ & irqen_) != 0); }

    void on_reset() override {
        cache_.enabled = cache_.handlers_allocate = false;
        cache_.lines.invalidate();
    }

    CodeCache& cache_;
    CodeCache::Counts seen_;
    Register hwparams_;
    Register ctrl_{this, "ICCTRL", 0x004};
    Register irqstat_{this, "ICIRQSTAT", 0x100, 0, kReadOnly};
    Register irqsclr_{this, "ICIRQSCLR", 0x104};
    Register irqen_{this, "ICIRQEN", 0x108, 0, 0x3F};
    Register fill_error_{this, "ICDBGFILLERR", 0x10C, 0, kReadOnly};
    Register hits_{this, "ICSH", 0x300, 0, kReadOnly};
    Register misses_{this, "ICSM", 0x304, 0, kReadOnly};
    Register uncached_{this, "ICSUC", 0x308, 0, kReadOnly};
};

} // namespace twoworlds::musca_a
