#include "cpu/cortex_a/bus_interface.h"

#include <cstring>

#include "bus/inquiry.h"

namespace twoworlds::cortex_a {

namespace {

const char* name_of_purpose(Purpose purpose) {
    constexpr std::array kNames{"read", "write", "write", "fetch", "table walk", "write-back"};
    return kNames[static_cast<size_t>(purpose)];
}

} // namespace

BusInterface::BusInterface(const sc_core::sc_module_name& name, unsigned cores, Matrix& matrix,
                           const Clock& clock, const AddressView& view, Host& host, bool timed,
                           Witness witness)
    : sc_module(name), matrix_(matrix), clock_(clock), view_(view), host_(host), timed_(timed),
      witness_(std::move(witness)), sockets_("socket", cores) {
    for (auto& socket : sockets_) {
        matrix_.add_master(socket, clock_);
    }
    sockets_[0].register_invalidate_direct_mem_ptr(this, &BusInterface::invalidate_direct_mem_ptr);
}

BusInterface::Page BusInterface::discover(uint32_t key) {
    Page found;
    found.key = key;
    const auto destination = view_.resolve(key & ~1U);
    if (!destination) {
        return found;
    }
    found.mapped = true;
    found.base = destination->address;
    found.behind_l2 = destination->behind_l2;
    found.takes_bursts = destination->takes_bursts;

    Sideband sideband;
    sideband.secure = has_bit(key, 0);
    Transaction question(tlm::TLM_READ_COMMAND, found.base, nullptr, 0, sideband);
    tlm::tlm_dmi dmi;
    if (sockets_[0]->get_direct_mem_ptr(question.payload, dmi) && dmi.is_read_allowed() &&
        dmi.get_start_address() <= found.base &&
        dmi.get_end_address() >= uint64_t{found.base} + kPageBytes - 1) {
        found.bytes = dmi.get_dmi_ptr() + (found.base - dmi.get_start_address());
        found.writable = dmi.is_write_allowed();
        for (unsigned core = 0; core < sockets_.size(); ++core) {
            found.paths[core] = matrix_.route(core, found.base).path;
        }
    }
    return found;
}

const uint8_t* BusInterface::direct(uint32_t address, bool secure) {
    const Page& known = page(address, secure);
    return known.bytes != nullptr ? known.bytes + address % kPageBytes : nullptr;
}

Reply BusInterface::transfer(const Request& request, uint8_t* data, unsigned size) {
    const Page known = page(request.address, request.attributes.secure);
    const uint32_t offset = request.address % kPageBytes;
    const uint32_t address = known.base + offset;
    Path* path = known.paths[request.core];
    if (path == nullptr && known.mapped) {
        path = matrix_.route(request.core, address).path;
    }
    Reply reply{request.cycle};
    if (path == nullptr) {
        report(request, "unmapped", {});
        reply.error = BusError::Decode;
        return reply;
    }

    Tick happens = request.reached;
    if (timed_ && request.timed) {
        const Tick asked = clock_.time_of(request.cycle);
        const Path::Transfer timing = path->post(asked, address, (offset % 4 + size + 3) / 4);
        reply.done = std::max(request.cycle, clock_.cycles_at(timing.done + clock_.period() - 1));
        reply.source = &path->slave();
        if (timing.culprit != request.core) {
            reply.contention = (timing.granted - asked) / clock_.period();
            reply.culprit = timing.culprit;
        }
        // A core that waits for a device lets the others go on meanwhile.
        const MemoryType type = request.attributes.type;
        if (type == MemoryType::StronglyOrdered ||
            (type == MemoryType::Device && !request.writes())) {
            happens = timing.served;
        }
    }

    if (known.bytes != nullptr && !request.writes()) {
        std::memcpy(data, known.bytes + offset, size);
    } else if (known.writable && request.writes()) {
        std::memcpy(known.bytes + offset, data, size);
    } else if (size > 4 && !known.takes_bursts) {
        reply.error = BusError::Slave;
    } else {
        Tick extra = 0;
        const auto send = [&] { extra = transact(request, address, data, size, reply); };
        if (request.runner != nullptr) {
            request.runner->in_kernel(happens, send);
        } else {
            send();
        }
        reply.done += timed_ ? extra / clock_.period() : 0;
    }
    return reply;
}

// A word at a time. Returns the delay that the target asks for.
Tick BusInterface::transact(const Request& request, uint32_t address, uint8_t* data, unsigned size,
                            Reply& reply) {
    Sideband sideband;
    sideband.secure = request.attributes.secure;
    sideband.privileged = request.privileged;
    sideband.master = request.core;
    sideband.timed = true;
    sideband.pc = request.pc;
    sideband.from_secure_code = request.from_secure_code;
    sc_core::sc_time delay;
    bool refused = false; // which is told once
    for (unsigned done = 0; done < size && !reply.failed();) {
        const unsigned length = std::min(size - done, 4 - (address + done) % 4);
        Transaction word(request.writes() ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND,
                         address + done, data + done, length, sideband);
        sockets_[request.core]->b_transport(word.payload, delay);
        const Refusal& refusal = word.sideband.refusal;
        const bool undecoded =
            word.payload.get_response_status() == tlm::TLM_ADDRESS_ERROR_RESPONSE;
        if (word.payload.is_response_error()) {
            reply.error = refusal || undecoded ? BusError::Decode : BusError::Slave;
        }
        if (refusal) {
            if (!std::exchange(refused, true)) {
                report(request, "denied", refusal, !reply.failed());
            }
        } else if (undecoded) {
            report(request, "unmapped", {});
        } else if (word.sideband.unmodelled != nullptr) {
            report(request, "unmodelled", {word.sideband.unmodelled});
        }
        done += length;
    }
    return delay.value();
}

void BusInterface::report(const Request& request, const char* kind, const Refusal& refusal,
                          bool silent) {
    Event event = witness_(request.core);
    event.kind = kind;
    event.access = name_of_purpose(request.purpose);
    event.address = request.address;
    event.silent = silent;
    event.cite(refusal);
    if (event.kind == "unmodelled") {
        host_.log.add_once_per_address(std::move(event));
    } else {
        host_.log.add(std::move(event));
    }
}

void BusInterface::warn_if_refused(const Hit& hit) {
    const uint32_t offset = hit.address % kPageBytes;
    const uint32_t key = (hit.address - offset) | (hit.purpose == Purpose::Fetch ? 1 : 0);
    const Page known = page(hit.address, false);
    if (!known.mapped || warned_.count(key) != 0) {
        return;
    }
    Inquiry inquiry;
    matrix_.inquire(inquiry, known.base + offset, hit.core, false);
    const Inquiry::Step* refusal = inquiry.first_refusal();
    if (refusal == nullptr) {
        return;
    }
    warned_.insert(key);
    Event event = witness_(hit.core);
    event.kind = "stale";
    event.access = name_of_purpose(hit.purpose);
    event.address = hit.address;
    event.subject = hit.cache;
    event.cite(refusal->ruling);
    if (hit.pc) {
        event.pc = *hit.pc;
        event.physical_pc = hit.address;
    }
    host_.log.add(std::move(event));
}

void BusInterface::inquire(unsigned core, Inquiry& inquiry) {
    const uint32_t offset = inquiry.address % kPageBytes;
    const uint32_t first = inquiry.address - offset;
    const auto destination = view_.resolve(first);
    inquiry.holds(inquiry.address, ~0U);
    if (destination) {
        matrix_.inquire(inquiry, destination->address + offset, core, inquiry.secure);
    }
    // The answer holds only as far as the view runs on unbroken.
    for (uint64_t step = kPageBytes; step - offset <= inquiry.further; step += kPageBytes) {
        const auto next = view_.resolve(first + step);
        if (next.has_value() != destination.has_value() ||
            (next && destination && next->address != destination->address + step)) {
            inquiry.holds(offset, step - 1);
        }
    }
}

bool BusInterface::backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data,
                            size_t length) {
    for (size_t done = 0; done < length;) {
        const uint32_t offset = (address + done) % kPageBytes;
        const size_t part = std::min<size_t>(length - done, kPageBytes - offset);
        const auto destination = view_.resolve(address + done - offset);
        if (!destination || !matrix_.backdoor(command, destination->address + offset, data + done,
                                              part, Backdoor::Loader)) {
            return false;
        }
        done += part;
    }
    return true;
}

} // namespace twoworlds::cortex_a
