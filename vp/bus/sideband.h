#pragma once

#include <cstdint>
#include <string>
#include <tlm>

namespace twoworlds {

struct Inquiry;

// The last write to a register.
struct Writer {
    bool exists = false; // since reset
    bool secure = true;
    unsigned master = 0;
    uint64_t pc = 0;
    uint64_t time = 0;
};

// How a unit judged an access, and the register that made it do so.
struct Ruling {
    const char* unit = nullptr;
    const char* register_name = nullptr;
    uint64_t register_value = 0;
    const char* rule = ""; // in words, with {} for the index
    unsigned index = 0;    // of the bit or the region that mattered
    const Writer* writer = nullptr;

    static Ruling fixed(const char* unit, const char* rule) { return {unit, nullptr, 0, rule}; }
    explicit operator bool() const { return unit != nullptr; }
};

// Empty if the access may go ahead.
using Refusal = Ruling;

constexpr const char* kOnlySecure = "only Secure accesses reach this, and no register opens it";
constexpr const char* kOnlyCores = "only the cores reach this";

// Debug accesses that no filter stops. A loader's also reach the flash that lies beyond its window.
enum class Backdoor : uint8_t { None, AsMapped, Loader };

// What travels beside the address. A transaction without one is Secure and privileged.
struct Sideband : tlm::tlm_extension<Sideband> {
    bool secure = true;
    bool privileged = true;
    unsigned master = 0;
    bool timed = false; // the initiator has already paid for its path
    Backdoor backdoor = Backdoor::None;
    Inquiry* inquiry = nullptr; // makes a debug read of no bytes into a question

    // Of a core, for explanations alone. Secure code can make Non-secure transfers.
    uint64_t pc = 0;
    bool from_secure_code = false;

    // Filled in on the way, for the initiator to report.
    Refusal refusal;
    const char* unmodelled = nullptr; // the name of the device that lacks a model of this address

    tlm::tlm_extension_base* clone() const override { return new Sideband(*this); }
    void copy_from(const tlm::tlm_extension_base& other) override {
        *this = static_cast<const Sideband&>(other);
    }
};

inline Sideband sideband_of(const tlm::tlm_generic_payload& payload) {
    const auto* sideband = payload.get_extension<Sideband>();
    return sideband != nullptr ? *sideband : Sideband{};
}

inline void mark_unmodelled(const tlm::tlm_generic_payload& payload, const char* device) {
    if (auto* sideband = payload.get_extension<Sideband>()) {
        sideband->unmodelled = device;
    }
}

// A payload and its sideband, together on the stack.
struct Transaction {
    Transaction(tlm::tlm_command command, uint64_t address, void* data, unsigned length,
                const Sideband& attributes = {})
        : sideband(attributes) {
        payload.set_command(command);
        payload.set_address(address);
        payload.set_data_ptr(static_cast<unsigned char*>(data));
        payload.set_data_length(length);
        payload.set_streaming_width(length);
        payload.set_extension(&sideband);
    }
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction() { payload.clear_extension(&sideband); }

    Sideband sideband;
    tlm::tlm_generic_payload payload;
};

} // namespace twoworlds
