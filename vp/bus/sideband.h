#pragma once

#include <cstdint>
#include <string>
#include <tlm>

namespace twoworlds {

// Which unit refused an access, and the register that made it do so.
struct Refusal {
    const char* unit = nullptr;
    const char* register_name = nullptr;
    uint32_t register_value = 0;

    explicit operator bool() const { return unit != nullptr; }
};

// Debug accesses that no filter stops. A loader's also reach the flash that lies beyond its window.
enum class Backdoor : uint8_t { None, AsMapped, Loader };

// What travels beside the address. A transaction without one is Secure and privileged.
struct Sideband : tlm::tlm_extension<Sideband> {
    bool secure = true;
    bool privileged = true;
    unsigned master = 0;
    bool timed = false; // the initiator has already paid for its path
    Backdoor backdoor = Backdoor::None;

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
