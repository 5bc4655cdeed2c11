#pragma once

#include <array>
#include <functional>
#include <vector>

#include "base/bits.h"
#include "bus/sideband.h"

namespace twoworlds {

// The defaults describe the GIC of a Cortex-A9 MPCore with two CPUs and 64 shared lines.
struct GicConfig {
    unsigned ids = 96;          // a multiple of 32, up to 992
    unsigned cpus = 2;          // up to 8
    unsigned priority_bits = 5; // 4 to 8
    unsigned lockable_spis = 31;
    uint32_t ppi_triggers = 0x7DC0'0000;     // ICDICFR1
    uint32_t distributor_id = 0x0102'043B;   // ICDIIDR
    uint32_t cpu_interface_id = 0x3901'243B; // ICCIIDR
    uint32_t part = 0x90;                    // peripheral ID 0
    uint32_t designer = 0xB3;                // peripheral ID 1
    uint32_t revision = 0x1B;                // peripheral ID 2

    static GicConfig gic400(unsigned ids, unsigned cpus) {
        return {ids, cpus, 5, 31, 0x5554'0000, 0x0200'143B, 0x0202'143B, 0x90, 0xB4, 0x2B};
    }
    unsigned version() const { return revision >> 4; }
};

// What a GIC knows of each interrupt. Its distributor and its CPU interfaces are views of this.
class GicState {
  public:
    static constexpr unsigned kFirstPpi = 16;
    static constexpr unsigned kFirstSpi = 32;
    static constexpr unsigned kSpurious = 1023;
    static constexpr unsigned kMostCpus = 8;
    static constexpr uint32_t kSgis = 0xFFFF;
    static constexpr const char* kSecureMask =
        "the mask is in the Secure half, below 0x80, where Non-secure code may not change it";

    // 32 interrupts, a bit or an element for each. Each CPU has its own copy of the first word.
    struct Word {
        Writer grouped_by;
        uint32_t pending() const { return latched | (line & ~edge); }

        uint32_t non_secure = 0;
        uint32_t enabled = 0;
        uint32_t edge = 0;
        uint32_t line = 0;
        uint32_t latched = 0; // by an edge or by software
        uint32_t active = 0;
        std::array<uint32_t, kMostCpus> sent_to{};
        std::array<uint8_t, 32> priority{};
    };

    struct Interrupt {
        unsigned id = kSpurious;
        unsigned sender = 0; // of an SGI
        uint32_t priority = 0x100;
        bool secure = false;
    };

    explicit GicState(const GicConfig& config);

    void reset();

    Word& word(unsigned cpu, unsigned n) { return words_[index(cpu, n)]; }
    const Word& word(unsigned cpu, unsigned n) const { return words_[index(cpu, n)]; }

    void set_line(unsigned cpu, unsigned id, bool level);
    void send_sgi(unsigned sender, unsigned cpu, unsigned id);
    // A bit for each CPU from which the SGI is pending.
    uint32_t sgi_senders(unsigned cpu, unsigned id) const { return sgi_senders_[cpu][id]; }
    void set_sgi_senders(unsigned cpu, unsigned id, uint32_t senders);
    // Among equals, the lowest id and then the lowest sender.
    Interrupt most_urgent(unsigned cpu) const;
    void activate(unsigned cpu, const Interrupt& interrupt);
    void deactivate(unsigned cpu, unsigned id) { word(cpu, id / 32).active &= ~bit(id % 32); }

    // Non-secure software sees the less urgent half of the priorities, stretched to a whole byte.
    uint32_t stored_priority(uint32_t written, bool secure) const {
        return (secure ? written : 0x80 | written >> 1) & 0xFF & (0xFF00 >> config.priority_bits);
    }
    static uint32_t seen_priority(uint32_t stored, bool secure) {
        return secure ? stored : (stored << 1) & 0xFF;
    }

    const GicConfig config;
    bool forwards_secure = false;
    bool forwards_non_secure = false;
    bool locked = false; // CFGSDISABLE
    // Called when the distributor's side has changed something.
    std::function<void()> changed = [] {};

  private:
    unsigned index(unsigned cpu, unsigned n) const { return n == 0 ? cpu : config.cpus + n - 1; }

    std::vector<Word> words_;
    std::array<std::array<uint8_t, kFirstPpi>, kMostCpus> sgi_senders_{};
};

} // namespace twoworlds
