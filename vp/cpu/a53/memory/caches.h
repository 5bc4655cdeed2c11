// The caches of the whole cluster. They hold bytes, so they disagree with memory as the silicon's
// do. The data caches are coherent. The L2 takes the lines that they evict, and gives a line up
// when one of them takes it; instructions and descriptors are put there as they are read.
#pragma once

#include "cpu/a53/config.h"
#include "cpu/cortex_a/bus_interface.h"
#include "cpu/cortex_a/shortcuts.h"
#include "memory/cache_listing.h"
#include "memory/line_cache.h"

namespace twoworlds::a53 {

using Line = std::array<uint8_t, kLine>;

struct DataLine {
    bool dirty = false;      // this copy must reach memory
    bool shared = false;     // there may be another
    bool prefetched = false; // and not yet used
    Reply arrival;
};

struct CodeLine {
    uint64_t version = 0; // no two fills have the same
};

// One core's.
struct Level1 {
    static constexpr uint32_t kNoReservation = ~0U;

    struct Counts {
        uint64_t fetches = 0, fetch_misses = 0, uncached_fetches = 0;
        uint64_t accesses = 0, misses = 0, uncached = 0, evictions = 0;
        uint64_t l2_accesses = 0, l2_misses = 0, l2_write_backs = 0;
    };

    explicit Level1(const Config& config)
        : code(config.l1.code_size, config.l1.code_ways),
          data(config.l1.data_size, config.l1.data_ways),
          shortcuts(data.slots() * (kLine / ENGINE_LINE), config.tlb.micro) {}

    void close_shortcuts(unsigned slot) {
        shortcuts.close_slot(2 * slot);
        shortcuts.close_slot(2 * slot + 1);
    }

    LineCache<CodeLine, kLine> code;
    LineCache<DataLine, kLine> data;
    Shortcuts shortcuts;
    uint32_t reservation = kNoReservation; // the tag of a line
    Counts counts;
};

class Caches {
  public:
    Caches(const Config& config, BusInterface& bus);

    Level1& of(unsigned core) { return cores_[core]; }
    BusInterface& bus() { return bus_; }

    // Puts the line in the core's data cache, as its own if it is to be written. `slot` is set
    // unless that failed. A line that will be wholly overwritten takes no time to read.
    Reply bring(const Request& request, bool write, unsigned& slot);
    void prefetch(const Request& request);
    // For instructions and descriptors, which do not enter a data cache.
    Reply read_through_l2(const Request& request, Line& bytes);
    // The bytes that a cached read would get, if any cache has them.
    const uint8_t* peek(uint32_t address, bool secure);

    // This core never discards: it cleans even for DC IVAC and DC ISW. Returns the write, if any.
    Reply maintain(const Request& request, bool invalidate);
    // Non-secure code reaches only Non-secure lines.
    Reply maintain_by_place(const Request& request, bool invalidate, uint64_t place);

    // Another core's store to the line, or its eviction, ends a reservation.
    void end_reservations(uint32_t tag, unsigned except);
    // A bit for each core whose reservation has ended since the last call.
    unsigned take_disturbed() { return std::exchange(disturbed_, 0); }

    void discard(unsigned core);
    void discard_l2() { l2_.invalidate(); }
    // For a debugger or a loader: a write reaches every copy, and a read prefers a dirty one.
    void overlay(bool write, uint32_t address, uint8_t* data, size_t length);
    const char* holder(unsigned core, uint32_t address, bool secure, bool code);
    std::vector<CacheListing> list();

  private:
    struct Level2Line {
        bool dirty = false;
    };

    Reply read_memory(const Request& request, Line& bytes);
    Reply write_back(const Request& request, uint32_t tag, Line& bytes);
    void drop(unsigned core, unsigned slot);
    void evict(const Request& request, unsigned slot);
    void put_in_l2(const Request& request, uint32_t tag, const Line& bytes, bool dirty);
    void take_ownership(const Request& request, unsigned slot);
    void check_hit(const Request& request, const char* cache);
    Reply find_elsewhere(const Request& request, Line& bytes, DataLine& state);

    const Config config_;
    BusInterface& bus_;
    std::vector<Level1> cores_;
    LineCache<Level2Line, kLine> l2_;
    unsigned disturbed_ = 0;
    // As many as the cluster can have under way. A fill that needs another waits for the oldest.
    std::array<Reply, 16> write_backs_{};
    size_t oldest_write_back_ = 0;
};

} // namespace twoworlds::a53
