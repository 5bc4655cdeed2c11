// A translation is good while its bytes equal what the core would fetch. Comparing them catches
// rewritten code and changed mappings, whoever made the change, and lets stale code run when it
// would on the silicon.
#include <cstring>

#include "cpu/a9/core.h"

namespace twoworlds::a9 {

namespace {

constexpr std::array<uint8_t, kLineBytes> kNoCode{};

// Faster than memcmp for so few bytes.
bool same_halfwords(const uint8_t* a, const uint8_t* b, unsigned length) {
    for (; length >= 4; a += 4, b += 4, length -= 4) {
        if (std::memcmp(a, b, 4) != 0) {
            return false;
        }
    }
    return length == 0 || std::memcmp(a, b, 2) == 0;
}

} // namespace

void Core::code_view_changed() {
    code_view_ += 2;
    fetched_.valid = false;
    lane_->wary = 1;
}

// As a translation would find it, but with no time taken and nothing changed.
std::optional<Mapping> Core::peek_translation(uint32_t address, Purpose purpose) {
    const Regime ruling = regime();
    Mapping mapping;
    if (const auto* entry =
            (purpose == Purpose::Fetch ? instruction_tlb_ : data_tlb_).find(address)) {
        mapping = entry->mapping;
    } else if (!ruling.enabled()) {
        mapping = ruling.flat(address, purpose);
    } else if (const Mapping* known = main_tlb_.find(address, ruling)) {
        mapping = *known;
    } else {
        const auto read = [this](uint32_t from, const Attributes& attributes) {
            Descriptor found{0, BusError::None};
            if (const uint8_t* bytes = l1_.peek(from, attributes)) {
                std::memcpy(&found.value, bytes, 4);
            }
            return found;
        };
        if (ruling.walk(address, read, mapping) != fault::NONE) {
            return std::nullopt;
        }
    }
    mapping.attributes = ruling.in_effect(mapping.attributes, purpose);
    return mapping;
}

std::optional<Mapping> Core::peek_mapping(uint32_t address, Purpose purpose) {
    const auto mapping = peek_translation(address, purpose);
    return mapping && regime().check(*mapping, purpose, state_.privileged()) == fault::NONE
               ? mapping
               : std::nullopt;
}

// To the end of the line.
const uint8_t* Core::peek_code(uint32_t address) {
    const unsigned offset = address % kLineBytes;
    const auto mapping = peek_mapping(address, Purpose::Fetch);
    if (!mapping) {
        return &kNoCode[offset];
    }
    if (const unsigned slot = l1_.find_code(address, *mapping); slot != CacheTags::kNoSlot) {
        return l1_.instructions.at(slot, address);
    }
    if (const uint8_t* bytes = l2_.peek(address + mapping->offset, mapping->attributes)) {
        return bytes;
    }
    // Only a real fetch can tell what a device holds.
    return &(fetched_.address == address - offset ? fetched_.bytes : kNoCode)[offset];
}

uint16_t Core::read_code(uint32_t address) {
    const uint32_t offset = address - cpu_.r[PC];
    const void* bytes = offset < shortened_.size() ? static_cast<const void*>(&shortened_[offset])
                                                   : peek_code(address & ~1U);
    uint16_t halfword = 0;
    std::memcpy(&halfword, bytes, 2);
    return halfword;
}

// Whether the block is still the code at its address. If all its fetches would hit as well, it
// needs no further look until the view changes or one of its lines goes.
bool Core::recognise(Block& block) {
    const MicroTlb::Entry* entry = instruction_tlb_.find(block.pc);
    bool ready = entry != nullptr && entry->open[door_] != MicroTlb::kClosed &&
                 entry->mapping.covers(block.end - 1) && (block.extensions & ~extensions_) == 0;
    const auto* bytes = reinterpret_cast<const uint8_t*>(block.bytes.data());
    for (uint32_t address = block.pc; address != block.end;) {
        const uint32_t length = std::min(block.end - address, kLineBytes - address % kLineBytes);
        const unsigned slot = ready ? l1_.find_code(address, entry->mapping) : CacheTags::kNoSlot;
        ready = slot != CacheTags::kNoSlot;
        if (!same_halfwords(ready ? l1_.instructions.at(slot, address) : peek_code(address), bytes,
                            length)) {
            return false;
        }
        if (ready) {
            depend_on(slot, block);
            check_code_hit(address, entry->mapping);
        }
        address += length;
        bytes += length;
    }
    block.stamp = ready ? code_view_ : 0;
    return true;
}

void Core::depend_on(unsigned slot, Block& block) {
    auto& [view, blocks] = dependents_[slot];
    if (std::exchange(view, code_view_ | 1) != (code_view_ | 1)) {
        blocks.clear();
    }
    if (std::find(blocks.begin(), blocks.end(), &block) == blocks.end()) {
        blocks.push_back(&block);
    }
}

void Core::drop_code(unsigned slot) {
    auto& [view, blocks] = dependents_[slot];
    if (view == (code_view_ | 1)) {
        for (Block* block : blocks) {
            block->stamp = 0;
        }
    }
    blocks.clear();
    l1_.instructions.invalidate(slot);
    fetched_.valid = false;
    lane_->wary = 1;
}

// False if the fetch faults, or brings other bytes than were translated.
bool Core::fetch(const Instruction& instruction) {
    const Block& block = pipeline_.block();
    for (uint32_t address = instruction.pc; address != instruction.pc + instruction.size;
         address += 2) {
        const uint32_t line = address & ~(kLineBytes - 1);
        if (!fetched_.valid || fetched_.address != line) {
            fetch_line(line);
        }
        if (fetched_.fault != fault::NONE ||
            std::memcmp(&fetched_.bytes[address - line], &block.bytes[address - block.pc], 2) !=
                0) {
            return false;
        }
    }
    return true;
}

void Core::fetch_line(uint32_t address) {
    Fetched fetched{address, true};
    const auto [mapping, status] = look_up(address, true);
    fetched.fault = status != fault::NONE
                        ? status
                        : regime().check(*mapping, Purpose::Fetch, state_.privileged());
    if (fetched.fault == fault::NONE) {
        if (const unsigned slot = l1_.find_code(address, *mapping); slot != CacheTags::kNoSlot) {
            fetched.bytes = l1_.instructions.line(slot);
            check_code_hit(current_ != nullptr ? std::max(address, current_->pc) : address,
                           *mapping);
        } else {
            fetched.fault = fetch_from_memory(address, Mapping(*mapping), fetched.bytes);
        }
    }
    fetched_ = fetched;
}

FaultStatus Core::fetch_from_memory(uint32_t address, const Mapping& mapping, Line& bytes) {
    const uint32_t physical = address + mapping.offset;
    const bool cacheable = mapping.attributes.inner != Caching::None;
    ++(cacheable ? l1_.instruction_counts.misses : l1_.instruction_counts.uncached);
    const Reply reply =
        l2_.read(request(Purpose::Fetch, physical, mapping.attributes), bytes.data(), kLineBytes);
    pipeline_.await(reply, Cause::Fetch);
    if (cacheable && !reply.failed()) {
        using Replacement = CacheTags::Replacement;
        auto& cache = l1_.instructions;
        const bool in_turn = has_bit(state_.bank(true)[SCTLR], sctlr::RR);
        const unsigned slot = cache.victim(cache.set_of(address),
                                           in_turn ? Replacement::Oldest : Replacement::Random);
        drop_code(slot);
        cache.place(slot, cache.tag_of(physical, mapping.attributes.secure));
        cache.line(slot) = bytes;
    }
    return external_abort(reply.error);
}

void Core::fail_fetch() {
    if (fetched_.fault != fault::NONE) {
        prefetch_abort(fetched_.fault, current_->pc - fetched_.address < kLineBytes
                                           ? current_->pc
                                           : fetched_.address);
    }
    engine_reject_translation(engine_, pipeline_.block().translation);
    fetched_.valid = false;
    rewind();
    leave();
}

} // namespace twoworlds::a9
