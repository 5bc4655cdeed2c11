#include "cpu/a9/core.h"

#include <cstring>

namespace twoworlds::a9 {

namespace {

// Well below where the engine would end a block by itself, which could depend on the host.
constexpr unsigned kBlockWeight = 64;

Core& core_at(void* self) { return *static_cast<Core*>(self); }

const Instruction& instruction_at(const void* descriptor) {
    return *static_cast<const Instruction*>(descriptor);
}

Block& block_at(const void* argument) {
    return *const_cast<Block*>(static_cast<const Block*>(argument));
}

using Transfer = uint32_t (*)(void*, const void*, uint32_t, uint32_t);

template <Transfer Move> uint32_t load_with(void* self, const void* descriptor, uint32_t address) {
    return Move(self, descriptor, address, 0);
}

template <Transfer Move>
void store_with(void* self, const void* descriptor, uint32_t address, uint32_t value) {
    Move(self, descriptor, address, value);
}

} // namespace

Core::Core(const sc_core::sc_module_name& name, unsigned id, const Config& config,
           const Surroundings& around, L2Cache& l2)
    : sc_module(name), pipeline_(config), l1_(id, config, l2), data_tlb_(config.tlb.micro),
      instruction_tlb_(config.tlb.micro), main_tlb_(config.tlb.main, config.tlb.ways), id_(id),
      config_(config), clock_(around.clock), host_(around.host), l2_(l2),
      runner_(around.lockstep.add([this] { run(); })),
      pmu_([this](unsigned event) { return total_of(event); }), decoder_(config.pipeline),
      scheduler_(config) {
    const EngineOwner owner = engine_owner();
    engine_ = engine_open(ENGINE_CORTEX_A9, &owner);
    if (engine_ == nullptr) {
        throw std::runtime_error("Unicorn could not create a core");
    }
    cpu_ = engine_registers(engine_);
    lane_ = engine_lane(engine_);
    reset_cp15();
    dependents_.resize(l1_.instructions.slots());

    const auto notice = [this] {
        alert();
        runner_.wake();
    };
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.dont_initialize();
    options.set_sensitivity(&irq);
    options.set_sensitivity(&fiq);
    sc_core::sc_spawn(notice, nullptr, &options);
    clock_.on_change(notice);
}

Core::~Core() { engine_close(engine_); }

void Core::pair_with(Core& other) {
    other_ = &other;
    l1_.other = &other.l1_;
}

EngineOwner Core::engine_owner() {
    return {
        this,
        [](void* self, uint32_t address) {
            const auto mapping = core_at(self).peek_mapping(address, Purpose::Fetch);
            return address + (mapping ? mapping->offset : 0);
        },
        [](void* self, uint32_t address) { return core_at(self).read_code(address); },
        [](void* self, const EngineInstruction* found) { return core_at(self).describe(*found); },
        [](void* self) {
            Core& core = core_at(self);
            core.close_gates();
            core.pipeline_.keep_block();
            core.current_ = nullptr;
            core.code_view_ += 2;
            core.blocks_.clear();
            core.translated_.clear();
        },
    };
}

template <unsigned Size, bool Write>
[[gnu::always_inline]] inline uint32_t Core::transfer(void* self, const void* instruction,
                                                      uint32_t address, uint32_t value) {
    Core& core = core_at(self);
    const MicroTlb::Entry& entry = core.data_tlb_.guess(address);
    if (!core.watched_ &&
        (address & (entry.mapping.mask | (Size - 1))) == entry.open[core.door_ + Write]) {
        const uint32_t physical = address + entry.mapping.offset;
        const unsigned slot = core.l1_.guess(physical, entry.mapping.attributes.secure);
        const bool writable =
            slot != CacheTags::kNoSlot &&
            core.l1_.data.state(slot).ownership == L1Caches::Ownership::Modified &&
            entry.open[core.door_ + 1] != MicroTlb::kClosed;
        if ((Write ? writable : slot != CacheTags::kNoSlot) &&
            !(core.pipeline_.unsettled() && core.pipeline_.awaits(physical & ~(kLineBytes - 1)))) {
            ++core.l1_.data_counts.accesses;
            core.l1_.shortcuts.open(core.door_ != 0, address & ~(kLineBytes - 1),
                                    core.l1_.data.at(slot, 0), writable, slot,
                                    core.data_tlb_.number_of(entry));
            uint8_t* bytes = core.l1_.data.at(slot, physical);
            std::memcpy(Write ? static_cast<void*>(bytes) : &value,
                        Write ? static_cast<void*>(&value) : bytes, Size);
            return value;
        }
    }
    return core.access(instruction_at(instruction), address, value, Size, Write);
}

template <unsigned Size, bool Write>
uint32_t Core::transfer_carefully(void* self, const void* instruction, uint32_t address,
                                  uint32_t value) {
    return core_at(self).access_carefully(instruction_at(instruction), address, value, Size, Write);
}

EngineStep Core::describe(const EngineInstruction& found) {
    static constexpr EngineTransfers kUsual{
        {load_with<transfer<1, false>>, load_with<transfer<2, false>>,
         load_with<transfer<4, false>>},
        {store_with<transfer<1, true>>, store_with<transfer<2, true>>,
         store_with<transfer<4, true>>}};
    static constexpr EngineTransfers kCareful{
        {load_with<transfer_carefully<1, false>>, load_with<transfer_carefully<2, false>>,
         load_with<transfer_carefully<4, false>>},
        {store_with<transfer_carefully<1, true>>, store_with<transfer_carefully<2, true>>,
         store_with<transfer_carefully<4, true>>}};

    const bool after_unpredictable = !found.first && translated_.back().unpredictable();
    const Instruction& instruction = append(found);
    const bool careful =
        instruction.unprivileged || instruction.base_alignment > 1 || instruction.overwrites != PC;
    EngineStep step{};
    step.descriptor = step.argument = &instruction;
    step.transfers = careful ? &kCareful : &kUsual;
    step.takes_shortcuts = !careful;
    step.ends_block =
        instruction.ends_block() || (block_weight_ >= kBlockWeight && !found.shortened);
    if (found.first) {
        step.argument = &blocks_.back();
        const EngineCall whole = [](void* self, const void* block) {
            core_at(self).enter(block_at(block));
        };
        const EngineCall part = [](void* self, const void* block) {
            core_at(self).enter_shortened(block_at(block));
        };
        step.gate = found.shortened ? nullptr : &blocks_.back();
        step.leaves_trail = config_.timed;
        step.before = found.shortened ? part : whole;
    } else if (after_unpredictable || (translated_for_observer_ && !found.shortened)) {
        step.only_if_wary = true;
        step.before = [](void* self, const void* next) {
            core_at(self).look_ahead(instruction_at(next));
        };
    }
    if (instruction.op != Op::Plain) {
        step.instead = [](void* self, const void* own) {
            core_at(self).emulate(instruction_at(own));
        };
    }
    return step;
}

const Instruction& Core::append(const EngineInstruction& found) {
    Instruction* previous = found.first ? nullptr : &translated_.back();
    Instruction& instruction = translated_.emplace_back(decoder_.decode(found));
    if (previous != nullptr) {
        previous->next = &instruction;
    } else {
        Block& begun = blocks_.emplace_back();
        begun.pc = found.pc;
        begun.first = &instruction;
        begun.translation = found.translation;
        scheduler_.begin(begun);
        block_weight_ = 0;
    }
    Block& block = blocks_.back();
    const uint32_t bytes = bytes_of(found);
    block.bytes.append(reinterpret_cast<const char*>(&bytes), found.size);
    block.end = found.pc + found.size;
    block.lines = (block.pc % kLineBytes + block.bytes.size() - 1) / kLineBytes + 1;
    block.extensions |= instruction.extensions;
    block.branch = instruction.branch;
    block.direct = instruction.direct;
    block.conditional =
        instruction.condition != kAlways || (instruction.direct && instruction.reads != 0);
    instruction.index = block.count++;
    const unsigned transfers = instruction.unpredictable() ? instruction.occupancy : 1;
    block_weight_ += instruction.extensions == NEON ? 4 * transfers : transfers;
    scheduler_.add(instruction);
    block.cost = cost_of(block);
    return instruction;
}

void Core::begin(const Block& block) {
    instructions_ += block.count;
    l1_.instruction_counts.accesses += block.lines;
    pipeline_.begin(block);
}

// Its gate would not let the block pass.
void Core::enter(Block& block) {
    lane_->budget += block.cost;
    close_gates();
    lane_->trail = trail_.data();
    if (block.stamp != code_view_ || lane_->wary != 0) {
        enter_warily(block);
    } else if (begin(block); pipeline_.end() >= attention_) {
        lane_->wary = 1;
        look_ahead(*block.first);
    }
    if (lane_->wary == 0) {
        open_gates(block);
    } else {
        lane_->budget = 0;
    }
}

// With timing a gate costs the most cycles that its block can take. Without, it counts: it holds
// instructions in its upper half, and lines of code in its lower.
int64_t Core::cost_of(const Block& block) const {
    return config_.timed ? std::max<int64_t>(block.cycles + block.slack, kLeastCost)
                         : int64_t{block.count} << 32 | block.lines;
}

void Core::open_gates(const Block& block) {
    const uint64_t room = std::min(attention_ - pipeline_.end() - 1, kLargestGrant);
    lane_->budget = granted_ =
        static_cast<int64_t>(config_.timed ? room - block.slack : room << 32 | UINT32_MAX);
    lane_->stamp = code_view_;
}

// Accounts for the blocks that have passed their gates.
void Core::settle_gates() {
    const uint64_t spent = std::exchange(granted_, 0) - std::exchange(lane_->budget, 0);
    if (config_.timed) {
        const Pipeline::Totals totals = pipeline_.replay(&trail_[1], lane_->trail);
        instructions_ += totals.instructions;
        l1_.instruction_counts.accesses += totals.lines;
    } else {
        pipeline_.skip_to(*static_cast<const Block*>(lane_->passed), spent >> 32);
        instructions_ += spent >> 32;
        l1_.instruction_counts.accesses += static_cast<uint32_t>(spent);
    }
}

void Core::set_watched(bool watched) {
    if (std::exchange(watched_, watched) != watched) {
        l1_.shortcuts.close_all();
    }
}

void Core::enter_warily(Block& block) {
    // Translating again takes no simulated time, so cycles never depend on what was translated
    // before.
    if (translated_for_observer_ != (observer_ != nullptr) ||
        (block.stamp != code_view_ && !recognise(block))) {
        engine_reject_translation(engine_, block.translation);
        cpu_.r[PC] = block.pc;
        *cpu_.it_state = block.first->it_state;
        leave();
    }
    const Block& before = pipeline_.block();
    fetched_.valid = fetched_.valid && block.pc == before.end;
    const bool watched = pmu_.watching() || debug_.armed();
    set_watched(watched || translated_for_observer_);
    if (watched && before.branch != Branch::None) {
        ++events_[PREDICTABLE_BRANCH];
        events_[PC_CHANGE] += !before.conditional || block.pc != before.end ? 1 : 0;
        events_[DIRECT_BRANCH] += before.direct ? 1 : 0;
        events_[RETURN] += before.branch == Branch::Return ? 1 : 0;
    }
    begin(block);
    lane_->wary = must_be_wary() ? 1 : 0;
    if (lane_->wary != 0) {
        look_ahead(*block.first);
    }
}

[[gnu::always_inline]] inline bool Core::must_be_wary() const {
    return pipeline_.end() >= attention_ || pipeline_.unsettled() ||
           pipeline_.block().stamp != code_view_ || watched_;
}

// Its instructions have already been timed, as part of the block that it was cut from.
void Core::enter_shortened(const Block& block) {
    if (block.bytes != shortened_) {
        engine_reject_translation(engine_, block.translation);
        cpu_.r[PC] = block.pc;
        *cpu_.it_state = block.first->it_state;
        leave();
    }
    shortened_.clear();
}

void Core::look_ahead(const Instruction& first) {
    const Block& block = pipeline_.block();
    for (const Instruction* instruction = &first; instruction != nullptr;
         instruction = instruction->next) {
        focus(*instruction);
        const bool imminent = instruction == &first;
        Observer* observer = translated_for_observer_ ? observer_ : nullptr;
        if (observer != nullptr) {
            observer->approach(instruction->pc, secure_);
        }
        const bool known = block.stamp == code_view_;
        const bool fetched = known || fetch(*instruction);
        pipeline_.follow(*instruction);
        const bool stopped = pipeline_.now() >= attention_ && interrupted();
        const bool caught = debug_.armed() && debug_.breaks(instruction->pc, state_);
        const bool disabled = (instruction->extensions & ~extensions_) != 0 &&
                              (instruction->index != 0 || passes(*instruction));
        if (TW_UNLIKELY(stopped || !fetched || caught || disabled)) {
            if (!imminent) {
                run_only(first);
            }
            if (stopped) {
                interrupt();
            }
            if (!fetched) {
                fail_fetch();
            }
            if (caught) {
                debug_.entered(DebugUnit::BREAKPOINT);
                prefetch_abort(fault::DEBUG, instruction->pc);
            }
            if (instruction->index != 0) { // to look at its condition in a block of its own
                rewind();
                leave();
            }
            report_forbidden_extensions(instruction->extensions);
            undefined();
        }
        if (TW_UNLIKELY(pmu_.watching())) {
            count_for_pmu(*instruction);
        }
        if (observer != nullptr && observer == observer_) {
            report_instruction();
        }
        if (instruction->unpredictable() || translated_for_observer_) {
            break;
        }
    }
    lane_->wary = must_be_wary() ? 1 : 0;
}

bool Core::passes(const Instruction& instruction) const {
    return instruction.condition == kAlways ||
           condition_holds(instruction.condition, engine_apsr(engine_));
}

// From `first` up to the instruction in focus, which then begins a block of its own.
void Core::run_only(const Instruction& first) {
    const Block& block = pipeline_.block();
    shortened_.assign(block.bytes, first.pc - block.pc, current_->pc - first.pc);
    shortened_count_ = current_->index - first.index;
    rewind();
    cpu_.r[PC] = first.pc;
    *cpu_.it_state = first.it_state;
    leave();
}

void Core::rewind() {
    instructions_ = instructions();
    cpu_.r[PC] = current_->pc;
    *cpu_.it_state = current_->it_state;
    pipeline_.restart(pipeline_.now(), current_->pc);
    current_ = nullptr;
}

void Core::retire() {
    cpu_.r[PC] = current_->pc + current_->size;
    *cpu_.it_state = next_it_state(current_->it_state);
    pipeline_.restart(pipeline_.end());
    current_ = nullptr;
}

void Core::execute() {
    if (!shortened_.empty()) {
        engine_shorten_next_block(engine_, shortened_count_);
    } else if (translated_for_observer_ != (observer_ != nullptr)) {
        translated_for_observer_ = observer_ != nullptr;
        engine_discard_translations(engine_);
    }
    const EngineExit exit = engine_run(engine_);
    close_gates();
    if (exit != ENGINE_LEFT) {
        current_ = nullptr;
        pipeline_.restart(pipeline_.end());
        take(Vector::Undefined, false);
    }
}

} // namespace twoworlds::a9
