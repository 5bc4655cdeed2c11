#include "cpu/m33/nvic.h"

#include <algorithm>
#include <tuple>

namespace twoworlds::m33 {

Nvic::Nvic() {
    for (const unsigned number : {NMI, HardFault, SVCall, PendSV, SysTick}) {
        enabled.set({number, true}, true);
        enabled.set({number, false}, true);
    }
}

bool Nvic::targets_secure(Exception e) const {
    if (e.number() >= FirstIrq) {
        return !non_secure[e];
    }
    if (e.number() == NMI || e.number() == BusFault) {
        return !bfhfnmins;
    }
    return !e.in_non_secure_bank();
}

int Nvic::group_priority(unsigned raw, bool secure) const {
    const int group = static_cast<int>(raw & (~1U << prigroup[secure ? 1 : 0]));
    return pris && !secure ? 0x80 + group / 2 : group;
}

int Nvic::group_priority(Exception e) const {
    if (e.number() == NMI) {
        return -2;
    }
    if (e.number() == HardFault) {
        return bfhfnmins && targets_secure(e) ? -3 : -1;
    }
    return group_priority(priority[e.slot()], targets_secure(e));
}

void Nvic::update() {
    active_priority_ = kBasePriority;
    active.for_each(
        [&](Exception e) { active_priority_ = std::min(active_priority_, group_priority(e)); });

    auto best = std::make_tuple(kBasePriority, 0U, 0U, false);
    most_urgent_ = {0, true};
    (pending & enabled).for_each([&](Exception e) {
        const unsigned sub = priority[e.slot()] & ~(~1U << prigroup[targets_secure(e) ? 1 : 0]);
        const auto order =
            std::make_tuple(group_priority(e), sub, e.number(), e.in_non_secure_bank());
        if (order < best) {
            best = order;
            most_urgent_ = e;
        }
    });
    pending_priority_ = std::get<0>(best);
}

bool Nvic::set_line(Exception e, bool level) {
    const bool pends = level && !asserted[e] && !pending[e];
    asserted.set(e, level);
    if (pends) {
        pending.set(e, true);
        update();
    }
    return pends;
}

void Nvic::activate(Exception e) {
    pending.set(e, false);
    active.set(e, true);
    update();
}

void Nvic::deactivate(Exception e) {
    active.set(e, false);
    if (asserted[e] && e.number() != NMI) {
        pending.set(e, true);
    }
    update();
}

} // namespace twoworlds::m33
