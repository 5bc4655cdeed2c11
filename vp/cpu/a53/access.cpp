// Loads and stores that take no shortcut.
#include <cstring>

#include "cpu/a53/core.h"

namespace twoworlds::a53 {

Request Core::request(Purpose purpose, uint64_t address, const Mapping& mapping) {
    return {id_,
            purpose,
            static_cast<uint32_t>(address),
            mapping.attributes(),
            level_ != 0,
            pipeline_.now(),
            &runner_,
            reached_,
            true,
            pc(),
            secure_};
}

// The board has nothing above 4 GiB.
bool Core::on_the_bus(uint64_t address, const char* access) {
    if (address >> 32 != 0) {
        report("unmapped", access, address);
    }
    return address >> 32 == 0;
}

// The mapping's offset then applies to the address as it was given, with its tag.
Mapping Core::translate_data(uint64_t address, Access access, bool aligned, bool privileged) {
    const uint64_t plain = regime_.untagged(address);
    Mapping mapping;
    Fault fault = look_up(plain, false, mapping);
    if (!fault && !aligned && mapping.device()) {
        fault = {Fault::ALIGNMENT, true, false, plain + mapping.to_intermediate};
    }
    fault = !aligned && mapping.stage1_device ? Fault{Fault::ALIGNMENT}
                                              : check(fault, mapping, plain, access, privileged);
    if (fault) {
        abort(fault, address, access);
    }
    mapping.offset += plain - address;
    return mapping;
}

uint64_t Core::access(uint64_t address, uint64_t value, unsigned size, bool write) {
    const Instruction& instruction = *pipeline_.focus();
    const Access kind = write ? Access::Write : Access::Read;
    if (observer_ != nullptr && observer_->access(address, size, write)) {
        halt();
    }
    // The engine moves a vector in halves, of which the first shows its alignment.
    const uint64_t number = pipeline_.instructions() + 1;
    const bool whole =
        instruction.element == 16 && std::exchange(last_vector_access_, number) != number;
    const bool aligned =
        address % (whole ? 16 : std::min<unsigned>(size, instruction.element)) == 0;
    if (!aligned && (instruction.ordered || strict_)) {
        abort({Fault::ALIGNMENT}, address, kind);
    }
    const bool privileged = level_ > (instruction.unprivileged && level_ == 1 ? 1 : 0);
    const unsigned part = std::min<unsigned>(size, kLine - address % kLine);
    const Mapping first = translate_data(address, kind, aligned, privileged);
    const Mapping second =
        part < size ? translate_data(address + part, kind, aligned, privileged) : first;

    auto* bytes = reinterpret_cast<uint8_t*>(&value);
    move(first, address, bytes, part, write);
    if (part < size) {
        move(second, address + part, bytes + part, size - part, write);
    }
    const unsigned width = write ? 16 : 8;
    if (address % width + size > width) {
        pipeline_.stall(config_.pipeline.unaligned, Cause::Unaligned);
    }
    lane_->wary |= pipeline_.end_of_block() >= attention_ ? 1 : 0;
    return value;
}

// Within one line. A load that fails aborts at once; a store has gone by then.
void Core::move(const Mapping& mapping, uint64_t address, uint8_t* bytes, unsigned size,
                bool write) {
    const uint64_t physical = address + mapping.offset;
    bool failed = !on_the_bus(physical, write ? "write" : "read");
    if (!failed) {
        const Request asked = request(write ? Purpose::Write : Purpose::Read, physical, mapping);
        failed = (caches_data(mapping) ? move_cached(asked, bytes, size)
                                       : move_uncached(asked, bytes, size))
                     .failed();
        send_event(caches_.take_disturbed());
    }
    if (failed && !write) {
        abort({Fault::EXTERNAL}, address, Access::Read);
    }
    if (failed) {
        system_error_ = true;
        alert();
    }
}

Reply Core::move_cached(Request asked, uint8_t* bytes, unsigned size) {
    const bool write = asked.writes(), secure = asked.attributes.secure;
    unsigned slot = l1_.data.find(asked.address, secure);
    const bool hit = slot != CacheTags::kNoSlot;
    const bool foreseen = hit && std::exchange(l1_.data.state(slot).prefetched, false);
    ++l1_.counts.accesses;
    if (hit && !secure) {
        caches_.bus().check_hit({id_, "L1 data cache", asked.purpose, asked.address});
    }
    const bool shares = !hit || foreseen || (write && l1_.data.state(slot).shared);
    if (shares) {
        l1_.counts.misses += hit ? 0 : 1;
        if (write) {
            pipeline_.await_room();
        }
        catch_up();
        asked.cycle = pipeline_.now();
        asked.reached = reached_;
        asked.timed = size < kLine;
    }
    const Reply reply = caches_.bring(
        asked.with(write ? Purpose::Allocation : Purpose::Read, asked.address), write, slot);
    if (reply.failed()) {
        pipeline_.wait_for(reply, write ? Cause::Store : Cause::Load);
        return reply;
    }
    uint8_t* held = l1_.data.at(slot, asked.address);
    if (write) {
        std::memcpy(held, bytes, size);
        if (shares) {
            pipeline_.post(reply);
        }
        return reply;
    }
    std::memcpy(bytes, held, size);
    const Reply arrival = l1_.data.state(slot).arrival;
    if (shares) {
        prefetch_after(asked, foreseen);
    }
    pipeline_.wait_for(arrival, Cause::Load);
    return reply;
}

// A miss in the line after a recent one begins a stream, which is kept ahead within its page.
void Core::prefetch_after(Request asked, bool foreseen) {
    const uint32_t line = asked.address / kLine;
    const bool follows = std::count(recent_misses_.begin(), recent_misses_.end(), line - 1) != 0;
    std::rotate(recent_misses_.rbegin(), recent_misses_.rbegin() + 1, recent_misses_.rend());
    recent_misses_[0] = line;
    for (unsigned ahead = 1; (foreseen || follows) && ahead <= config_.l1.prefetch; ++ahead) {
        asked.address = (line + ahead) * kLine;
        if (asked.address % 4096 == 0) {
            break;
        }
        caches_.prefetch(asked);
    }
}

// In Normal memory, one instruction's reads are one transfer, and so are writes to a line while the
// first is under way. Only a write that may not be acknowledged early holds up the core.
Reply Core::move_uncached(Request asked, uint8_t* bytes, unsigned size) {
    const bool write = asked.writes();
    const uint32_t line = asked.address & ~(kLine - 1);
    Burst& burst = bursts_[write ? 1 : 0];
    const bool joins =
        asked.attributes.type == MemoryType::Normal && burst.line == line &&
        (write ? pipeline_.now() < burst.mark : pipeline_.instructions() == burst.mark);
    const bool posted = write && asked.attributes.type != MemoryType::StronglyOrdered;
    if (posted && !joins) {
        pipeline_.await_room();
    }
    ++l1_.counts.uncached;
    catch_up();
    asked.cycle = pipeline_.now() + (joins ? 0 : config_.l2.miss);
    asked.reached = reached_;
    asked.timed = !joins;
    if (write) {
        caches_.end_reservations(l1_.data.tag_of(line, asked.attributes.secure), id_);
    }
    const Reply reply = caches_.bus().transfer(asked, bytes, size);
    if (!joins) {
        burst = {line, write ? reply.done : pipeline_.instructions()};
        posted ? pipeline_.post(reply) : pipeline_.wait_for(reply, Cause::Uncached);
    }
    alert();
    return reply;
}

void Core::exclusive(uint32_t word) {
    const bool load = has_bit(word, 22), pair = has_bit(word, 21);
    const unsigned each = 1U << field(word, 31, 30), size = pair ? 2 * each : each;
    const std::array<unsigned, 2> data{field(word, 4, 0), field(word, 14, 10)};
    const uint64_t address = cpu_.x[field(word, 9, 5)];
    const Access kind = load ? Access::Read : Access::Write;
    if (observer_ != nullptr && observer_->access(address, size, !load)) {
        halt();
    }
    if (address % size != 0) {
        abort({Fault::ALIGNMENT}, address, kind);
    }
    const Mapping mapping = translate_data(address, kind, true, level_ != 0);
    const uint32_t tag = l1_.data.tag_of(address + mapping.offset, mapping.secure);
    std::array<uint8_t, 16> bytes{};
    if (load) {
        catch_up();
        l1_.reservation = tag; // before the load, after which other cores may already have acted
        move(mapping, address, bytes.data(), size, false);
        for (unsigned n = 0; n < size / each; ++n) {
            uint64_t value = 0;
            std::memcpy(&value, &bytes[n * each], each);
            set_x(data[n], value);
        }
        return;
    }
    for (unsigned n = 0; n < size / each; ++n) {
        const uint64_t value = x(data[n]);
        std::memcpy(&bytes[n * each], &value, each);
    }
    pipeline_.await_room(); // so that no time passes between the test and the store
    catch_up();
    const bool holds = std::exchange(l1_.reservation, Level1::kNoReservation) == tag;
    if (holds) {
        move(mapping, address, bytes.data(), size, true);
    }
    set_x(field(word, 20, 16), holds ? 0 : 1);
}

} // namespace twoworlds::a53
