#include "cpu/a9/cluster.h"

#include <cstring>

namespace twoworlds::a9 {

Cluster::Cluster(const sc_core::sc_module_name& name, const Parameters& board, bool timed,
                 const Surroundings& around)
    : sc_module(name), config_(read_config(board, timed)),
      bus_("bus", kCores, around.matrix, around.clock, around.view, around.host, timed,
           [this](unsigned n) { return core(n).detailed_event(); }),
      l2_(config_, bus_), l2_registers_("pl310", l2_, around.clock, timed) {
    for (unsigned n = 0; n < kCores; ++n) {
        cores_[n] =
            std::make_unique<Core>(("cpu" + std::to_string(n)).c_str(), n, config_, around, l2_);
    }
    core(0).pair_with(core(1));
    core(1).pair_with(core(0));
    bus_.on_security_change = [this] {
        for (const auto& core : cores_) {
            core->recheck_hits();
        }
    };
}

void Cluster::set_coherent(bool coherent) {
    for (const auto& core : cores_) {
        core->l1().snooping = coherent;
    }
}

void Cluster::reset_caches() {
    l2_.reset();
    for (const auto& core : cores_) {
        core->l1().invalidate_data();
    }
}

// A write reaches every copy. A read prefers the dirty copy that is nearest to a core.
bool Cluster::backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data, size_t length) {
    if (!bus_.backdoor(command, address, data, length)) {
        return false;
    }
    const bool write = command == tlm::TLM_WRITE_COMMAND;
    for (size_t done = 0; done < length;) {
        const uint32_t at = address + done;
        const size_t part = std::min<size_t>(length - done, kLineBytes - at % kLineBytes);
        const auto visit = [&](auto& cache, unsigned slot, const auto& dirty) {
            if (slot != CacheTags::kNoSlot && write) {
                std::memcpy(cache.at(slot, at), data + done, part);
            } else if (slot != CacheTags::kNoSlot && dirty(cache.state(slot))) {
                std::memcpy(data + done, cache.at(slot, at), part);
            }
        };
        for (const bool secure : {false, true}) {
            visit(l2_.lines, l2_.lines.find(at, secure),
                  [](const auto& state) { return state.dirty; });
            for (const auto& core : cores_) {
                auto& cache = core->l1().data;
                visit(cache, cache.find(at, secure), [](const auto& state) {
                    return state.ownership == L1Caches::Ownership::Modified;
                });
            }
        }
        done += part;
    }
    for (const auto& core : cores_) {
        auto& cache = core->l1().instructions;
        for (unsigned slot = 0; write && slot < cache.slots(); ++slot) {
            if (cache.valid(slot) &&
                cache.address(slot) + kLineBytes - 1 - address < length + kLineBytes - 1) {
                cache.invalidate(slot);
                core->code_view_changed();
            }
        }
    }
    return true;
}

std::vector<CacheCounts> Cluster::cache_counts() const {
    std::vector<CacheCounts> rows;
    for (const auto& core : cores_) {
        const unsigned n = core->id();
        const auto& code = core->l1().instruction_counts;
        const auto data = core->data_counts();
        const auto& outer = l2_.counts[n];
        const uint64_t hits =
            outer[L2Cache::READ_HIT] + outer[L2Cache::WRITE_HIT] + outer[L2Cache::FETCH_HIT];
        const uint64_t lookups =
            outer[L2Cache::READ] + outer[L2Cache::WRITE] + outer[L2Cache::FETCH];
        rows.push_back({n, "l1i",
                        code.accesses - std::min(code.accesses, code.misses + code.uncached),
                        code.misses, code.uncached});
        rows.push_back({n, "l1d", data.accesses - data.misses, data.misses, data.uncached});
        rows.push_back({n, "l2", hits, lookups - hits, l2_.uncached[n]});
    }
    return rows;
}

std::vector<CacheListing> Cluster::list_caches() {
    std::vector<CacheListing> listings;
    for (const auto& core : cores_) {
        const std::string name = core->basename();
        L1Caches& l1 = core->l1();
        listings.push_back(list_cache(name + ".l1i", l1.instructions));
        listings.push_back(list_cache(name + ".l1d", l1.data, [&](unsigned slot) {
            return l1.data.state(slot).ownership == L1Caches::Ownership::Modified;
        }));
    }
    listings.push_back(
        list_cache("l2", l2_.lines, [this](unsigned slot) { return l2_.lines.state(slot).dirty; }));
    return listings;
}

} // namespace twoworlds::a9
