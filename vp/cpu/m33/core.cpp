#include "cpu/m33/core.h"

#include <cstring>

#include "cpu/condition.h"

namespace twoworlds::m33 {

namespace {

constexpr Window kNoWindow;

uint32_t magnitude(uint32_t value, bool is_signed) {
    return is_signed && has_bit(value, 31) ? 0 - value : value;
}

Core& core_at(void* self) { return *static_cast<Core*>(self); }

} // namespace

Core::Core(const sc_core::sc_module_name& name, const Config& config, const Surroundings& around)
    : sc_module(name), config_(config), clock_(around.clock), matrix_(around.matrix),
      idau_(around.idau), monitor_(around.monitor), host_(around.host),
      id_(matrix_.add_master(socket_, clock_)), runner_(around.lockstep.add([this] { run(); })),
      pipeline_(config.timing, config.timed,
                {clock_, matrix_, id_, around.cache, config.bridge_cycles, runner_}),
      state_(config.mpu_regions, config.sau_regions), decoder_(config.timing, config.dsp),
      sprinter_(*this, around.cache) {
    const EngineOwner owner = engine_owner(this);
    engine_ = engine_open(ENGINE_CORTEX_M33, &owner);
    if (engine_ == nullptr) {
        throw std::runtime_error("Unicorn could not create a core");
    }
    cpu_ = engine_registers(engine_);
    socket_.register_invalidate_direct_mem_ptr(this, &Core::invalidate_direct_mem_ptr);
    irq.init(config.irqs);
    for (unsigned line = 0; line < config.irqs; ++line) {
        watch(irq[line], Exception::irq(line));
    }
    watch(nmi, {NMI, true});
    clock_.on_change([this] {
        attention_ = 0;
        runner_.wake();
    });
    widen_margin(0);
    runner_.on_recall = [this] { attention_ = 0; };
    refresh();
}

Core::~Core() { engine_close(engine_); }

EngineOwner Core::engine_owner(Core* core) {
    return {
        core,
        [](void* /*self*/, uint32_t address) { return address; },
        [](void* self, uint32_t address) { return core_at(self).read_code(address); },
        [](void* self, const EngineInstruction* found) { return core_at(self).describe(*found); },
        [](void* self) {
            core_at(self).current_ = nullptr;
            core_at(self).translated_.clear();
            core_at(self).sprinter_.forget_segments();
        },
    };
}

template <unsigned Size>
uint32_t Core::load_for_engine(void* self, const void* /*descriptor*/, uint32_t address) {
    core_at(self).report_access(address, Size, false);
    return core_at(self).load(address, Size);
}

template <unsigned Size>
void Core::store_for_engine(void* self, const void* /*descriptor*/, uint32_t address,
                            uint32_t value) {
    core_at(self).report_access(address, Size, true);
    core_at(self).store(address, value, Size);
}

EngineStep Core::describe(const EngineInstruction& found) {
    static constexpr EngineTransfers kTransfers{
        {load_for_engine<1>, load_for_engine<2>, load_for_engine<4>},
        {store_for_engine<1>, store_for_engine<2>, store_for_engine<4>}};
    Instruction& instruction = translated_.emplace_back(
        decoder_.decode(found.pc, found.encoding, found.size, found.it_state));
    instruction.starts_block = found.first;
    if (sprinter_.sprinting()) {
        return sprinter_.describe(instruction);
    }
    EngineStep step{};
    step.descriptor = step.argument = &instruction;
    step.transfers = &kTransfers;
    // Each halfword of zeros starts a block, so long ones would take hundreds of times as long.
    step.ends_block = std::exchange(fed_zeros_, false);
    if (instruction.replaced()) {
        step.instead = [](void* self, const void* descriptor) {
            const auto& replaced = *static_cast<const Instruction*>(descriptor);
            if (core_at(self).begin_conditionally(replaced)) {
                core_at(self).emulate(replaced);
            }
        };
    } else if (instruction.op == Op::Plain && instruction.condition == kAlways) {
        step.before = [](void* self, const void* descriptor) {
            core_at(self).begin(*static_cast<const Instruction*>(descriptor));
        };
    } else {
        step.before = [](void* self, const void* descriptor) {
            core_at(self).prepare(*static_cast<const Instruction*>(descriptor));
        };
    }
    return step;
}

[[gnu::always_inline]] inline void Core::begin(const Instruction& instruction) {
    current_ = &instruction;
    sprinter_.count_exact(instruction);
    // Comparing with memory catches rewritten code, whoever wrote it and through whichever alias.
    uint32_t bytes = ~instruction.bytes;
    if (code_window_->covers(instruction.pc)) {
        std::memcpy(&bytes, code_window_->at(instruction.pc), 4);
    }
    if (TW_UNLIKELY((bytes & instruction.bytes_mask) != instruction.bytes)) {
        check_fetch(instruction);
    }
    issue(instruction);
}

bool Core::begin_conditionally(const Instruction& instruction) {
    begin(instruction);
    if (instruction.condition != kAlways &&
        !condition_holds(instruction.condition, engine_apsr(engine_))) {
        pipeline_.annul();
        return false;
    }
    return true;
}

void Core::prepare(const Instruction& instruction) {
    if (!begin_conditionally(instruction)) {
        return;
    }
    if (instruction.op == Op::Multiple) {
        beats_left_ = instruction.register_list;
    } else if (instruction.op == Op::Divide) {
        divide(instruction);
    } else if (instruction.op == Op::FloatingPoint) {
        if (!prepare_fpu()) {
            retry();
        }
        pipeline_.use_fpu(instruction);
    }
}

unsigned Core::division_cycles(const Instruction& instruction) const {
    const bool is_signed = !has_bit(instruction.encoding, 21);
    return pipeline_.divide(magnitude(cpu_.r[field(instruction.encoding, 19, 16)], is_signed),
                            magnitude(cpu_.r[field(instruction.encoding, 3, 0)], is_signed));
}

void Core::divide(const Instruction& instruction) {
    const uint32_t divisor = cpu_.r[field(instruction.encoding, 3, 0)];
    if (divisor == 0 && has_bit(state_.bank().ccr, ccr::DIV_0_TRP)) {
        usage_fault(cfsr::DIVBYZERO, state_.secure);
        retry();
    }
    const Tick last_cycle =
        pipeline_.next_beat() + division_cycles(instruction) * pipeline_.cycle();
    if (last_cycle >= attention_ && interrupted_by(last_cycle)) {
        --instructions_;
        retry();
    }
    pipeline_.finish_at(last_cycle);
}

// Before each transfer of a Multiple. True if it was made before an interrupt split the
// instruction.
[[gnu::always_inline]] inline bool Core::skips_beat(bool to_memory) {
    const bool first = beats_left_ == current_->register_list;
    beat_register_ = __builtin_ctz(beats_left_ | bit(PC));
    beats_left_ &= beats_left_ - 1;
    if (TW_UNLIKELY(resume_register_ != 0)) {
        if (resume_pc_ == current_->pc && current_->continuable &&
            beat_register_ < resume_register_ && beats_left_ != 0) {
            return true;
        }
        resume_register_ = 0;
    } else if (TW_UNLIKELY(pipeline_.next_beat() >= attention_) && !first && to_memory &&
               interrupted_by(pipeline_.next_beat())) {
        resume_register_ = current_->continuable ? beat_register_ : 0;
        resume_pc_ = current_->pc;
        --instructions_;
        retry();
    }
    return false;
}

uint32_t Core::load(uint32_t address, unsigned size) {
    const Window& window = table_->slot(Access::Read, address);
    if (current_->op == Op::Multiple && skips_beat(!is_device(address))) {
        return cpu_.r[beat_register_];
    }
    if (TW_UNLIKELY(!window.covers(address) || (address & (size - 1)) != 0 ||
                    current_->unprivileged)) {
        return access_or_fault(Access::Read, address, 0, size);
    }
    uint32_t value = 0;
    move(window, Access::Read, address, value, size);
    sprinter_.note_transfer(window, address, false);
    return value;
}

void Core::store(uint32_t address, uint32_t value, unsigned size) {
    const Window& window = table_->slot(Access::Write, address);
    if (current_->op == Op::Multiple && skips_beat(!is_device(address))) {
        return;
    }
    if (TW_UNLIKELY(!window.covers(address) || (address & (size - 1)) != 0 ||
                    current_->unprivileged)) {
        access_or_fault(Access::Write, address, value, size);
        return;
    }
    move(window, Access::Write, address, value, size);
    sprinter_.note_transfer(window, address, true);
}

void Core::leave_at(uint32_t pc, unsigned it_state) {
    cpu_.r[PC] = pc;
    *cpu_.it_state = it_state;
    engine_leave(engine_);
}

void Core::retry() { leave_at(current_->pc, current_->it_state); }

void Core::leave_after(const Instruction& instruction) {
    leave_at(instruction.pc + instruction.size, next_it_state(instruction.it_state));
}

void Core::execute() {
    if (code_changed_) {
        code_changed_ = false;
        engine_discard_translations(engine_);
    }
    const EngineExit exit = sprinter_.run();
    if (exit == ENGINE_MAGIC_RETURN) {
        magic_return(); // while an event can still name the instruction
    }
    current_ = nullptr;
    switch (exit) {
    case ENGINE_LEFT:
    case ENGINE_MAGIC_RETURN:
        break;
    case ENGINE_UNDEFINED:
        usage_fault(cfsr::UNDEFINSTR, state_.secure);
        break;
    case ENGINE_INVALID_STATE:
        if (uint16_t unused = 0; fetch_halfword(cpu_.r[PC], unused) != Fetch::Faulted) {
            usage_fault(cfsr::INVSTATE, state_.secure);
        }
        break;
    case ENGINE_STACK_OVERFLOW:
        usage_fault(cfsr::STKOF, state_.secure);
        break;
    }
}

void Core::refresh() {
    mode_ = mode_of(state_.secure, state_.privileged(state_.secure));
    if (Windows::Table* table = &windows_.table(mode_); table != table_) {
        table_ = table;
        code_window_ = &kNoWindow;
    }
    *cpu_.stack_limit = state_.stack_limit(state_.secure, state_.stack(state_.secure));
    pipeline_.set_context(state_.secure, state_.handler_mode());
    if (state_.exception_due()) {
        attention_ = 0;
    }
}

void Core::switch_context(bool secure, unsigned ipsr, bool spsel) {
    if (secure != state_.secure) {
        close_account();
    }
    state_.bank().sp[state_.stack(state_.secure)] = cpu_.r[SP];
    state_.secure = secure;
    state_.ipsr = ipsr;
    state_.bank().spsel = spsel;
    cpu_.r[SP] = state_.bank().sp[state_.stack(secure)];
    refresh();
}

uint32_t& Core::stack_pointer(bool secure, unsigned which) {
    const bool in_use = secure == state_.secure && which == state_.stack(secure);
    return in_use ? cpu_.r[SP] : state_.bank(secure).sp[which];
}

uint32_t Core::xpsr() const {
    const unsigned in_block = current_ != nullptr ? current_->it_state : *cpu_.it_state;
    const unsigned it =
        resume_register_ != 0 && resume_pc_ == pc() ? resume_register_ << 4 : in_block;
    return engine_apsr(engine_) | bit_if(*cpu_.thumb != 0, xpsr::T) | field(it, 1, 0) << 25 |
           field(it, 7, 2) << 10 | state_.ipsr;
}

} // namespace twoworlds::m33
