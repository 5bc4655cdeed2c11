#pragma once

#include <functional>
#include <map>
#include <string>
#include <tlm_utils/passthrough_target_socket.h>

#include "base/bits.h"
#include "base/clock.h"
#include "bus/sideband.h"

namespace twoworlds {

// A device made of 32-bit registers, which it declares as members. By itself it is the stand-in for
// a device without a model: unknown offsets read as zero, ignore writes, and are reported.
class Peripheral : public sc_core::sc_module {
  public:
    struct Register {
        Register(Peripheral* owner, std::string name, uint32_t offset, uint32_t reset = 0,
                 uint32_t writable = ~0U);
        Register(const Register&) = delete;
        Register& operator=(const Register&) = delete;

        operator uint32_t() const { return value; } // NOLINT(google-explicit-constructor)
        uint32_t peek() const { return read ? read() : value; }
        Ruling ruling(const char* unit, const char* rule, unsigned index = 0) const {
            return {unit, name.c_str(), value, rule, index, &writer};
        }

        std::string name;
        uint32_t reset;
        uint32_t writable;
        uint32_t value;
        Writer writer;
        std::function<uint32_t()> read;      // in place of `value`; has no side effect
        std::function<void(uint32_t)> write; // in place of storing; gets the writable bits
        std::function<void()> after_read;    // not on debug reads
    };

    static constexpr uint32_t kReadOnly = 0;

    explicit Peripheral(const sc_core::sc_module_name& name);

    void reset();
    // The identification registers of an Arm component.
    void identify(uint32_t part, uint32_t revision, uint32_t designer = 0xB8,
                  uint32_t continuation = 4);
    std::map<std::string, uint32_t> registers();
    std::vector<uint32_t> register_offsets() const;

    tlm_utils::passthrough_target_socket<Peripheral> socket{"socket"};

  protected:
    // A refused read gives zero and a refused write is dropped, with or without a bus error.
    struct Denial {
        Refusal refusal;
        tlm::tlm_response_status response = tlm::TLM_OK_RESPONSE;

        explicit operator bool() const { return refusal || response != tlm::TLM_OK_RESPONSE; }
    };

    // Asked before each transfer, with the offset of its word.
    virtual Denial deny(uint32_t /*offset*/, bool /*write*/) const { return {}; }
    // Brings lazily kept state, such as a count, up to the kernel's time.
    virtual void catch_up() {}
    // Drives the outputs from the state, and asks for the next call with update_at().
    virtual void update() {}
    // After the registers have their reset values.
    virtual void on_reset() {}

    void request_update();
    // For update() alone, which may also be called sooner and must then ask again.
    void update_at(Tick time);
    void update_on(sc_core::sc_in<bool>& input);
    void update_on(Clock& clock);
    // For a handler: the bits of its register that the transfer covers. A narrow write brings the
    // others as they read.
    uint32_t lanes() const { return lanes_; }
    // For a handler: who is asking. registers() asks as the first master, in the Secure world.
    const Sideband& requester() const { return requester_; }
    // For a handler: the same, to keep beside state that is no single register.
    Writer writer() const;
    // From a write handler: it has ignored the write, or a part of it.
    void refuse(const Refusal& refusal) { refused_ = refusal; }
    // From a handler: the answer takes this much longer.
    void delay_response(Tick delay) { response_delay_ += delay; }
    // From a write handler: what was asked for has no model.
    void report_unmodelled() { unmodelled_ = true; }
    // Non-secure transfers then see only the identification registers.
    void make_secure_only(const char* unit) { secure_only_ = unit; }

  private:
    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
    unsigned transport_dbg(tlm::tlm_generic_payload& payload);
    void write_register(Register& reg, uint32_t data);
    Denial judge(const tlm::tlm_generic_payload& payload);

    std::map<uint32_t, Register*> registers_;
    std::map<uint32_t, uint32_t> identity_;
    const char* secure_only_ = nullptr;
    Sideband requester_;
    Refusal refused_;
    uint32_t lanes_ = 0;
    Tick response_delay_ = 0;
    Tick undisturbed_since_ = 0;
    bool unmodelled_ = false;
    sc_core::sc_event changed_;
};

} // namespace twoworlds
