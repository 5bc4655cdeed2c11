#pragma once

#include <memory>
#include <tlm_utils/simple_initiator_socket.h>

#include "debug/events.h"
#include "devices/peripheral.h"

namespace twoworlds {

namespace pl330 {

// The boot_*_ns inputs. A set bit makes that event or request line Non-secure.
struct Security {
    bool manager_ns = false;
    uint32_t irq_ns = 0;
    uint32_t periph_ns = 0;
};

} // namespace pl330

// Arm's PL330 DMA controller, as the Zynq configures it. It is made with everything Secure.
class Pl330 : public sc_core::sc_module {
  public:
    // `security` is asked at each reset. `report` hears of each access that is refused, unmapped or
    // unmodelled, and of each fault; the event's core is `master`, and its pc is the thread's.
    Pl330(const sc_core::sc_module_name& name, const Clock& clock, unsigned master,
          std::function<pl330::Security()> security, std::function<void(const Event&)> report);
    ~Pl330() override;

    // 4 KiB each. The Secure view refuses Non-secure transfers by itself.
    Peripheral& secure_view();
    Peripheral& non_secure_view();

    // Stops everything and samples the security inputs. Call it as the reset is applied, and again
    // as it is released.
    void reset();

    tlm_utils::simple_initiator_socket<Pl330> socket{"socket"};
    sc_core::sc_vector<sc_core::sc_out<bool>> irq{"irq", 16}; // the Zynq connects the first eight
    sc_core::sc_out<bool> abort_irq{"abort_irq"};
};

} // namespace twoworlds
