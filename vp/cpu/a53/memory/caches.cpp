#include "cpu/a53/memory/caches.h"

#include <cstring>

namespace twoworlds::a53 {

namespace {

constexpr unsigned kAbsent = CacheTags::kNoSlot;
constexpr auto kRandom = CacheTags::Replacement::Random;

template <typename Cache> unsigned slot_in(const Cache& cache, const Request& request) {
    return cache.find(request.address, request.attributes.secure);
}

} // namespace

Caches::Caches(const Config& config, BusInterface& bus)
    : config_(config), bus_(bus), cores_(kCores, Level1(config)),
      l2_(config.l2.size, config.l2.ways) {}

Reply Caches::read_memory(const Request& request, Line& bytes) {
    ++cores_[request.core].counts.l2_misses;
    Request whole = request.after(request.timed ? config_.l2.hit + config_.l2.miss : 0);
    whole.address &= ~(kLine - 1);
    return bus_.transfer(whole, bytes.data(), kLine);
}

// If a filter refuses it the data are lost. No core takes an abort.
Reply Caches::write_back(const Request& request, uint32_t tag, Line& bytes) {
    ++cores_[request.core].counts.l2_write_backs;
    Request write = request.with(Purpose::WriteBack, tag & ~1U);
    write.attributes = {MemoryType::Normal, {}, {}, false, has_bit(tag, 0)};
    write.runner = nullptr;
    write.timed = true;
    Reply reply = bus_.transfer(write, bytes.data(), kLine);
    reply.error = BusError::None;
    write_backs_[oldest_write_back_] = reply;
    oldest_write_back_ = (oldest_write_back_ + 1) % write_backs_.size();
    return reply;
}

void Caches::end_reservations(uint32_t tag, unsigned except) {
    for (unsigned core = 0; core < kCores; ++core) {
        if (core != except && cores_[core].reservation == tag) {
            cores_[core].reservation = Level1::kNoReservation;
            disturbed_ |= bit(core);
        }
    }
}

void Caches::drop(unsigned core, unsigned slot) {
    Level1& l1 = cores_[core];
    if (l1.reservation == l1.data.tag(slot)) {
        l1.reservation = Level1::kNoReservation;
        disturbed_ |= bit(core);
    }
    l1.close_shortcuts(slot);
    l1.data.invalidate(slot);
}

void Caches::put_in_l2(const Request& request, uint32_t tag, const Line& bytes, bool dirty) {
    unsigned slot = l2_.find(l2_.set_of(tag), tag);
    if (slot == kAbsent) {
        slot = l2_.victim(l2_.set_of(tag), kRandom);
        if (l2_.valid(slot) && l2_.state(slot).dirty) {
            write_back(request, l2_.tag(slot), l2_.line(slot));
        }
        l2_.place(slot, tag);
        l2_.state(slot).dirty = false;
    }
    l2_.line(slot) = bytes;
    l2_.state(slot).dirty = l2_.state(slot).dirty || dirty;
}

void Caches::evict(const Request& request, unsigned slot) {
    Level1& l1 = cores_[request.core];
    if (l1.data.valid(slot)) {
        l1.counts.evictions += l1.data.state(slot).dirty ? 1 : 0;
        put_in_l2(request, l1.data.tag(slot), l1.data.line(slot), l1.data.state(slot).dirty);
        drop(request.core, slot);
    }
}

void Caches::take_ownership(const Request& request, unsigned slot) {
    DataLine& state = cores_[request.core].data.state(slot);
    if (state.shared) {
        for (unsigned core = 0; core < kCores; ++core) {
            if (const unsigned other = slot_in(cores_[core].data, request);
                core != request.core && other != kAbsent) {
                drop(core, other);
            }
        }
        if (const unsigned outer = slot_in(l2_, request); outer != kAbsent) {
            l2_.invalidate(outer);
        }
    }
    state.shared = false;
    state.dirty = true;
}

void Caches::check_hit(const Request& request, const char* cache) {
    if (!request.attributes.secure) {
        const auto pc =
            request.purpose == Purpose::Fetch ? std::optional(request.pc) : std::nullopt;
        bus_.check_hit({request.core, cache, request.purpose, request.address, pc});
    }
}

Reply Caches::find_elsewhere(const Request& request, Line& bytes, DataLine& state) {
    ++cores_[request.core].counts.l2_accesses;
    for (Level1& other : cores_) {
        if (const unsigned slot = slot_in(other.data, request); slot != kAbsent) {
            other.close_shortcuts(slot);
            state.shared = other.data.state(slot).shared = true;
            bytes = other.data.line(slot);
            check_hit(request, "L1 data cache");
            return {request.cycle + config_.l1.snoop};
        }
    }
    if (const unsigned slot = slot_in(l2_, request); slot != kAbsent) {
        bytes = l2_.line(slot);
        check_hit(request, "L2 cache");
        state.dirty = l2_.state(slot).dirty;
        l2_.invalidate(slot);
        return {request.cycle + config_.l2.hit};
    }
    return read_memory(request, bytes);
}

Reply Caches::bring(const Request& request, bool write, unsigned& slot) {
    auto& data = cores_[request.core].data;
    slot = slot_in(data, request);
    Reply reply{request.cycle};
    if (slot == kAbsent) {
        Line bytes;
        DataLine state;
        reply = find_elsewhere(request, bytes, state);
        if (reply.failed()) {
            return reply;
        }
        const Reply& room = write_backs_[oldest_write_back_];
        state.arrival = reply = room.done > reply.done ? room : reply;
        slot = data.victim(data.set_of(request.address), kRandom);
        evict(request, slot);
        data.place(slot, data.tag_of(request.address, request.attributes.secure));
        data.line(slot) = bytes;
        data.state(slot) = state;
    } else if (write && data.state(slot).shared) {
        reply.done += config_.l1.snoop;
    }
    if (write) {
        take_ownership(request, slot);
    }
    return reply;
}

// Only from memory that would neither refuse nor notice.
void Caches::prefetch(const Request& request) {
    auto& data = cores_[request.core].data;
    if (slot_in(data, request) == kAbsent &&
        bus_.direct(request.address, request.attributes.secure) != nullptr) {
        unsigned slot = 0;
        bring(request, false, slot);
        data.state(slot).prefetched = true;
    }
}

const uint8_t* Caches::peek(uint32_t address, bool secure) {
    for (Level1& l1 : cores_) {
        if (const unsigned slot = l1.data.find(address, secure); slot != kAbsent) {
            return l1.data.at(slot, address);
        }
    }
    const unsigned slot = l2_.find(address, secure);
    return slot != kAbsent ? l2_.at(slot, address) : nullptr;
}

Reply Caches::read_through_l2(const Request& request, Line& bytes) {
    ++cores_[request.core].counts.l2_accesses;
    const bool secure = request.attributes.secure;
    if (const uint8_t* held = peek(request.address & ~(kLine - 1), secure)) {
        std::memcpy(bytes.data(), held, kLine);
        check_hit(request, "L2 cache");
        return {request.cycle + config_.l2.hit};
    }
    const Reply reply = read_memory(request, bytes);
    if (!reply.failed()) {
        put_in_l2(request, l2_.tag_of(request.address, secure), bytes, false);
    }
    return reply;
}

Reply Caches::maintain(const Request& request, bool invalidate) {
    const uint32_t tag = l2_.tag_of(request.address, request.attributes.secure);
    Reply reply{request.cycle};
    bool written = false;
    const auto clean = [&](bool& dirty, Line& bytes) {
        if (std::exchange(dirty, false) && !std::exchange(written, true)) {
            reply = write_back(request, tag, bytes);
        }
    };
    for (unsigned core = 0; core < kCores; ++core) {
        Level1& l1 = cores_[core];
        if (const unsigned slot = slot_in(l1.data, request); slot != kAbsent) {
            clean(l1.data.state(slot).dirty, l1.data.line(slot));
            invalidate ? drop(core, slot) : l1.close_shortcuts(slot);
        }
    }
    if (const unsigned slot = slot_in(l2_, request); slot != kAbsent) {
        clean(l2_.state(slot).dirty, l2_.line(slot));
        if (invalidate) {
            l2_.invalidate(slot);
        }
    }
    return reply;
}

Reply Caches::maintain_by_place(const Request& request, bool invalidate, uint64_t place) {
    Level1& l1 = cores_[request.core];
    const unsigned level = bits_of(place, 3, 1);
    const CacheTags& tags = level == 0 ? static_cast<CacheTags&>(l1.data) : l2_;
    const unsigned way_bits = tags.ways() == 1 ? 0 : 32 - __builtin_clz(tags.ways() - 1);
    const unsigned way = (place & ones(32)) >> (32 - way_bits);
    const unsigned slot = tags.set_of(place) * tags.ways() + way;
    Reply reply{request.cycle};
    if (level > 1 || way >= tags.ways() || !tags.valid(slot) ||
        (tags.secure(slot) && !request.from_secure_code)) {
        return reply;
    }
    if (level == 0) {
        DataLine& state = l1.data.state(slot);
        if (std::exchange(state.dirty, false)) {
            put_in_l2(request, tags.tag(slot), l1.data.line(slot), true);
            state.shared = true;
        }
        invalidate ? drop(request.core, slot) : l1.close_shortcuts(slot);
        return reply;
    }
    if (std::exchange(l2_.state(slot).dirty, false)) {
        reply = write_back(request, tags.tag(slot), l2_.line(slot));
    }
    if (invalidate) {
        l2_.invalidate(slot);
    }
    return reply;
}

void Caches::discard(unsigned core) {
    Level1& l1 = cores_[core];
    l1.code.invalidate();
    l1.data.invalidate();
    l1.shortcuts.close_all();
    l1.reservation = Level1::kNoReservation;
}

void Caches::overlay(bool write, uint32_t address, uint8_t* data, size_t length) {
    for (size_t done = 0; done < length;) {
        const uint32_t at = address + done;
        const size_t part = std::min<size_t>(length - done, kLine - at % kLine);
        const auto visit = [&](auto& cache, bool secure) {
            const unsigned slot = cache.find(at, secure);
            if (slot != kAbsent && write) {
                std::memcpy(cache.at(slot, at), data + done, part);
            } else if (slot != kAbsent && cache.state(slot).dirty) {
                std::memcpy(data + done, cache.at(slot, at), part);
            }
        };
        for (const bool secure : {false, true}) {
            visit(l2_, secure);
            for (Level1& l1 : cores_) {
                visit(l1.data, secure);
                if (const unsigned slot = l1.code.find(at, secure); write && slot != kAbsent) {
                    l1.code.invalidate(slot);
                }
            }
        }
        done += part;
    }
}

const char* Caches::holder(unsigned core, uint32_t address, bool secure, bool code) {
    if (code && cores_[core].code.find(address, secure) != kAbsent) {
        return "L1 instruction cache";
    }
    if (l2_.find(address, secure) != kAbsent) {
        return "L2 cache";
    }
    return peek(address, secure) != nullptr ? "L1 data cache" : "";
}

std::vector<CacheListing> Caches::list() {
    std::vector<CacheListing> listings;
    for (unsigned core = 0; core < kCores; ++core) {
        const std::string name = "cpu" + std::to_string(core);
        auto& data = cores_[core].data;
        listings.push_back(list_cache(name + ".l1i", cores_[core].code));
        listings.push_back(
            list_cache(name + ".l1d", data, [&](unsigned slot) { return data.state(slot).dirty; }));
    }
    listings.push_back(
        list_cache("l2", l2_, [this](unsigned slot) { return l2_.state(slot).dirty; }));
    return listings;
}

} // namespace twoworlds::a53
