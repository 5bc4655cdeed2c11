#include "cpu/a9/memory/l2_cache.h"

#include <cstring>

namespace twoworlds::a9 {

namespace {

constexpr unsigned kNoSlot = CacheTags::kNoSlot;

uint32_t line_of(uint32_t address) { return address & ~(kLineBytes - 1); }

} // namespace

L2Cache::L2Cache(const Config& config, BusInterface& bus)
    : lines(config.l2.size, config.l2.ways), timing_(config.l2), timed_(config.timed), bus_(bus) {}

void L2Cache::reset() {
    lines.invalidate();
    sweep_ = {};
}

// Shared memory that is not cacheable is looked up too, unless the controller is told not to.
bool L2Cache::looks_up(uint32_t address, const Attributes& attributes) {
    return settings.enabled && attributes.type == MemoryType::Normal &&
           (attributes.outer != Caching::None || (attributes.shared && !settings.ignore_shared)) &&
           bus_.behind_l2(address, attributes.secure);
}

void L2Cache::check_hit(const Request& request) {
    if (!request.attributes.secure && request.purpose != Purpose::WriteBack) {
        bus_.check_hit({request.core, "L2 cache", request.purpose, request.address});
    }
}

// Waits for the port that the cores share.
Reply L2Cache::enter(const Request& request, unsigned size) {
    work_until(request.cycle);
    Reply entry{request.cycle, &self_};
    if (timed_ && request.timed) {
        entry.done = std::max(request.cycle, free_at_);
        if (std::exchange(owner_, request.core) != request.core) {
            entry.contention = entry.done - request.cycle;
            entry.culprit = 1 - request.core;
        }
        free_at_ = entry.done + (timing_.line * size + kLineBytes - 1) / kLineBytes;
    }
    return entry;
}

Reply L2Cache::pass_on(const Request& request, uint8_t* data, unsigned size, const Reply& entry) {
    const bool crosses =
        timed_ && request.timed && bus_.behind_l2(request.address, request.attributes.secure);
    Reply reply = bus_.transfer(
        request.after(entry.done - request.cycle + (crosses ? timing_.miss : 0)), data, size);
    if (entry.contention > reply.contention) {
        reply.contention = entry.contention;
        reply.culprit = entry.culprit;
    }
    if (request.writes()) {
        idle_at_ = std::max(idle_at_, reply.done);
    }
    return reply;
}

Reply L2Cache::read(const Request& request, uint8_t* data, unsigned size) {
    if (!looks_up(request.address, request.attributes)) {
        ++uncached[request.core];
        return pass_on(request, data, size, {request.cycle});
    }
    const bool fetch = request.purpose == Purpose::Fetch;
    ++counts[request.core][fetch ? FETCH : READ];
    Reply reply = enter(request, size);
    const unsigned slot = lines.find(request.address, request.attributes.secure);
    const Request looked_up = request.after(reply.done - request.cycle + settings.tag_read);
    const bool allocates = request.attributes.outer != Caching::None && !settings.no_fills;
    if (slot != kNoSlot) {
        ++counts[request.core][fetch ? FETCH_HIT : READ_HIT];
        check_hit(request);
        std::memcpy(data, lines.at(slot, request.address), size);
        if (timed_) {
            reply.done = std::max(looked_up.cycle + settings.data_read + timing_.hit,
                                  lines.state(slot).ready);
        }
    } else if (allocates) {
        LineCache<State>::Line line{};
        fill(looked_up, line, reply);
        std::memcpy(data, &line[request.address % kLineBytes], size);
    } else {
        reply.done = looked_up.cycle;
        reply = pass_on(looked_up, data, size, reply);
    }
    if (allocates && settings.prefetch[fetch ? 1 : 0]) {
        prefetch_after(looked_up);
    }
    return reply;
}

// Reads a line, and keeps it if it came and a way is allowed.
unsigned L2Cache::fill(const Request& request, LineCache<State>::Line& line, Reply& reply) {
    const Purpose purpose =
        request.purpose == Purpose::Write ? Purpose::Allocation : request.purpose;
    reply.done = request.cycle;
    reply =
        pass_on(request.with(purpose, line_of(request.address)), line.data(), kLineBytes, reply);
    if (reply.failed()) {
        signal(request, reply);
        return kNoSlot;
    }
    reply.done += timed_ ? timing_.hit : 0;
    const unsigned slot = allocate(request);
    if (slot != kNoSlot) {
        lines.line(slot) = line;
        lines.state(slot).ready = reply.done;
    }
    return slot;
}

void L2Cache::prefetch_after(const Request& request) {
    const uint32_t next = line_of(request.address) + kLineBytes * (1 + settings.prefetch_offset);
    const bool secure = request.attributes.secure;
    if ((next ^ request.address) < 4096 && lines.find(next, secure) == kNoSlot &&
        bus_.direct(next, secure) != nullptr) {
        LineCache<State>::Line line;
        Reply unawaited;
        fill(request.with(request.purpose, next), line, unawaited);
    }
}

unsigned L2Cache::allocate(const Request& request) {
    const unsigned set = lines.set_of(request.address);
    const uint32_t tag = lines.tag_of(request.address, request.attributes.secure);
    uint32_t locked = settings.locked_ways[request.core][request.purpose == Purpose::Fetch ? 1 : 0];
    locked |= sweep_.ways;
    for (unsigned way = 0; any_line_locked_ && way < lines.ways(); ++way) {
        const unsigned slot = set * lines.ways() + way;
        locked |= bit_if(lines.valid(slot) && lines.state(slot).locked, way);
    }
    using Replacement = CacheTags::Replacement;
    const unsigned slot =
        lines.victim(set, settings.round_robin ? Replacement::Oldest : Replacement::Random, locked);
    if (slot == kNoSlot) {
        return kNoSlot;
    }
    if (lines.valid(slot) && lines.state(slot).dirty) {
        free_at_ = std::max(free_at_, write_back(request, slot));
    }
    lines.place(slot, tag);
    lines.state(slot) = {0, false, settings.lock_new_lines};
    any_line_locked_ = any_line_locked_ || settings.lock_new_lines;
    return slot;
}

// Returns when the line found room in the eviction buffer.
uint64_t L2Cache::write_back(const Request& cause, unsigned slot) {
    uint64_t& buffer = *std::min_element(evictions_.begin(), evictions_.end());
    Request request = cause.with(Purpose::WriteBack, lines.address(slot));
    request.attributes = {MemoryType::Normal, Caching::None, Caching::None, false,
                          lines.secure(slot)};
    request.cycle = std::max(cause.cycle, buffer);
    request.timed = true;
    lines.state(slot).dirty = false;
    ++counts[cause.core][EVICTION];
    const Reply reply = bus_.transfer(request, lines.line(slot).data(), kLineBytes);
    signal(request, reply);
    buffer = reply.done;
    idle_at_ = std::max(idle_at_, reply.done);
    return request.cycle;
}

void L2Cache::signal(const Request& request, const Reply& reply) {
    if (reply.failed() && request.runner != nullptr) {
        request.runner->in_kernel(request.reached, [&] { on_error(reply.error); });
    } else if (reply.failed()) {
        on_error(reply.error);
    }
}

Reply L2Cache::write(const Request& request, uint8_t* data, unsigned size) {
    if (!looks_up(request.address, request.attributes)) {
        ++uncached[request.core];
        return pass_on(request, data, size, {request.cycle});
    }
    ++counts[request.core][WRITE];
    const Caching outer = request.attributes.outer;
    const bool allocates = outer != Caching::None && !settings.no_fills &&
                           !settings.never_allocate_writes &&
                           (outer == Caching::WriteAllocate || settings.always_allocate_writes);
    Reply reply = enter(request, size);
    const Reply entry = reply;
    unsigned slot = lines.find(request.address, request.attributes.secure);
    if (slot != kNoSlot) {
        ++counts[request.core][WRITE_HIT];
        check_hit(request);
    } else if (allocates && size == kLineBytes) {
        slot = allocate(request);
    } else if (allocates) {
        LineCache<State>::Line line;
        slot = fill(request.after(entry.done - request.cycle), line, reply);
        if (reply.failed()) {
            return reply;
        }
    }
    if (slot != kNoSlot) {
        std::memcpy(lines.at(slot, request.address), data, size);
        if (outer != Caching::None && outer != Caching::WriteThrough && !settings.write_through) {
            lines.state(slot).dirty = true;
            reply.done = std::max(reply.done, entry.done + (timed_ ? timing_.hit : 0));
            return reply;
        }
    }
    return pass_on(request, data, size, entry);
}

const uint8_t* L2Cache::peek(uint32_t address, const Attributes& attributes) {
    const unsigned slot =
        looks_up(address, attributes) ? lines.find(address, attributes.secure) : kNoSlot;
    return slot != kNoSlot ? lines.at(slot, address) : bus_.direct(address, attributes.secure);
}

uint64_t L2Cache::maintain_address(const Request& request, Maintenance operation) {
    return maintain_slot(request, lines.find(request.address, request.attributes.secure),
                         operation);
}

// Every slot costs a read of its tag; a line costs a write of it too, and a dirty one its data.
uint64_t L2Cache::maintain_slot(const Request& request, unsigned slot, Maintenance operation) {
    uint64_t done = request.cycle + timing_.maintenance + settings.tag_read;
    if (slot != kNoSlot && lines.valid(slot) &&
        (request.attributes.secure || !lines.secure(slot))) {
        const bool writes_back = cleans(operation) && lines.state(slot).dirty;
        if (writes_back) {
            done = write_back(request.after(done - request.cycle + timing_.write_back), slot);
        }
        if (writes_back || invalidates(operation)) {
            done += settings.tag_write;
        }
        if (invalidates(operation)) {
            lines.invalidate(slot);
        }
    }
    return timed_ ? done : request.cycle;
}

void L2Cache::maintain_ways(const Request& request, uint32_t ways, Maintenance operation) {
    sweep_ = {request, operation, ways & (bit(lines.ways()) - 1), 0};
    work_until(request.cycle);
}

void L2Cache::sweep(uint64_t cycle) {
    while (sweep_.ways != 0 && sweep_.request.cycle <= cycle) {
        const unsigned slot = sweep_.set * lines.ways() + __builtin_ctz(sweep_.ways);
        if (++sweep_.set == lines.sets()) {
            sweep_.set = 0;
            sweep_.ways &= sweep_.ways - 1;
        }
        sweep_.request.cycle = maintain_slot(sweep_.request, slot, sweep_.operation);
    }
}

void L2Cache::unlock_lines(uint32_t ways, bool secure) {
    for (unsigned slot = 0; any_line_locked_ && slot < lines.slots(); ++slot) {
        if (has_bit(ways, slot % lines.ways()) && (secure || !lines.secure(slot))) {
            lines.state(slot).locked = false;
        }
    }
}

} // namespace twoworlds::a9
