#pragma once

#include <array>
#include <cstdint>

namespace twoworlds::m33 {

enum ExceptionNumber : uint8_t {
    NMI = 2,
    HardFault = 3,
    MemManage = 4,
    BusFault = 5,
    UsageFault = 6,
    SecureFault = 7,
    SVCall = 11,
    DebugMonitor = 12,
    PendSV = 14,
    SysTick = 15,
    FirstIrq = 16,
};

constexpr unsigned kMaxIrqs = 96;
constexpr int kBasePriority = 256; // of Thread mode; lower numbers are more urgent

// One exception. Those that are banked exist once for each world.
class Exception {
  public:
    Exception(unsigned number, bool secure)
        : slot_(banked(number) && !secure ? kNonSecureBank + number : number) {}

    static Exception irq(unsigned line) { return {FirstIrq + line, true}; }
    static Exception in_slot(unsigned slot) {
        return {slot % kNonSecureBank, slot < kNonSecureBank};
    }

    static bool banked(unsigned number) {
        return number == HardFault || number == MemManage || number == UsageFault ||
               number == SVCall || number == PendSV || number == SysTick;
    }

    unsigned number() const { return slot_ % kNonSecureBank; }
    unsigned slot() const { return slot_; }
    bool in_non_secure_bank() const { return slot_ >= kNonSecureBank; }
    bool operator==(Exception other) const { return slot_ == other.slot_; }

  private:
    static constexpr unsigned kNonSecureBank = FirstIrq + kMaxIrqs;

    unsigned slot_;
};

class ExceptionSet {
  public:
    bool operator[](Exception e) const { return ((bits_ >> e.slot()) & 1) != 0; }
    void set(Exception e, bool value) {
        const Bits mask = Bits{1} << e.slot();
        bits_ = value ? bits_ | mask : bits_ & ~mask;
    }

    bool empty() const { return bits_ == 0; }
    bool several() const { return (bits_ & (bits_ - 1)) != 0; }
    bool any_irq() const { return (bits_ >> FirstIrq << (128 - kMaxIrqs)) != 0; }
    ExceptionSet operator&(ExceptionSet other) const {
        other.bits_ &= bits_;
        return other;
    }

    template <typename Visit> void for_each(Visit visit) const {
        for (unsigned half = 0; half < 128; half += 64) {
            for (auto rest = static_cast<uint64_t>(bits_ >> half); rest != 0; rest &= rest - 1) {
                visit(Exception::in_slot(half + __builtin_ctzll(rest)));
            }
        }
    }

  private:
    using Bits = __uint128_t;

    Bits bits_ = 0;
};

// The state of every exception, and the rules that order them. Call update() after changing it.
class Nvic {
  public:
    Nvic();

    bool targets_secure(Exception e) const;
    int group_priority(Exception e) const;
    int group_priority(unsigned raw, bool secure) const;
    void update();

    // These hold what update() found.
    Exception most_urgent() const { return most_urgent_; }
    int pending_priority() const { return pending_priority_; }
    int active_priority() const { return active_priority_; }

    // Returns whether that made it pending.
    bool set_line(Exception e, bool level);
    void activate(Exception e);
    void deactivate(Exception e);

    ExceptionSet enabled;
    ExceptionSet pending;
    ExceptionSet active;
    ExceptionSet asserted;               // by its input line
    ExceptionSet non_secure;             // ITNS
    std::array<uint8_t, 128> priority{}; // by slot
    std::array<unsigned, 2> prigroup{};  // by world
    bool pris = false;
    bool bfhfnmins = false;

  private:
    Exception most_urgent_{0, true};
    int pending_priority_ = kBasePriority;
    int active_priority_ = kBasePriority;
};

} // namespace twoworlds::m33
