#include <cstring>

#include "cpu/m33/core.h"

namespace twoworlds::m33 {

namespace {

constexpr uint16_t kHalfOfSg = 0xE97F;

const char* name_of(Access access) {
    constexpr std::array<const char*, 3> names{"read", "write", "fetch"};
    return names[static_cast<unsigned>(access)];
}

Sideband sideband_for(Mode mode, unsigned master) {
    Sideband sideband;
    sideband.secure = mode.secure;
    sideband.privileged = mode.privileged;
    sideband.master = master;
    sideband.timed = true;
    return sideband;
}

} // namespace

// What the engine translates. Whether it may be run is asked when it runs.
uint16_t Core::read_code(uint32_t address) {
    uint16_t halfword = 0;
    matrix_.backdoor(tlm::TLM_READ_COMMAND, address, reinterpret_cast<uint8_t*>(&halfword), 2,
                     Backdoor::AsMapped);
    return halfword;
}

// The fetch of an instruction that no open window vouches for.
void Core::check_fetch(const Instruction& instruction) {
    uint32_t bytes = 0;
    for (unsigned offset = 0; offset < instruction.size; offset += 2) {
        uint16_t halfword = 0;
        const Fetch outcome = fetch_halfword(instruction.pc + offset, halfword);
        if (outcome == Fetch::Faulted) {
            retry();
        }
        if (outcome == Fetch::Zeroed && offset == 0) {
            execute_zeros(instruction);
        }
        if (outcome == Fetch::Callable && halfword != kHalfOfSg) {
            deny_entry(instruction.pc);
            retry();
        }
        bytes |= uint32_t{outcome == Fetch::Zeroed ? read_code(instruction.pc + 2) : halfword}
                 << (8 * offset);
        if ((bytes & 0xFFFF) != (instruction.bytes & 0xFFFF)) {
            break;
        }
    }
    if (bytes != instruction.bytes) {
        code_changed_ = true;
        retry();
    }
}

// A filter that reads as zero feeds the core MOVS r0, r0, whatever the memory holds.
void Core::execute_zeros(const Instruction& hidden) {
    const Instruction zeros = decoder_.decode(hidden.pc, 0, 2, hidden.it_state);
    issue(zeros);
    engine_set_apsr(engine_, (cpu_.r[0] & bit(31)) | bit_if(cpu_.r[0] == 0, 30), bit(31) | bit(30));
    fed_zeros_ = true;
    leave_after(zeros);
}

void Core::deny_entry(uint32_t address) {
    const Attribution attribution = state_.sau.attribute(idau_, address, state_.secure, true);
    host_.log.add(event("denied", "fetch", address, attribution.refusal));
    secure_fault(state_.secure ? sfsr::INVTRAN : sfsr::INVEP);
}

Core::Fetch Core::fetch_halfword(uint32_t address, uint16_t& halfword) {
    if (const Window& known = table_->slot(Access::Fetch, address); known.covers(address)) {
        code_window_ = &known;
        std::memcpy(&halfword, known.at(address), 2);
        return Fetch::Done;
    }
    Attribution attribution = state_.sau.attribute(idau_, address, state_.secure, true);
    const bool secure = attribution.security != Security::NonSecure;
    const bool gateway = !state_.secure && attribution.security == Security::Callable;
    if (secure != state_.secure && !gateway) {
        deny_entry(address);
        return Fetch::Faulted;
    }
    const Mode mode = mode_of(secure, state_.privileged(secure));
    const Permission permission =
        state_.bank(secure).mpu.permit(address, mode.privileged, mode.urgent, attribution.range);
    if (!permission.execute) {
        host_.log.add(event("denied", "fetch", address, permission.refusal));
        state_.bank(secure).cfsr |= bit(cfsr::IACCVIOL);
        raise({MemManage, secure});
        return Fetch::Faulted;
    }
    // A gateway's window is the Secure world's, so it may be open already.
    const Window& open = windows_.table(mode).slot(Access::Fetch, address);
    if (const Window* window =
            open.covers(address) ? &open : open_window(Access::Fetch, address, mode, attribution)) {
        code_window_ = gateway ? code_window_ : window;
        std::memcpy(&halfword, window->at(address), 2);
        return gateway ? Fetch::Callable : Fetch::Done;
    }
    uint32_t value = 0;
    const Reply reply = transport(Access::Fetch, address, value, 2, mode, pipeline_.now());
    if (reply == Reply::Error) {
        state_.secure_bank.cfsr |= bit(cfsr::IBUSERR);
        raise({BusFault, true});
        return Fetch::Faulted;
    }
    // A device might answer differently each time, so take what the engine would see.
    halfword = reply == Reply::Refused ? 0 : read_code(address);
    if (gateway) {
        return Fetch::Callable;
    }
    return reply == Reply::Refused ? Fetch::Zeroed : Fetch::Done;
}

// An access by the current instruction, which is abandoned if it fails.
uint32_t Core::access_or_fault(Access access, uint32_t address, uint32_t value, unsigned size) {
    sprinter_.note_irregular_transfer();
    Mode mode = mode_;
    mode.privileged = mode.privileged && !current_->unprivileged;
    const bool trapped = current_->aligned_only || is_device(address) ||
                         has_bit(state_.bank().ccr, ccr::UNALIGN_TRP);
    if ((address & (size - 1)) != 0 && trapped) {
        usage_fault(cfsr::UNALIGNED, state_.secure);
        retry();
    }
    // Across a word boundary there are two transfers.
    const unsigned first = std::min(size, 4 - address % 4);
    uint32_t rest = first < size ? value >> (8 * first) : 0;
    uint32_t failed_at = address;
    Failure failure = this->access(access, address, value, first, mode);
    if (failure == Failure::None && first < size) {
        failed_at = address + first;
        failure = this->access(access, failed_at, rest, size - first, mode);
        value |= rest << (8 * first);
    }
    if (failure == Failure::None) {
        return value;
    }
    const Exception fault = record(failure, Purpose::Data, failed_at, state_.secure);
    if (failure == Failure::Bus && mode.urgent && has_bit(state_.secure_bank.ccr, ccr::BFHFNMIGN)) {
        return 0;
    }
    raise(fault);
    retry();
}

// An access that lies within one word.
Core::Failure Core::access(Access access, uint32_t address, uint32_t& value, unsigned size,
                           Mode mode) {
    const Window* window = &windows_.table(mode).slot(access, address);
    if (window->covers(address)) {
        move(*window, access, address, value, size);
        return Failure::None;
    }
    if (kPrivatePeripherals.contains(address)) {
        return access_private(access, address, value, size, mode) ? Failure::None : Failure::Bus;
    }

    Attribution attribution = state_.sau.attribute(idau_, address, mode.secure, false);
    const bool secure = attribution.security != Security::NonSecure;
    if (secure && !mode.secure) {
        host_.log.add(event("denied", name_of(access), address, attribution.refusal));
        return Failure::Attribution;
    }
    const Permission permission =
        state_.bank(mode.secure)
            .mpu.permit(address, mode.privileged, mode.urgent, attribution.range);
    if (!(access == Access::Write ? permission.write : permission.read)) {
        host_.log.add(event("denied", name_of(access), address, permission.refusal));
        return Failure::Protection;
    }
    window = open_window(access, address, mode, attribution);
    if (window != nullptr) {
        move(*window, access, address, value, size);
        return Failure::None;
    }

    Tick time = pipeline_.next_beat();
    if (Path* path = matrix_.route(id_, address).path) {
        time = pipeline_.transfer(*path, address, secure, access == Access::Write);
    } else {
        pipeline_.internal_transfer();
    }
    value = access == Access::Write ? value : 0;
    const Reply reply = transport(access, address, value, size, {secure, mode.privileged}, time);
    return reply == Reply::Error ? Failure::Bus : Failure::None;
}

const Window* Core::open_window(Access access, uint32_t address, Mode mode,
                                const Attribution& attribution) {
    const bool secure = attribution.security != Security::NonSecure;
    const auto command = access == Access::Write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND;
    Transaction request(command, address, nullptr, 0, sideband_for({secure, mode.privileged}, id_));
    tlm::tlm_dmi dmi;
    if (!socket_->get_direct_mem_ptr(request.payload, dmi) ||
        !(access == Access::Write ? dmi.is_write_allowed() : dmi.is_read_allowed())) {
        return nullptr;
    }
    const auto first = std::max<uint32_t>(attribution.range.first, dmi.get_start_address());
    const auto last = std::min<uint32_t>(attribution.range.last, dmi.get_end_address());
    const Window window{first, last - first - 2,
                        dmi.get_dmi_ptr() + (first - dmi.get_start_address()),
                        matrix_.route(id_, address).path, secure};
    return &windows_.open(mode, access, address, window);
}

Core::Reply Core::transport(Access access, uint32_t address, uint32_t& value, unsigned size,
                            Mode mode, Tick time) {
    const auto command = access == Access::Write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND;
    Transaction transaction(command, address, &value, size, sideband_for(mode, id_));
    transaction.sideband.pc = pc();
    transaction.sideband.from_secure_code = state_.secure;
    sc_core::sc_time delay;
    pipeline_.prefetch_until(time);
    runner_.in_kernel(time, [&] { socket_->b_transport(transaction.payload, delay); });
    pipeline_.wait(std::max(time, kernel_time()) - time + delay.value());
    attention_ = 0;

    const Sideband& reply = transaction.sideband;
    if (reply.refusal) {
        Event denied = event("denied", name_of(access), address, reply.refusal);
        denied.silent = transaction.payload.is_response_ok();
        host_.log.add(std::move(denied));
    } else if (reply.unmodelled != nullptr) {
        host_.log.add_once_per_address(
            event("unmodelled", name_of(access), address, {reply.unmodelled}));
    } else if (transaction.payload.get_response_status() == tlm::TLM_ADDRESS_ERROR_RESPONSE) {
        host_.log.add_once_per_address(event("unmapped", name_of(access), address, {"bus"}));
    }
    if (!transaction.payload.is_response_ok()) {
        return Reply::Error;
    }
    return reply.refusal ? Reply::Refused : Reply::Done;
}

// A byte as the running world would see it, without time or side effects.
std::optional<uint8_t> Core::peek(uint32_t address) {
    const bool secure =
        state_.sau.attribute(idau_, address, state_.secure, false).security != Security::NonSecure;
    uint8_t byte = 0;
    Transaction transaction(tlm::TLM_READ_COMMAND, address, &byte, 1, sideband_for({secure}, id_));
    if ((secure && !state_.secure) || socket_->transport_dbg(transaction.payload) == 0) {
        return std::nullopt;
    }
    return byte;
}

} // namespace twoworlds::m33
