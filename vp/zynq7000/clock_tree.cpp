#include "zynq7000/clock_tree.h"

#include <stdexcept>

namespace twoworlds::zynq7000 {

ClockTree::ClockTree(Slcr& slcr, uint64_t crystal_hertz)
    : slcr_(slcr), crystal_hertz_(crystal_hertz) {
    if (crystal_hertz == 0 || crystal_hertz > kFastest) {
        throw std::invalid_argument("the crystal must run at 1 Hz to 2 GHz");
    }
    slcr.on_clock_change = [this] { return retune(); };
    retune();
}

// `edges` is how many cycles to count in each of the divider's.
Tick ClockTree::period(Slcr::Offset pll_control, unsigned divisor, unsigned edges) {
    const Slcr::Pll pll = slcr_.pll(pll_control);
    const uint64_t hertz =
        crystal_hertz_ * edges * (pll.locked && !pll.bypassed ? pll.multiplier : 1);
    const Tick wanted = (kSecond * std::max(divisor, 1U) + hertz / 2) / hertz;
    const Tick shortest = kSecond / kFastest;
    faithful_ = faithful_ && (pll.locked || pll.bypassed) && divisor != 0 && wanted >= shortest;
    return std::max(wanted, shortest);
}

bool ClockTree::retune() {
    // The upper bit of a source field leaves the usual PLL, and the lower then picks another.
    const auto divided = [this](Slcr::Offset control, Slcr::Offset usual, Slcr::Offset second,
                                Slcr::Offset third) {
        const std::array sources{usual, usual, second, third};
        return period(sources[field(slcr_.at(control), 5, 4)], field(slcr_.at(control), 13, 8));
    };
    const auto peripheral = [&](Slcr::Offset control) {
        return divided(control, Slcr::IO_PLL_CTRL, Slcr::ARM_PLL_CTRL, Slcr::DDR_PLL_CTRL);
    };
    faithful_ = true;
    const Tick now = kernel_time();
    const Tick core =
        divided(Slcr::ARM_CLK_CTRL, Slcr::ARM_PLL_CTRL, Slcr::DDR_PLL_CTRL, Slcr::IO_PLL_CTRL);
    const bool six_to_one = slcr_.at(Slcr::CLK_621_TRUE) != 0;
    cpu.set_period(now, core);
    cpu_3x2x.set_period(now, 2 * core);
    cpu_2x.set_period(now, (six_to_one ? 3 : 2) * core);
    cpu_1x.set_period(now, (six_to_one ? 6 : 4) * core);
    ddr.set_period(now, period(Slcr::DDR_PLL_CTRL, field(slcr_.at(Slcr::DDR_CLK_CTRL), 25, 20), 2));
    uart.set_period(now, peripheral(Slcr::UART_CLK_CTRL));
    qspi.set_period(now, peripheral(Slcr::LQSPI_CLK_CTRL));
    pcap.set_period(now, peripheral(Slcr::PCAP_CLK_CTRL));
    // Their second divisor is zero from reset, and a controller complains by itself.
    const bool faithful = faithful_;
    for (unsigned n = 0; n < gem.size(); ++n) {
        const Slcr::Offset control = n == 0 ? Slcr::GEM0_CLK_CTRL : Slcr::GEM1_CLK_CTRL;
        gem[n].set_period(now,
                          peripheral(control) * std::max(field(slcr_.at(control), 25, 20), 1U));
    }
    return faithful;
}

} // namespace twoworlds::zynq7000
