// What the core shows to an Observer, a debugger and the event log.
#include <cctype>
#include <cstring>

#include "bus/inquiry.h"
#include "cpu/a53/core.h"

namespace twoworlds::a53 {

namespace {

constexpr unsigned kFloatWords = 128;

std::string lower_case(std::string name) {
    std::transform(name.begin(), name.end(), name.begin(), [](char c) { return std::tolower(c); });
    return name;
}

} // namespace

// An observed core is always wary, and takes no shortcuts.
void Core::observe_with(Observer* observer) {
    observer_ = observer;
    update_concerns();
    l1_.shortcuts.close_all();
    if (lane_ != nullptr) {
        lane_->wary = 1;
    }
}

// The engine may hold copies of the registers, so after a change the instruction starts again.
void Core::halt() {
    halted_ = true;
    const Tick next_event = runner_.halt(now());
    if (next_event < due_) {
        due_ = next_event;
        attention_ = std::min(attention_, clock_.cycles_at(due_ + clock_.period() - 1));
    }
    halted_ = false;
    if (resume_at_) {
        rewind();
        resume_at_.reset();
        if (observer_ != nullptr) {
            observer_->restarts_at(*cpu_.pc);
        }
        leave();
    }
}

std::map<std::string, uint64_t> Core::registers() const {
    const bool exists = engine_ != nullptr;
    std::map<std::string, uint64_t> all{{"pc", pc()},
                                        {"sp", exists ? cpu_.x[31] : 0},
                                        {"pstate", pstate()},
                                        {"el", level_},
                                        {"secure", secure_ ? 1 : 0},
                                        {"fpcr", exists ? engine64_fpcr(engine_) : 0},
                                        {"fpsr", exists ? engine64_fpsr(engine_) : 0}};
    for (unsigned n = 0; n < 31; ++n) {
        all["x" + std::to_string(n)] = exists ? cpu_.x[n] : 0;
    }
    for (unsigned row = 0; row < kRegisterCount; ++row) {
        const bool in_use = row == kOfLevel[own_stack_ ? level_ : 0].sp;
        all[lower_case(kRegisterRows[row].name)] = in_use ? all["sp"] : system_[row];
    }
    return all;
}

std::vector<uint32_t> Core::float_words() const {
    std::vector<uint32_t> words(kFloatWords);
    for (unsigned n = 0; engine_ != nullptr && n < kFloatWords; n += 4) {
        std::memcpy(&words[n], engine64_vector(engine_, n / 4), 16);
    }
    return words;
}

bool Core::set_register(const std::string& name, uint64_t value) {
    if (!powered_ || power_changed_ || (!halted_ && !asleep_)) {
        return false;
    }
    uint64_t next = pc();
    const unsigned level = bits_of(value, 3, 2);
    const auto stack = register_number(name, "sp_el", kOfLevel.size());
    if (name == "pc") {
        next = value;
    } else if (name == "sp" || stack == (own_stack_ ? level_ : 0)) {
        cpu_.x[31] = value;
    } else if (stack) {
        system_[kOfLevel[*stack].sp] = value;
    } else if (const auto number = register_number(name, "x", 31)) {
        cpu_.x[*number] = value;
    } else if (const auto word = register_number(name, "s", kFloatWords)) {
        std::memcpy(reinterpret_cast<uint8_t*>(engine64_vector(engine_, *word / 4)) + *word % 4 * 4,
                    &value, 4);
    } else if (name == "fpcr" || name == "fpsr") {
        (name == "fpcr" ? engine64_set_fpcr : engine64_set_fpsr)(engine_, value);
    } else if (name == "pstate" && (value & 0x12) == 0 && (value & 0xF) != 1 &&
               (level != 2 || monitor_says(scr::NS))) {
        set_pstate(value);
    } else {
        return false;
    }
    if (halted_) {
        resume_at_ = next;
    } else {
        *cpu_.pc = next;
    }
    return true;
}

Event Core::detailed_event() {
    constexpr std::array kLevels{"EL0", "EL1", "EL2", "EL3"};
    Event event;
    event.time = now();
    event.core = id_;
    event.secure = secure_;
    event.mode = kLevels[level_];
    event.pc = event.physical_pc = pc();
    if (const auto found = physical(event.pc)) {
        event.physical_pc = *found;
    }
    event.thumb = false;
    if (const Instruction* instruction = pipeline_.focus()) {
        event.code = instruction->word;
    }
    return event;
}

void Core::report(const char* kind, const char* access, uint64_t address, const Ruling& ruling,
                  const char* subject) {
    Event event = detailed_event();
    event.kind = kind;
    event.access = access;
    event.address = address;
    event.subject = subject;
    event.cite(ruling);
    if (event.kind == "unmodelled") {
        host_.log.add_once_per_address(std::move(event));
    } else {
        host_.log.add(std::move(event));
    }
}

void Core::recheck_hits() {
    l1_.shortcuts.close_all();
    forget_fetch();
}

void Core::inquire(Inquiry& inquiry) {
    caches_.bus().inquire(id_, inquiry);
    inquiry.cache = caches_.holder(id_, inquiry.address, inquiry.secure,
                                   inquiry.access == Inquiry::Access::Fetch);
}

} // namespace twoworlds::a53
