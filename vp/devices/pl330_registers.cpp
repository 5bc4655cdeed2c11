#include "devices/pl330_registers.h"

namespace twoworlds::pl330 {

namespace {

uint32_t status_of(const Thread& thread) {
    const bool waits =
        thread.status == Status::WaitingForEvent || thread.status == Status::WaitingForPeripheral;
    return static_cast<uint32_t>(thread.status) | (waits ? thread.wakeup << 4 : 0);
}

uint32_t channel_status_of(const Thread& channel) {
    return status_of(channel) | bit_if(channel.request.burst, 14) |
           bit_if(channel.peripheral_led, 15) | bit_if(!channel.secure, 21);
}

} // namespace

View::View(const sc_core::sc_module_name& name, bool secure, State& state,
           sc_core::sc_event& written)
    : Peripheral(name), secure_(secure), state_(state), written_(written) {
    identify(0x30, 0x24, 0x13, 0);
    declare_manager();
    declare_events();
    for (unsigned id = 0; id < kChannels; ++id) {
        declare_channel(state.threads[id]);
    }
    declare_debug_interface();
    declare("FSRC", 0x034, nullptr, [this] {
        uint32_t faulting = 0;
        for (unsigned id = 0; id < kChannels; ++id) {
            faulting |= bit_if(state_.threads[id].fault != 0 && sees(state_.threads[id]), id);
        }
        return faulting;
    });
}

Peripheral::Denial View::deny(uint32_t offset, bool /*write*/) const {
    if (secure_ && !requester().secure) {
        return {Ruling::fixed("DMA", kOnlySecure), tlm::TLM_GENERIC_ERROR_RESPONSE};
    }
    const auto entry = owners_.find(offset);
    const Thread* owner = entry != owners_.end() ? entry->second : &state_.manager();
    if (owner == nullptr || sees(*owner)) {
        return {};
    }
    if (owner->id != kChannels) {
        return {{"DMA", "CSR.CNS", 0, "channel {} is Secure", owner->id}};
    }
    return {{"DMA", "TZ_DMA_NS", 0,
             "it was clear at the engine's last reset, so the manager is Secure", 0,
             &state_.security.manager_writer}};
}

void View::declare(const std::string& name, uint32_t offset, const Thread* owner, Read read,
                   const Write& write) {
    Register& reg = declared_.emplace_back(this, name, offset, 0, write ? ~0U : kReadOnly);
    reg.read = std::move(read);
    reg.write = [this, write](uint32_t value) {
        write(value);
        written_.notify(sc_core::SC_ZERO_TIME);
    };
    owners_[offset] = owner;
}

void View::declare_manager() {
    const Thread* manager = &state_.manager();
    const Security* security = &state_.security;
    declare("DSR", 0x000, manager,
            [=] { return status_of(*manager) | bit_if(!manager->secure, 9); });
    declare("DPC", 0x004, manager, [=] { return manager->pc; });
    declare("FSRD", 0x030, manager, [=] { return bit_if(manager->fault != 0, 0); });
    declare("FTRD", 0x038, manager, [=] { return manager->fault; });
    declare("CR0", 0xE00, manager, [=] { return 0x001E'3071 | bit_if(security->manager_ns, 2); });
    declare("CR1", 0xE04, manager, [] { return 0x74; });
    declare("CR2", 0xE08, manager, nullptr);
    declare("CR3", 0xE0C, manager, [=] { return security->irq_ns; });
    declare("CR4", 0xE10, manager, [=] { return security->periph_ns; });
    declare("CRD", 0xE14, manager, [] { return 0x07FF'7F73; });
    declare("WD", 0xE80, manager, nullptr);
}

void View::declare_events() {
    declare(
        "INTEN", 0x020, nullptr, [this] { return state_.inten & visible_events(); },
        [this](uint32_t bits) { state_.inten = merge(state_.inten, bits, visible_events()); });
    declare("INT_EVENT_RIS", 0x024, nullptr, [this] { return state_.raised & visible_events(); });
    declare("INTMIS", 0x028, nullptr,
            [this] { return state_.raised & state_.inten & visible_events(); });
    declare("INTCLR", 0x02C, nullptr, nullptr,
            [this](uint32_t bits) { state_.raised &= ~(bits & state_.inten & visible_events()); });
}

void View::declare_channel(const Thread& channel) {
    const unsigned id = channel.id;
    const std::string n = std::to_string(id);
    declare("FTR" + n, 0x040 + 4 * id, &channel, [&] { return channel.fault; });
    declare("CSR" + n, 0x100 + 8 * id, &channel, [&] { return channel_status_of(channel); });
    declare("CPC" + n, 0x104 + 8 * id, &channel, [&] { return channel.pc; });
    declare("SAR" + n, 0x400 + 32 * id, &channel, [&] { return channel.sar; });
    declare("DAR" + n, 0x404 + 32 * id, &channel, [&] { return channel.dar; });
    declare("CCR" + n, 0x408 + 32 * id, &channel, [&] { return channel.ccr; });
    declare("LC0_" + n, 0x40C + 32 * id, &channel, [&] { return channel.loops[0]; });
    declare("LC1_" + n, 0x410 + 32 * id, &channel, [&] { return channel.loops[1]; });
}

void View::declare_debug_interface() {
    const Thread* manager = &state_.manager();
    declare("DBGSTATUS", 0xD00, manager,
            [this] { return bit_if(state_.debug_command.has_value(), 0); });
    declare("DBGCMD", 0xD04, manager, nullptr, [this](uint32_t command) {
        if (has_bit(lanes(), 0) && field(command, 1, 0) == 0 && !state_.debug_command) {
            const auto [low, high] = state_.dbginst;
            state_.debug_command = {
                has_bit(low, 0) ? field(low, 10, 8) : kChannels,
                {static_cast<uint8_t>(low >> 16), static_cast<uint8_t>(low >> 24), high}};
        }
    });
    for (const unsigned n : {0, 1}) {
        declare("DBGINST" + std::to_string(n), 0xD08 + 4 * n, manager, nullptr,
                [this, n](uint32_t bytes) {
                    state_.dbginst[n] = merge(state_.dbginst[n], bytes, lanes());
                });
    }
}

} // namespace twoworlds::pl330
