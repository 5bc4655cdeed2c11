#pragma once

#include "base/system_count.h"
#include "board/board.h"
#include "juno/system_request.h"

namespace twoworlds {
class CfiFlash;
class GicDistributor;
namespace a53 {
class Cluster;
}
} // namespace twoworlds

namespace twoworlds::juno {

class BoardRegisters;
class Nic400;
class PowerControl;
class Scp;

// A Juno r0 without its Cortex-A57s, assembled from its board file. It boots in the second delta
// cycle, so that a first, empty sc_start() leaves room to set an entry and to load images.
class Board : public twoworlds::Board {
  public:
    Board(const sc_core::sc_module_name& name, const Parameters& parameters, bool timed,
          Host& host);
    ~Board() override { dismantle(); }

    bool backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data,
                  size_t length) override;
    // Replaces the reset vector of every core.
    void set_entry(uint32_t address) override { reset_vector_ = address; }
    // The eight user switches.
    void drive_pins(uint64_t levels) override;
    std::vector<Processor*> processors() override;
    std::vector<CacheCounts> cache_counts() const override;
    std::vector<CacheListing> list_caches() override;

  private:
    Slave& add_slave(const std::string& name, const Parameters& timing);
    Matrix::Target& guarded(const std::string& name, const Parameters& part,
                            Matrix::Target& target);
    void map(const std::string& name, Matrix::Target& target) final;
    // `core` is for the ids below 32, of which each core has its own.
    Signal& line(unsigned id, unsigned core = 0);
    Signal& line(const std::string& device, unsigned offset = 0) {
        return line(irq_of(device, offset));
    }
    void join_either(sc_core::sc_out<bool>& first, sc_core::sc_out<bool>& second, Signal& output);
    void add_interconnect();
    void add_memories(bool timed);
    void add_scp();
    void add_gic();
    void add_timers();
    void add_devices();
    void connect_interrupts();

    void start_of_simulation() override;
    SystemControl system_control();
    void supervise();
    void reset_system();

    Clock cpu_clock_;
    std::deque<Clock> clocks_; // of the memories, the buses and the devices
    SystemCount count_;
    a53::Cluster& cluster_;
    GicDistributor* gic_ = nullptr;
    Nic400* soc_nic_ = nullptr;
    PowerControl* power_ = nullptr;
    Scp* scp_ = nullptr;
    BoardRegisters* registers_ = nullptr;
    std::vector<CfiFlash*> flashes_;
    std::map<std::string, Slave*> buses_;
    std::map<std::pair<unsigned, unsigned>, Signal*> lines_; // by id and core

    uint32_t reset_vector_;
    SystemRequest request_ = SystemRequest::Reset;
    sc_core::sc_event requested_;
};

} // namespace twoworlds::juno
