#pragma once

#include <deque>
#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <vector>

#include "bus/port.h"
#include "bus/sideband.h"

namespace twoworlds {

// A multi-layer bus: decodes addresses, and times each transfer on the path that it takes.
// Targets see addresses relative to their base.
class Matrix : public sc_core::sc_module {
  public:
    using Initiator = tlm::tlm_base_initiator_socket_b<>;
    using Target = tlm::tlm_base_target_socket_b<>;

    struct Route {
        uint32_t base = 0;
        uint32_t size = 0;
        Path* path = nullptr; // null where nothing answers
    };

    Matrix(const sc_core::sc_module_name& name, unsigned bridge_cycles);

    Port& add_port(Port port) { return ports_.emplace_back(std::move(port)); }
    Slave& add_slave(Slave slave);
    // Returns the master's id.
    unsigned add_master(Initiator& initiator, const Clock& clock);
    // Binding one target at several bases gives it aliases.
    void map(Target& target, const std::vector<uint32_t>& bases, uint32_t size, const Slave& slave);
    // Makes room for another target. What remains around the hole keeps its addresses.
    void unmap(uint32_t base, uint32_t size);

    Route route(unsigned master, uint32_t address);
    std::deque<Path>& paths(unsigned master) { return masters_.at(master).paths; }

    // No time, no filter, no side effect. False if nothing answers.
    bool backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data, size_t length,
                  Backdoor kind);
    // Asks the filters and the target at `address` about a transfer.
    void inquire(Inquiry& inquiry, uint32_t address, unsigned master, bool secure);

  private:
    struct Mapping {
        uint32_t base;
        uint32_t size;
        int target;
        size_t slave;
        uint32_t offset = 0; // of `base` in the target

        uint32_t origin() const { return base - offset; }
        uint64_t last_offset() const { return uint64_t{offset} + size - 1; }
    };

    struct Master {
        const Clock* clock;
        std::deque<Path> paths; // one for each slave
    };

    const Mapping* decode(uint64_t address) const;
    void b_transport(int master, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned transport_dbg(int master, tlm::tlm_generic_payload& payload);
    bool get_direct_mem_ptr(int master, tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);
    void invalidate_direct_mem_ptr(int target, sc_dt::uint64 start, sc_dt::uint64 end);

    tlm_utils::multi_passthrough_target_socket<Matrix> from_masters_{"from_masters"};
    tlm_utils::multi_passthrough_initiator_socket<Matrix> to_targets_{"to_targets"};
    unsigned bridge_cycles_;
    int targets_ = 0;
    std::vector<Mapping> mappings_; // by base
    std::deque<Port> ports_;
    std::deque<Slave> slaves_;
    std::deque<Master> masters_;
};

} // namespace twoworlds
