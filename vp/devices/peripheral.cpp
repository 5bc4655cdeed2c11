#include "devices/peripheral.h"

#include <cstring>
#include <utility>

#include "bus/inquiry.h"

namespace twoworlds {

namespace {

constexpr uint32_t kIdentityBase = 0xFD0;
// The cores meet the kernel at its multiples anyway, so a hop changes no cycle.
constexpr Tick kHop = 1000 * kMicrosecond;

template <typename Body> void spawn_method(Body body, sc_core::sc_spawn_options& options) {
    options.spawn_method();
    sc_core::sc_spawn(body, nullptr, &options);
}

} // namespace

Peripheral::Register::Register(Peripheral* owner, std::string name, uint32_t offset, uint32_t reset,
                               uint32_t writable)
    : name(std::move(name)), reset(reset), writable(writable), value(reset) {
    owner->registers_[offset] = this;
}

Peripheral::Peripheral(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &Peripheral::b_transport);
    socket.register_transport_dbg(this, &Peripheral::transport_dbg);
    sc_core::sc_spawn_options options;
    options.set_sensitivity(&changed_);
    spawn_method(
        [this] {
            catch_up();
            update();
        },
        options);
}

void Peripheral::reset() {
    catch_up();
    for (const auto& entry : registers_) {
        entry.second->value = entry.second->reset;
        entry.second->writer = {};
    }
    on_reset();
    request_update();
}

std::map<std::string, uint32_t> Peripheral::registers() {
    catch_up();
    requester_ = {};
    std::map<std::string, uint32_t> values;
    for (const auto& entry : registers_) {
        values[entry.second->name] = entry.second->peek();
    }
    return values;
}

std::vector<uint32_t> Peripheral::register_offsets() const {
    std::vector<uint32_t> offsets;
    offsets.reserve(registers_.size());
    for (const auto& entry : registers_) {
        offsets.push_back(entry.first);
    }
    return offsets;
}

void Peripheral::request_update() {
    undisturbed_since_ = kernel_time();
    changed_.notify(sc_core::SC_ZERO_TIME);
}

// SystemC keeps a cancelled notification until its time comes, and each write cancels one. So a far
// time is reached in hops, each about as long as the device has been left alone.
void Peripheral::update_at(Tick time) {
    if (time < kNever) {
        const Tick now = kernel_time();
        const Tick hop_end = ((2 * now - undisturbed_since_) / kHop + 2) * kHop;
        changed_.notify(to_sc_time(std::clamp(time, now + 1, hop_end) - now));
    }
}

void Peripheral::update_on(sc_core::sc_in<bool>& input) {
    sc_core::sc_spawn_options options;
    options.set_sensitivity(&input);
    options.dont_initialize();
    spawn_method([this] { request_update(); }, options);
}

void Peripheral::update_on(Clock& clock) {
    clock.on_change([this] { request_update(); });
}

void Peripheral::identify(uint32_t part, uint32_t revision, uint32_t designer,
                          uint32_t continuation) {
    uint32_t offset = kIdentityBase;
    for (const uint32_t byte :
         {continuation, 0U, 0U, 0U, part, designer, revision, 0U, 0x0DU, 0xF0U, 0x05U, 0xB1U}) {
        identity_[offset] = byte;
        offset += 4;
    }
}

Peripheral::Denial Peripheral::judge(const tlm::tlm_generic_payload& payload) {
    requester_ = sideband_of(payload);
    if (secure_only_ != nullptr && !requester_.secure && payload.get_address() < kIdentityBase) {
        return {Ruling::fixed(secure_only_, kOnlySecure)};
    }
    catch_up();
    const Inquiry* inquiry = requester_.inquiry;
    return deny(payload.get_address() & ~3U, inquiry != nullptr
                                                 ? inquiry->access == Inquiry::Access::Write
                                                 : payload.is_write());
}

Writer Peripheral::writer() const {
    return {true, requester_.secure || requester_.from_secure_code, requester_.master,
            requester_.pc, kernel_time()};
}

void Peripheral::write_register(Register& reg, uint32_t data) {
    if ((lanes_ & reg.writable) == 0) {
        return;
    }
    const Writer author = writer();
    if (reg.write) {
        reg.write(merge(reg.peek(), data, lanes_) & reg.writable);
    } else {
        reg.value = merge(reg.value, data, lanes_ & reg.writable);
    }
    reg.writer = refused_ ? reg.writer : author;
    request_update();
}

void Peripheral::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const auto offset = static_cast<uint32_t>(payload.get_address());
    const unsigned length = payload.get_data_length();
    if (length == 0 || length > 4 - offset % 4) {
        payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
        return;
    }
    if (payload.get_byte_enable_ptr() != nullptr) {
        payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
        return;
    }
    const unsigned shift = 8 * (offset % 4);
    lanes_ = byte_mask(length) << shift;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    if (payload.is_read()) {
        std::memset(payload.get_data_ptr(), 0, length);
        transport_dbg(payload);
    }
    const auto entry = registers_.find(offset & ~3U);
    if (const Denial denial = judge(payload)) {
        if (auto* sideband = payload.get_extension<Sideband>()) {
            sideband->refusal = denial.refusal;
        }
        payload.set_response_status(denial.response);
    } else if (entry == registers_.end()) {
        if (identity_.count(offset & ~3U) == 0) {
            mark_unmodelled(payload, basename());
        }
    } else if (Register& reg = *entry->second; payload.is_write()) {
        uint32_t data = 0;
        std::memcpy(&data, payload.get_data_ptr(), length);
        write_register(reg, data << shift);
        const Refusal refusal = std::exchange(refused_, {});
        if (auto* sideband = payload.get_extension<Sideband>()) {
            sideband->refusal = refusal;
        }
        if (std::exchange(unmodelled_, false)) {
            mark_unmodelled(payload, basename());
        }
    } else if (reg.after_read && payload.is_read()) {
        reg.after_read();
        request_update();
    }
    delay += to_sc_time(std::exchange(response_delay_, 0));
}

unsigned Peripheral::transport_dbg(tlm::tlm_generic_payload& payload) {
    if (Inquiry* inquiry = sideband_of(payload).inquiry) {
        lanes_ = ~0U;
        if (const Denial denial = judge(payload); denial.refusal) {
            inquiry->steps.push_back(
                {denial.refusal, true, denial.response == tlm::TLM_OK_RESPONSE});
        }
        return 0;
    }
    if (!payload.is_read() || judge(payload)) {
        return 0;
    }
    const auto offset = static_cast<uint32_t>(payload.get_address());
    uint32_t value = 0;
    if (const auto entry = registers_.find(offset & ~3U); entry != registers_.end()) {
        value = entry->second->peek();
    } else if (const auto id = identity_.find(offset & ~3U); id != identity_.end()) {
        value = id->second;
    }
    value >>= 8 * (offset % 4);
    const unsigned length = std::min(payload.get_data_length(), 4 - offset % 4);
    std::memcpy(payload.get_data_ptr(), &value, length);
    return length;
}

} // namespace twoworlds
