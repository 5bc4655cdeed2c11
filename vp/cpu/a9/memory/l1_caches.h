#pragma once

#include "cpu/a9/memory/l2_cache.h"
#include "cpu/a9/memory/translation.h"
#include "cpu/cortex_a/shortcuts.h"

namespace twoworlds::a9 {

// One core's level 1 caches, with the SCU's snooping of the other core's, and its exclusive
// monitor. Whoever calls has already waited for its turn.
class L1Caches {
  public:
    enum class Ownership : uint8_t { Shared, Exclusive, Modified };

    struct DataState {
        Ownership ownership = Ownership::Shared;
        Attributes attributes; // for its write-back
    };

    struct Counts {
        uint64_t accesses = 0;
        uint64_t misses = 0;
        uint64_t uncached = 0;
    };

    // A line of the data cache that is ready for use, if the reply says so.
    struct Held {
        unsigned slot;
        Reply reply;
    };

    L1Caches(unsigned core, const Config& config, L2Cache& l2);

    bool caches(const Attributes& attributes) const {
        const bool write_back =
            attributes.inner == Caching::WriteAllocate || attributes.inner == Caching::WriteBack;
        return write_back && (smp || !attributes.shared);
    }

    // The shortest way to a line; it may fail although the line is there.
    unsigned guess(uint32_t address, bool secure) const {
        const unsigned slot = guesses_[address / kLineBytes % guesses_.size()];
        return data.tag(slot) == ((address & ~(kLineBytes - 1)) | (secure ? 1 : 0))
                   ? slot
                   : CacheTags::kNoSlot;
    }
    // Sends the next hit on each line the long way, where it is checked against the filters.
    void forget_guesses();
    // A line that can be used without asking anyone.
    unsigned find_ready(uint32_t address, bool secure, bool write);
    unsigned find_code(uint32_t address, const Mapping& mapping) const {
        return mapping.attributes.inner == Caching::None
                   ? CacheTags::kNoSlot
                   : instructions.find(
                         instructions.set_of(address),
                         instructions.tag_of(address + mapping.offset, mapping.attributes.secure));
    }
    Held acquire(const Request& request);
    Reply bypass(const Request& request, uint8_t* bytes, unsigned size);
    const uint8_t* peek(uint32_t address, const Attributes& attributes);

    void invalidate_data();
    Reply maintain(const Request& request, unsigned slot, Maintenance operation);
    Reply maintain_address(const Request& request, Maintenance operation);

    void reserve(uint32_t address, bool secure) { reservation_ = data.tag_of(address, secure); }
    bool reserved(uint32_t address, bool secure) const {
        return reservation_ == data.tag_of(address, secure);
    }
    void clear_reservation() { reservation_ = kNoReservation; }

    // Maintenance travels between cores that both take part in coherence and ask for it.
    bool broadcasts() const { return smp && forwards && other->smp && other->forwards; }

    LineCache<DataState> data;
    LineCache<char> instructions; // indexed by virtual address
    Shortcuts shortcuts;
    L1Caches* other = nullptr;
    bool snooping = false; // the SCU is enabled
    bool smp = false;
    bool forwards = false;
    BusError eviction_error = BusError::None; // for the core to collect

    Counts data_counts, instruction_counts;
    uint64_t evictions = 0, coherent_misses = 0, coherent_hits = 0;

  private:
    static constexpr uint32_t kNoReservation = ~0U;

    bool coherent(const Attributes& attributes) const {
        return snooping && attributes.shared && smp && other->smp;
    }
    void check_hit(uint32_t address, bool secure, Purpose purpose);
    bool snoop(const Request& request, LineCache<DataState>::Line& line);
    void take_reservation_from_other(const Request& request);
    Reply write_back(const Request& cause, unsigned slot);

    unsigned core_;
    Config::L1 timing_;
    bool timed_;
    L2Cache& l2_;
    Port scu_port_{"scu"};
    Slave neighbour_{"other core", &scu_port_};
    std::array<uint32_t, 4096> guesses_{};
    uint32_t reservation_ = kNoReservation;
};

} // namespace twoworlds::a9
