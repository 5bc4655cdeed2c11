#pragma once

#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "debug/events.h"

namespace twoworlds {

// Stands behind a bus master that reports nothing by itself, and tells of its transfers that were
// refused, or that reached nothing or no model.
class Witness : public sc_core::sc_module {
  public:
    Witness(const sc_core::sc_module_name& name, std::function<void(const Event&)> report)
        : sc_module(name), report_(std::move(report)) {
        in.register_b_transport(this, &Witness::b_transport);
        in.register_transport_dbg(this, &Witness::transport_dbg);
    }

    tlm_utils::passthrough_target_socket<Witness> in{"in"};
    tlm_utils::simple_initiator_socket<Witness> out{"out"};

  private:
    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        out->b_transport(payload, delay);
        const Sideband sideband = sideband_of(payload);
        Event event;
        if (const Refusal& refusal = sideband.refusal) {
            event.kind = "denied";
            event.cite(refusal);
            event.silent = payload.is_response_ok();
        } else if (sideband.unmodelled != nullptr) {
            event.kind = "unmodelled";
            event.unit = sideband.unmodelled;
        } else if (payload.get_response_status() == tlm::TLM_ADDRESS_ERROR_RESPONSE) {
            event.kind = "unmapped";
        } else {
            return;
        }
        event.time = kernel_time() + delay.value();
        event.core = sideband.master;
        event.secure = sideband.secure;
        event.access = payload.is_write() ? "write" : "read";
        event.address = payload.get_address();
        report_(event);
    }

    unsigned transport_dbg(tlm::tlm_generic_payload& payload) {
        return out->transport_dbg(payload);
    }

    std::function<void(const Event&)> report_;
};

} // namespace twoworlds
