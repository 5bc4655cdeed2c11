#pragma once

#include <memory>

#include "base/parameters.h"
#include "cpu/m33/core.h"
#include "devices/gpio.h"
#include "devices/pl011.h"
#include "musca_a/privilege_control.h"
#include "musca_a/system_controller.h"

namespace twoworlds::musca_a {

// The Musca-A test chip: an SSE-200 with two Cortex-M33, assembled from its board file.
class Board : public sc_core::sc_module {
  public:
    Board(const sc_core::sc_module_name& name, const Parameters& parameters, bool timed,
          Host& host);
    ~Board() override;

    Lockstep lockstep{"lockstep"};
    Matrix matrix;
    std::vector<m33::Core*> cores;
    std::deque<CodeCache> caches;
    std::map<std::string, Peripheral*> peripherals;
    std::map<std::string, Pl011*> uarts;
    std::map<std::string, std::string> uart_output; // of those that are not the console
    Gpio* gpio = nullptr;

    Clock& clock(const std::string& name) { return clocks_.at(name); }

  private:
    using Signal = sc_core::sc_signal<bool>;

    template <typename Module, typename... Arguments>
    Module& add(const std::string& name, Arguments&&... arguments);
    template <typename Device, typename... Arguments>
    Device& place(const std::string& name, Arguments&&... arguments);
    Signal& wire();
    Signal& line(const std::string& device, unsigned offset = 0, unsigned core = 0);
    Port& port(const std::string& name);
    void map(const std::string& name, Matrix::Target& target);

    void add_cores(bool timed);
    void add_memory(const std::string& name, const Parameters& memory);
    void add_system_control();
    void add_devices();
    void connect_interrupts();
    void start_of_simulation() override { controller_->boot(); }

    Parameters parameters_;
    Host& host_;
    std::map<std::string, Clock> clocks_;
    ExclusiveMonitor monitor_;
    std::map<std::string, Port*> ports_;
    std::map<std::string, Slave*> buses_;
    std::map<std::pair<unsigned, unsigned>, Signal*> lines_; // by number and core
    std::map<unsigned, Signal*> mpc_status_;
    PrivilegeControl* privilege_ = nullptr;
    SystemController* controller_ = nullptr;
    std::vector<std::shared_ptr<void>> parts_;
};

} // namespace twoworlds::musca_a
