// What the core shows to an Observer and a debugger. An observed core is always wary, and its
// blocks are translated with a call before every instruction, so that its registers are always
// current.
#include "cpu/a9/core.h"

namespace twoworlds::a9 {

namespace {

constexpr unsigned kFloatWords = 64;

} // namespace

void Core::observe_with(Observer* observer) {
    observer_ = observer;
    set_watched(true);
    // As code_view_changed(), but an uncached line is kept: fetching it again would take time.
    code_view_ += 2;
    lane_->wary = 1;
}

void Core::report_instruction() {
    if (observer_->execute({current_->pc, secure_, cpu_.r[SP], cpu_.r[LR], 0})) {
        halt();
    }
}

// The engine may hold copies of the registers, so after a change the instruction starts again.
void Core::halt() {
    halted_ = true;
    const Tick next_event = runner_.halt(now());
    if (next_event < due_) {
        due_ = next_event;
        attention_ = clock_.cycles_at(due_ + clock_.period() - 1);
    }
    halted_ = false;
    if (const auto pc = std::exchange(resume_at_, std::nullopt)) {
        rewind();
        *cpu_.it_state = *pc == cpu_.r[PC] && *cpu_.thumb != 0 ? *cpu_.it_state : 0;
        cpu_.r[PC] = *pc & (*cpu_.thumb != 0 ? ~1U : ~3U);
        if (observer_ != nullptr) {
            observer_->restarts_at(cpu_.r[PC]);
        }
        leave();
    }
}

std::vector<uint32_t> Core::float_words() const {
    std::vector<uint32_t> words(kFloatWords);
    for (unsigned n = 0; n < words.size(); ++n) {
        words[n] = engine_single(engine_, n);
    }
    return words;
}

uint32_t* Core::banked_register(const std::string& name) {
    for (const auto& [mode, label] : kBankNames) {
        State::Banked& banked = state_.banked(mode);
        const bool in_use = &banked == &state_.banked(state_.mode());
        if (name == std::string("sp_") + label) {
            return in_use ? &cpu_.r[SP] : &banked.sp;
        }
        if (name == std::string("lr_") + label) {
            return in_use ? &cpu_.r[LR] : &banked.lr;
        }
        if (name == std::string("spsr_") + label && mode != USER) {
            return &banked.spsr;
        }
    }
    return nullptr;
}

bool Core::set_register(const std::string& name, uint64_t value) {
    if (!halted_ && !asleep_) {
        return false;
    }
    uint32_t next = event().pc;
    if (const auto number = general_register(name)) {
        (number == PC ? next : cpu_.r[*number]) = value;
    } else if (uint32_t* banked = banked_register(name)) {
        *banked = value;
    } else if (const auto single = register_number(name, "s", kFloatWords)) {
        engine_set_single(engine_, *single, value);
    } else if (name == "fpscr") {
        engine_set_fpscr(engine_, value);
    } else if (name == "cpsr" &&
               std::count(kModes.begin(), kModes.end(), field(value, 4, 0)) != 0) {
        engine_set_apsr(engine_, value, ~0U);
        set_control(value);
        *cpu_.thumb = field(value, psr::T, psr::T);
    } else {
        return false;
    }
    if (halted_) {
        resume_at_ = next & ~1U;
    } else {
        cpu_.r[PC] = next & (*cpu_.thumb != 0 ? ~1U : ~3U);
    }
    return true;
}

std::optional<uint32_t> Core::physical(uint64_t address) {
    const auto mapping = peek_translation(address, Purpose::Fetch);
    return mapping ? std::optional(address + mapping->offset) : std::nullopt;
}

} // namespace twoworlds::a9
