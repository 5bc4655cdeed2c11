#include "cpu/a53/cluster.h"

namespace twoworlds::a53 {

Cluster::Cluster(const sc_core::sc_module_name& name, const Parameters& board, bool timed,
                 const Surroundings& around)
    : sc_module(name), config_(read_config(board, timed)),
      bus_("bus", kCores, around.matrix, around.clock, view_, around.host, timed,
           [this](unsigned n) { return core(n).detailed_event(); }),
      caches_(config_, bus_) {
    for (unsigned n = 0; n < kCores; ++n) {
        cores_[n] = std::make_unique<Core>(("cpu" + std::to_string(n)).c_str(), n, config_, around,
                                           caches_, cores_);
    }
    bus_.on_security_change = [this] {
        for (const auto& core : cores_) {
            core->recheck_hits();
        }
    };
}

void Cluster::reset_caches() {
    caches_.discard_l2();
    for (unsigned n = 0; n < kCores; ++n) {
        caches_.discard(n);
        core(n).forget_fetch();
    }
}

bool Cluster::backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data, size_t length) {
    if (!bus_.backdoor(command, address, data, length)) {
        return false;
    }
    const bool write = command == tlm::TLM_WRITE_COMMAND;
    caches_.overlay(write, address, data, length);
    for (unsigned n = 0; write && n < kCores; ++n) {
        core(n).forget_fetch();
    }
    return true;
}

std::vector<CacheCounts> Cluster::cache_counts() const {
    std::vector<CacheCounts> rows;
    for (unsigned n = 0; n < kCores; ++n) {
        const Level1::Counts c = cores_[n]->cache_counts();
        rows.push_back({n, "l1i", c.fetches - c.fetch_misses - c.uncached_fetches, c.fetch_misses,
                        c.uncached_fetches});
        rows.push_back({n, "l1d", c.accesses - c.misses, c.misses, c.uncached});
        rows.push_back({n, "l2", c.l2_accesses - c.l2_misses, c.l2_misses, 0});
    }
    return rows;
}

} // namespace twoworlds::a53
