// Loads and stores that cannot go straight to the cache.
#include <cstring>

#include "cpu/a9/core.h"

namespace twoworlds::a9 {

Request Core::request(Purpose purpose, uint32_t address, const Attributes& attributes) {
    catch_up();
    const bool privileged = state_.privileged() && (current_ == nullptr || !current_->unprivileged);
    return {id_,        purpose,
            address,    attributes,
            privileged, pipeline_.now(),
            &runner_,   reached_,
            true,       current_ != nullptr ? current_->pc : 0,
            secure_};
}

Descriptor Core::read_descriptor(uint32_t address, const Attributes& attributes, Cause cause) {
    const Request asked = request(Purpose::TableWalk, address, attributes);
    uint32_t value = 0;
    Reply reply;
    if (l1_.caches(attributes)) {
        ++l1_.data_counts.accesses;
        const L1Caches::Held held = l1_.acquire(asked);
        reply = held.reply;
        if (!reply.failed()) {
            std::memcpy(&value, l1_.data.at(held.slot, address), 4);
        }
    } else {
        reply = l1_.bypass(asked, reinterpret_cast<uint8_t*>(&value), 4);
    }
    pipeline_.await(reply, cause);
    return {value, reply.error};
}

FaultStatus Core::find_mapping(const Regime& regime, uint32_t address, bool fetch,
                               Mapping& mapping) {
    if (!regime.enabled()) {
        mapping = regime.flat(address, fetch ? Purpose::Fetch : Purpose::Read);
        return fault::NONE;
    }
    const Cause cause = fetch ? Cause::InstructionTlb : Cause::DataTlb;
    ++events_[fetch ? INSTRUCTION_TLB_MISS : DATA_TLB_MISS];
    pipeline_.stall(config_.tlb.micro_miss, cause);
    if (const Mapping* known = main_tlb_.find(address, regime)) {
        mapping = *known;
        return fault::NONE;
    }
    const uint64_t began = pipeline_.now();
    pipeline_.stall(config_.tlb.walk, cause);
    const auto read = [this, cause](uint32_t from, const Attributes& attributes) {
        return read_descriptor(from, attributes, cause);
    };
    const FaultStatus status = regime.walk(address, read, mapping);
    if (status == fault::NONE) {
        main_tlb_.add(mapping);
    }
    events_[fetch ? INSTRUCTION_WALK_STALL : DATA_WALK_STALL] += pipeline_.now() - began;
    return status;
}

Core::Translation Core::look_up(uint32_t address, bool fetch) {
    MicroTlb& tlb = fetch ? instruction_tlb_ : data_tlb_;
    if (const MicroTlb::Entry* known = tlb.find(address)) {
        return {&known->mapping, fault::NONE};
    }
    const Regime ruling = regime();
    MicroTlb::Entry entry;
    Mapping& mapping = entry.mapping;
    if (const FaultStatus status = find_mapping(ruling, address, fetch, mapping);
        status != fault::NONE) {
        return {nullptr, status};
    }
    mapping.attributes =
        ruling.in_effect(mapping.attributes, fetch ? Purpose::Fetch : Purpose::Read);
    if (!fetch) {
        l1_.shortcuts.close_mapping(tlb.next_victim());
    } else if (tlb.full()) {
        code_view_changed();
    }
    for (unsigned door = 0; (fetch || l1_.caches(mapping.attributes)) && door < entry.open.size();
         ++door) {
        const Purpose purpose = fetch              ? Purpose::Fetch
                                : has_bit(door, 0) ? Purpose::Write
                                                   : Purpose::Read;
        if (ruling.check(mapping, purpose, has_bit(door, 1)) == fault::NONE) {
            entry.open[door] = mapping.base;
        }
    }
    return {&tlb.add(entry).mapping, fault::NONE};
}

void Core::flush_micro_tlbs() {
    data_tlb_.flush();
    l1_.shortcuts.close_all();
    instruction_tlb_.flush();
    code_view_changed();
}

Mapping Core::translate_or_abort(uint32_t address, bool write, bool privileged) {
    auto [mapping, status] = look_up(address, false);
    if (status == fault::NONE) {
        status = regime().check(*mapping, write ? Purpose::Write : Purpose::Read, privileged);
    }
    if (status != fault::NONE) {
        data_abort(status, address, write);
    }
    return *mapping;
}

uint32_t Core::access_carefully(const Instruction& instruction, uint32_t address, uint32_t value,
                                unsigned size, bool write) {
    focus(instruction);
    if (last_access_ != instructions() + 1) {
        overwritten_ = cpu_.r[instruction.overwrites];
        if (address % instruction.base_alignment != 0) {
            data_abort(fault::ALIGNMENT, address, write);
        }
    }
    return access(instruction, address, value, size, write);
}

uint32_t Core::access(const Instruction& instruction, uint32_t address, uint32_t value,
                      unsigned size, bool write) {
    focus(instruction);
    lane_->wary = 1;
    const bool privileged = state_.privileged() && !instruction.unprivileged;
    // The engine may move several of NEON's elements at once.
    const bool elements = instruction.extensions == NEON && !has_bit(instruction.word, 23);
    const bool misaligned =
        address % (elements ? std::min(size, 1U << field(instruction.word, 7, 6)) : size) != 0;
    if (misaligned && (instruction.word_aligned || instruction.op != Op::Plain ||
                       has_bit(state_.ruling()[SCTLR], sctlr::A))) {
        data_abort(fault::ALIGNMENT, address, write);
    }

    const unsigned head = std::min(size, kLineBytes - address % kLineBytes);
    const Mapping mapping = translate_or_abort(address, write, privileged);
    const Mapping tail =
        head < size ? translate_or_abort(address + head, write, privileged) : mapping;
    if (misaligned && mapping.attributes.type != MemoryType::Normal) {
        data_abort(fault::ALIGNMENT, address, write);
    }
    if (observer_ != nullptr && observer_->access(address, size, write)) {
        halt();
    }
    if (debug_.armed() && debug_.watches(address, size, write, privileged, state_)) {
        debug_.entered(DebugUnit::WATCHPOINT);
        data_abort(fault::DEBUG, address, write);
    }
    if (misaligned) {
        ++events_[UNALIGNED];
        pipeline_.stall(address % 8 + size > 8 ? config_.pipeline.unaligned
                                               : (address % 4 + size - 1) / 4,
                        Cause::Unaligned);
    }

    value = write ? value : 0;
    auto* bytes = reinterpret_cast<uint8_t*>(&value);
    move(mapping, address, bytes, head, write);
    if (head < size) {
        move(tail, address + head, bytes + head, size - head, write);
    }
    if (const uint64_t number = instructions() + 1; std::exchange(last_access_, number) != number) {
        ++events_[write ? STORE : LOAD];
    }
    return value;
}

// A load that fails aborts there and then. A store has long retired when its answer comes.
void Core::move(const Mapping& mapping, uint32_t address, uint8_t* bytes, unsigned size,
                bool write) {
    const uint32_t physical = address + mapping.offset;
    const Reply reply = l1_.caches(mapping.attributes)
                            ? move_cached(physical, mapping.attributes, bytes, size, write)
                            : move_uncached(physical, mapping.attributes, bytes, size, write);
    if (reply.failed() && write) {
        pend_abort(reply.error);
    } else if (reply.failed()) {
        pipeline_.await(reply, Cause::Load);
        data_abort(external_abort(reply.error), address, false);
    }
}

Reply Core::move_cached(uint32_t physical, const Attributes& attributes, uint8_t* bytes,
                        unsigned size, bool write) {
    const uint32_t line = physical & ~(kLineBytes - 1);
    L1Caches::Held held{l1_.find_ready(physical, attributes.secure, write), {}};
    ++l1_.data_counts.accesses;
    if (held.slot == CacheTags::kNoSlot) {
        pipeline_.make_room_for_miss(write);
        held = l1_.acquire(request(write ? Purpose::Write : Purpose::Read, physical, attributes));
        if (held.reply.failed()) {
            return held.reply;
        }
        pipeline_.missed(*current_, line, held.reply, write);
    } else if (!write && pipeline_.unsettled()) {
        pipeline_.found(*current_, line);
    }
    uint8_t* cached = l1_.data.at(held.slot, physical);
    std::memcpy(write ? cached : bytes, write ? bytes : cached, size);
    return held.reply;
}

// Normal memory is read in bursts and has its writes merged. Writes to devices are posted, one by
// one. Strongly ordered memory keeps the core waiting both ways.
Reply Core::move_uncached(uint32_t physical, const Attributes& attributes, uint8_t* bytes,
                          unsigned size, bool write) {
    const uint32_t line = physical & ~(kLineBytes - 1);
    const bool normal = attributes.type == MemoryType::Normal;
    const bool waits = attributes.type == MemoryType::StronglyOrdered || (!normal && !write);
    Burst& burst = bursts_[write ? 1 : 0];
    const bool joins = normal && burst.line == line &&
                       (write ? burst.mark > pipeline_.now() : burst.mark == instructions());
    ++l1_.data_counts.uncached;
    if (attributes.type == MemoryType::StronglyOrdered) {
        pipeline_.await_writes(Cause::Uncached);
    } else if (write && !joins) {
        pipeline_.make_room_for_write();
    } else if (normal && !joins) {
        pipeline_.make_room_for_miss(false);
    }

    Request asked = request(write ? Purpose::Write : Purpose::Read, physical, attributes);
    asked.timed = !joins;
    const Reply reply = l1_.bypass(asked, bytes, size);
    if (waits) {
        pipeline_.await(reply, Cause::Uncached);
    } else if (write && !joins) {
        pipeline_.posted(reply);
        burst = {line, reply.done};
    } else if (!joins) {
        pipeline_.missed(*current_, line, reply, false);
        burst = {line, instructions()};
    }
    return reply;
}

void Core::preload(uint32_t address) {
    const auto [mapping, status] = look_up(address, false);
    if (status != fault::NONE || !l1_.caches(mapping->attributes) ||
        regime().check(*mapping, Purpose::Read, state_.privileged()) != fault::NONE) {
        return;
    }
    const Attributes attributes = mapping->attributes;
    const uint32_t line = (address + mapping->offset) & ~(kLineBytes - 1);
    if (l1_.find_ready(line, attributes.secure, false) == CacheTags::kNoSlot &&
        l2_.peek(line, attributes) != nullptr) {
        ++l1_.data_counts.accesses;
        pipeline_.make_room_for_miss(false);
        pipeline_.missed(*current_, line,
                         l1_.acquire(request(Purpose::Read, line, attributes)).reply, false);
    }
}

} // namespace twoworlds::a9
