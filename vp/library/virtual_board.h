// The public C++ interface: a whole board as one module of your own SystemC design.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <systemc>
#include <tlm>
#include <vector>

namespace twoworlds {

// `twoworlds header` writes these from a board file, which it validates.
struct BoardParameter {
    static constexpr int kFormat = 1;

    const char* name;
    uint64_t number;
    const char* text; // null for a number
};

// Connect to it, call sc_start(SC_ZERO_TIME), load its images, and then simulate. sc_start()
// returns early when a guest exits or locks up. The time resolution must stay at 1 ps, and a design
// can have only one board. Misuse throws std::exception.
class VirtualBoard : public sc_core::sc_module {
  public:
    VirtualBoard(const sc_core::sc_module_name& name,
                 const std::vector<BoardParameter>& parameters);
    ~VirtualBoard() override;

    // Puts a target behind a Zynq's M_AXI_GP0 or GP1. Its addresses count from the port's base.
    void connect_fpga(unsigned port, tlm::tlm_target_socket<>& target);
    // The line of one of the port's `irqs` in the board file.
    sc_core::sc_signal<bool>& fpga_irq(unsigned port, unsigned index);

    // Copies a raw image to a physical address.
    void load(const std::string& file, uint32_t address);
    // A Zynq then starts there, as an FSBL leaves it, and not from its BootROM. A Juno's
    // cores take it as their reset vector.
    void set_entry(uint32_t address);

    // What the console UART and semihosting have printed since the last call.
    std::string take_console();
    // What a guest gave to semihosting's exit call, or 0 once it has shut a Juno down.
    std::optional<int> exit_status() const;

  private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

// Whether a transaction from a board is a Secure one.
bool is_secure(const tlm::tlm_generic_payload& payload);

} // namespace twoworlds
