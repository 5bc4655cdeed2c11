#pragma once

#include <vector>

#include "juno/power_control.h"
#include "juno/system_request.h"

namespace twoworlds::juno {

// The SCP's side of SCMI 1.0: the base, power domain and system power protocols.
class Scmi {
  public:
    using Words = std::vector<uint32_t>;

    Scmi(PowerControl& power, SystemControl system) : power_(power), system_(std::move(system)) {}

    // The answer starts with its status.
    Words serve(uint32_t header, const Words& arguments);

  private:
    struct Message {
        uint32_t protocol;
        uint32_t id;
        unsigned arguments;
        Words (*serve)(Scmi&, const Words&);
        uint32_t attributes = 0;
    };

    static const Message* find(uint32_t protocol, uint32_t id);
    static Words describe_domain(uint32_t domain);
    Words set_domain(uint32_t domain, uint32_t state);
    Words get_domain(uint32_t domain) const;
    Words set_system(uint32_t state);

    PowerControl& power_;
    SystemControl system_;
};

} // namespace twoworlds::juno
