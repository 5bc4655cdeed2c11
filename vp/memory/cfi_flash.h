#pragma once

#include <memory>
#include <tlm_utils/passthrough_target_socket.h>
#include <vector>

#include "base/clock.h"
#include "bus/sideband.h"

namespace twoworlds {

// Two 16-bit NOR chips with Intel's command set, side by side on a 32-bit bus, and always given the
// same command. They are erased and unlocked at power-on. A debug write stores its bytes.
class CfiFlash : public sc_core::sc_module {
  public:
    static constexpr uint32_t kBlock = 256 << 10;

    struct Settings {
        uint32_t size; // a power of two, and at least a block
        Tick program_time;
        Tick erase_time;
    };

    CfiFlash(const sc_core::sc_module_name& name, const Settings& settings);

    // Keeps only the contents.
    void reset();

    tlm_utils::passthrough_target_socket<CfiFlash> socket{"socket"};

  private:
    // The last three await a second write.
    enum class Mode : uint8_t { Array, Status, Identity, Query, Program, Erase, Lock };

    // As a block's identity shows it. Only a reset undoes a lock-down: WP# is tied low.
    enum Protection : uint8_t { kUnlocked, kLocked, kLockedDown = 3 };

    struct Block {
        bool used = false; // until then, the host's memory for it is untouched
        Protection protection = kUnlocked;
    };

    struct Free {
        void operator()(uint8_t* bytes) const { std::free(bytes); }
    };

    uint8_t* cells(uint32_t address);
    uint32_t answer(uint32_t address, Tick now) const;
    uint32_t query(uint32_t index) const;
    void read(uint32_t address, uint8_t* data, unsigned length, Tick now);
    // False if the command has no model.
    bool write(uint32_t address, const uint8_t* data, unsigned length, Tick now);
    bool start(uint8_t command);
    void finish(uint32_t address, const uint8_t* data, unsigned length, Tick now);
    void enter(Mode mode);

    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned transport_dbg(tlm::tlm_generic_payload& payload);
    bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);

    Settings settings_;
    std::unique_ptr<uint8_t, Free> bytes_;
    std::vector<Block> blocks_;
    Mode mode_ = Mode::Array;
    uint32_t errors_ = 0;
    Tick busy_until_ = 0;
    bool dmi_answered_ = false; // in this mode
};

} // namespace twoworlds
