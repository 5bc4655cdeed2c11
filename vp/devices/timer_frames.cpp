#include "devices/timer_frames.h"

namespace twoworlds {

namespace {

constexpr const char* kFramesUnit = "memory-mapped timer";

} // namespace

Refusal TimerControlFrame::judge_world(unsigned frame, bool secure) const {
    if (secure || has_bit(non_secure_, frame)) {
        return {};
    }
    return non_secure_.ruling(kFramesUnit, "bit {} is clear, so that frame is Secure", frame);
}

Peripheral::Denial TimerControlFrame::deny(uint32_t offset, bool /*write*/) const {
    if (offset <= 0x04 && !requester().secure) {
        return {Ruling::fixed(kFramesUnit, kOnlySecure)};
    }
    const unsigned frame = (offset - 0x40) / 4;
    return {frame < kFrames ? judge_world(frame, requester().secure) : Refusal{}};
}

TimerFrame::TimerFrame(const sc_core::sc_module_name& name, SystemCount& count,
                       const TimerControlFrame& control, unsigned number)
    : Peripheral(name), count_(count), control_frame_(control), number_(number) {
    count.on_change([this] { request_update(); });
    frequency_.read = [this] { return control_frame_.frequency_.value; };
    compare_low_.read = [this] { return static_cast<uint32_t>(timer_.compare); };
    compare_low_.write = [this](uint32_t low) {
        timer_.compare = timer_.compare >> 32 << 32 | low;
    };
    compare_high_.read = [this] { return static_cast<uint32_t>(timer_.compare >> 32); };
    compare_high_.write = [this](uint64_t high) {
        timer_.compare = high << 32 | compare_low_.peek();
    };
    remaining_.read = [this] { return timer_.remaining(now()); };
    remaining_.write = [this](uint32_t value) { timer_.set_remaining(now(), value); };
    control_.read = [this] { return timer_.read_control(now()); };
    control_.write = [this](uint32_t value) { timer_.write_control(value); };
}

Peripheral::Denial TimerFrame::deny(uint32_t offset, bool /*write*/) const {
    using Control = TimerControlFrame;
    constexpr std::array<Control::Right, 6> kNeeded{// by each pair of registers
                                                    Control::RPCT,  Control::RVCT, Control::RFRQ,
                                                    Control::RVOFF, Control::RWPT, Control::RWPT};
    if (const Refusal refusal = control_frame_.judge_world(number_, requester().secure)) {
        return {refusal};
    }
    const Register& rights = control_frame_.rights_.at(number_);
    if (offset / 8 >= kNeeded.size() || has_bit(rights, kNeeded[offset / 8])) {
        return {};
    }
    return {rights.ruling(kFramesUnit, "bit {} is clear, so the frame hides this register",
                          kNeeded[offset / 8])};
}

void TimerFrame::update() {
    irq.write(timer_.interrupts(now()));
    if (timer_.awaits(now())) {
        update_at(count_.time_after(kernel_time(), timer_.compare - now()));
    }
}

} // namespace twoworlds
