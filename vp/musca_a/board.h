#pragma once

#include "board/board.h"
#include "cpu/m33/core.h"
#include "devices/gpio.h"
#include "musca_a/privilege_control.h"
#include "musca_a/system_controller.h"

namespace twoworlds::musca_a {

// The Musca-A test chip: an SSE-200 with two Cortex-M33, assembled from its board file.
class Board : public twoworlds::Board {
  public:
    Board(const sc_core::sc_module_name& name, const Parameters& parameters, bool timed,
          Host& host);
    ~Board() override { dismantle(); }

    bool backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data,
                  size_t length) override {
        return matrix.backdoor(command, address, data, length, Backdoor::Loader);
    }
    void drive_pins(uint64_t levels) override { gpio_->drive(levels & 0xFFFF); }
    std::vector<Processor*> processors() override { return {cores_.begin(), cores_.end()}; }
    std::vector<CacheCounts> cache_counts() const override;
    std::vector<CacheListing> list_caches() override;

  private:
    Clock& clock(const std::string& name) { return clocks_.at(name); }
    Signal& line(const std::string& device, unsigned offset = 0, unsigned core = 0);
    void map(const std::string& name, Matrix::Target& target) final;

    void add_cores(bool timed);
    void add_memory(const std::string& name, const Parameters& memory);
    void add_system_control();
    void add_devices();
    void connect_interrupts();
    void start_of_simulation() override { controller_->boot(); }

    std::vector<m33::Core*> cores_;
    std::deque<CodeCache> caches_;
    std::map<std::string, Clock> clocks_;
    ExclusiveMonitor monitor_;
    std::map<std::string, Slave*> buses_;
    std::map<std::pair<unsigned, unsigned>, Signal*> lines_; // by number and core
    std::map<unsigned, Signal*> mpc_status_;
    PrivilegeControl* privilege_ = nullptr;
    SystemController* controller_ = nullptr;
    Gpio* gpio_ = nullptr;
};

} // namespace twoworlds::musca_a
