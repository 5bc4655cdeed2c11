#include "juno/board.h"

#include "board/timed_slave.h"
#include "cpu/a53/cluster.h"
#include "devices/dual_timer.h"
#include "devices/gic400_cpu_interface.h"
#include "devices/gic400_virtual.h"
#include "devices/gic_distributor.h"
#include "devices/pl011.h"
#include "devices/pl031.h"
#include "devices/timer_frames.h"
#include "devices/tzc400.h"
#include "devices/watchdog.h"
#include "juno/board_registers.h"
#include "juno/interconnect.h"
#include "juno/scp.h"
#include "juno/sp810.h"
#include "juno/trusted_keys.h"
#include "memory/cfi_flash.h"
#include "memory/ram.h"

namespace twoworlds::juno {

namespace {

static_assert(PowerControl::kCores == a53::kCores);

constexpr unsigned kInterruptIds = 224;
constexpr unsigned kMaintenanceId = 25;
constexpr std::array<unsigned, 4> kTimerIds{29, 30, 27, 26};
constexpr unsigned kCoresNonSecureId = 9;
constexpr unsigned kUartFifo = 32;

} // namespace

Board::Board(const sc_core::sc_module_name& name, const Parameters& parameters, bool timed,
             Host& host)
    : twoworlds::Board(name, parameters, 0, host), cpu_clock_(parameters.number("clocks.cpu")),
      count_(parameters.number("clocks.counter")),
      cluster_(add<a53::Cluster>("cluster", parameters, timed,
                                 a53::Surroundings{lockstep, cpu_clock_, matrix, count_, host})),
      reset_vector_(parameters.word("reset_vector")) {
    add_interconnect();
    add_memories(timed);
    add_scp();
    add_gic();
    add_timers();
    add_devices();
    place_unmodelled();
    connect_interrupts();
    sc_core::sc_spawn([this] { supervise(); });
}

bool Board::backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data, size_t length) {
    return cluster_.backdoor(command, address, data, length);
}

void Board::drive_pins(uint64_t levels) { registers_->set_switches(levels); }

std::vector<Processor*> Board::processors() {
    return {&cluster_.core(0), &cluster_.core(1), &cluster_.core(2), &cluster_.core(3)};
}

std::vector<CacheCounts> Board::cache_counts() const { return cluster_.cache_counts(); }

std::vector<CacheListing> Board::list_caches() { return cluster_.list_caches(); }

Slave& Board::add_slave(const std::string& name, const Parameters& timing) {
    return matrix.add_slave(timed_slave(name, timing, port(timing.text("port")),
                                        clocks_.emplace_back(timing.number("clock"))));
}

Matrix::Target& Board::guarded(const std::string& name, const Parameters& part,
                               Matrix::Target& target) {
    if (!part.has("guard")) {
        return target;
    }
    const bool uart1 = part.text("guard") == "uart1";
    auto& guard = add<Guard>(name + "_guard", uart1 ? &soc_nic_->security.at(5) : nullptr, 12);
    guard.filter.out.bind(target);
    return guard.filter.in;
}

void Board::map(const std::string& name, Matrix::Target& target) {
    const Parameters device = parameters_.table("devices." + name);
    const std::string& bus = device.text("bus");
    if (buses_.count(bus) == 0) {
        buses_[bus] = &add_slave(bus, parameters_.table("buses." + bus));
    }
    matrix.map(guarded(name, device, target), {device.word("base")}, device.word("size"),
               *buses_[bus]);
}

Board::Signal& Board::line(unsigned id, unsigned core) { return *(lines_[{id, core}] = &wire()); }

void Board::join_either(sc_core::sc_out<bool>& first, sc_core::sc_out<bool>& second,
                        Signal& output) {
    sc_core::sc_spawn_options options;
    options.spawn_method();
    for (auto* input : {&first, &second}) {
        Signal& signal = wire();
        input->bind(signal);
        options.set_sensitivity(&signal);
    }
    sc_core::sc_spawn([&] { output.write(first.read() || second.read()); }, nullptr, &options);
}

void Board::add_interconnect() {
    soc_nic_ = &add<Nic400>("soc_nic", 6);
    map("soc_nic", soc_nic_->socket);
    place<Nic400>("css_nic", 9);
    place<Cci400>("cci");
    place<SecurityControl>("ssc");
    place<SecuritySetting>("dma_mmu", "SSD0", 0x4000);
    place<SecuritySetting>("pcie_control", "SECURE", 0x3000);
}

void Board::add_memories(bool timed) {
    for (const std::string& name : parameters_.table("memories").names()) {
        const Parameters memory = parameters_.table("memories." + name);
        const uint32_t size = memory.word("size");
        Matrix::Target* target = nullptr;
        if (memory.has("erase_time")) {
            // Drivers give up after a number of polls, which take next to no time without timing.
            const auto time = [&](const char* key) { return timed ? memory.number(key) : 0; };
            flashes_.push_back(&add<CfiFlash>(
                name, CfiFlash::Settings{size, time("program_time"), time("erase_time")}));
            target = &flashes_.back()->socket;
        } else {
            target = &add<Ram>(name, size).socket;
        }
        if (name == "dram") {
            auto& tzc = place<Tzc400>("tzc", memory.word("base"), kCoresNonSecureId);
            tzc.irq.bind(line("tzc"));
            tzc.filter.out.bind(*target);
            target = &tzc.filter.in;
        }
        matrix.map(guarded(name, memory, *target), {memory.word("base")}, size,
                   add_slave(name, memory));
    }
}

void Board::add_scp() {
    power_ = &add<PowerControl>(
        "power",
        PowerControl::Switches{[this](unsigned n) { cluster_.core(n).power_on(reset_vector_); },
                               [this](unsigned n) { cluster_.core(n).power_off_when_idle(); }});
    for (unsigned n = 0; n < a53::kCores; ++n) {
        cluster_.core(n).on_powered_off = [this, n] { power_->powered_off(n); };
    }
    // The SCP is outside the cores' caches.
    const auto shared = [this, base = parameters_.word("memories.trusted_sram.base")](
                            tlm::tlm_command command, uint32_t offset, void* data, size_t length) {
        matrix.backdoor(command, base + offset, static_cast<uint8_t*>(data), length,
                        Backdoor::AsMapped);
    };
    scp_ = &place<Scp>("mhu", Scmi(*power_, system_control()), shared,
                       parameters_.number("scp.answer_time"));
    for (unsigned n = 0; n < scp_->irq.size(); ++n) {
        scp_->irq[n].bind(line("mhu", n));
    }
}

void Board::add_gic() {
    gic_ = &place<GicDistributor>("gic", GicConfig::gic400(kInterruptIds, a53::kCores));
    auto& physical = place<Gic400CpuInterface>("gic_cpu", gic_->state());
    auto& guest = place<Gic400VirtualInterface>("gic_virtual_cpu", gic_->state());
    place<Gic400VirtualControl>("gic_virtual_control", guest);
    for (unsigned n = 0; n < a53::kCores; ++n) {
        a53::Core& core = cluster_.core(n);
        join(physical.irq[n], core.irq);
        join(physical.fiq[n], core.fiq);
        join(physical.wake[n], power_->wake[n]);
        join(guest.irq[n], core.virq);
        join(guest.fiq[n], core.vfiq);
        guest.maintenance[n].bind(line(kMaintenanceId, n));
        core.pmu_irq.bind(line("coresight", n));
        for (unsigned timer = 0; timer < kTimerIds.size(); ++timer) {
            core.timer_irqs[timer].bind(line(kTimerIds[timer], n));
        }
    }
}

void Board::add_timers() {
    place<CounterControlFrame>("counter_control", count_, parameters_.word("clocks.counter"));
    place<CounterReadFrame>("counter_read", count_);
    auto& control = place<TimerControlFrame>("timer_control");
    for (unsigned n = 0; n < TimerControlFrame::kFrames; ++n) {
        const std::string name = numbered("timer_frame", n);
        place<TimerFrame>(name, count_, control, n).irq.bind(line(name));
    }

    auto& clocks = place<Sp810>("sp810").timer_clocks;
    auto& first = place<DualTimer>("dual_timer0", clocks[0], clocks[1]);
    auto& second = place<DualTimer>("dual_timer1", clocks[2], clocks[3]);
    first.identify(0x04, 0x14, 0x18, 0);
    second.identify(0x04, 0x14, 0x18, 0);
    join_either(first.irq, second.irq, line("dual_timer0"));

    for (const std::string name : {"watchdog", "trusted_watchdog"}) {
        auto& watchdog =
            place<Watchdog>(name, clocks_.emplace_back(parameters_.number("clocks." + name)));
        watchdog.identify(0x05, 0x14, 0x18, 0);
        watchdog.irq.bind(line(name));
        on_rise(watchdog.reset_request, [this] { system_control()(SystemRequest::WatchdogReset); });
    }
    place<Pl031>("rtc").irq.bind(line("rtc"));
}

void Board::add_devices() {
    for (unsigned n = 0; n < 4; ++n) {
        const std::string name = numbered("uart", n);
        Clock& clock =
            clocks_.emplace_back(parameters_.number(n < 2 ? "clocks.uart" : "clocks.board_uart"));
        auto& uart = place<Pl011>(name, clock, kUartFifo, output_of(name));
        uart.identify(0x11, 0x34, 0x10, 0);
        const bool wired = parameters_.has("devices." + name + ".irqs.0");
        for (unsigned output = 0; output < Pl011::LINES; ++output) {
            uart.irq[output].bind(wired && output == Pl011::COMBINED ? line(name) : wire());
        }
    }
    registers_ = &place<BoardRegisters>("board_registers", system_control());
    place<TrustedKeys>("keys", parameters_.table("fuses"));
    place<VersionCounters>("nv_counters", parameters_.table("fuses"));
    place<Trng>("trng", parameters_.word("trng.seed"));
}

void Board::connect_interrupts() {
    Signal& low = wire();
    const auto source = [&](unsigned id, unsigned core) -> Signal& {
        const auto found = lines_.find({id, core});
        if (found == lines_.end()) {
            return low;
        }
        on_rise(*found->second, [this, id, core] {
            const bool secure = !has_bit(gic_->state().word(core, id / 32).non_secure, id % 32);
            host_.watch.raised(kernel_time(), core, secure, static_cast<int>(id));
        });
        return *found->second;
    };
    for (unsigned core = 0; core < a53::kCores; ++core) {
        for (unsigned id = GicState::kFirstPpi; id < GicState::kFirstSpi; ++id) {
            gic_->ppi(core, id).bind(source(id, core));
        }
    }
    for (unsigned id = GicState::kFirstSpi; id < kInterruptIds; ++id) {
        gic_->spi(id).bind(source(id, 0));
    }
    gic_->cfgsdisable.bind(low);
}

// Before images are loaded, so that one may take the page over.
void Board::start_of_simulation() { scp_->publish(std::nullopt); }

SystemControl Board::system_control() {
    return [this](SystemRequest request) {
        request_ = request;
        requested_.notify(sc_core::SC_ZERO_TIME);
    };
}

void Board::supervise() {
    sc_core::wait(sc_core::SC_ZERO_TIME);
    power_->boot();
    for (;;) {
        sc_core::wait(requested_);
        if (request_ == SystemRequest::Shutdown) {
            // The cores keep their power, so that what they leave can be examined.
            host_.exit_status = 0;
            sc_core::sc_pause();
        } else {
            reset_system();
        }
    }
}

void Board::reset_system() {
    for (unsigned n = 0; n < a53::kCores; ++n) {
        cluster_.core(n).power_off();
    }
    cluster_.reset_caches();
    for (const auto& entry : peripherals) {
        entry.second->reset();
    }
    for (CfiFlash* flash : flashes_) {
        flash->reset();
    }
    scp_->publish(request_);
    power_->boot();
}

} // namespace twoworlds::juno
