#include "cpu/a9/memory/l1_caches.h"

namespace twoworlds::a9 {

L1Caches::L1Caches(unsigned core, const Config& config, L2Cache& l2)
    : data(config.l1.data_size, config.l1.data_ways),
      instructions(config.l1.instruction_size, config.l1.instruction_ways),
      shortcuts(data.slots(), config.tlb.micro), core_(core), timing_(config.l1),
      timed_(config.timed), l2_(l2) {}

unsigned L1Caches::find_ready(uint32_t address, bool secure, bool write) {
    const unsigned slot = data.find(address, secure);
    if (slot == CacheTags::kNoSlot ||
        (write && data.state(slot).ownership != Ownership::Modified)) {
        return CacheTags::kNoSlot;
    }
    if (std::exchange(guesses_[address / kLineBytes % guesses_.size()], slot) != slot) {
        check_hit(address, secure, write ? Purpose::Write : Purpose::Read);
    }
    return slot;
}

void L1Caches::forget_guesses() {
    shortcuts.close_all();
    guesses_.fill(0);
    guesses_[data.address(0) / kLineBytes % guesses_.size()] = data.slots() - 1;
}

void L1Caches::check_hit(uint32_t address, bool secure, Purpose purpose) {
    if (!secure) {
        l2_.bus().check_hit({core_, "L1 data cache", purpose, address});
    }
}

L1Caches::Held L1Caches::acquire(const Request& request) {
    const bool secure = request.attributes.secure;
    const Reply from_neighbour{request.cycle + (timed_ ? timing_.snoop : 0), &neighbour_};
    LineCache<DataState>::Line line;
    Held held{data.find(request.address, secure), {request.cycle}};
    if (held.slot != CacheTags::kNoSlot) {
        check_hit(request.address, secure, request.purpose);
    }
    if (held.slot == CacheTags::kNoSlot) {
        ++data_counts.misses;
        const bool snooped = snoop(request, line);
        if (snooped) {
            ++coherent_hits;
            check_hit(request.address, secure, request.purpose);
            held.reply = from_neighbour;
        } else {
            coherent_misses += coherent(request.attributes) ? 1 : 0;
            const Purpose purpose = request.writes() ? Purpose::Allocation : request.purpose;
            held.reply = l2_.read(request.with(purpose, request.address & ~(kLineBytes - 1)),
                                  line.data(), kLineBytes);
            if (held.reply.failed()) {
                return held;
            }
        }
        held.slot = data.victim(data.set_of(request.address), CacheTags::Replacement::Random);
        if (data.valid(held.slot) && data.state(held.slot).ownership == Ownership::Modified) {
            write_back(request, held.slot);
        }
        data.place(held.slot, data.tag_of(request.address, secure));
        data.line(held.slot) = line;
        data.state(held.slot) = {snooped ? Ownership::Shared : Ownership::Exclusive,
                                 request.attributes};
    } else if (request.writes() && data.state(held.slot).ownership == Ownership::Shared &&
               snoop(request, line)) {
        held.reply = from_neighbour;
    }
    shortcuts.close_slot(held.slot);
    if (request.writes()) {
        data.state(held.slot).ownership = Ownership::Modified;
        take_reservation_from_other(request);
    }
    guesses_[request.address / kLineBytes % guesses_.size()] = held.slot;
    return held;
}

// A writer takes the other core's line away; a reader shares it, once it is clean.
bool L1Caches::snoop(const Request& request, LineCache<DataState>::Line& line) {
    const unsigned slot = coherent(request.attributes)
                              ? other->data.find(request.address, request.attributes.secure)
                              : CacheTags::kNoSlot;
    if (slot == CacheTags::kNoSlot) {
        return false;
    }
    line = other->data.line(slot);
    other->shortcuts.close_slot(slot);
    if (request.writes()) {
        other->data.invalidate(slot);
        return true;
    }
    if (other->data.state(slot).ownership == Ownership::Modified) {
        other->write_back(request, slot);
    }
    other->data.state(slot).ownership = Ownership::Shared;
    return true;
}

void L1Caches::take_reservation_from_other(const Request& request) {
    if (other->reserved(request.address, request.attributes.secure)) {
        other->clear_reservation();
    }
}

Reply L1Caches::write_back(const Request& cause, unsigned slot) {
    Request request = cause.with(Purpose::WriteBack, data.address(slot));
    request.attributes = data.state(slot).attributes;
    data.state(slot).ownership = Ownership::Exclusive;
    ++evictions;
    const Reply reply = l2_.write(request, data.line(slot).data(), kLineBytes);
    if (reply.failed()) {
        eviction_error = reply.error;
    }
    return reply;
}

Reply L1Caches::bypass(const Request& request, uint8_t* bytes, unsigned size) {
    if (!request.writes()) {
        return l2_.read(request, bytes, size);
    }
    take_reservation_from_other(request);
    return l2_.write(request, bytes, size);
}

const uint8_t* L1Caches::peek(uint32_t address, const Attributes& attributes) {
    if (caches(attributes)) {
        for (L1Caches* holder : {this, coherent(attributes) ? other : this}) {
            const unsigned slot = holder->data.find(address, attributes.secure);
            if (slot != CacheTags::kNoSlot) {
                return holder->data.at(slot, address);
            }
        }
    }
    return l2_.peek(address, attributes);
}

void L1Caches::invalidate_data() {
    data.invalidate();
    shortcuts.close_all();
}

// The Non-secure world cannot touch Secure lines.
Reply L1Caches::maintain(const Request& request, unsigned slot, Maintenance operation) {
    Reply reply{request.cycle};
    if (slot == CacheTags::kNoSlot || !data.valid(slot) ||
        (data.secure(slot) && !request.attributes.secure)) {
        return reply;
    }
    shortcuts.close_slot(slot);
    if (cleans(operation) && data.state(slot).ownership == Ownership::Modified) {
        reply = write_back(request, slot);
    }
    if (invalidates(operation)) {
        data.invalidate(slot);
    }
    return reply;
}

Reply L1Caches::maintain_address(const Request& request, Maintenance operation) {
    const bool secure = request.attributes.secure;
    const Reply own = maintain(request, data.find(request.address, secure), operation);
    if (!request.attributes.shared || !broadcasts()) {
        return own;
    }
    const Reply theirs =
        other->maintain(request, other->data.find(request.address, secure), operation);
    return theirs.done > own.done ? theirs : own;
}

} // namespace twoworlds::a9
