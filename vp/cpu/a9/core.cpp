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

// Where the bytes are, if the access is aligned and hits, and nothing else depends on it.
[[gnu::always_inline]] inline uint8_t* Core::open_shortcut(uint32_t address, unsigned size,
                                                           bool write) {
    const MicroTlb::Entry& entry = data_tlb_.guess(address);
    if (watched_ || (address & (entry.mapping.mask | (size - 1))) != entry.open[door_ + write]) {
        return nullptr;
    }
    const uint32_t line = address & ~(kLineBytes - 1), physical = line + entry.mapping.offset;
    const unsigned slot = l1_.guess(physical, entry.mapping.attributes.secure);
    if (slot == CacheTags::kNoSlot || (pipeline_.unsettled() && pipeline_.awaits(physical))) {
        return nullptr;
    }
    const bool writable = l1_.data.state(slot).ownership == L1Caches::Ownership::Modified &&
                          entry.open[door_ + 1] != MicroTlb::kClosed;
    if (write && !writable) {
        return nullptr;
    }
    l1_.shortcuts.open(door_ != 0, line, l1_.data.at(slot, line), writable, slot,
                       data_tlb_.number_of(entry));
    return l1_.data.at(slot, address);
}

template <unsigned Size, bool Write>
uint32_t Core::transfer(void* self, const void* instruction, uint32_t address, uint32_t value) {
    Core& core = core_at(self);
    uint8_t* bytes = core.open_shortcut(address, Size, Write);
    if (bytes == nullptr) {
        return core.access(instruction_at(instruction), address, value, Size, Write);
    }
    ++core.l1_.data_counts.accesses;
    std::memcpy(Write ? static_cast<void*>(bytes) : &value,
                Write ? static_cast<void*>(&value) : bytes, Size);
    return value;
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
