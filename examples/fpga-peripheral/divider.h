#pragma once

#include <cstring>
#include <tlm_utils/simple_target_socket.h>
#include <twoworlds/virtual_board.h>

// A divider for the Secure world, in plain TLM-2.0. Writing the divisor starts it. It interrupts
// when it is done, until the quotient is read.
class Divider : public sc_core::sc_module {
  public:
    tlm_utils::simple_target_socket<Divider> socket{"socket"};
    sc_core::sc_out<bool> irq{"irq"};

    SC_CTOR(Divider) {
        socket.register_b_transport(this, &Divider::b_transport);
        SC_THREAD(work);
    }

  private:
    enum Offset { kDividend = 0, kDivisor = 4, kQuotient = 8 };

    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        const bool allowed = twoworlds::is_secure(payload) && payload.get_data_length() == 4;
        const auto offset = payload.get_address();
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
        if (allowed && payload.is_write() && offset == kDividend) {
            std::memcpy(&dividend_, payload.get_data_ptr(), 4);
        } else if (allowed && payload.is_write() && offset == kDivisor) {
            std::memcpy(&divisor_, payload.get_data_ptr(), 4);
            started_.notify(delay);
        } else if (allowed && payload.is_read() && offset == kQuotient) {
            std::memcpy(payload.get_data_ptr(), &quotient_, 4);
            collected_.notify(delay);
        } else {
            payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
        }
    }

    void work() {
        for (;;) {
            wait(started_);
            wait(5, sc_core::SC_US);
            quotient_ = divisor_ != 0 ? dividend_ / divisor_ : 0;
            irq.write(true);
            wait(collected_);
            irq.write(false);
        }
    }

    uint32_t dividend_ = 0, divisor_ = 0, quotient_ = 0;
    sc_core::sc_event started_, collected_;
};
