// Instruction fetches, and a look at code that takes no time.
#include <cstring>

#include "cpu/a53/core.h"

namespace twoworlds::a53 {

// While the MMU is off, data are Device memory, but code may be cached.
bool Core::caches_code(const Mapping& mapping) const {
    const bool enabled =
        is_set(system_[kOfLevel[level_].sctlr], sctlr::I) || regime_.default_cacheable;
    return enabled && !(regime_.stage2 && is_set(system_[HCR_EL2], hcr::ID)) &&
           (!regime_.stage1 || (!mapping.device() && (mapping.type & 0xF) != 4));
}

void Core::fetch_line(uint64_t pc) {
    *cpu_.pc = regime_.untagged(pc);
    if (*cpu_.pc != pc) { // a branch drops its target's tag
        leave();
    }
    fetch_.line = Fetch::kNothing;
    if (observer_ != nullptr) {
        observer_->approach(pc, secure_);
    }
    Mapping mapping;
    Fault fault = look_up(pc, true, mapping);
    if (!fault && secure_ && !mapping.secure && monitor_says(scr::SIF)) {
        mapping.rights = 0;
    }
    fault = check(fault, mapping, pc, Access::Fetch, level_ != 0);
    if (fault || !on_the_bus(pc + mapping.offset, "fetch")) {
        abort(fault ? fault : Fault{Fault::EXTERNAL}, pc, Access::Fetch);
    }
    if (!caches_code(mapping)) {
        fetch_uncached(pc, mapping);
        return;
    }

    const uint32_t line = (pc + mapping.offset) & ~(kLine - 1);
    auto& code = l1_.code;
    unsigned slot = code.find(line, mapping.secure);
    if (slot == CacheTags::kNoSlot) {
        ++l1_.counts.fetch_misses;
        catch_up();
        const Request asked = request(Purpose::Fetch, line, mapping);
        Line bytes;
        const Reply reply =
            mapping.cacheable()
                ? caches_.read_through_l2(asked, bytes)
                : caches_.bus().transfer(asked.after(config_.l2.miss), bytes.data(), kLine);
        pipeline_.wait_for(reply, Cause::Fetch);
        if (reply.failed()) {
            abort({Fault::EXTERNAL}, pc, Access::Fetch);
        }
        slot = code.victim(code.set_of(line), CacheTags::Replacement::Random);
        fetch_.view += code.valid(slot) ? 1 : 0;
        code.place(slot, code.tag_of(line, mapping.secure));
        code.line(slot) = bytes;
        code.state(slot).version = ++versions_;
    } else if (!mapping.secure) {
        caches_.bus().check_hit({id_, "L1 instruction cache", Purpose::Fetch, line, pc});
    }
    fetch_.line = pc & ~uint64_t{kLine - 1};
    fetch_.version = code.state(slot).version;
    fetch_.bytes = code.line(slot).data();
}

// A whole line is read, and serves until a branch is taken.
void Core::fetch_uncached(uint64_t pc, const Mapping& mapping) {
    const uint64_t line = pc & ~uint64_t{kLine - 1};
    const bool wanted = std::exchange(fetch_.again, false) || pipeline_.sequential();
    if (!wanted || fetch_.buffered != line) {
        ++l1_.counts.uncached_fetches;
        catch_up();
        Request asked = request(Purpose::Fetch, line + mapping.offset, mapping);
        asked.attributes.type = MemoryType::Normal;
        fetch_.buffered = Fetch::kNothing;
        const Reply reply =
            caches_.bus().transfer(asked.after(config_.l2.miss), fetch_.buffer.data(), kLine);
        pipeline_.wait_for(reply, Cause::Fetch);
        if (reply.failed()) {
            abort({Fault::EXTERNAL}, pc, Access::Fetch);
        }
        fetch_.buffered = line;
    }
    fetch_.version = ++versions_;
    fetch_.bytes = fetch_.buffer.data();
}

// What a fetch would get. A wrong guess does no harm, since each block is checked before it runs.
uint32_t Core::peek_code(uint64_t address) {
    const uint64_t line = address & ~uint64_t{kLine - 1};
    const uint8_t* bytes = nullptr;
    if (line == fetch_.line || (fetch_.again && line == fetch_.buffered)) {
        bytes = fetch_.bytes + address % kLine;
    } else if (const auto mapping = peek_mapping(address)) {
        const uint64_t physical = regime_.untagged(address) + mapping->offset;
        const bool cached = caches_code(*mapping);
        const unsigned slot = l1_.code.find(physical, mapping->secure);
        bytes = cached && slot != CacheTags::kNoSlot
                    ? l1_.code.at(slot, physical)
                    : peek_data(physical, *mapping, cached && mapping->cacheable());
    }
    uint32_t word = 0;
    if (bytes != nullptr) {
        std::memcpy(&word, bytes, sizeof word);
    }
    return word;
}

} // namespace twoworlds::a53
