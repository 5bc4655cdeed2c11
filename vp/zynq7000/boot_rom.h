#pragma once

#include "zynq7000/devcfg.h"

namespace twoworlds::zynq7000 {

// What the BootROM does, without its code. It reaches the flash, the OCM and the registers through
// devcfg's bus master, so the board only has to start and stop the cores.
class BootRom : public sc_core::sc_module {
  public:
    // CPU1 starts here, and waits for an event and an address in the word at FFFFFFF0.
    static constexpr uint32_t kWaitLoop = 0xFFFF'FF00;

    BootRom(const sc_core::sc_module_name& name, const Secrets& secrets, Devcfg& devcfg);

    // Boots from the QSPI flash. Call it with the cores held and the devices reset; it begins in
    // the next delta cycle, and abandons a boot that is under way.
    void boot();
    // For a start without an image, after elaboration: leaves devcfg, the QSPI controller, the
    // OCM's layout and the wait loop as a plain boot does, at once. It calls neither callback.
    void skip();

    // Start CPU0 at `entry`, and CPU1 at kWaitLoop.
    std::function<void(uint32_t entry)> start_cores;
    // Hold the cores for good and empty the caches; the OCM and REBOOT_STATUS are already seen to.
    // devcfg's lockdowns come this way too. Always called from a SystemC method process.
    std::function<void(const std::string& reason)> on_lockdown;

  private:
    void run();
    void conclude();
    void prepare();
    uint32_t load_fsbl();
    std::pair<BootHeader, Bytes> search();
    void choose_key(const BootHeader& header);
    Bytes decrypt(const BootHeader& header, const Bytes& stored);
    void clear_ocm();

    bool transfer(tlm::tlm_command direction, uint32_t address, void* data, size_t length);
    Bytes read_flash(uint32_t offset, uint32_t length);
    void write(uint32_t address, Bytes bytes);
    void write_registers(const std::vector<BootHeader::RegisterWrite>& writes);

    Secrets secrets_;
    Devcfg& devcfg_;
    sc_core::sc_event begun_;
    sc_core::sc_event ended_;
    // The ROM's work is done at once, and its outcome held back for as long as the work takes.
    bool timed_ = false;
    sc_core::sc_time elapsed_;
    uint32_t entry_ = 0;
    std::string failure_;
    uint32_t error_code_ = 0;
};

} // namespace twoworlds::zynq7000
