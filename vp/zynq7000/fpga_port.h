#pragma once

#include <cstring>
#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "bus/sideband.h"

namespace twoworlds::zynq7000 {

// A port into the FPGA. Bind a target to `logic` before the simulation starts, and it gets every
// transaction, with addresses relative to the port. Without one, the port reads as zero, ignores
// writes and reports both, where the chip would hang.
class FpgaPort : public sc_core::sc_module {
  public:
    explicit FpgaPort(const sc_core::sc_module_name& name) : sc_module(name) {
        socket.register_b_transport(this, &FpgaPort::b_transport);
        socket.register_transport_dbg(this, &FpgaPort::transport_dbg);
        socket.register_get_direct_mem_ptr(this, &FpgaPort::get_direct_mem_ptr);
        logic.register_invalidate_direct_mem_ptr(this, &FpgaPort::invalidate_direct_mem_ptr);
    }

    tlm_utils::passthrough_target_socket<FpgaPort> socket{"socket"};
    tlm_utils::simple_initiator_socket_optional<FpgaPort> logic{"logic"};

  private:
    bool connected() const { return logic.size() != 0; }

    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        if (connected()) {
            logic->b_transport(payload, delay);
            return;
        }
        transport_dbg(payload);
        mark_unmodelled(payload, basename());
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
    }

    unsigned transport_dbg(tlm::tlm_generic_payload& payload) {
        if (connected()) {
            return logic->transport_dbg(payload);
        }
        if (!payload.is_read()) {
            return 0; // so that a loader learns that nothing keeps its bytes
        }
        std::memset(payload.get_data_ptr(), 0, payload.get_data_length());
        return payload.get_data_length();
    }

    bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
        return connected() && logic->get_direct_mem_ptr(payload, dmi);
    }

    void invalidate_direct_mem_ptr(sc_dt::uint64 start, sc_dt::uint64 end) {
        socket->invalidate_direct_mem_ptr(start, end);
    }
};

} // namespace twoworlds::zynq7000
