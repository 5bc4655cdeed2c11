// A Cortex-A53, in AArch64 only. The engine computes; all else is here.
//
// Generated code calls the core at the start of each block, which times it by its schedule. If the
// instruction cache or its TLB has changed since, it first fetches the block and checks its words.
// Loads and stores that hit take shortcuts into the data cache. When something may fall due within
// the block, the core is *wary*, and is called before each instruction. That changes no cycle.
#pragma once

#include <deque>
#include <map>

#include "cpu/a53/memory/caches.h"
#include "cpu/a53/memory/tlb.h"
#include "cpu/a53/pipeline/pipeline.h"
#include "cpu/a53/pipeline/scheduler.h"
#include "cpu/a53/pmu.h"
#include "cpu/a53/timers.h"
#include "cpu/unicorn/engine64.h"
#include "debug/observer.h"

namespace twoworlds::a53 {

class Core : public sc_core::sc_module, public Processor {
  public:
    using Family = std::array<std::unique_ptr<Core>, kCores>;

    Core(const sc_core::sc_module_name& name, unsigned id, const Config& config,
         const Surroundings& around, Caches& caches, const Family& family);
    ~Core() override;

    // Or resets it, if it is on. It starts in EL3, with empty TLBs and level 1 caches.
    void power_on(uint64_t reset_vector);
    // Dirty lines of its data cache are lost.
    void power_off();
    // At its next WFI, whatever is pending. It then calls on_powered_off.
    void power_off_when_idle();
    bool powered() const { return powered_; }
    std::function<void()> on_powered_off = [] {};

    Level1::Counts cache_counts() const;
    // The instruction cache may no longer hold the line that was fetched last.
    void forget_fetch() {
        fetch_.line = Fetch::kNothing;
        ++fetch_.view;
    }
    // A filter has changed its mind, so a line may now hold what memory would refuse.
    void recheck_hits();
    Event detailed_event();

    void observe_with(Observer* observer) override;
    std::map<std::string, uint64_t> registers() const override;
    std::vector<uint32_t> float_words() const override;
    bool set_register(const std::string& name, uint64_t value) override;
    std::optional<uint32_t> physical(uint64_t address) override;
    void inquire(Inquiry& inquiry) override;
    Tick now() const override { return clock_.time_of(pipeline_.now()); }
    uint64_t busy_cycles() const override { return pipeline_.now() - statistics_.sleep_cycles; }
    Statistics statistics() const override;
    void read_stalls(StallCounters& counters) const override { pipeline_.ledger.read(counters); }
    std::vector<Stall> describe_stalls(const StallCounters& counters) const override {
        return pipeline_.ledger.describe(counters, id_);
    }

    sc_core::sc_in<bool> irq{"irq"}, fiq{"fiq"}, virq{"virq"}, vfiq{"vfiq"};
    sc_core::sc_out<bool> pmu_irq{"pmu_irq"};
    Timers::Lines timer_irqs{"timer_irq", Timers::kCount};

  private:
    enum class Activity : uint8_t { Off, Running, AwaitingInterrupt, AwaitingEvent, LockedUp };
    enum Vector : uint8_t { SYNCHRONOUS, IRQ, FIQ, SERROR };
    enum Class : uint8_t {
        UNKNOWN = 0x00,
        WAIT = 0x01,
        FLOAT = 0x07,
        ILLEGAL_STATE = 0x0E,
        SVC = 0x15,
        HVC = 0x16,
        SMC = 0x17,
        SYSTEM = 0x18,
        FETCH_ABORT = 0x20, // this and DATA_ABORT are one more if the level does not change
        MISALIGNED_PC = 0x22,
        DATA_ABORT = 0x24,
        MISALIGNED_STACK = 0x26,
        SYSTEM_ERROR = 0x2F,
        BRK = 0x3C,
    };

    struct Interrupt {
        Vector vector;
        unsigned level;
        bool is_virtual;
    };

    // Where code is coming from.
    struct Fetch {
        static constexpr uint64_t kNothing = 1;

        uint64_t view = 1;        // grows whenever a block that was found may no longer be
        uint64_t blocks = 0;      // that have run
        uint64_t line = kNothing; // virtual; only if it is in the cache
        uint64_t version = 0;
        const uint8_t* bytes = nullptr;

        uint64_t buffered = kNothing; // a line that was not cached
        bool again = false;           // for a new translation of the same block
        Line buffer{};
    };

    // An uncached transfer that later ones in its line may join.
    struct Burst {
        uint32_t line = 1;
        uint64_t mark = 0; // for reads, the instruction; for writes, when it is done
    };

    // core.cpp: the engine's calls.
    void open_engine();
    Engine64Step describe(uint64_t pc, uint32_t word, void* translation);
    template <bool Timed> static void enter(void* self, const void* argument);
    template <bool Timed> void begin(const Block& block);
    void enter_anew(Block& block);
    bool must_be_wary(const Block& block) const;
    void before(const Instruction& instruction);
    template <unsigned Size, bool Write>
    static uint64_t transfer(void* self, const void* instruction, uint64_t address, uint64_t value);
    uint8_t* open_shortcut(const Instruction& instruction, uint64_t address, unsigned size,
                           bool write);
    void execute();
    uint64_t pc() const;
    void rewind(); // to before the instruction in focus
    void retire(); // to after it
    [[noreturn]] void leave() { engine64_leave(engine_); }

    // activity.cpp: running, sleeping, and keeping in step.
    void run();
    void change_power();
    void reset(uint64_t vector);
    void sleep();
    bool should_wake() const;
    void alert();
    bool interrupted();
    void catch_up();
    template <typename Action> void in_kernel(const Action& action) {
        catch_up();
        runner_.in_kernel(reached_, action);
    }
    void send_event(unsigned cores);
    void account(Statistics& statistics, uint64_t cycle) const;
    void close_account();
    uint64_t total_of(unsigned event) const;

    // fetch.cpp
    void fetch_line(uint64_t pc);
    bool caches_code(const Mapping& mapping) const;
    void fetch_uncached(uint64_t pc, const Mapping& mapping);
    uint32_t peek_code(uint64_t address);

    // translate.cpp
    Regime regime_of(Regime::Name name) const;
    std::optional<uint64_t> peek_descriptor(uint64_t address, const Mapping& table);
    std::optional<uint64_t> read_descriptor(uint64_t address, const Mapping& table, Cause cause);
    Fault walk(const Regime& regime, uint64_t address, Mapping& mapping, Cause cause,
               bool both_stages = true);
    Fault look_up(uint64_t address, bool fetch, Mapping& mapping);
    std::optional<Mapping> peek_mapping(uint64_t address);
    const uint8_t* peek_data(uint64_t address, const Mapping& mapping, bool cached);
    void flush_micro_tlbs();

    // access.cpp
    bool caches_data(const Mapping& mapping) const { return data_cached_ && mapping.cacheable(); }
    Request request(Purpose purpose, uint64_t address, const Mapping& mapping);
    bool on_the_bus(uint64_t address, const char* access);
    Mapping translate_data(uint64_t address, Access access, bool aligned, bool privileged);
    uint64_t access(uint64_t address, uint64_t value, unsigned size, bool write);
    void move(const Mapping& mapping, uint64_t address, uint8_t* bytes, unsigned size, bool write);
    Reply move_cached(Request asked, uint8_t* bytes, unsigned size);
    Reply move_uncached(Request asked, uint8_t* bytes, unsigned size);
    void prefetch_after(Request asked, bool foreseen);
    void exclusive(uint32_t word);

    // exceptions.cpp
    uint32_t pstate() const;
    void set_pstate(uint32_t value);
    void refresh();
    void update_concerns();
    bool in_guest() const { return !secure_ && level_ < 2; }
    bool hypervisor_says(hcr::Bit n) const { return in_guest() && is_set(system_[HCR_EL2], n); }
    bool monitor_says(scr::Bit n) const { return is_set(system_[SCR_EL3], n); }
    unsigned usual_target() const;
    bool asserted(Vector vector, bool is_virtual) const;
    std::optional<Interrupt> due_interrupt() const;
    void take_interrupt();
    void take(Vector vector, unsigned level, uint32_t syndrome = 0);
    [[noreturn]] void trap(unsigned level, Class kind, uint32_t detail = 0);
    [[noreturn]] void undefined() { trap(usual_target(), UNKNOWN); }
    [[noreturn]] void abort(const Fault& fault, uint64_t address, Access access,
                            bool maintenance = false);
    void lock_up_if_stuck(uint64_t pc, unsigned level);
    [[noreturn]] void return_from_exception();

    // system_instructions.cpp
    uint64_t x(unsigned n) const { return n == 31 ? 0 : cpu_.x[n]; }
    void set_x(unsigned n, uint64_t value) {
        if (n != 31) {
            cpu_.x[n] = value;
        }
    }
    void emulate(const Instruction& instruction);
    void hint(unsigned number);
    void barrier(unsigned kind);
    void change_state(const Key& key);
    void raise_exception(uint32_t word);
    void semihost();

    // system_access.cpp. Those that return false have met something undefined.
    void trap_if(bool condition, unsigned level);
    void trap_el0_unless(sctlr::Bit permission);
    void trap_guest_if(hcr::Bit n) { trap_if(hypervisor_says(n), 2); }
    void trap_debug(mdcr::Bit n);
    void access_register(const Instruction& instruction, bool write);
    bool access_stored(Register row, uint64_t& value, bool write);
    void apply_guard(Register row, bool write);
    bool access_special(const Key& key, uint64_t& value, bool write);
    bool access_timer(const Key& key, uint64_t& value, bool write);
    bool access_pmu(const Key& key, uint64_t& value, bool write);
    bool access_debug(const Key& key, uint64_t& value, bool write);

    // identity.cpp
    void reset_registers();
    std::optional<uint64_t> identify(const Key& key);

    // maintenance.cpp
    void maintain(uint32_t word);
    bool maintain_cache(const Key& key, uint64_t value);
    void maintain_line(Maintenance operation, uint64_t address, bool to_unification);
    void invalidate_code(bool broadcast, std::optional<uint64_t> address);
    void zero_line(uint64_t address);
    bool maintain_tlb(const Key& key, uint64_t value);
    bool translate_address(const Key& key, uint64_t address);

    // observation.cpp
    void halt();
    void report(const char* kind, const char* access, uint64_t address, const Ruling& ruling = {},
                const char* subject = "");

    // What every block and access touches comes first.
    EngineLane* lane_ = nullptr;
    uint64_t attention_ = 0; // the cycle at which to look at the rest of the world
    unsigned concerns_ = 0;
    unsigned float_trap_ = 0; // the level to which floating point is trapped, if any
    bool strict_ = false;     // every access must be aligned
    Fetch fetch_;
    Pipeline pipeline_;
    MicroTlb data_tlb_, code_tlb_;
    Level1& l1_;

    const unsigned id_;
    const Config config_;
    Clock& clock_;
    Host& host_;
    Caches& caches_;
    const Family& family_;
    Lockstep::Runner& runner_;
    Engine64* engine_ = nullptr; // from when the core is first on
    Engine64Registers cpu_{};

    std::array<uint64_t, kRegisterCount> system_{}; // but the stack pointer that is in use
    std::map<unsigned, uint64_t> debug_;            // the other debug registers, by key
    Writer scr_writer_;
    unsigned level_ = 3;
    bool own_stack_ = true;
    uint32_t masks_ = pstate::kMasks;
    bool illegal_ = false;
    bool system_error_ = false;
    bool event_ = false;

    // These follow from the registers.
    bool secure_ = true;
    bool data_cached_ = false;
    Regime regime_;

    MainTlb main_tlb_;
    WalkHints walk_hints_;
    std::array<Burst, 2> bursts_{};
    uint64_t last_vector_access_ = 0;         // the number of its instruction
    std::array<uint32_t, 4> recent_misses_{}; // lines, from which the prefetcher finds streams
    uint64_t versions_ = 0;
    Timers timers_;
    Pmu pmu_;
    bool pmu_line_ = false;

    Scheduler scheduler_;
    std::deque<Block> blocks_;
    std::deque<Instruction> translated_;

    Observer* observer_ = nullptr;
    bool halted_ = false;
    std::optional<uint64_t> resume_at_; // if a debugger has changed a register

    Activity activity_ = Activity::Off;
    bool asleep_ = false;
    bool powered_ = false;
    bool power_changed_ = false;
    bool off_when_idle_ = false;
    uint64_t reset_vector_ = 0;
    Tick reached_ = 0;
    Tick due_ = 0; // when the core must next let the others catch up

    Statistics statistics_;
    uint64_t accounted_cycles_ = 0, accounted_instructions_ = 0;
    std::array<uint64_t, 32> events_{};
};

} // namespace twoworlds::a53
