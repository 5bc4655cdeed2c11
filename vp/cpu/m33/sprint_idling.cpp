#include "cpu/m33/core.h"

namespace twoworlds::m33 {

namespace {

// The cycles between probes double while they find no idle loop.
constexpr int64_t kCyclesBetweenProbes = 128;
constexpr unsigned kMostDoublings = 7;

} // namespace

// Gives the lane only what it may spend before the next probe.
void Sprinter::ration(int64_t left) {
    const auto cycle = static_cast<int64_t>(core_.config_.timed ? core_.pipeline_.cycle() : 1);
    lane_->budget = std::min(left, (kCyclesBetweenProbes << fruitless_probes_) * cycle);
    reserve_ = left - lane_->budget;
}

// Before a passage, or without timing a segment. True if it must come here again the next time.
bool Sprinter::probe(const void* place, int64_t cost) {
    if (place == probed_) {
        if (probe_.unchanged()) {
            skip_rounds();
        }
        probe_.drop();
        probed_ = nullptr;
    } else if (cost >= lane_->budget && reserve_ != 0) {
        fruitless_probes_ = std::min(fruitless_probes_ + 1, kMostDoublings);
        ration(left());
        close_writes(); // so that each line is saved again
        probe_.take(core_.engine_, core_.fpu_prepared());
        probed_ = place;
        left_at_probe_ = left();
        for (Passage* passage : taken_) {
            passage->runs_before_probe = passage->runs;
        }
    }
    return place == probed_;
}

void Sprinter::skip_rounds() {
    const int64_t round = left_at_probe_ - left();
    const int64_t rounds = (left() - 1) / round;
    for (Passage* passage : taken_) {
        if (passage->runs != passage->runs_before_probe) {
            passage->left_at_start -= rounds * round;
        }
        passage->runs += rounds * (passage->runs - passage->runs_before_probe);
    }
    fruitless_probes_ = 0;
    ration(left() - rounds * round);
}

} // namespace twoworlds::m33
