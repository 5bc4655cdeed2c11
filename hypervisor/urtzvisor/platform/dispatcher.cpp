#include "platform/dispatcher.h"

#include "caches.h"
#include "core/events.h"
#include "core/interrupts.h"
#include "core/machine.h"
#include "core/partitions.h"
#include "platform/address_spaces.h"
#include "platform/cache_policy.h"
#include "platform/clock.h"
#include "platform/loader.h"
#include "platform/measure.h"
#include "platform/options.h"
#include "platform/trustzone.h"
#include "platform/virtual_gic.h"
#include "platform/virtual_timer.h"
#include "world.h"

namespace urtz {
namespace {

using measure::Kind;
using measure::Step;

// All of a partition's state that its Context lacks. Of this a task has only TPIDRURW.
struct Machine {
    mode_registers modes;
    cp15_registers cp15;
    vfp_registers vfp;
    VirtualGic gic;
    uint8_t payer; // the domain in whose time it last ran
    VirtualTimer timer;
};

Machine machines[MAX_PARTITIONS];
Partition* live;
const Partition* last_guest;
PartitionId chosen;
Ticks allowed;
uint64_t decided_at;
bool alarm_rang;

void leave() {
    if (live == nullptr) {
        return;
    }
    Machine& machine = machines[live->id];
    if (live->config->is_guest) {
        save_mode_registers(&machine.modes);
        save_cp15_registers(&machine.cp15);
        measure::mark(Step::save_cpu);
        machine.timer.save();
        measure::mark(Step::save_timer);
        machine.gic.save();
        measure::mark(Step::save_gic);
    } else {
        machine.cp15.tpidrurw = read_tpidrurw();
        measure::mark(Step::save_cpu);
    }
    live = nullptr;
}

// How long it takes is up to the guest that made the lines dirty, so the next one does not pay.
void purge_at_expense_of(uint8_t domain, CachePolicy policy) {
    if (domain == machines[chosen].payer) {
        cache_policy::purge(policy);
        return;
    }
    const uint64_t began = clock::now();
    cache_policy::purge(policy);
    const uint64_t spent = clock::now() - began;
    kernel.scheduler.bill(domain, static_cast<Ticks>(spent));
    decided_at += spent;
    private_clock_set_alarm(static_cast<uint32_t>(allowed));
}

// Its dirty lines must be written back while its memory is still Non-secure.
void evict_last_guest(CachePolicy policy) {
    if (last_guest != nullptr) {
        purge_at_expense_of(machines[last_guest->id].payer, policy);
        save_vfp_registers(&machines[last_guest->id].vfp);
        measure::mark(Step::vfp);
        last_guest = nullptr;
    }
}

void enter_guest(const Partition& guest, Machine& machine) {
    if (last_guest != &guest) {
        evict_last_guest(options.cache_policy);
        restore_vfp_registers(&machine.vfp);
        measure::mark(Step::vfp);
        last_guest = &guest;
        address_spaces::forget_translations(); // tasks reach a guest's pages by its residence
        trustzone::open_memory(&guest);
    }
    address_spaces::enter_guest();
    measure::mark(Step::memory);
    trustzone::open_devices(guest);
    measure::mark(Step::devices);
    restore_mode_registers(&machine.modes);
    restore_cp15_registers(&machine.cp15);
    measure::mark(Step::restore_cpu);
    machine.timer.restore(guest);
    measure::mark(Step::restore_timer);
    machine.gic.restore();
    measure::mark(Step::restore_gic);
}

void enter_task(const Partition& task, const Machine& machine) {
    address_spaces::enter_task(task);
    write_tpidrurw(machine.cp15.tpidrurw);
    // The VFP and ThumbEE's registers are still a guest's, so they are closed to User mode.
    write_cpacr(0);
    write_teecr(1);
    write_pmuserenr(1);
    measure::mark(Step::restore_cpu);
}

Kind kind_of_switch(const Partition& to) {
    if (live == nullptr) {
        return Kind::none;
    }
    if (!to.config->is_guest) {
        return live->config->is_guest ? Kind::guest_task : Kind::task_task;
    }
    if (live->config->is_guest) {
        return Kind::guest_guest;
    }
    return last_guest == &to ? Kind::task_guest : Kind::task_other_guest;
}

void switch_to(Partition& to) {
    const Kind kind = kind_of_switch(to);
    const bool forced = live == &to;
    leave();
    if (to.config->is_guest) {
        if (forced) {
            evict_last_guest(options.cache_policy);
        }
        enter_guest(to, machines[to.id]);
    } else {
        enter_task(to, machines[to.id]);
    }
    live = &to;
    measure::end(kind);
}

void decide() {
    measure::mark(Step::trap);
    l2_wait(); // for work that a guest has started, and now pays for
    const uint64_t now = clock::now();
    const Scheduler::Decision decision =
        kernel.scheduler.decide(static_cast<Ticks>(now - decided_at));
    private_clock_set_alarm(static_cast<uint32_t>(decision.ticks));
    decided_at = now;
    allowed = decision.ticks;
    chosen = decision.partition;
    if (chosen != nobody) {
        machines[chosen].payer = decision.payer;
    }
    alarm_rang = false;
    measure::mark(Step::schedule);
}

} // namespace

void dispatcher::boot() {
    instruction_cache_start();
    caches_start();
    address_spaces::start();
    cache_policy::start();
    trustzone::start();
    VirtualGic::start();
    measure::start();
    if (!partitions::boot(configuration)) {
        halt();
    }
    for (PartitionId id = 0; id < configuration.partitions.size; ++id) {
        while (loader::load_some(kernel.partitions[id])) {
        }
    }
    private_clock_start();
    decided_at = clock::now();
}

void dispatcher::halt() {
    GICC->control = 0;
    for (;;) {
        wait_for_interrupt();
    }
}

Partition* dispatcher::running() { return live; }

const Partition* dispatcher::resident() { return last_guest; }

void dispatcher::take_interrupt() {
    const uint32_t acknowledged = GICC->acknowledge;
    const uint32_t id = acknowledged & GIC_ID_MASK;
    if (id >= GIC_IDS) {
        return;
    }
    if (id == PRIVATE_TIMER_IRQ) {
        alarm_rang = true;
    } else {
        gic_disable(id);
        if (kernel.interrupts[id].critical) {
            gic_set_pending(id); // again, for the guest
        }
        interrupts::arrived(id);
    }
    GICC->end_of_interrupt = acknowledged;
}

const Partition& dispatcher::next() {
    for (;;) {
        const bool forced = alarm_rang && options.force_switch;
        if (alarm_rang || kernel.scheduler.wants_decision()) {
            decide();
        }
        if (chosen == nobody) {
            leave();
            wait_for_interrupt();
        } else if (loader::is_loading(kernel.partitions[chosen])) {
            leave();
            loader::load_some(kernel.partitions[chosen]);
        } else {
            Partition& partition = kernel.partitions[chosen];
            if (live != &partition || forced) {
                switch_to(partition);
            }
            if (events::deliver(partition)) {
                return partition;
            }
        }
        take_interrupt();
    }
}

void machine::stop(const Partition& partition) {
    if (live == &partition) {
        leave();
    }
    // Whatever the policy: it will start again with its caches off.
    if (last_guest == &partition) {
        evict_last_guest(CachePolicy::full);
        trustzone::open_memory(nullptr);
        address_spaces::forget_translations();
    }
}

void machine::reset(Partition& partition) {
    constexpr uint32_t sctlr_at_reset = 0x08C5'0078;
    Machine& machine = machines[partition.id];
    machine = {};
    partition.context = {};
    partition.context.pc = partition.config->base;
    partition.context.cpsr =
        CPSR_NO_IRQ | (partition.config->is_guest ? MODE_SUPERVISOR : MODE_USER);
    if (partition.config->is_guest) {
        machine.cp15.sctlr = sctlr_at_reset;
        machine.gic.reset(*partition.config);
        machine.timer.reset();
    }
    loader::begin(partition);
}

void machine::remap(const Partition& partition) {
    if (!partition.config->is_guest) {
        address_spaces::forget_translations();
        if (live == &partition) {
            address_spaces::enter_task(partition);
        }
    } else if (last_guest == &partition) {
        trustzone::open_memory(&partition);
        trustzone::open_devices(partition);
    }
}

} // namespace urtz
