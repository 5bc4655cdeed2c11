#include "zynq7000/board.h"

namespace twoworlds::zynq7000 {

namespace {

constexpr uint32_t kResetVector = 0; // the ROM is hidden by then, so whatever is mapped there

ClockSettings clock_settings(const Parameters& clocks) {
    return {clocks.word("arm_multiplier"), clocks.word("ddr_multiplier"),
            clocks.word("io_multiplier"),  clocks.word("cpu_divisor"),
            clocks.word("ddr_divisor"),    clocks.word("uart_divisor"),
            clocks.word("qspi_divisor"),   clocks.word("pcap_divisor")};
}

} // namespace

void Board::connect_resets() {
    slcr_.on_system_reset = [this] { request_reset(Slcr::ResetCause::Software); };
    slcr_.on_unit_reset = [this](Slcr::Unit unit) { reset_unit(unit); };
    slcr_.on_cpu_reset = [this](unsigned n, bool held) {
        if (held) {
            cluster_.core(n).hold();
        } else {
            cluster_.core(n).start(kResetVector);
        }
    };
    slcr_.on_cpu_clock = [this](unsigned n, bool stopped) {
        cluster_.core(n).set_clock_stopped(stopped);
    };
    slcr_.on_apu_control = [this] {
        for (unsigned n = 0; n < a9::kCores; ++n) {
            cluster_.core(n).set_cp15_disable(slcr_.cp15_disabled(n));
        }
        configuration_lock_.write(slcr_.configuration_disabled());
    };
    gic_.cfgsdisable.bind(configuration_lock_);
    rom_->start_cores = [this](uint32_t entry) { start_cores(entry); };
    rom_->on_lockdown = [this](const std::string& reason) { lock_down(reason); };
    sc_core::sc_spawn([this] { supervise(); });
}

void Board::set_entry(uint32_t address) {
    entry_ = address;
    leave_as_fsbl();
}

// Resets happen here, and not inside the write that asks for one.
void Board::supervise() {
    sc_core::wait(sc_core::SC_ZERO_TIME);
    for (;;) {
        boot();
        sc_core::wait(reset_requested_);
        reset_system(reset_cause_);
    }
}

void Board::boot() {
    rom_running_ = true;
    if (entry_) {
        start_cores(*entry_);
    } else if (parameters_.text("boot.mode") == "qspi") {
        rom_->boot();
    } else {
        rom_->skip();
        start_cores(BootRom::kWaitLoop);
    }
}

void Board::leave_as_fsbl() {
    rom_->skip();
    slcr_.leave_as_fsbl(clock_settings(parameters_.table("clocks")));
    ddr_controller_->leave_as_fsbl();
    for (CadenceUart* uart : serial_ports_) {
        uart->leave_as_fsbl();
    }
}

void Board::start_cores(uint32_t entry) {
    rom_running_ = false;
    cluster_.core(0).start(entry);
    cluster_.core(1).start(BootRom::kWaitLoop);
}

void Board::hold_cores() {
    for (unsigned n = 0; n < a9::kCores; ++n) {
        cluster_.core(n).hold();
        cluster_.core(n).set_clock_stopped(false);
    }
    cluster_.reset_caches();
}

void Board::request_reset(Slcr::ResetCause cause) {
    if (!host_.locked_down) {
        reset_cause_ = cause;
        reset_requested_.notify(sc_core::SC_ZERO_TIME);
    }
}

void Board::reset_system(Slcr::ResetCause cause) {
    hold_cores();
    slcr_.soft_reset(cause);
    trustzone_.reset();
    for (const auto& [name, device] : peripherals) {
        if (device != &slcr_) {
            device->reset();
        }
    }
    dma_->reset();
    if (entry_) {
        leave_as_fsbl();
    }
}

void Board::reset_unit(Slcr::Unit unit) {
    using Unit = Slcr::Unit;
    static const std::multimap<Unit, std::string> devices{{Unit::Ddr, "ddrc"},
                                                          {Unit::Uart0, "uart0"},
                                                          {Unit::Uart1, "uart1"},
                                                          {Unit::Gem0, "gem0"},
                                                          {Unit::Gem1, "gem1"},
                                                          {Unit::Gpio, "gpio"},
                                                          {Unit::Qspi, "qspi_controller"},
                                                          {Unit::Ocm, "ocm_controller"},
                                                          {Unit::CpuPeripherals, "gic"},
                                                          {Unit::CpuPeripherals, "gic_cpu"},
                                                          {Unit::CpuPeripherals, "global_timer"},
                                                          {Unit::CpuPeripherals, "private_timers"}};
    for (const auto& [owner, name] : devices) {
        if (owner == unit) {
            peripherals.at(name)->reset();
        }
    }
    if (unit == Unit::Dma) {
        dma_->reset();
    }
}

void Board::watchdog_bites(unsigned core) {
    if (!slcr_.watchdog_resets_cpu_only(core)) {
        request_reset(core == 0 ? Slcr::ResetCause::Cpu0Watchdog : Slcr::ResetCause::Cpu1Watchdog);
    } else if (!slcr_.cpu_held(core) && !host_.locked_down) {
        cluster_.core(core).start(kResetVector);
    }
}

void Board::lock_down(const std::string& reason) {
    hold_cores();
    dma_->reset();
    Event event;
    event.time = kernel_time();
    event.core = Devcfg::kMaster;
    event.kind = "lockdown";
    event.actor = rom_running_ ? "BootROM" : "devcfg";
    event.reason = reason;
    report(event);
    host_.locked_down = true;
    sc_core::sc_pause();
}

} // namespace twoworlds::zynq7000
