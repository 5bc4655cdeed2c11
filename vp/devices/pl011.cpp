#include "devices/pl011.h"

namespace twoworlds {

namespace {

enum Interrupt : uint8_t { RXI = 4, TXI = 5, RTI = 6, OEI = 10 };

constexpr std::array<uint32_t, Pl011::LINES> kLineMasks{bit(RXI), bit(TXI), bit(RTI),
                                                        0xF,      0x780,    0x7FF};
constexpr unsigned kTimeoutBits = 32;

} // namespace

Pl011::Pl011(const sc_core::sc_module_name& name, Clock& clock, unsigned fifo_depth,
             std::string& output)
    : Peripheral(name), watch_(clock), fifo_depth_(fifo_depth), output_(output) {
    identify(0x11, 0x14, 0x10, 0);
    update_on(clock);
    dr_.read = [this] { return received_.empty() ? 0U : received_.front(); };
    dr_.after_read = [this] { take_character(); };
    dr_.write = [this](uint32_t character) { transmit(character); };
    rsr_.write = [this](uint32_t /*any*/) { rsr_.value = 0; };
    fr_.read = [this] { return flags(); };
    mis_.read = [this] { return ris_ & imsc_; };
    icr_.write = [this](uint32_t bits) { ris_.value &= ~bits; };
}

void Pl011::send(const std::string& input) {
    catch_up();
    waiting_.insert(waiting_.end(), input.begin(), input.end());
    request_update();
}

unsigned Pl011::trigger_level(unsigned select) const {
    constexpr std::array<unsigned, 5> eighths{1, 2, 4, 6, 7};
    return depth() * eighths[std::min(select, 4U)] / 8;
}

uint64_t Pl011::character_cycles() const {
    const unsigned bits =
        1 + 5 + field(lcr_h_, 6, 5) + field(lcr_h_, 1, 1) + 1 + field(lcr_h_, 3, 3);
    return uint64_t{bits} * (64 * ibrd_ + fbrd_) / 4;
}

bool Pl011::receiving() const {
    return !waiting_.empty() && has_bit(cr_, 0) && has_bit(cr_, 9) && received_.size() < depth();
}

uint32_t Pl011::flags() const {
    return bit_if(!unsent_.empty(), 3) | bit_if(received_.empty(), 4) |
           bit_if(unsent_.size() > depth(), 5) | bit_if(received_.size() >= depth(), 6) |
           bit_if(unsent_.size() <= 1, 7);
}

void Pl011::transmit(uint8_t character) {
    if (unsent_.size() > depth()) {
        return;
    }
    if (!looped_back()) {
        output_.push_back(static_cast<char>(character));
    }
    if (unsent_.empty()) {
        sent_at_ = cycle_ + character_cycles();
    }
    ris_.value =
        merge(ris_, bit_if(unsent_.size() <= trigger_level(field(ifls_, 2, 0)), TXI), bit(TXI));
    unsent_.push_back(character);
}

void Pl011::receive(uint8_t character) {
    if (received_.size() >= depth()) {
        rsr_.value |= bit(3);
        ris_.value |= bit(OEI);
        return;
    }
    received_.push_back(character);
    times_out_at_ = cycle_ + kTimeoutBits * bit_cycles() + 1;
    ris_.value |= bit_if(received_.size() >= trigger_level(field(ifls_, 5, 3)), RXI);
}

void Pl011::take_character() {
    if (!received_.empty()) {
        received_.pop_front();
    }
    const bool below = received_.size() < std::max(trigger_level(field(ifls_, 5, 3)), 1U);
    ris_.value &= ~(bit_if(below, RXI) | bit_if(received_.empty(), RTI));
}

void Pl011::catch_up() {
    cycle_ += watch_.lap();
    for (; !unsent_.empty() && sent_at_ <= cycle_; sent_at_ += character_cycles()) {
        if (looped_back()) {
            receive(unsent_.front());
        }
        unsent_.pop_front();
        ris_.value |= bit_if(unsent_.size() == trigger_level(field(ifls_, 2, 0)) + 1, TXI);
    }
    for (; receiving() && arrives_at_ <= cycle_; arrives_at_ += character_cycles()) {
        receive(waiting_.front());
        waiting_.pop_front();
    }
    if (times_out_at_ != 0 && times_out_at_ <= cycle_) {
        ris_.value |= bit_if(!received_.empty(), RTI);
        times_out_at_ = 0;
    }
    if (!receiving()) {
        arrives_at_ = cycle_ + character_cycles();
    }
}

void Pl011::update() {
    for (unsigned line = 0; line < LINES; ++line) {
        irq[line].write((mis_.peek() & kLineMasks[line]) != 0);
    }
    for (const auto& [expected, cycle] : {std::pair{!unsent_.empty(), sent_at_},
                                          {receiving(), arrives_at_},
                                          {times_out_at_ != 0, times_out_at_}}) {
        if (expected) {
            update_at(watch_.time_after(cycle - cycle_));
        }
    }
}

void Pl011::on_reset() {
    unsent_.clear();
    received_.clear();
    times_out_at_ = 0;
}

} // namespace twoworlds
