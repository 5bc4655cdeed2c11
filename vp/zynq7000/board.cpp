#include "zynq7000/board.h"

#include "board/timed_slave.h"
#include "board/witness.h"
#include "devices/a9_global_timer.h"
#include "devices/a9_private_timers.h"
#include "devices/cadence_gem.h"
#include "devices/cadence_watchdog.h"
#include "devices/gic_cpu_interface.h"
#include "devices/network_peer.h"
#include "devices/triple_timer.h"
#include "memory/ram.h"
#include "zynq7000/ocm_controller.h"
#include "zynq7000/qspi.h"

namespace twoworlds::zynq7000 {

namespace {

constexpr unsigned kDmaMaster = a9::kCores;
constexpr unsigned kFirstGemMaster = Devcfg::kMaster + 1;
constexpr unsigned kDmaEventLines = 8; // the others lead nowhere
constexpr uint32_t kLinearQspiSize = 32 << 20;

uint32_t straps_for(const std::string& boot_mode) {
    static const std::map<std::string, uint32_t> straps{
        {"jtag", 0}, {"qspi", 1}, {"nor", 2}, {"nand", 4}, {"sd", 5}};
    return straps.at(boot_mode);
}

TrustZone::Target rule_named(const std::string& guard) {
    using Target = TrustZone::Target;
    static const std::map<std::string, Target> rules{
        {"secure", Target::AlwaysSecure},
        {"can0", Target::Can0},
        {"can1", Target::Can1},
        {"qspi", Target::QspiRegisters},
        {"gpio", Target::Gpio},
        {"i2c0", Target::I2c0},
        {"i2c1", Target::I2c1},
        {"uart0", Target::Uart0},
        {"uart1", Target::Uart1},
        {"spi0", Target::Spi0},
        {"spi1", Target::Spi1},
        {"smc", Target::SmcRegisters},
        {"gem0", Target::Gem0},
        {"gem1", Target::Gem1},
        {"usb0", Target::Usb0},
        {"usb1", Target::Usb1},
        {"sdio0", Target::Sdio0},
        {"sdio1", Target::Sdio1},
        {"smc_memory", Target::SmcMemory},
        {"gp0", Target::FpgaGp0},
        {"gp1", Target::FpgaGp1},
        {"ttc1", Target::Ttc1},
    };
    return rules.at(guard);
}

} // namespace

Board::Board(const sc_core::sc_module_name& name, const Parameters& parameters, bool timed,
             Host& host)
    : twoworlds::Board(name, parameters, 0, host), secrets_(parameters.table("boot")),
      slcr_(add<Slcr>("slcr", straps_for(parameters.text("boot.mode")), parameters.word("idcode"))),
      clocks_(slcr_, parameters.number("clocks.crystal")), trustzone_(slcr_),
      scu_(add<Scu>("scu", ScuConfig{a9::kCores, parameters.word("l1.data.size")})),
      address_map_(slcr_, parameters.word("memories.ddr.size"),
                   [this](uint32_t address) { return scu_.filter_covers(address); }),
      cluster_(
          add<a9::Cluster>("cluster", parameters, timed,
                           a9::Surroundings{lockstep, clocks_.cpu, matrix, address_map_, host})),
      gic_(add<GicDistributor>("gic")) {
    add_memories();
    add_mpcore();
    add_dma();
    add_boot_devices();
    add_devices();
    place_unmodelled();
    add_banks();
    connect_interrupts();
    connect_resets();
}

void Board::drive_pins(uint64_t levels) {
    gpio_->drive(0, static_cast<uint32_t>(levels));
    gpio_->drive(1, static_cast<uint32_t>(levels >> 32));
}

const Clock& Board::clock_of(const Parameters& timing) {
    if (timing.has("hertz")) {
        return own_clocks_.emplace_back(timing.number("hertz"));
    }
    const std::map<std::string, const Clock*> clocks{{"cpu", &clocks_.cpu},
                                                     {"cpu_3x2x", &clocks_.cpu_3x2x},
                                                     {"cpu_2x", &clocks_.cpu_2x},
                                                     {"cpu_1x", &clocks_.cpu_1x},
                                                     {"ddr", &clocks_.ddr}};
    return *clocks.at(timing.text("clock"));
}

Port& Board::arbitrated_port(const std::string& name) {
    Port& found = port(name);
    if (parameters_.text("ports." + name + ".arbitration") != "arrival") {
        found.backlog.emplace();
    }
    return found;
}

Slave& Board::add_slave(const std::string& name, const Parameters& timing) {
    return matrix.add_slave(
        timed_slave(name, timing, arbitrated_port(timing.text("port")), clock_of(timing)));
}

Matrix::Target& Board::guarded(const std::string& name, TrustZone::Target rule,
                               Matrix::Target& target) {
    Filter& filter = trustzone_.guard(name + "_guard", rule);
    filter.out.bind(target);
    return filter.in;
}

void Board::map(const std::string& name, Matrix::Target& target) {
    const Parameters device = parameters_.table("devices." + name);
    Slave*& bus = buses_[device.text("bus")];
    if (bus == nullptr) {
        bus = &add_slave(device.text("bus"), parameters_.table("buses." + device.text("bus")));
    }
    matrix.map(device.has("guard") ? guarded(name, rule_named(device.text("guard")), target)
                                   : target,
               {device.word("base")}, device.word("size"), *bus);
}

// Maps a device that already exists.
void Board::adopt(const std::string& name, Peripheral& device) {
    peripherals[name] = &device;
    map(name, device.socket);
}

// `core` is for the ids below 32, of which each core has its own.
Board::Signal& Board::line(const std::string& device, unsigned offset, unsigned core) {
    return *(lines_[{irq_of(device, offset), core}] = &wire());
}

void Board::add_master(const std::string& name, tlm::tlm_initiator_socket<>& socket) {
    auto& view = add<DeviceView>(name + "_view", address_map_);
    socket.bind(view.in);
    matrix.add_master(view.out, clocks_.cpu_2x);
}

void Board::report(Event event) {
    if (event.kind == "unmodelled") {
        host_.log.add_once_per_address(std::move(event));
    } else {
        host_.log.add(std::move(event));
    }
}

void Board::add_memories() {
    const auto add_ram = [this](const std::string& name, TrustZone::Target rule, uint32_t base,
                                uint32_t size) {
        matrix.map(guarded(name, rule, add<Ram>(name, size).socket), {base}, size,
                   add_slave(name, parameters_.table("memories." + name)));
    };
    add_ram("ddr", TrustZone::Target::Ddr, 0, parameters_.word("memories.ddr.size"));
    add_ram("ocm", TrustZone::Target::Ocm, AddressMap::kOcmBase, AddressMap::kOcmSize);
    ddr_controller_ = &place<DdrController>("ddrc");
    place<OcmController>("ocm_controller");

    Slave& flash = matrix.add_slave(
        {"qspi", &arbitrated_port(parameters_.text("memories.qspi.port")), &clocks_.qspi});
    auto& qspi = place<Qspi>("qspi_controller", flash);
    qspi.irq.bind(line("qspi_controller"));
    matrix.map(guarded("qspi_memory", TrustZone::Target::QspiMemory, qspi.linear), {Qspi::kWindow},
               kLinearQspiSize, flash);
}

// The memories that a board file adds. One in an FPGA port's window hides that part of the port.
void Board::add_banks() {
    for (const std::string& name : parameters_.table("memories").names()) {
        const Parameters bank = parameters_.table("memories." + name);
        if (!bank.has("base")) {
            continue;
        }
        const uint32_t size = bank.word("size");
        Matrix::Target& ram = add<Ram>(name, size).socket;
        matrix.unmap(bank.word("base"), size);
        matrix.map(bank.has("guard") ? guarded(name, rule_named(bank.text("guard")), ram) : ram,
                   {bank.word("base")}, size, add_slave(name, bank));
    }
}

void Board::add_mpcore() {
    adopt("scu", scu_);
    scu_.smp = [this](unsigned core) { return cluster_.core(core).smp(); };
    scu_.on_change = [this] {
        cluster_.set_coherent(scu_.enabled());
        cluster_.view_changed();
    };
    slcr_.on_ocm_move = [this] { cluster_.view_changed(); };
    adopt("l2", cluster_.l2());
    cluster_.l2().irq.bind(line("l2"));

    adopt("gic", gic_);
    auto& interfaces = place<GicCpuInterface>("gic_cpu", gic_);
    auto& global_timer = place<A9GlobalTimer>("global_timer", clocks_.cpu_3x2x, scu_);
    auto& timers = place<A9PrivateTimers>("private_timers", clocks_.cpu_3x2x, scu_);
    for (unsigned n = 0; n < a9::kCores; ++n) {
        a9::Core& core = cluster_.core(n);
        join(interfaces.irq[n], core.irq);
        join(interfaces.fiq[n], core.fiq);
        core.pmu_irq.bind(line("coresight", n));
        global_timer.irq[n].bind(line("global_timer", 0, n));
        timers.timer_irq[n].bind(line("private_timers", 0, n));
        timers.watchdog_irq[n].bind(line("private_timers", 1, n));
        on_rise(timers.reset_request[n], [this, n] { watchdog_bites(n); });
    }
}

void Board::add_dma() {
    const auto security = [this] {
        const TrustZone::DmaSecurity bits = trustzone_.dma_security();
        return pl330::Security{bits.manager,
                               bits.interrupts,
                               bits.peripherals,
                               slcr_.at(Slcr::TZ_DMA_NS).writer,
                               slcr_.at(Slcr::TZ_DMA_IRQ_NS).writer,
                               slcr_.at(Slcr::TZ_DMA_PERIPH_NS).writer};
    };
    dma_ = &add<Pl330>("dma", clocks_.cpu_2x, kDmaMaster, security,
                       [this](const Event& event) { report(event); });
    add_master("dma", dma_->socket);
    adopt("dma", dma_->secure_view());
    adopt("dma_ns", dma_->non_secure_view());
    dma_->abort_irq.bind(line("dma", 0));
    for (unsigned n = 0; n < dma_->irq.size(); ++n) {
        dma_->irq[n].bind(n < kDmaEventLines ? line("dma", 1 + n) : wire());
    }
}

void Board::add_boot_devices() {
    place<Efuse>("efuse", secrets_);
    auto& devcfg = place<Devcfg>("devcfg", secrets_, clocks_.pcap);
    devcfg.irq.bind(line("devcfg"));
    devcfg.on_debug_enables = [this](bool enabled, bool secure) {
        for (unsigned n = 0; n < a9::kCores; ++n) {
            cluster_.core(n).authorise_debug(enabled, secure);
        }
    };
    auto& witness = add<Witness>("devcfg_witness", [this](Event event) {
        event.actor = rom_running_ ? "BootROM" : "devcfg";
        report(std::move(event));
    });
    devcfg.dma.bind(witness.in);
    add_master("devcfg", witness.out);
    rom_ = &add<BootRom>("rom", secrets_, devcfg);
}

void Board::add_devices() {
    adopt("slcr", slcr_);
    adopt("io_security", trustzone_.io_security);
    adopt("main_security", trustzone_.main_security);
    for (unsigned n = 0; n < 2; ++n) {
        const std::string uart = numbered("uart", n);
        serial_ports_.push_back(&place<CadenceUart>(uart, clocks_.uart, output_of(uart)));
        serial_ports_.back()->irq.bind(line(uart));

        const std::string ttc = numbered("ttc", n);
        auto& timer = place<TripleTimer>(ttc, clocks_.cpu_1x);
        for (unsigned counter = 0; counter < TripleTimer::kCounters; ++counter) {
            timer.irq[counter].bind(line(ttc, counter));
        }

        const std::string fpga = numbered("fpga", n);
        fpga_ports_.push_back(&place<FpgaPort>(fpga));
        for (unsigned irq = 0; parameters_.has(numbered("devices." + fpga + ".irqs.", irq));
             ++irq) {
            line(fpga, irq);
        }
        add_ethernet(n);
    }
    gpio_ = &place<Gpio>("gpio");
    gpio_->irq.bind(line("gpio"));
    auto& watchdog = place<CadenceWatchdog>("watchdog", clocks_.cpu_1x);
    watchdog.irq.bind(line("watchdog"));
    on_rise(watchdog.reset_request, [this] { request_reset(Slcr::ResetCause::SystemWatchdog); });
}

void Board::add_ethernet(unsigned n) {
    const std::string name = numbered("gem", n);
    CadenceGem::Wiring wiring{clocks_.cpu_1x, clocks_.gem.at(n), kFirstGemMaster + n,
                              [this, n] { return !has_bit(slcr_.at(Slcr::TZ_GEM), n); }, nullptr};
    if (const Parameters peer = parameters_.table("peers." + name);
        peer.has("present") && peer.flag("present")) {
        const ethernet::Peer::Settings settings{peer.word("megabits"), peer.number("latency"),
                                                peer.word("address"), peer.word("seed")};
        wiring.cable = &add<ethernet::Peer>(name + "_peer", settings).cable;
    }
    auto& gem = place<CadenceGem>(name, wiring);
    gem.irq.bind(line(name));
    auto& witness = add<Witness>(name + "_witness", [this, name](Event event) {
        event.actor = name;
        report(std::move(event));
    });
    gem.dma.bind(witness.in);
    add_master(name, witness.out);
}

void Board::connect_interrupts() {
    for (const auto& [line, signal] : lines_) {
        on_rise(*signal, [this, line = line] {
            host_.watch.raised(kernel_time(), line.second, true, line.first);
        });
    }
    Signal& low = wire();
    const auto source = [&](unsigned id, unsigned core) -> Signal& {
        const auto found = lines_.find({id, core});
        return found != lines_.end() ? *found->second : low;
    };
    for (unsigned id = GicState::kFirstPpi; id < GicState::kFirstSpi; ++id) {
        for (unsigned core = 0; core < a9::kCores; ++core) {
            gic_.ppi(core, id).bind(source(id, core));
        }
    }
    for (unsigned id = GicState::kFirstSpi; id < gic_.state().config.ids; ++id) {
        gic_.spi(id).bind(source(id, 0));
    }
}

} // namespace twoworlds::zynq7000
