#pragma once

#include "cpu/a9/core.h"
#include "cpu/a9/memory/pl310.h"
#include "memory/cache_listing.h"

namespace twoworlds::a9 {

// Two Cortex-A9s and their level 2 cache. Create it before any other master of the matrix.
class Cluster : public sc_core::sc_module {
  public:
    Cluster(const sc_core::sc_module_name& name, const Parameters& board, bool timed,
            const Surroundings& around);

    Core& core(unsigned n) { return *cores_.at(n); }
    Pl310& l2() { return l2_registers_; }

    // The AddressView now answers differently.
    void view_changed() { bus_.forget_pages(); }
    void set_coherent(bool coherent);
    // All lines are lost.
    void reset_caches();

    // Physical memory as software would see it, through the caches; no filter and no side effect.
    bool backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data, size_t length);
    std::vector<CacheCounts> cache_counts() const;
    std::vector<CacheListing> list_caches();

  private:
    Config config_;
    BusInterface bus_;
    L2Cache l2_;
    Pl310 l2_registers_;
    std::array<std::unique_ptr<Core>, kCores> cores_;
};

} // namespace twoworlds::a9
