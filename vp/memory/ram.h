#pragma once

#include <cstdlib>
#include <memory>
#include <tlm_utils/passthrough_target_socket.h>

#include "bus/sideband.h"

namespace twoworlds {

// Zeroed at power-on, and untouched by a reset.
class Ram : public sc_core::sc_module {
  public:
    Ram(const sc_core::sc_module_name& name, size_t size);

    tlm_utils::passthrough_target_socket<Ram> socket{"socket"};

  private:
    struct Free {
        void operator()(uint8_t* bytes) const { std::free(bytes); }
    };

    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned transport_dbg(tlm::tlm_generic_payload& payload);
    bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);

    size_t size_;
    std::unique_ptr<uint8_t, Free> bytes_; // from calloc, so untouched pages cost nothing
};

} // namespace twoworlds
