#include "cpu/a53/core.h"

#include <cstring>

#include "cpu/a53/pipeline/decoder.h"

namespace twoworlds::a53 {

namespace {

Core& core_at(void* self) { return *static_cast<Core*>(self); }

const Instruction& instruction_at(const void* descriptor) {
    return *static_cast<const Instruction*>(descriptor);
}

using Transfer = uint64_t (*)(void*, const void*, uint64_t, uint64_t);

template <Transfer Move> uint64_t load_with(void* self, const void* descriptor, uint64_t address) {
    return Move(self, descriptor, address, 0);
}

template <Transfer Move>
void store_with(void* self, const void* descriptor, uint64_t address, uint64_t value) {
    Move(self, descriptor, address, value);
}

uint8_t row_of(uint32_t word) {
    const auto* row = std::find_if(kRegisterRows.begin(), kRegisterRows.end(),
                                   [&](const RegisterRow& it) { return it.key == Key(word).all; });
    return row - kRegisterRows.begin();
}

} // namespace

Core::Core(const sc_core::sc_module_name& name, unsigned id, const Config& config,
           const Surroundings& around, Caches& caches, const Family& family)
    : sc_module(name), pipeline_(config), data_tlb_(config.tlb.micro), code_tlb_(config.tlb.micro),
      l1_(caches.of(id)), id_(id), config_(config), clock_(around.clock), host_(around.host),
      caches_(caches), family_(family), runner_(around.lockstep.add([this] { run(); })),
      main_tlb_(config.tlb.main, config.tlb.ways), walk_hints_(config.tlb.walk_cache),
      timers_(around.count, timer_irqs), pmu_([this](unsigned event) { return total_of(event); }),
      scheduler_(config.timed) {
    reset_registers();
    const auto notice = [this] {
        alert();
        runner_.wake();
    };
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.dont_initialize();
    for (auto* line : {&irq, &fiq, &virq, &vfiq}) {
        options.set_sensitivity(line);
    }
    sc_core::sc_spawn(notice, nullptr, &options);
    clock_.on_change(notice);
    around.count.on_change(notice);
}

Core::~Core() {
    if (engine_ != nullptr) {
        engine64_close(engine_);
    }
}

void Core::open_engine() {
    const Engine64Owner owner{
        this,
        [](void* self, uint64_t address) { return core_at(self).physical(address).value_or(0); },
        [](void* self, uint64_t address) { return core_at(self).peek_code(address); },
        [](void* self, uint64_t pc, uint32_t word, void* translation) {
            return core_at(self).describe(pc, word, translation);
        },
        [](void* self) {
            Core& core = core_at(self);
            core.pipeline_.keep_blocks();
            core.blocks_.clear();
            core.translated_.clear();
        },
    };
    engine_ = engine64_open(&owner);
    if (engine_ == nullptr) {
        throw std::runtime_error("Unicorn could not create a core");
    }
    cpu_ = engine64_registers(engine_);
    lane_ = engine64_lane(engine_);
}

[[gnu::always_inline]] inline bool Core::must_be_wary(const Block& block) const {
    return (pipeline_.end_of_block() >= attention_) |
           ((block.concerns & (concerns_ | (cpu_.x[31] & STACK_BITS))) != 0);
}

// It makes no call that returns, so that it needs no stack frame.
template <bool Timed> void Core::enter(void* self, const void* argument) {
    Core& core = core_at(self);
    Block& block = *const_cast<Block*>(static_cast<const Block*>(argument));
    core.pipeline_.finish<Timed>(block.pc);
    if (TW_UNLIKELY(block.view != core.fetch_.view)) {
        return core.enter_anew(block);
    }
    core.begin<Timed>(block);
}

template <bool Timed> [[gnu::always_inline]] inline void Core::begin(const Block& block) {
    ++fetch_.blocks;
    pipeline_.begin<Timed>(block);
    if (TW_UNLIKELY(must_be_wary(block))) {
        return before(*block.first);
    }
    lane_->wary = 0;
}

// Translating again takes no simulated time, so cycles never depend on what was translated before.
[[gnu::noinline]] void Core::enter_anew(Block& block) {
    if ((block.pc & ~uint64_t{kLine - 1}) != fetch_.line) {
        fetch_line(block.pc);
    }
    const bool cached = fetch_.line != Fetch::kNothing;
    if (block.version != fetch_.version &&
        std::memcmp(block.words.data(), fetch_.bytes + block.pc % kLine, 4 * block.count) != 0) {
        *cpu_.pc = block.pc;
        fetch_.again = !cached;
        engine64_reject_translation(engine_, block.translation);
        leave();
    }
    block.version = fetch_.version;
    block.view = cached ? fetch_.view : 0;
    config_.timed ? begin<true>(block) : begin<false>(block);
}

[[gnu::noinline]] void Core::before(const Instruction& instruction) {
    pipeline_.focus(&instruction);
    if (observer_ != nullptr) {
        observer_->approach(instruction.pc, secure_);
    }
    if (pipeline_.now() >= attention_ && interrupted()) {
        rewind();
        leave();
    }
    if (observer_ != nullptr &&
        observer_->execute({instruction.pc, secure_, cpu_.x[31], cpu_.x[30], level_})) {
        halt();
    }
    if (illegal_) {
        trap(usual_target(), ILLEGAL_STATE);
    }
    if (instruction.uses_float && float_trap_ != 0) {
        trap(float_trap_, FLOAT);
    }
    if (instruction.uses_stack && cpu_.x[31] % 16 != 0 &&
        is_set(system_[kOfLevel[level_].sctlr], level_ == 0 ? sctlr::SA0 : sctlr::SA)) {
        trap(usual_target(), MISALIGNED_STACK);
    }
    if (instruction.element == 16 && strict_) { // a shortcut checks only 8 bytes' alignment
        l1_.shortcuts.close_all();
    }
    lane_->wary = must_be_wary(pipeline_.block()) ? 1 : 0;
}

// Where the bytes are, if the access is aligned and hits, and nothing else depends on it.
[[gnu::always_inline]] inline uint8_t*
Core::open_shortcut(const Instruction& instruction, uint64_t address, unsigned size, bool write) {
    const unsigned entry = data_tlb_.find(address);
    if (entry == MicroTlb::kMiss || address % size != 0 || observer_ != nullptr ||
        (strict_ && instruction.element == 16)) {
        return nullptr;
    }
    const Mapping& mapping = data_tlb_[entry];
    const bool privileged = level_ > (instruction.unprivileged && level_ == 1 ? 1 : 0);
    const unsigned rights = mapping.rights & mapping.stage2_rights;
    const uint64_t physical = address + mapping.offset;
    const unsigned slot = l1_.data.find(physical, mapping.secure);
    if (slot == CacheTags::kNoSlot || physical >> 32 != 0 || !caches_data(mapping) ||
        (rights & right(Access::Read, privileged)) == 0) {
        return nullptr;
    }
    const DataLine& state = l1_.data.state(slot);
    const bool writable =
        state.dirty && !state.shared && (rights & right(Access::Write, privileged)) != 0;
    const bool arrived = state.arrival.done <= pipeline_.now();
    if (!(write ? writable : arrived) || state.prefetched ||
        (!mapping.secure && caches_.bus().direct(physical, false) == nullptr)) {
        return nullptr;
    }
    ++l1_.counts.accesses;
    uint8_t* bytes = l1_.data.at(slot, physical);
    const unsigned half = address / ENGINE_LINE % 2, within = address % ENGINE_LINE;
    if (arrived) {
        l1_.shortcuts.open(privileged, address - within, bytes - within, writable, 2 * slot + half,
                           entry);
    }
    return bytes;
}

template <unsigned Size, bool Write>
uint64_t Core::transfer(void* self, const void* instruction, uint64_t address, uint64_t value) {
    Core& core = core_at(self);
    core.pipeline_.focus(&instruction_at(instruction));
    uint8_t* bytes = core.open_shortcut(instruction_at(instruction), address, Size, Write);
    if (bytes == nullptr) {
        return core.access(address, value, Size, Write);
    }
    Write ? std::memcpy(bytes, &value, Size) : std::memcpy(&value, bytes, Size);
    return value;
}

Engine64Step Core::describe(uint64_t pc, uint32_t word, void* translation) {
    static constexpr Engine64Transfers kTransfers{
        {load_with<transfer<1, false>>, load_with<transfer<2, false>>,
         load_with<transfer<4, false>>, load_with<transfer<8, false>>},
        {store_with<transfer<1, true>>, store_with<transfer<2, true>>,
         store_with<transfer<4, true>>, store_with<transfer<8, true>>}};
    Instruction& instruction = translated_.emplace_back(Instruction{pc, word});
    const Demands demands = decode(instruction, config_.pipeline);
    Engine64Step step{};
    step.descriptor = step.argument = &instruction;
    if (translation != nullptr) {
        Block& block = blocks_.emplace_back();
        block.pc = pc;
        block.translation = translation;
        step.argument = &block;
        step.before = config_.timed ? enter<true> : enter<false>;
    } else {
        step.only_if_wary = true;
        step.before = [](void* self, const void* it) { core_at(self).before(instruction_at(it)); };
    }
    scheduler_.append(blocks_.back(), instruction, demands);
    const Operation operation = instruction.operation;
    if (operation != Operation::None) {
        instruction.row = row_of(word);
        step.instead = [](void* self, const void* it) {
            core_at(self).emulate(instruction_at(it));
        };
    }
    step.transfers = &kTransfers;
    step.takes_shortcuts = !instruction.unprivileged;
    step.ends_block = (pc + 4) % kLine == 0 || operation == Operation::Barrier ||
                      operation >= Operation::RaiseException;
    return step;
}

void Core::execute() {
    const Engine64Exit exit = engine64_run(engine_);
    if (exit == ENGINE64_UNDEFINED) {
        pipeline_.focus(pipeline_.block().last);
        rewind();
        take(SYNCHRONOUS, usual_target(), UNKNOWN << 26 | bit(25));
        return;
    }
    pipeline_.focus(nullptr);
    if (exit == ENGINE64_MISALIGNED_PC) {
        pipeline_.flush(false);
        system_[kOfLevel[usual_target()].far] = *cpu_.pc;
        take(SYNCHRONOUS, usual_target(), uint32_t{MISALIGNED_PC} << 26 | bit(25));
    }
}

uint64_t Core::pc() const {
    if (engine_ == nullptr) {
        return 0;
    }
    return resume_at_.value_or(pipeline_.focus() != nullptr ? pipeline_.focus()->pc : *cpu_.pc);
}

void Core::rewind() {
    *cpu_.pc = pc();
    pipeline_.flush(false);
}

void Core::retire() {
    *cpu_.pc = pc() + 4;
    pipeline_.flush(true);
}

} // namespace twoworlds::a53
