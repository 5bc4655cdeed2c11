#pragma once

#include <array>
#include <utility>
#include <vector>

#include "base/bits.h"
#include "cpu/unicorn/engine.h"

namespace twoworlds::cortex_a {

// The lines of the data cache that generated code may use with no call, by virtual address. Each
// rests on a slot of the cache and an entry of the micro TLB, and is closed when either changes.
class Shortcuts {
  public:
    Shortcuts(unsigned slots, unsigned mappings) : of_slot_(slots), of_mapping_(mappings) {
        for (auto& table : tables_) {
            table.assign(ENGINE_SHORTCUTS, {ENGINE_CLOSED, ENGINE_CLOSED, 0, 0});
        }
    }

    const EngineShortcut* table(bool privileged) const { return tables_[privileged].data(); }

    void open(bool privileged, uint64_t line, const uint8_t* bytes, bool writable, unsigned slot,
              unsigned mapping) {
        const unsigned index = line / ENGINE_LINE % ENGINE_SHORTCUTS;
        if (of_slot_[slot] != index) { // another address of the same line
            close_slot(slot);
            of_slot_[slot] = index;
        }
        of_mapping_[mapping].add(index);
        tables_[privileged][index] = {line, writable ? line : uint64_t{ENGINE_CLOSED},
                                      reinterpret_cast<uintptr_t>(bytes) - line, 0};
    }

    void close_slot(unsigned slot) { close(of_slot_[slot]); }

    void close_mapping(unsigned mapping) {
        Indices& indices = of_mapping_[mapping];
        for_each_bit(std::exchange(indices.used, 0), [&](unsigned word) {
            for_each_bit(std::exchange(indices.words[word], 0),
                         [&](unsigned n) { close(64 * word + n); });
        });
    }

    void close_all() {
        for (unsigned mapping = 0; mapping < of_mapping_.size(); ++mapping) {
            close_mapping(mapping);
        }
    }

  private:
    struct Indices {
        uint64_t used = 0; // which words
        std::array<uint64_t, ENGINE_SHORTCUTS / 64> words{};

        void add(unsigned index) {
            used |= uint64_t{1} << index / 64;
            words[index / 64] |= uint64_t{1} << index % 64;
        }
    };

    void close(unsigned index) {
        for (auto& table : tables_) {
            table[index].read = table[index].write = ENGINE_CLOSED;
        }
    }

    std::array<std::vector<EngineShortcut>, 2> tables_;
    std::vector<unsigned> of_slot_;
    std::vector<Indices> of_mapping_;
};

} // namespace twoworlds::cortex_a
