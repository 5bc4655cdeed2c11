#pragma once

#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "cpu/a9/surroundings.h"
#include "zynq7000/slcr.h"

namespace twoworlds::zynq7000 {

// Turns the addresses that masters put out into those of the matrix, where DDR and OCM never move.
// It reads its settings afresh each time; whoever remembers its answers must forget them on
// Slcr::on_ocm_move and when the SCU's address filter changes.
class AddressMap : public a9::AddressView {
  public:
    static constexpr uint32_t kDdrWindow = 0x4000'0000; // DDR is at 0, and repeats up to here
    static constexpr uint32_t kOcmBase = 0xFFFC'0000;
    static constexpr uint32_t kOcmSize = 0x4'0000;
    static constexpr uint32_t kBankSize = 0x1'0000; // nothing in the map is finer

    // Whether the SCU's address filter sends an address towards the L2. It is asked below 1 MB
    // only.
    using ScuFilter = std::function<bool(uint32_t address)>;

    AddressMap(const Slcr& slcr, uint32_t ddr_size, ScuFilter scu_filter);

    std::optional<Destination> resolve(uint32_t address) const override;
    // For the masters that do not go through the SCU.
    std::optional<uint32_t> resolve_for_device(uint32_t address) const;

  private:
    std::optional<uint32_t> ocm(uint32_t address) const;
    uint32_t wrapped(uint32_t address) const;

    const Slcr& slcr_;
    uint32_t ddr_size_;
    ScuFilter scu_filter_;
};

// Goes between a master other than a CPU and the matrix. A burst is split wherever the map could
// change, and ends at the first piece that fails. It offers no DMI.
class DeviceView : public sc_core::sc_module {
  public:
    DeviceView(const sc_core::sc_module_name& name, const AddressMap& map);

    tlm_utils::passthrough_target_socket<DeviceView> in{"in"};
    tlm_utils::simple_initiator_socket<DeviceView> out{"out"};

  private:
    template <typename Send> unsigned forward(tlm::tlm_generic_payload& payload, Send send);
    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned transport_dbg(tlm::tlm_generic_payload& payload);

    const AddressMap& map_;
};

} // namespace twoworlds::zynq7000
