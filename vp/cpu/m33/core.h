// A Cortex-M33 with the Security Extension. The engine computes; this class is called before each
// instruction and for each access, and supplies memory, time, exceptions and the system registers.
// That is the exact way, which defines what happens and when; the Sprinter repeats it faster.
// Its methods are grouped by file, as marked.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <tlm_utils/simple_initiator_socket.h>

#include "cpu/exclusive_monitor.h"
#include "cpu/m33/config.h"
#include "cpu/m33/decoder.h"
#include "cpu/m33/pipeline.h"
#include "cpu/m33/sprinter.h"
#include "cpu/m33/state.h"
#include "cpu/m33/windows.h"
#include "cpu/unicorn/engine.h"
#include "debug/observer.h"

namespace twoworlds::m33 {

class Core : public sc_core::sc_module, public Processor {
  public:
    struct Surroundings {
        Lockstep& lockstep;
        Clock& clock;
        Matrix& matrix;
        CodeCache& cache;
        const Idau& idau;
        ExclusiveMonitor& monitor;
        Host& host;
    };

    Core(const sc_core::sc_module_name& name, const Config& config, const Surroundings& around);
    ~Core() override;

    // A core is held in reset until it is started.
    void hold();
    void start(uint32_t vector_table);
    void receive_event();
    void attribution_changed() { windows_.close_all(); }

    unsigned id() const { return id_; }
    void observe_with(Observer* observer) override;
    std::map<std::string, uint64_t> registers() const override;
    std::vector<uint32_t> float_words() const override;
    bool set_register(const std::string& name, uint64_t value) override;
    std::optional<uint32_t> physical(uint64_t address) override { return address; }
    std::optional<uint32_t> private_word(uint32_t address) const override;
    void inquire(Inquiry& inquiry) override;
    Tick now() const override { return pipeline_.now(); }
    uint64_t busy_cycles() const override;
    Statistics statistics() const override;
    void read_stalls(StallCounters& counters) const override;
    std::vector<Stall> describe_stalls(const StallCounters& counters) const override;

    sc_core::sc_vector<sc_core::sc_in<bool>> irq{"irq"};
    sc_core::sc_in<bool> nmi{"nmi"};
    std::function<void()> on_send_event = [] {};
    std::function<void()> on_reset_request = [] {};

  private:
    friend class Sprinter;

    enum class Activity : uint8_t { Held, Running, AwaitingInterrupt, AwaitingEvent, LockedUp };
    // Decides which status bits a failed access sets.
    enum class Purpose : uint8_t { Data, Stacking, Unstacking, LazyStacking };
    enum class Failure : uint8_t { None, Attribution, Protection, Bus };
    enum class Fetch : uint8_t { Done, Callable, Zeroed, Faulted };
    enum class Reply : uint8_t { Done, Refused, Error };

    struct Vector {
        Exception exception;
        std::optional<uint32_t> handler;
        bool secure_failure; // if it could not be read: whose HardFault that is
    };

    // core.cpp: each instruction's way through the core.
    static EngineOwner engine_owner(Core* core);
    EngineStep describe(const EngineInstruction& found);
    template <unsigned Size>
    static uint32_t load_for_engine(void* self, const void* descriptor, uint32_t address);
    template <unsigned Size>
    static void store_for_engine(void* self, const void* descriptor, uint32_t address,
                                 uint32_t value);
    void execute();
    void begin(const Instruction& instruction);
    bool begin_conditionally(const Instruction& instruction);
    void prepare(const Instruction& instruction);
    unsigned division_cycles(const Instruction& instruction) const;
    void divide(const Instruction& instruction);
    bool skips_beat(bool to_memory);
    uint32_t load(uint32_t address, unsigned size);
    void store(uint32_t address, uint32_t value, unsigned size);
    [[noreturn]] void leave_at(uint32_t pc, unsigned it_state);
    [[noreturn]] void retry();
    [[noreturn]] void leave_after(const Instruction& instruction);
    void refresh();
    void switch_context(bool secure, unsigned ipsr, bool spsel);
    uint32_t& stack_pointer(bool secure, unsigned which);
    uint32_t xpsr() const;
    uint32_t pc() const {
        return resume_at_.value_or(current_ != nullptr ? current_->pc : cpu_.r[PC]);
    }
    Mode mode_of(bool secure, bool privileged) const {
        return {secure, privileged, state_.urgent(secure)};
    }

    [[gnu::always_inline]] void issue(const Instruction& instruction) {
        if (TW_UNLIKELY(observer_ != nullptr)) {
            observer_->approach(instruction.pc, state_.secure);
        }
        pipeline_.issue(instruction, [this](Tick time) {
            if (TW_UNLIKELY(time >= attention_) && interrupted_by(time)) {
                retry();
            }
        });
        ++instructions_;
        if (TW_UNLIKELY(observer_ != nullptr)) {
            report_instruction();
        }
    }

    // observation.cpp
    void report_instruction();
    void report_access(uint32_t address, unsigned size, bool write) {
        if (TW_UNLIKELY(observer_ != nullptr) && observer_->access(address, size, write)) {
            halt();
        }
    }
    void halt();
    uint32_t* banked_register(const std::string& name);

    // activity.cpp: reset, sleep, and noticing interrupts.
    void run();
    void reset();
    void sleep();
    bool should_wake() const;
    void watch(sc_core::sc_in<bool>& line, Exception exception);
    void pended(Exception exception, Tick time);
    Tick next_systick() const;
    void advance_systicks(Tick time);
    void observe(Tick time);
    // Another core can cause an interrupt at any moment, but only one that is enabled.
    bool exposed() const { return config_.timed && state_.nvic.enabled.any_irq(); }
    Tick quiet_until(Tick time) const;
    void widen_margin(Tick wait);
    bool interrupted_by(Tick time);
    void account(Statistics& statistics, uint64_t cycle) const;
    void close_account();
    void set_activity(Activity activity);

    // memory.cpp: accesses, from the attribution units to the bus.
    uint16_t read_code(uint32_t address);
    void check_fetch(const Instruction& instruction);
    [[noreturn]] void execute_zeros(const Instruction& hidden);
    void deny_entry(uint32_t address);
    Fetch fetch_halfword(uint32_t address, uint16_t& halfword);
    uint32_t access_or_fault(Access access, uint32_t address, uint32_t value, unsigned size);
    Failure access(Access access, uint32_t address, uint32_t& value, unsigned size, Mode mode);
    const Window* open_window(Access access, uint32_t address, Mode mode,
                              const Attribution& attribution);
    Reply transport(Access access, uint32_t address, uint32_t& value, unsigned size, Mode mode,
                    Tick time);
    std::optional<uint8_t> peek(uint32_t address);
    void invalidate_direct_mem_ptr(sc_dt::uint64 /*start*/, sc_dt::uint64 /*end*/) {
        windows_.close_all();
    }

    [[gnu::always_inline]] void move(const Window& window, Access access, uint32_t address,
                                     uint32_t& value, unsigned size) {
        uint8_t* bytes = window.at(address); // another core may close the window meanwhile
        pipeline_.transfer(*window.path, address, window.secure, access == Access::Write);
        if (access == Access::Write) {
            monitor_.on_store(id_, bytes);
            copy_bytes(bytes, &value, size);
        } else {
            value = 0;
            copy_bytes(&value, bytes, size);
        }
    }

    // explanations.cpp
    Event event(const char* kind, const char* access, uint32_t address,
                const Refusal& refusal) const;
    void report_use(const char* subject, const Refusal& refusal);

    // private_bus.cpp
    Refusal private_refusal(uint32_t address, Mode mode) const;
    void inquire_private(Inquiry& inquiry, Mode mode) const;
    bool access_private(Access access, uint32_t address, uint32_t& value, unsigned size, Mode mode);

    // faults.cpp
    Exception record(Failure failure, Purpose purpose, uint32_t address, bool secure);
    void raise(Exception exception);
    void raise_hard_fault(bool secure, unsigned cause);
    void usage_fault(unsigned cause, bool secure);
    void secure_fault(unsigned cause);
    void lock_up();

    // exceptions.cpp: entry and return.
    void take_exception();
    bool push(uint32_t address, uint32_t value, Mode mode);
    bool pop(uint32_t address, uint32_t& value, Mode mode);
    void push_frame();
    void push_callee_registers(uint32_t token);
    Vector read_vector(Exception exception);
    void enter_handler(uint32_t token, bool tail_chain, Vector vector);
    void magic_return();
    void return_from_exception(uint32_t token);
    bool leave_handler(uint32_t& token);
    bool pop_frame(uint32_t token);
    void return_from_function();

    // floating_point.cpp: the FPU's context, and its lazy stacking.
    bool stacks_all_fp_registers(bool secure) const;
    void clear_fp_registers(bool all);
    std::optional<bool> fpu_forbidden_by(Mode mode) const;
    bool check_fpu(Mode mode);
    bool needs_fp_context() const;
    bool fpu_prepared() const;
    bool prepare_fpu();
    void defer_fp_state(uint32_t address, bool limit_violated);
    bool preserve_fp_state();
    void pend_lazy_fault(Exception fault);
    void push_fp_state(uint32_t address, bool frame_intact, bool limit_violated);
    bool pop_fp_state(uint32_t address, Mode mode);
    void lazy_multiple(Access direction, uint32_t address);
    void fixed_to_float(const Instruction& instruction);

    // system_instructions.cpp: what the engine leaves to us.
    void emulate(const Instruction& instruction);
    void breakpoint(const Instruction& instruction);
    void exclusive(const Instruction& instruction);
    void secure_gateway(const Instruction& instruction);
    [[noreturn]] void branch_non_secure(const Instruction& instruction);
    uint32_t test_target(uint32_t address, bool alternate, bool unprivileged) const;

    // special_registers.cpp: MRS, MSR and CPS.
    uint32_t control(bool secure) const;
    uint32_t read_special(unsigned number);
    void write_special(unsigned number, uint32_t value, unsigned mask);
    void write_control(bool secure, uint32_t value);
    void set_faultmask(bool secure, bool value);
    void change_masks(bool value, bool primask, bool faultmask);

    const Instruction* current_ = nullptr; // while inside the engine
    Tick attention_ = 0;                   // nothing can interrupt the core before this
    Windows::Table* table_ = nullptr;      // of mode_
    const Window* code_window_ = nullptr;
    Observer* observer_ = nullptr;
    uint64_t instructions_ = 0;
    Mode mode_;

    Config config_;
    Clock& clock_;
    Matrix& matrix_;
    const Idau& idau_;
    ExclusiveMonitor& monitor_;
    Host& host_;
    tlm_utils::simple_initiator_socket<Core> socket_{"socket"};
    unsigned id_;
    Lockstep::Runner& runner_;
    Pipeline pipeline_;
    State state_;
    Windows windows_;
    Decoder decoder_;
    std::deque<Instruction> translated_;
    Engine* engine_ = nullptr;
    EngineRegisters cpu_{};
    Sprinter sprinter_;

    Activity activity_ = Activity::Held;
    std::optional<uint32_t> boot_vector_; // a start that is yet to happen
    bool hold_requested_ = false;
    bool code_changed_ = false;
    bool fed_zeros_ = false; // since the last translation
    bool event_ = false;
    bool halted_ = false;
    std::optional<uint32_t> resume_at_; // if a debugger has changed a register
    Tick pended_at_ = 0;
    uint32_t reserved_address_ = 0;

    uint32_t beats_left_ = 0;      // registers that the current Multiple has yet to move
    unsigned beat_register_ = 0;   // the one that it moves now
    unsigned resume_register_ = 0; // where an interrupted Multiple goes on: the ICI bits
    uint32_t resume_pc_ = 0;

    Statistics statistics_;
    uint64_t accounted_cycles_ = 0;
};

} // namespace twoworlds::m33
