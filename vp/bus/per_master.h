#pragma once

#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/passthrough_target_socket.h>

#include "bus/sideband.h"

namespace twoworlds {

// One address at which each master finds a device of its own. Bind them in the masters' order.
class PerMaster : public sc_core::sc_module {
  public:
    explicit PerMaster(const sc_core::sc_module_name& name) : sc_module(name) {
        socket.register_b_transport(this, &PerMaster::b_transport);
        socket.register_transport_dbg(this, &PerMaster::transport_dbg);
    }

    tlm_utils::passthrough_target_socket<PerMaster> socket{"socket"};
    tlm_utils::multi_passthrough_initiator_socket<PerMaster> out{"out"};

  private:
    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        const unsigned master = sideband_of(payload).master;
        if (master < out.size()) {
            out[static_cast<int>(master)]->b_transport(payload, delay);
        } else {
            payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        }
    }

    unsigned transport_dbg(tlm::tlm_generic_payload& payload) {
        const unsigned master = sideband_of(payload).master;
        return master < out.size() ? out[static_cast<int>(master)]->transport_dbg(payload) : 0;
    }
};

} // namespace twoworlds
