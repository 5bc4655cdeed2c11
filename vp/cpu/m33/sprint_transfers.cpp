#include <cstring>

#include "cpu/m33/core.h"

namespace twoworlds::m33 {

[[gnu::always_inline]] inline const Window& Sprinter::window_for(const Instruction& instruction,
                                                                 Access access, uint32_t address,
                                                                 unsigned size) {
    const Window& window = core_.table_->slot(access, address);
    if (TW_UNLIKELY(!window.covers(address) || (address & (size - 1)) != 0)) {
        stop(Stop::Surprise, instruction);
    }
    return window;
}

// The host's bytes, if the access is what the passage expects.
[[gnu::always_inline]] inline uint8_t*
Sprinter::locate(const Instruction& instruction, Access access, uint32_t address, unsigned size) {
    const Window& window = window_for(instruction, access, address, size);
    const bool shortcuts_serve = !core_.config_.timed || passage_->model >= 0;
    if (core_.config_.timed) {
        Passage::Transfer& expected =
            passage_->transfers[shortcuts_serve ? passage_->model : transfers_++];
        if (TW_UNLIKELY(window.path != expected.path ||
                        on_code_bus(address) != on_code_bus(expected.address))) {
            stop(Stop::Outdated, instruction);
        }
        if (expected.lookup >= 0) {
            look_up(instruction, expected, address, window.secure);
        }
    }
    if (access == Access::Write || shortcuts_serve) {
        const uint32_t line = address & -ENGINE_LINE;
        if (TW_UNLIKELY(!window.covers(line) || !window.covers(line + ENGINE_LINE - 4))) {
            stop(Stop::Surprise, instruction);
        }
        if (access == Access::Write) {
            clear_for_writing(instruction, window.at(line));
        }
        if (shortcuts_serve) {
            shortcuts_.open(lane_->shortcuts, access, line, window.at(line));
        }
    }
    return window.at(address);
}

template <unsigned Size, bool Literal>
uint32_t Sprinter::load(void* core, const void* instruction, uint32_t address) {
    Sprinter& self = of(core);
    const auto& loader = *static_cast<const Instruction*>(instruction);
    uint32_t value = 0;
    if (Literal) { // whose path and line never vary
        const Window& window = self.window_for(loader, Access::Read, address, Size);
        if (TW_UNLIKELY(window.secure != self.core_.state_.secure)) {
            self.stop(Stop::Surprise, loader);
        }
        ++self.transfers_;
        std::memcpy(&value, window.at(address), Size);
    } else {
        std::memcpy(&value, self.locate(loader, Access::Read, address, Size), Size);
    }
    return value;
}

template <unsigned Size>
void Sprinter::store(void* core, const void* instruction, uint32_t address, uint32_t value) {
    const auto& storer = *static_cast<const Instruction*>(instruction);
    std::memcpy(of(core).locate(storer, Access::Write, address, Size), &value, Size);
}

const EngineTransfers* Sprinter::transfers_for(bool literal) {
    static constexpr EngineTransfers kComputed{{load<1, false>, load<2, false>, load<4, false>},
                                               {store<1>, store<2>, store<4>}};
    static constexpr EngineTransfers kLiteral{{load<1, true>, load<2, true>, load<4, true>}, {}};
    return literal ? &kLiteral : &kComputed;
}

[[gnu::always_inline]] inline void Sprinter::look_up(const Instruction& instruction,
                                                     Passage::Transfer& transfer, uint32_t address,
                                                     bool secure) {
    Passage::Lookup& lookup = passage_->lookups[transfer.lookup];
    const bool hit = lookup.outcome == CodeCache::Outcome::Hit;
    const uint32_t tag = cache_.tags().tag_of(address, secure);
    if (!hit || !cache_.lines.newest(tag)) {
        if (cache_.lines.holds(tag) != hit) {
            stop(hit ? Stop::Surprise : Stop::Outdated, instruction);
        }
        if (hit) {
            unapplied_ = passage_;
            ++stamp_;
        }
    }
    lookup.tag = tag;
    transfer.address = address;
    transfer.secure = secure;
}

// A store to code or to a reserved word is left to the exact way.
void Sprinter::clear_for_writing(const Instruction& instruction, uint8_t* line) {
    Cleared& cleared = cleared_[reinterpret_cast<uintptr_t>(line) / ENGINE_LINE % cleared_.size()];
    if (cleared.line == line && cleared.epoch == epoch_) {
        return;
    }
    if ((cleared.line != line && code_lines_.count(line) != 0) ||
        core_.monitor_.watches(core_.id_, line, ENGINE_LINE)) {
        stop(Stop::Surprise, instruction);
    }
    checkpoint_.save_memory(line);
    probe_.save_memory(line);
    cleared = {line, epoch_};
}

void Sprinter::protect_code(const Segment& segment) {
    const uint8_t* end = segment.home + segment.bytes.size();
    for (const uint8_t* line = segment.home - segment.instructions[0]->pc % ENGINE_LINE; line < end;
         line += ENGINE_LINE) {
        if (code_lines_.insert(line).second) {
            cleared_[reinterpret_cast<uintptr_t>(line) / ENGINE_LINE % cleared_.size()] = {};
            close_writes();
        }
    }
}

void Sprinter::close_writes() {
    shortcuts_.close_writes();
    ++epoch_;
}

} // namespace twoworlds::m33
