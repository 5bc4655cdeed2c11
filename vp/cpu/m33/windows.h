#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "base/bits.h"
#include "bus/port.h"

namespace twoworlds::m33 {

enum class Access : uint8_t { Read, Write, Fetch };

constexpr bool on_code_bus(uint32_t address) { return address < 0x2000'0000; }

// In whose name an access is made.
struct Mode {
    bool secure = true;
    bool privileged = true;
    bool urgent = false;
};

// A range in which one mode may make one kind of access, straight to the host's memory.
struct Window {
    uint32_t base = 0;
    uint32_t span = 0; // of the addresses at which a whole word lies inside
    uint8_t* bytes = nullptr;
    Path* path = nullptr;
    bool secure = true; // the attribution, which is what the bus sees

    bool covers(uint32_t address) const { return address - base < span; }
    uint8_t* at(uint32_t address) const { return bytes + (address - base); }
};

// A copy of one to four bytes, without a call to the library.
inline void copy_bytes(void* to, const void* from, unsigned size) {
    if (size == 4) {
        std::memcpy(to, from, 4);
        return;
    }
    auto* out = static_cast<uint8_t*>(to);
    const auto* in = static_cast<const uint8_t*>(from);
    out[0] = in[0];
    out[size / 2] = in[size / 2];
    out[size - 1] = in[size - 1];
}

// Remembers what the SAU, the MPU and the bus's filters have allowed. Each mode has a table of its
// own, so a change of world forgets nothing.
class Windows {
  public:
    class Table {
      public:
        // It covers the address, if any that is open does.
        [[gnu::always_inline]] Window& slot(Access access, uint32_t address) {
            OfAccess& of = of_access_[static_cast<unsigned>(access)];
            Window& slot = of.slots[(address >> 12 ^ address >> 17 ^ address >> 27) % kSlots];
            if (TW_UNLIKELY(!slot.covers(address))) {
                of.search(address, slot);
            }
            return slot;
        }

        const Window& open(Access access, uint32_t address, const Window& window) {
            OfAccess& of = of_access_[static_cast<unsigned>(access)];
            of.latest[of.opened++ % kLatest] = window;
            return slot(access, address) = window;
        }

      private:
        static constexpr unsigned kSlots = 16;
        static constexpr unsigned kLatest = 8;

        struct OfAccess {
            [[gnu::noinline]] void search(uint32_t address, Window& slot) const {
                for (unsigned n = 0; n < std::min(opened, kLatest); ++n) {
                    if (latest[n].covers(address)) {
                        slot = latest[n];
                    }
                }
            }

            std::array<Window, kSlots> slots{};
            std::array<Window, kLatest> latest{}; // since two in use may share a slot
            unsigned opened = 0;
        };

        std::array<OfAccess, 3> of_access_{};
    };

    Table& table(Mode mode) { return tables_[index(mode)]; }

    const Window& open(Mode mode, Access access, uint32_t address, const Window& window) {
        used_ |= 1U << index(mode);
        return table(mode).open(access, address, window);
    }

    // Changes when they are closed.
    uint64_t generation() const { return generation_; }

    void close_all() {
        ++generation_;
        for (; used_ != 0; used_ &= used_ - 1) {
            tables_[__builtin_ctz(used_)] = {};
        }
    }

  private:
    static unsigned index(Mode mode) {
        return (mode.secure ? 1 : 0) + (mode.privileged ? 2 : 0) + (mode.urgent ? 4 : 0);
    }

    std::array<Table, 8> tables_{};
    unsigned used_ = 0;
    uint64_t generation_ = 0;
};

} // namespace twoworlds::m33
