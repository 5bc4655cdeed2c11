#pragma once

#include "cpu/a53/core.h"

namespace twoworlds::a53 {

// Four Cortex-A53s and their level 2 cache. Create it before any other master of the matrix.
class Cluster : public sc_core::sc_module {
  public:
    Cluster(const sc_core::sc_module_name& name, const Parameters& board, bool timed,
            const Surroundings& around);

    Core& core(unsigned n) { return *cores_.at(n); }

    // All lines are lost.
    void reset_caches();
    // Physical memory as software would see it, through the caches; no filter and no side effect.
    bool backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data, size_t length);
    std::vector<CacheCounts> cache_counts() const;
    std::vector<CacheListing> list_caches() { return caches_.list(); }

  private:
    Config config_;
    AddressView view_;
    BusInterface bus_;
    Caches caches_;
    Core::Family cores_;
};

} // namespace twoworlds::a53
