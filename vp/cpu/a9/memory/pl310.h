#pragma once

#include <deque>

#include "cpu/a9/memory/l2_cache.h"
#include "devices/peripheral.h"

namespace twoworlds::a9 {

// The registers of Arm's L2C-310 r3p2.
class Pl310 : public Peripheral {
  public:
    Pl310(const sc_core::sc_module_name& name, L2Cache& cache, const Clock& clock, bool timed);

    sc_core::sc_out<bool> irq{"irq"};

  private:
    struct Counter {
        Register& configuration;
        Register& value;
        uint64_t seen = 0;
    };

    static constexpr uint32_t kInterrupts = 0x1FF;

    void add_maintenance(const std::string& name, uint32_t offset, Maintenance operation);
    void add_counter(unsigned number);
    Register& add(const std::string& name, uint32_t offset, uint32_t writable = ~0U);
    uint64_t now() const { return clock_.cycles_at(kernel_time()); }
    Request request(uint32_t address = 0) const;
    uint64_t occurrences(const Counter& counter) const;
    void finish_at(uint64_t cycle);
    void configure();
    Denial deny(uint32_t offset, bool write) const override;
    void catch_up() override;
    void update() override;
    void on_reset() override;

    L2Cache& cache_;
    const Clock& clock_;
    bool timed_;

    Register id_{this, "cache_id", 0x000, 0x4100'00C8, kReadOnly};
    Register type_{this, "cache_type", 0x004, 0, kReadOnly};
    Register control_{this, "control", 0x100, 0, 1};
    Register auxiliary_{this, "aux_control", 0x104, 0x0200'0000, 0x7FF0'3C01};
    Register tag_ram_{this, "tag_ram_control", 0x108, 0x777, 0x777};
    Register data_ram_{this, "data_ram_control", 0x10C, 0x777, 0x777};
    Register counter_control_{this, "ev_counter_ctrl", 0x200, 0, 7};
    Register mask_{this, "int_mask", 0x214, 0, kInterrupts};
    Register masked_status_{this, "int_mask_status", 0x218, 0, kReadOnly};
    Register raw_status_{this, "int_raw_status", 0x21C, 0, kReadOnly};
    Register clear_{this, "int_clear", 0x220, 0, kInterrupts};
    Register sync_{this, "cache_sync", 0x730};
    Register dummy_{this, "dummy", 0x740};
    Register lock_lines_{this, "lock_line_en", 0x950, 0, 1};
    Register unlock_ways_{this, "unlock_way", 0x954, 0, 0xFFFF};
    Register filter_start_{this, "addr_filtering_start", 0xC00, 0x4000'0001, 0xFFF0'0001};
    Register filter_end_{this, "addr_filtering_end", 0xC04, 0xFFF0'0000, 0xFFF0'0000};
    Register debug_{this, "debug_ctrl", 0xF40, 0, 3};
    Register prefetch_{this, "prefetch_ctrl", 0xF60, 0, 0x79A0'001F};
    Register power_{this, "power_ctrl", 0xF80, 0, 3};
    std::deque<Register> others_;
    std::vector<Register*> lockdown_;
    std::vector<Counter> counters_;
};

} // namespace twoworlds::a9
