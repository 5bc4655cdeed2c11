// A translation is good while its bytes equal what the core would fetch. Comparing them catches
// rewritten code and changed mappings, whoever made the change, and lets stale code run when it
// would on the silicon.
#include <cstring>

#include "cpu/a9/core.h"

namespace twoworlds::a9 {

namespace {

constexpr std::array<uint8_t, kLineBytes> kNoCode{};

} // namespace

void Core::code_view_changed() {
    code_view_ += 2;
    fetched_.valid = false;
    wary_ = 1;
}

// As a translation would find it, but with no time taken and nothing changed.
std::optional<Mapping> Core::peek_mapping(uint32_t address, Purpose purpose) {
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
    if (ruling.check(mapping, purpose, state_.privileged()) != fault::NONE) {
        return std::nullopt;
    }
    mapping.attributes = ruling.in_effect(mapping.attributes, purpose);
    return mapping;
}

// To the end of the line. `ready` is cleared unless a fetch would hit in the TLB and the cache.
const uint8_t* Core::peek_code(uint32_t address, bool& ready) {
    const unsigned offset = address % kLineBytes;
    const auto mapping = peek_mapping(address, Purpose::Fetch);
    if (mapping && mapping->attributes.inner != Caching::None) {
        auto& cache = l1_.instructions;
        const unsigned slot =
            cache.find(cache.set_of(address),
                       cache.tag_of(address + mapping->offset, mapping->attributes.secure));
        if (slot != CacheTags::kNoSlot) {
            ready = ready && instruction_tlb_.find(address) != nullptr;
            return cache.at(slot, address);
        }
    }
    ready = false;
    if (const uint8_t* bytes =
            mapping ? l2_.peek(address + mapping->offset, mapping->attributes) : nullptr) {
        return bytes;
    }
    // Only a real fetch can tell what a device holds.
    return (mapping && fetched_.address == address - offset ? fetched_.bytes : kNoCode).data() +
           offset;
}

uint16_t Core::read_code(uint32_t address) {
    bool ready = false;
    const uint32_t offset = address - cpu_.r[PC];
    const void* bytes = offset < shortened_.size() ? static_cast<const void*>(&shortened_[offset])
                                                   : peek_code(address & ~1U, ready);
    uint16_t halfword = 0;
    std::memcpy(&halfword, bytes, 2);
    return halfword;
}

bool Core::recognise(Block& block) {
    bool ready = (block.extensions & ~extensions_) == 0;
    for (uint32_t done = 0; done < block.bytes.size();) {
        const uint32_t address = block.pc + done;
        const uint32_t length =
            std::min<uint32_t>(block.bytes.size() - done, kLineBytes - address % kLineBytes);
        if (std::memcmp(peek_code(address, ready), &block.bytes[done], length) != 0) {
            return false;
        }
        done += length;
    }
    block.checked = ready ? code_view_ : 0;
    return true;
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
        const Attributes attributes = mapping->attributes;
        const uint32_t physical = address + mapping->offset;
        const bool cacheable = attributes.inner != Caching::None;
        auto& cache = l1_.instructions;
        const uint32_t tag = cache.tag_of(physical, attributes.secure);
        if (const unsigned slot =
                cacheable ? cache.find(cache.set_of(address), tag) : CacheTags::kNoSlot;
            slot != CacheTags::kNoSlot) {
            fetched.bytes = cache.line(slot);
        } else {
            ++(cacheable ? l1_.instruction_counts.misses : l1_.instruction_counts.uncached);
            const Reply reply = l2_.read(request(Purpose::Fetch, physical, attributes),
                                         fetched.bytes.data(), kLineBytes);
            pipeline_.await(reply, Cause::Fetch);
            fetched.fault = external_abort(reply.error);
            if (cacheable && !reply.failed()) {
                keep_code(cache.set_of(address), tag, fetched.bytes);
            }
        }
    }
    fetched_ = fetched;
}

void Core::keep_code(unsigned set, uint32_t tag, const Line& bytes) {
    using Replacement = CacheTags::Replacement;
    auto& cache = l1_.instructions;
    const unsigned slot =
        cache.victim(set, has_bit(state_.bank(true)[SCTLR], sctlr::RR) ? Replacement::Oldest
                                                                       : Replacement::Random);
    if (cache.valid(slot)) {
        code_view_changed();
    }
    cache.place(slot, tag);
    cache.line(slot) = bytes;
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
