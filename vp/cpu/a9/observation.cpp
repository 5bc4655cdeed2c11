// What the core shows to an Observer and a debugger. An observed core is always wary, and its
// blocks are translated with a call before every instruction, so that its registers are always
// current.
#include "cpu/a9/core.h"

namespace twoworlds::a9 {

void Core::observe_with(Observer* observer) {
    observer_ = observer;
    code_view_changed();
}

void Core::report_instruction() {
    if (observer_->execute({current_->pc, secure_, cpu_.r[SP], cpu_.r[LR], 0})) {
        halt();
    }
}

// The engine may hold copies of the registers, so after a change the instruction starts again.
void Core::halt() {
    halted_ = true;
    runner_.pause();
    halted_ = false;
    if (const auto pc = std::exchange(resume_at_, std::nullopt)) {
        rewind();
        *cpu_.it_state = *pc == cpu_.r[PC] && *cpu_.thumb != 0 ? *cpu_.it_state : 0;
        cpu_.r[PC] = *pc & (*cpu_.thumb != 0 ? ~1U : ~3U);
        leave();
    }
}

bool Core::set_register(const std::string& name, uint32_t value) {
    const auto number = general_register(name);
    if (!halted_ || (!number && name != "cpsr")) {
        return false;
    }
    resume_at_ = number == PC ? value : event().pc;
    if (!number) {
        write_cpsr(value, ~0U);
        *cpu_.thumb = field(value, psr::T, psr::T);
    } else if (number != PC) {
        cpu_.r[*number] = value;
    }
    return true;
}

std::optional<uint32_t> Core::physical(uint32_t address) {
    const auto mapping = peek_translation(address, Purpose::Fetch);
    return mapping ? std::optional(address + mapping->offset) : std::nullopt;
}

} // namespace twoworlds::a9
