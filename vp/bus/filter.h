#pragma once

#include <cstring>
#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "bus/sideband.h"

namespace twoworlds {

// A security gate in front of one target. A Policy decides; the filter speaks TLM.
class Filter : public sc_core::sc_module {
  public:
    struct Verdict {
        Refusal refusal;
        bool bus_error = false; // else a refused read gives zero and a refused write is dropped
        uint64_t first = 0;     // the verdict holds from here
        uint64_t last = ~0ULL;  // to here
        Ruling consent = {};    // if there is no refusal

        void decide(bool allowed, const Ruling& ruling) { (allowed ? consent : refusal) = ruling; }
    };

    class Policy {
      public:
        virtual ~Policy() = default;
        virtual Verdict judge(uint64_t address, const Sideband& sideband) const = 0;
        virtual void record_violation(uint64_t address, const Sideband& sideband) = 0;
        // For a policy that treats writes differently. Both verdicts must hold for the same range.
        virtual Verdict judge_write(uint64_t address, const Sideband& sideband) const {
            return judge(address, sideband);
        }
        virtual void record_write_violation(uint64_t address, const Sideband& sideband) {
            record_violation(address, sideband);
        }
    };

    Filter(const sc_core::sc_module_name& name, Policy& policy);

    // The policy has changed its mind.
    void invalidate() { in->invalidate_direct_mem_ptr(0, ~0ULL); }

    tlm_utils::passthrough_target_socket<Filter> in{"in"};
    tlm_utils::simple_initiator_socket<Filter> out{"out"};

  private:
    Verdict judge(const tlm::tlm_generic_payload& payload) const;
    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned transport_dbg(tlm::tlm_generic_payload& payload);
    bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);
    void invalidate_direct_mem_ptr(sc_dt::uint64 start, sc_dt::uint64 end) {
        in->invalidate_direct_mem_ptr(start, end);
    }

    Policy& policy_;
};

} // namespace twoworlds
