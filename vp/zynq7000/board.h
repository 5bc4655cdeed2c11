#pragma once

#include "board/board.h"
#include "cpu/a9/cluster.h"
#include "devices/cadence_uart.h"
#include "devices/gic_distributor.h"
#include "devices/pl330.h"
#include "devices/scu.h"
#include "zynq7000/address_map.h"
#include "zynq7000/boot_rom.h"
#include "zynq7000/clock_tree.h"
#include "zynq7000/ddr_controller.h"
#include "zynq7000/fpga_port.h"
#include "zynq7000/gpio.h"
#include "zynq7000/trustzone.h"

namespace twoworlds::zynq7000 {

// The processing system of a Zynq-7000, assembled from its board file. It boots in the second delta
// cycle, so that a first, empty sc_start() leaves room to set an entry and to load images.
class Board : public twoworlds::Board {
  public:
    Board(const sc_core::sc_module_name& name, const Parameters& parameters, bool timed,
          Host& host);
    ~Board() override { dismantle(); }

    // M_AXI_GP0 or GP1. Bind a target of your own to its `logic` before the simulation starts.
    FpgaPort& fpga_port(unsigned n) { return *fpga_ports_.at(n); }
    // One of the `irqs` that the board file gives that port.
    sc_core::sc_signal<bool>& fpga_irq(unsigned port, unsigned n) {
        return *lines_.at({irq_of(numbered("fpga", port), n), 0});
    }

    bool backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data,
                  size_t length) override {
        return cluster_.backdoor(command, address, data, length);
    }
    // Leaves the chip as an FSBL does, now and after each reset.
    void set_entry(uint32_t address) override;
    // The MIO pins.
    void drive_pins(uint64_t levels) override;
    std::vector<Processor*> processors() override { return {&cluster_.core(0), &cluster_.core(1)}; }
    std::vector<CacheCounts> cache_counts() const override { return cluster_.cache_counts(); }
    std::vector<CacheListing> list_caches() override { return cluster_.list_caches(); }

  private:
    // board.cpp: the parts, and what joins them.
    const Clock& clock_of(const Parameters& timing);
    Port& arbitrated_port(const std::string& name);
    Slave& add_slave(const std::string& name, const Parameters& timing);
    Matrix::Target& guarded(const std::string& name, TrustZone::Target rule,
                            Matrix::Target& target);
    void map(const std::string& name, Matrix::Target& target) final;
    void adopt(const std::string& name, Peripheral& device);
    Signal& line(const std::string& device, unsigned offset = 0, unsigned core = 0);
    void add_master(const std::string& name, tlm::tlm_initiator_socket<>& socket);
    void report(Event event);
    void add_memories();
    void add_banks();
    void add_mpcore();
    void add_dma();
    void add_boot_devices();
    void add_devices();
    void add_ethernet(unsigned n);
    void connect_interrupts();

    // board_resets.cpp: power-on, resets and lockdown.
    void connect_resets();
    void start_of_simulation() override { slcr_.leave_as_boot_rom(); }
    void supervise();
    void boot();
    void leave_as_fsbl();
    void start_cores(uint32_t entry);
    void hold_cores();
    void request_reset(Slcr::ResetCause cause);
    void reset_system(Slcr::ResetCause cause);
    void reset_unit(Slcr::Unit unit);
    void watchdog_bites(unsigned core);
    void lock_down(const std::string& reason);

    Secrets secrets_;
    Slcr& slcr_;
    ClockTree clocks_;
    TrustZone trustzone_;
    Scu& scu_;
    AddressMap address_map_;
    a9::Cluster& cluster_;
    GicDistributor& gic_;
    Pl330* dma_ = nullptr;
    BootRom* rom_ = nullptr;
    DdrController* ddr_controller_ = nullptr;
    Gpio* gpio_ = nullptr;
    std::vector<CadenceUart*> serial_ports_;
    std::vector<FpgaPort*> fpga_ports_;
    std::map<std::string, Slave*> buses_;
    std::deque<Clock> own_clocks_; // of buses and memories that do not follow the PLLs
    std::map<std::pair<unsigned, unsigned>, Signal*> lines_; // by id and core

    std::optional<uint32_t> entry_;
    bool rom_running_ = false;
    Slcr::ResetCause reset_cause_ = Slcr::ResetCause::Software;
    sc_core::sc_event reset_requested_;
    // Written by whichever process writes the SLCR.
    sc_core::sc_signal<bool, sc_core::SC_UNCHECKED_WRITERS> configuration_lock_{
        "configuration_lock"};
};

} // namespace twoworlds::zynq7000
