// A Cortex-A9. The engine computes; all else is here.
//
// Code runs a block at a time, and usually with no call: the block is known to be in the cache,
// nothing can be due before its end, and its loads and stores take shortcuts into the data cache.
// Its gate notes it on a trail, which is timed when the core is next called. Otherwise the core is
// *wary*, and looks ahead instruction by instruction, as far as the next one whose time it cannot
// know. Both ways give the same cycles. If something must happen between two such instructions, the
// engine runs a shortened copy of the block up to there.
#pragma once

#include <deque>
#include <map>

#include "cpu/a9/debug_unit.h"
#include "cpu/a9/memory/l1_caches.h"
#include "cpu/a9/memory/tlb.h"
#include "cpu/a9/pipeline/decoder.h"
#include "cpu/a9/pipeline/pipeline.h"
#include "cpu/a9/pipeline/scheduler.h"
#include "cpu/a9/pmu.h"
#include "debug/observer.h"

namespace twoworlds::a9 {

class Core : public sc_core::sc_module, public Processor {
  public:
    Core(const sc_core::sc_module_name& name, unsigned id, const Config& config,
         const Surroundings& around, L2Cache& l2);
    ~Core() override;
    void pair_with(Core& other);

    // A core is held in reset until it is started, in Secure supervisor mode.
    void hold();
    void start(uint32_t pc);
    void set_clock_stopped(bool stopped);
    void set_cp15_disable(bool disable) { cp15_disabled_ = disable; }
    void authorise_debug(bool enabled, bool secure) { debug_.authorise(enabled, secure); }

    unsigned id() const { return id_; }
    bool smp() const { return l1_.smp; }
    L1Caches& l1() { return l1_; }
    L1Caches::Counts data_counts() const;
    // No block can be taken for granted any more.
    void code_view_changed();

    void observe_with(Observer* observer) override;
    std::map<std::string, uint64_t> registers() const override;
    std::vector<uint32_t> float_words() const override;
    bool set_register(const std::string& name, uint64_t value) override;
    std::optional<uint32_t> physical(uint64_t address) override;
    Tick now() const override { return clock_.time_of(pipeline_.now()); }
    uint64_t busy_cycles() const override { return total_of(CYCLE); }
    Statistics statistics() const override;
    void read_stalls(StallCounters& counters) const override { pipeline_.ledger.read(counters); }
    std::vector<Stall> describe_stalls(const StallCounters& counters) const override {
        return pipeline_.ledger.describe(counters, id_);
    }
    Event event() const;    // with the time, the world and the PC
    Event detailed_event(); // and with the mode and the instruction
    void inquire(Inquiry& inquiry) override;
    // A filter has changed its mind, so a line may now hold what memory would refuse.
    void recheck_hits();

    sc_core::sc_in<bool> irq{"irq"};
    sc_core::sc_in<bool> fiq{"fiq"};
    sc_core::sc_out<bool> pmu_irq{"pmu_irq"};

  private:
    enum class Activity : uint8_t { Held, Running, AwaitingInterrupt, AwaitingEvent, LockedUp };
    enum class Vector : uint8_t { Undefined = 1, Call, PrefetchAbort, DataAbort, Irq = 6, Fiq };
    using Line = std::array<uint8_t, kLineBytes>;

    static constexpr uint64_t kLargestGrant = 1 << 14;
    static constexpr int64_t kLeastCost = 4;

    struct Translation {
        const Mapping* mapping; // valid until the next translation
        FaultStatus fault;
    };

    // The line of code that was fetched last.
    struct Fetched {
        uint32_t address = 0;
        bool valid = false;
        FaultStatus fault = fault::NONE;
        Line bytes{};
    };

    // The blocks that were recognised in one line of the instruction cache.
    struct Dependents {
        uint64_t code_view = 0;
        std::vector<Block*> blocks;
    };

    // An uncached transfer that later ones in its line may join.
    struct Burst {
        uint32_t line = 1;
        uint64_t mark = 0; // for reads, the instruction; for writes, when it is done
    };

    // core.cpp: the engine's calls.
    EngineOwner engine_owner();
    EngineStep describe(const EngineInstruction& found);
    uint8_t* open_shortcut(uint32_t address, unsigned size, bool write);
    template <unsigned Size, bool Write>
    static uint32_t transfer(void* self, const void* instruction, uint32_t address, uint32_t value);
    template <unsigned Size, bool Write>
    static uint32_t transfer_carefully(void* self, const void* instruction, uint32_t address,
                                       uint32_t value);
    const Instruction& append(const EngineInstruction& found);
    void execute();

    // blocks.cpp
    void begin(const Block& block);
    void enter(Block& block);
    void enter_warily(Block& block);
    void enter_shortened(const Block& block);
    bool must_be_wary() const;
    void look_ahead(const Instruction& first);
    int64_t cost_of(const Block& block) const;
    void open_gates(const Block& block);
    void settle_gates();
    void close_gates() {
        if (granted_ != 0) {
            settle_gates();
        }
    }
    void set_watched(bool watched);
    void focus(const Instruction& instruction) {
        close_gates();
        current_ = &instruction;
        pipeline_.focus(instruction);
    }
    bool passes(const Instruction& instruction) const;
    [[noreturn]] void run_only(const Instruction& first);
    void rewind(); // to before the instruction in focus
    void retire(); // to after it, which ends its block
    [[noreturn]] void leave() { engine_leave(engine_); }

    // activity.cpp: running, sleeping, and keeping in step.
    void run();
    void reset();
    void sleep();
    bool should_wake() const;
    void alert();
    bool interrupted();
    void send_event();
    template <typename Action> void in_kernel(const Action& action) {
        catch_up();
        runner_.in_kernel(reached_, action);
    }
    void catch_up();
    void account(Statistics& statistics, uint64_t cycle) const;
    void close_account();
    uint64_t instructions() const;
    uint64_t total_of(unsigned event) const;
    void count_for_pmu(const Instruction& instruction);
    void drive_pmu_interrupt();

    // observation.cpp
    void report_instruction();
    void halt();
    uint32_t* banked_register(const std::string& name);

    // explanations.cpp
    void report_use(const char* access, const std::string& subject, const Refusal& refusal);
    Ruling nsacr_ruling(const char* rule, unsigned position) const;
    void report_forbidden_extensions(unsigned extensions);
    void check_code_hit(uint32_t address, const Mapping& mapping) {
        if (!mapping.attributes.secure) {
            l2_.bus().check_hit(
                {id_, "L1 instruction cache", Purpose::Fetch, address + mapping.offset, address});
        }
    }

    // fetch.cpp
    bool recognise(Block& block);
    void depend_on(unsigned slot, Block& block);
    void drop_code(unsigned slot);
    std::optional<Mapping> peek_translation(uint32_t address, Purpose purpose);
    std::optional<Mapping> peek_mapping(uint32_t address, Purpose purpose);
    const uint8_t* peek_code(uint32_t address);
    uint16_t read_code(uint32_t address);
    bool fetch(const Instruction& instruction);
    void fetch_line(uint32_t address);
    FaultStatus fetch_from_memory(uint32_t address, const Mapping& mapping, Line& bytes);
    [[noreturn]] void fail_fetch();

    // access.cpp
    Regime regime() const { return {state_.ruling(), secure_}; }
    Request request(Purpose purpose, uint32_t address, const Attributes& attributes);
    Descriptor read_descriptor(uint32_t address, const Attributes& attributes, Cause cause);
    FaultStatus find_mapping(const Regime& regime, uint32_t address, bool fetch, Mapping& mapping);
    Translation look_up(uint32_t address, bool fetch);
    Mapping translate_or_abort(uint32_t address, bool write, bool privileged);
    uint32_t access(const Instruction& instruction, uint32_t address, uint32_t value, unsigned size,
                    bool write);
    uint32_t access_carefully(const Instruction& instruction, uint32_t address, uint32_t value,
                              unsigned size, bool write);
    void move(const Mapping& mapping, uint32_t address, uint8_t* bytes, unsigned size, bool write);
    Reply move_cached(uint32_t physical, const Attributes& attributes, uint8_t* bytes,
                      unsigned size, bool write);
    Reply move_uncached(uint32_t physical, const Attributes& attributes, uint8_t* bytes,
                        unsigned size, bool write);
    void preload(uint32_t address);
    void flush_micro_tlbs();

    // exceptions.cpp
    uint32_t cpsr() const;
    void write_cpsr(uint32_t value, uint32_t mask);
    void set_control(uint32_t control);
    void refresh();
    bool float_accessible() const;
    std::optional<Vector> due_interrupt() const;
    [[noreturn]] void interrupt();
    void take(Vector vector, bool to_monitor);
    void abort(Vector vector, FaultStatus status, uint32_t address);
    [[noreturn]] void data_abort(FaultStatus status, uint32_t address, bool write);
    [[noreturn]] void prefetch_abort(FaultStatus status, uint32_t address);
    void lock_up();
    [[noreturn]] void undefined();
    [[noreturn]] void return_from_exception(uint32_t pc, uint32_t psr);
    void pend_abort(BusError error);

    // system_instructions.cpp
    void emulate(const Instruction& instruction);
    void barrier(PmuEvent kind);
    uint32_t reg(unsigned n) const;
    void set_reg(unsigned n, uint32_t value);
    uint32_t& user_reg(unsigned n);
    uint32_t shifted_register(uint32_t word) const;
    uint32_t result_of(uint32_t word) const;
    uint32_t move_datum(uint32_t address, uint32_t value, unsigned size, bool write);
    bool still_reserved(uint32_t address);
    void reserve(uint32_t address);
    void exclusive(const Instruction& instruction);
    void swap(uint32_t word);
    void user_multiple(uint32_t word);
    void store_or_restore_return(uint32_t word, bool store);
    void move_to_status(uint32_t word);
    void change_state(uint32_t word);
    void float_system_register(uint32_t word, bool write);
    void supervisor_call(uint32_t word);

    // coprocessors.cpp and maintenance.cpp. They return false for what is undefined.
    void reset_cp15();
    void add_cp15(std::map<std::string, uint64_t>& registers) const;
    void coprocessor(uint32_t word, bool write);
    bool cp14(unsigned name, uint32_t& value, bool write);
    bool cp15(unsigned name, uint32_t& value, bool write);
    std::optional<uint32_t> read_only_cp15(unsigned name) const;
    Refusal cp15_refusal(Cp15 name, unsigned rights, bool write) const;
    void cp15_changed(Cp15 name);
    bool maintain_cache(unsigned name, uint32_t value);
    Mapping mapping_or_abort(uint32_t address);
    void maintain_data(Maintenance operation, uint32_t value, bool by_set_and_way);
    void invalidate_instructions(bool broadcast);
    void invalidate_instruction_line(uint32_t address);
    bool maintain_tlb(unsigned name, uint32_t value);
    bool translate_address(unsigned operation, uint32_t address);
    template <typename Action> void on_cores(bool broadcast, const Action& action);

    // What every block and access touches comes first.
    EngineLane* lane_ = nullptr;
    int64_t granted_ = 0;       // to the gates
    bool watched_ = false;      // by the PMU, the debug unit or an observer
    unsigned door_ = 0;         // of a read, in this mode
    uint64_t code_view_ = 2;    // even in user mode; grows when a known block may have changed
    uint64_t attention_ = 0;    // the cycle at which to look at the rest of the world
    uint64_t instructions_ = 0; // to the end of the running block
    Pipeline pipeline_;
    L1Caches l1_;
    MicroTlb data_tlb_, instruction_tlb_;
    MainTlb main_tlb_;

    const unsigned id_;
    const Config config_;
    Clock& clock_;
    Host& host_;
    L2Cache& l2_;
    Lockstep::Runner& runner_;
    Core* other_ = nullptr;
    Engine* engine_ = nullptr;
    EngineRegisters cpu_{};

    State state_;
    bool secure_ = true;
    uint8_t extensions_ = 0; // that are enabled
    Pmu pmu_;
    DebugUnit debug_;
    bool pmu_line_ = false;
    bool cp15_disabled_ = false;
    Writer nsacr_writer_;
    Observer* observer_ = nullptr;
    bool translated_for_observer_ = false;
    bool halted_ = false;
    std::optional<uint32_t> resume_at_; // if a debugger has changed a register

    Decoder decoder_;
    Scheduler scheduler_;
    std::deque<Block> blocks_;
    std::deque<Instruction> translated_;
    std::vector<Dependents> dependents_;
    std::array<const EngineGate*, kLargestGrant / kLeastCost + 1> trail_{};
    unsigned block_weight_ = 0;
    std::string shortened_; // the bytes of the shortened block that must run next
    unsigned shortened_count_ = 0;

    const Instruction* current_ = nullptr;
    Fetched fetched_;
    std::array<Burst, 2> bursts_{};
    uint64_t last_access_ = 0; // the number of its instruction
    uint32_t overwritten_ = 0;

    Activity activity_ = Activity::Held;
    bool asleep_ = false;
    bool hold_requested_ = true;
    bool clock_stopped_ = false;
    bool event_ = false;
    std::optional<uint32_t> boot_address_;
    Tick reached_ = 0;
    Tick due_ = 0; // the time of attention_

    Statistics statistics_;
    uint64_t accounted_cycles_ = 0, accounted_instructions_ = 0;
    std::array<uint64_t, 256> events_{};
};

} // namespace twoworlds::a9
