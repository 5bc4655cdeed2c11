#include "devices/cadence_uart.h"

#include <cmath>

namespace twoworlds {

namespace {

// The first five are also the bits of the live status.
enum CadenceUartEvent : uint8_t {
    RTRIG = 0,
    REMPTY = 1,
    RFUL = 2,
    TEMPTY = 3,
    TFUL = 4,
    ROVR = 5,
    RX_TIMED_OUT = 8,
    TTRIG = 10,
    TNFUL = 11,
    TOVR = 12,
};

constexpr uint32_t kSmallestBitDivisor = 4;

} // namespace

CadenceUart::CadenceUart(const sc_core::sc_module_name& name, Clock& reference, std::string& output)
    : Peripheral(name), reference_(reference), watch_(reference), output_(output) {
    update_on(reference);
    control_.write = [this](uint32_t value) { control(value); };
    enable_.write = [this](uint32_t bits) { mask_.value |= bits; };
    disable_.write = [this](uint32_t bits) { mask_.value &= ~bits; };
    events_.write = [this](uint32_t bits) { events_.value &= ~(bits & lanes()); };
    status_.read = [this] { return status(); };
    fifo_.read = [this] { return received_.empty() ? 0U : received_.front(); };
    fifo_.after_read = [this] { take_character(); };
    fifo_.write = [this](uint32_t character) { queue(character); };
    bit_divisor_.write = [this](uint32_t value) {
        bit_divisor_.value = value >= kSmallestBitDivisor ? value : bit_divisor_.value;
    };
}

void CadenceUart::send(const std::string& input) {
    catch_up();
    waiting_.insert(waiting_.end(), input.begin(), input.end());
    request_update();
}

void CadenceUart::leave_as_fsbl(unsigned baud) {
    catch_up();
    const double wanted = double{kSecond} / static_cast<double>(reference_.period()) / baud;
    double least_error = HUGE_VAL;
    for (uint32_t samples = kSmallestBitDivisor + 1; samples <= 256; ++samples) {
        const double divisor = std::clamp(std::round(wanted / samples), 1.0, 65535.0);
        if (const double error = std::abs(divisor * samples - wanted); error < least_error) {
            least_error = error;
            sample_divisor_.value = static_cast<uint32_t>(divisor);
            bit_divisor_.value = samples - 1;
        }
    }
    mode_.value = 0x20;
    control_.value = 0x114;
    arrives_at_ = cycle_ + character_cycles();
    request_update();
}

uint64_t CadenceUart::bit_cycles() const {
    return uint64_t{sample_divisor_} * (bit_divisor_ + 1) * (has_bit(mode_, 0) ? 8 : 1);
}

uint64_t CadenceUart::character_cycles() const {
    const unsigned parity = has_bit(mode_, 5) ? 0 : 1;
    const unsigned half_stop_bits = 2 + std::min(field(mode_, 7, 6), 2U);
    return bit_cycles() * (2 * (1 + data_bits() + parity) + half_stop_bits) / 2;
}

// Each has an enable bit and a disable bit, which wins. A divisor of zero stops both.
bool CadenceUart::transmitter_runs() const {
    return field(control_, 5, 4) == 1 && sample_divisor_ != 0;
}

bool CadenceUart::receiver_runs() const {
    return field(control_, 3, 2) == 1 && sample_divisor_ != 0;
}

bool CadenceUart::receiving() const {
    return !waiting_.empty() && receiver_runs() && channel() != Channel::LocalLoop &&
           received_.size() < kFifoDepth;
}

uint32_t CadenceUart::receive_levels() const {
    return bit_if(receive_trigger_ != 0 && received_.size() >= receive_trigger_, RTRIG) |
           bit_if(received_.empty(), REMPTY) | bit_if(received_.size() == kFifoDepth, RFUL);
}

uint32_t CadenceUart::status() const {
    const size_t unsent = unsent_.size();
    return receive_levels() | bit_if(unsent == 0, TEMPTY) | bit_if(unsent == kFifoDepth, TFUL) |
           bit_if(receiving(), 10) | bit_if(on_line_.has_value(), 11) |
           bit_if(flow_delay_ >= 4 && received_.size() >= flow_delay_, 12) |
           bit_if(transmit_trigger_ != 0 && unsent >= transmit_trigger_, 13) |
           bit_if(unsent >= kFifoDepth - 1, 14);
}

void CadenceUart::control(uint32_t value) {
    control_.value = value & ~(bit(0) | bit(1) | bit(6)); // these clear themselves
    if (has_bit(value, 0)) {
        received_.clear();
        times_out_at_ = 0;
    }
    if (has_bit(value, 1)) {
        events_.value |= bit_if(!unsent_.empty(), TEMPTY);
        unsent_.clear();
        unshown_ = 0;
        on_line_.reset();
    }
    if (has_bit(value, 6) && !received_.empty()) {
        restart_timeout(cycle_);
    }
    if (field(value, 8, 7) == 1) { // a break
        report_unmodelled();
    }
}

void CadenceUart::queue(uint8_t character) {
    if (unsent_.size() == kFifoDepth) {
        events_.value |= bit(TOVR);
        return;
    }
    unsent_.push_back(field(character, data_bits() - 1, 0));
    ++unshown_;
    transmit(cycle_);
    const uint32_t now = status();
    events_.value |=
        (now & bit(TFUL)) | bit_if(has_bit(now, 13), TTRIG) | bit_if(has_bit(now, 14), TNFUL);
}

// Shows what is new in the FIFO, and puts the oldest character on the line if that is free.
void CadenceUart::transmit(uint64_t cycle) {
    if (!transmitter_runs()) {
        return;
    }
    if (channel() == Channel::Normal) {
        output_.append(unsent_.end() - unshown_, unsent_.end());
    }
    unshown_ = 0;
    if (!on_line_ && !unsent_.empty()) {
        on_line_ = unsent_.front();
        unsent_.pop_front();
        sent_at_ = cycle + character_cycles();
        events_.value |= bit_if(unsent_.empty(), TEMPTY);
    }
}

void CadenceUart::receive(uint8_t character, uint64_t cycle) {
    check_timeout(cycle);
    if (received_.size() == kFifoDepth) {
        events_.value |= bit(ROVR);
        return;
    }
    received_.push_back(character);
    events_.value |= receive_levels();
    restart_timeout(cycle);
}

void CadenceUart::take_character() {
    if (!received_.empty()) {
        received_.pop_front();
        events_.value |= bit_if(received_.empty(), REMPTY);
    }
}

// The register holds the upper eight bits of a count of bit times.
void CadenceUart::restart_timeout(uint64_t cycle) {
    times_out_at_ = timeout_ != 0 ? cycle + (4 * timeout_ + 3) * bit_cycles() : 0;
}

void CadenceUart::check_timeout(uint64_t cycle) {
    if (times_out_at_ != 0 && times_out_at_ <= cycle) {
        events_.value |= bit_if(timeout_ != 0, RX_TIMED_OUT);
        times_out_at_ = 0;
    }
}

void CadenceUart::catch_up() {
    transmit(cycle_); // the last access may have enabled it
    cycle_ += watch_.lap();
    while (on_line_ && sent_at_ <= cycle_) {
        if (channel() == Channel::LocalLoop && receiver_runs()) {
            receive(*on_line_, sent_at_);
        }
        on_line_.reset();
        transmit(sent_at_);
    }
    for (; receiving() && arrives_at_ <= cycle_; arrives_at_ += character_cycles()) {
        const uint8_t character = field(waiting_.front(), data_bits() - 1, 0);
        waiting_.pop_front();
        if (channel() != Channel::Normal) {
            output_.push_back(static_cast<char>(character));
        }
        if (channel() != Channel::RemoteLoop) {
            receive(character, arrives_at_);
        }
    }
    check_timeout(cycle_);
    if (!receiving()) {
        arrives_at_ = cycle_ + character_cycles();
    }
}

void CadenceUart::update() {
    irq.write((events_ & mask_) != 0);
    for (const auto& [expected, cycle] : {std::pair{on_line_.has_value(), sent_at_},
                                          {receiving(), arrives_at_},
                                          {times_out_at_ != 0, times_out_at_}}) {
        if (expected) {
            update_at(watch_.time_after(cycle - cycle_));
        }
    }
}

void CadenceUart::on_reset() {
    unsent_.clear();
    unshown_ = 0;
    on_line_.reset();
    received_.clear();
    times_out_at_ = 0;
}

} // namespace twoworlds
