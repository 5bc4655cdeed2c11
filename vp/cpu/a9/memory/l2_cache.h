#pragma once

#include "cpu/a9/config.h"
#include "cpu/a9/surroundings.h"
#include "cpu/cortex_a/bus_interface.h"
#include "memory/line_cache.h"

namespace twoworlds::a9 {

// The PL310's lines, and the path of every transfer that leaves the cores. A hit is served here,
// before any security filter is asked. Pl310 has the registers.
class L2Cache {
  public:
    // The controller's numbers for what it can count.
    enum Occurrence : uint8_t {
        EVICTION = 1,
        READ_HIT,
        READ,
        WRITE_HIT,
        WRITE,
        FETCH_HIT = 7,
        FETCH,
        OCCURRENCES = 16
    };

    struct Settings {
        bool enabled = false;
        bool round_robin = false;
        bool ignore_shared = false;
        bool never_allocate_writes = false;
        bool always_allocate_writes = false;
        bool no_fills = false;
        bool write_through = false;
        bool lock_new_lines = false;
        std::array<bool, 2> prefetch{}; // data, instructions
        unsigned prefetch_offset = 0;
        std::array<std::array<uint32_t, 2>, kCores> locked_ways{};
        unsigned tag_read = 0, tag_write = 0, data_read = 0; // cycles
    };

    L2Cache(const Config& config, BusInterface& bus);

    Reply read(const Request& request, uint8_t* data, unsigned size);
    Reply write(const Request& request, uint8_t* data, unsigned size);
    // What a read would give, without side effects; null if it would not come from memory.
    const uint8_t* peek(uint32_t address, const Attributes& attributes);

    // The request says who asks, in which world, and when. They return when the work is done.
    uint64_t maintain_address(const Request& request, Maintenance operation);
    uint64_t maintain_slot(const Request& request, unsigned slot, Maintenance operation);
    // In the background: the work is done as time passes.
    void maintain_ways(const Request& request, uint32_t ways, Maintenance operation);
    void work_until(uint64_t cycle) {
        if (TW_UNLIKELY(sweep_.ways != 0)) {
            sweep(cycle);
        }
    }
    uint32_t ways_in_maintenance() const { return sweep_.ways; }
    uint64_t idle_at() const { return idle_at_; } // when the last buffered write has left
    void unlock_lines(uint32_t ways, bool secure);

    struct State {
        uint64_t ready = 0; // its fill may still be on the way
        bool dirty = false;
        bool locked = false;
    };

    Settings settings;
    LineCache<State> lines;
    std::array<std::array<uint64_t, OCCURRENCES>, kCores> counts{};
    std::array<uint64_t, kCores> uncached{};
    std::function<void(BusError)> on_error; // of a fill or a write-back

    void reset();
    BusInterface& bus() { return bus_; }

  private:
    struct Sweep {
        Request request{};
        Maintenance operation = Maintenance::Clean;
        uint32_t ways = 0;
        unsigned set = 0;
    };

    static constexpr unsigned kEvictionBuffers = 3;

    bool looks_up(uint32_t address, const Attributes& attributes);
    void check_hit(const Request& request);
    Reply enter(const Request& request, unsigned size);
    Reply pass_on(const Request& request, uint8_t* data, unsigned size, const Reply& entry);
    unsigned allocate(const Request& request);
    unsigned fill(const Request& request, LineCache<State>::Line& line, Reply& reply);
    void prefetch_after(const Request& request);
    uint64_t write_back(const Request& cause, unsigned slot);
    void signal(const Request& request, const Reply& reply);
    void sweep(uint64_t cycle);

    Config::L2 timing_;
    bool timed_;
    BusInterface& bus_;
    Port port_{"l2"};
    Slave self_{"l2", &port_};
    uint64_t free_at_ = 0;
    unsigned owner_ = 0;
    uint64_t idle_at_ = 0;
    std::array<uint64_t, kEvictionBuffers> evictions_{};
    bool any_line_locked_ = false;
    Sweep sweep_;
};

} // namespace twoworlds::a9
