// What the core shows to an Observer and a debugger.
#include <cstring>

#include "cpu/m33/core.h"

namespace twoworlds::m33 {

namespace {

constexpr size_t kCountersOfPath = sizeof(Path::Stalls) / sizeof(Tick);
constexpr unsigned kFloatWords = 32;

} // namespace

void Core::observe_with(Observer* observer) {
    observer_ = observer;
    runner_.forbids_ventures = observer != nullptr;
}

void Core::report_instruction() {
    if (observer_->execute({current_->pc, state_.secure, cpu_.r[SP], cpu_.r[LR], state_.ipsr})) {
        halt();
    }
}

// The engine may hold copies of the registers, so after a change the instruction starts again.
void Core::halt() {
    halted_ = true;
    const Tick next_event = runner_.halt(pipeline_.next_beat());
    attention_ = std::min(attention_, next_event);
    halted_ = false;
    if (const auto pc = std::exchange(resume_at_, std::nullopt)) {
        if (observer_ != nullptr) {
            observer_->restarts_at(*pc);
        }
        --instructions_;
        leave_at(*pc, *pc == current_->pc ? current_->it_state : 0);
    }
}

std::vector<uint32_t> Core::float_words() const {
    std::vector<uint32_t> words(config_.fpu ? kFloatWords : 0);
    for (unsigned n = 0; n < words.size(); ++n) {
        words[n] = engine_single(engine_, n);
    }
    return words;
}

uint32_t* Core::banked_register(const std::string& name) {
    for (const bool secure : {true, false}) {
        for (const unsigned which : {0, 1}) {
            if (name == std::string(which == 0 ? "msp" : "psp") + (secure ? "_s" : "_ns")) {
                return &stack_pointer(secure, which);
            }
        }
    }
    return nullptr;
}

bool Core::set_register(const std::string& name, uint64_t value) {
    if (!halted_ && activity_ == Activity::Running) {
        return false;
    }
    uint32_t next = pc();
    if (const auto number = general_register(name)) {
        (number == PC ? next : cpu_.r[*number]) = number == SP ? value & ~3U : value;
    } else if (uint32_t* stack = banked_register(name)) {
        *stack = value & ~3U;
    } else if (const auto single = register_number(name, "s", float_words().size())) {
        engine_set_single(engine_, *single, value);
    } else if (name == "fpscr" && config_.fpu) {
        engine_set_fpscr(engine_, value);
    } else if (name == "xpsr") {
        engine_set_apsr(engine_, value, ~0U);
    } else {
        return false;
    }
    (halted_ ? resume_at_.emplace() : cpu_.r[PC]) = next & ~1U;
    return true;
}

uint64_t Core::busy_cycles() const {
    Statistics statistics = statistics_;
    account(statistics, clock_.cycles_at(pipeline_.now()));
    return statistics.worlds[0].cycles + statistics.worlds[1].cycles;
}

// The cache's path comes first.
void Core::read_stalls(StallCounters& counters) const {
    const auto& paths = matrix_.paths(id_);
    counters.resize((1 + paths.size()) * kCountersOfPath);
    uint64_t* next = counters.data();
    std::memcpy(next, &pipeline_.cache_path().stalls, sizeof(Path::Stalls));
    for (const Path& path : paths) {
        std::memcpy(next += kCountersOfPath, &path.stalls, sizeof(Path::Stalls));
    }
}

std::vector<Stall> Core::describe_stalls(const StallCounters& counters) const {
    std::vector<Stall> stalls;
    for (size_t n = 0; n < counters.size() / kCountersOfPath; ++n) {
        const Slave& slave = (n == 0 ? pipeline_.cache_path() : matrix_.paths(id_)[n - 1]).slave();
        Path::Stalls times;
        std::memcpy(static_cast<void*>(&times), &counters[n * kCountersOfPath], sizeof times);
        const auto add = [&](const char* cause, unsigned culprit, Tick time) {
            if (time != 0) {
                stalls.push_back(
                    {slave.port->name, slave.name, cause, culprit, time / pipeline_.cycle()});
            }
        };
        add("wait states", id_, times.wait_states);
        add("clock bridge", id_, times.bridge);
        for (unsigned culprit = 0; culprit < kMaxMasters; ++culprit) {
            add("contention", culprit, times.contention[culprit]);
            add("broken sequence", culprit, times.broken_sequence[culprit]);
        }
    }
    return stalls;
}

} // namespace twoworlds::m33
