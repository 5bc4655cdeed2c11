#include "musca_a/board.h"

#include "bus/per_master.h"
#include "devices/cmsdk_timer.h"
#include "devices/dual_timer.h"
#include "devices/mhu.h"
#include "devices/mpc.h"
#include "devices/pl011.h"
#include "devices/watchdog.h"
#include "memory/ram.h"
#include "musca_a/cache_control.h"
#include "musca_a/gp_timer.h"
#include "musca_a/identity.h"
#include "musca_a/qspi.h"
#include "musca_a/scc.h"

namespace twoworlds::musca_a {

namespace {

constexpr uint32_t kSecureAlias = 0x1000'0000;
constexpr unsigned kCores = 2;

} // namespace

Board::Board(const sc_core::sc_module_name& name, const Parameters& parameters, bool timed,
             Host& host)
    : twoworlds::Board(name, parameters, parameters.word("bridge.cycles"), host) {
    clocks_.emplace("fast", parameters.number("clocks.main"));
    clocks_.emplace("system", parameters.number("clocks.main"));
    clocks_.emplace("slow", parameters.number("clocks.slow"));
    privilege_ = &add<PrivilegeControl>("privilege_control");
    add_system_control();
    add_cores(timed);
    for (const std::string& memory : parameters.table("memories").names()) {
        add_memory(memory, parameters.table("memories." + memory));
    }
    add_devices();
    connect_interrupts();
}

std::vector<CacheCounts> Board::cache_counts() const {
    std::vector<CacheCounts> rows;
    for (unsigned core = 0; core < kCores; ++core) {
        const auto& counts = caches_[core].counts;
        rows.push_back({core, "icache", counts.hits, counts.misses, counts.uncached});
    }
    return rows;
}

std::vector<CacheListing> Board::list_caches() {
    return {list_cache("cpu0.icache", caches_[0].tags()),
            list_cache("cpu1.icache", caches_[1].tags())};
}

// An interrupt line, counted from a device's first. Unless CPU1 has its own, both cores get CPU0's.
Board::Signal& Board::line(const std::string& device, unsigned offset, unsigned core) {
    return *(lines_[{irq_of(device, offset), core}] = &wire());
}

void Board::map(const std::string& name, Matrix::Target& target) {
    const Parameters device = parameters_.table("devices." + name);
    Slave*& bus = buses_[device.text("bus")];
    if (bus == nullptr) {
        const Parameters settings = parameters_.table("buses." + device.text("bus"));
        bus = &matrix.add_slave({device.text("bus"), &port(settings.text("port")), &clock("system"),
                                 1 + settings.word("wait_states")});
    }
    std::vector<uint32_t> bases{device.word("base")};
    if (device.flag("aliased")) {
        bases.push_back(device.word("base") + kSecureAlias);
    }
    Matrix::Target* entry = &target;
    if (device.has("ppc")) {
        auto& filter = add<Filter>(name + "_ppc",
                                   privilege_->port(device.text("ppc"), device.word("ppc_port")));
        filter.out.bind(target);
        entry = &filter.in;
    }
    matrix.map(*entry, bases, device.word("size"), *bus);
}

void Board::add_system_control() {
    const SystemController::Config config{
        parameters_.number("clocks.main"), parameters_.word("clocks.fast_divider"),
        parameters_.word("clocks.system_divider"), parameters_.word("boot_vector")};
    controller_ =
        &place<SystemController>("system_control", config, clock("fast"), clock("system"));
    controller_->start_core = [this](unsigned core, uint32_t table) { cores_[core]->start(table); };
    controller_->reset_system = [this] {
        for (const auto& entry : peripherals) {
            entry.second->reset();
        }
        for (m33::Core* core : cores_) {
            core->hold();
        }
    };

    map("privilege_control", privilege_->socket);
    map("ns_privilege_control", privilege_->non_secure.socket);
    privilege_->mpc_irq.bind(line("privilege_control", 0));
    privilege_->ppc_irq.bind(line("privilege_control", 1));
    privilege_->on_attribution_change = [this] {
        for (m33::Core* core : cores_) {
            core->attribution_changed();
        }
    };
}

void Board::add_cores(bool timed) {
    auto& cache_registers = place<PerMaster>("icache");
    auto& identities = place<PerMaster>("cpu_identity");
    const Parameters m33 = parameters_.table("m33");
    for (unsigned n = 0; n < kCores; ++n) {
        const std::string name = numbered("cpu", n);
        const Parameters own = parameters_.table("cores." + name);
        CodeCache& cache = caches_.emplace_back(
            CacheTags(own.word("icache.size"), own.word("icache.ways"), own.word("icache.line")),
            clock(own.text("icache.clock")));
        const m33::Config config{
            m33::Timing(parameters_.table("pipeline")),
            timed,
            own.flag("fpu"),
            own.flag("dsp"),
            m33.word("cpuid"),
            m33.word("irqs"),
            m33.word("priority_bits"),
            m33.word("sau_regions"),
            m33.word("mpu_regions"),
            parameters_.word("bridge.cycles"),
            own.text("clock") == "system" ? 0 : parameters_.word("bridge.interrupt_cycles")};
        auto& core =
            add<m33::Core>(name, config,
                           m33::Core::Surroundings{lockstep, clock(own.text("clock")), matrix,
                                                   cache, *privilege_, monitor_, host_});
        cores_.push_back(&core);
        core.on_reset_request = [this, n] {
            controller_->request_reset(SystemController::CPU0_REQUEST + n);
        };
        core.on_send_event = [this, n] { cores_[1 - n]->receive_event(); };
        join(controller_->nmi[n], core.nmi);

        auto& control = add<CacheControl>(numbered("icache", n), cache);
        control.irq.bind(line("icache", 0, n));
        cache_registers.out.bind(control.socket);
        identities.out.bind(add<CpuIdentity>(numbered("cpu_identity", n), n).socket);
    }
}

void Board::add_memory(const std::string& name, const Parameters& memory) {
    const uint32_t base = memory.word("base");
    const uint32_t size = memory.word("size");
    const bool flash = memory.text("kind") == "flash";
    Slave& slave = matrix.add_slave({name, &port(memory.text("port")), &clock(memory.text("clock")),
                                     1 + memory.word("wait_states"), memory.word("seek_cycles")});
    Matrix::Target* target = nullptr;
    if (flash) {
        target = &place<Qspi>("qspi_controller", size, memory.word("window"), slave).direct;
    } else {
        target = &add<Ram>(name, size).socket;
    }
    if (memory.has("mpc.base")) {
        auto& mpc = add<Mpc>(name + "_mpc", base, flash ? memory.word("window") : size,
                             memory.word("mpc.block"));
        map(name + "_mpc", mpc.socket);
        mpc.irq.bind(*(mpc_status_[memory.word("mpc.status_bit")] = &wire()));
        mpc.filter.out.bind(*target);
        target = &mpc.filter.in;
    }
    matrix.map(*target, {base, base + kSecureAlias}, size, slave);
}

void Board::add_devices() {
    Clock& system = clock("system");
    Clock& slow = clock("slow");
    for (const auto& [name, source] :
         {std::pair{"timer0", &system}, {"timer1", &system}, {"slow_timer", &slow}}) {
        place<CmsdkTimer>(name, *source).irq.bind(line(name));
    }
    place<DualTimer>("dual_timer", system).irq.bind(line("dual_timer"));
    auto& gp_timer = place<GpTimer>("gp_timer", slow);
    gp_timer.combined_irq.bind(line("gp_timer", 0));
    gp_timer.alarm_irq[0].bind(line("gp_timer", 1));
    gp_timer.alarm_irq[1].bind(line("gp_timer", 2));

    auto& ns_watchdog = place<Watchdog>("ns_watchdog", system);
    Signal& ns_bite = line("ns_watchdog", 0);
    ns_watchdog.reset_request.bind(ns_bite);
    ns_watchdog.irq.bind(line("ns_watchdog", 1));
    controller_->watchdog_reset[0].bind(ns_bite);
    for (unsigned n = 0; n < 2; ++n) {
        auto& watchdog =
            place<Watchdog>(n == 0 ? "secure_watchdog" : "slow_watchdog", n == 0 ? system : slow);
        join(watchdog.irq, controller_->watchdog_nmi[n]);
        join(watchdog.reset_request, controller_->watchdog_reset[1 + n]);
    }

    for (const std::string name : {"mhu0", "mhu1"}) {
        auto& mhu = place<Mhu>(name);
        for (unsigned core = 0; core < kCores; ++core) {
            mhu.irq[core].bind(line(name, 0, core));
        }
    }
    for (const std::string name : {"uart0", "uart1"}) {
        auto& uart = place<Pl011>(name, system, parameters_.word("uart_fifo"), output_of(name));
        for (unsigned n = 0; n < Pl011::LINES; ++n) {
            uart.irq[n].bind(line(name, n));
        }
    }
    gpio_ = &place<Gpio>("gpio", true);
    for (unsigned pin = 0; pin < Gpio::kPins; ++pin) {
        gpio_->pin_irq[pin].bind(line("gpio", pin));
    }
    gpio_->combined_irq.bind(line("gpio", Gpio::kPins));
    place<Scc>("scc");
    place<SystemInformation>("system_information");
    place_unmodelled();
}

void Board::connect_interrupts() {
    Signal& low = wire();
    for (unsigned n = 0; n < privilege_->mpc_status.size(); ++n) {
        privilege_->mpc_status[n].bind(mpc_status_.count(n) != 0 ? *mpc_status_[n] : low);
    }
    for (unsigned core = 0; core < kCores; ++core) {
        for (unsigned number = 0; number < cores_[core]->irq.size(); ++number) {
            auto found = lines_.find({number, core});
            found = found != lines_.end() ? found : lines_.find({number, 0});
            cores_[core]->irq[number].bind(found != lines_.end() ? *found->second : low);
        }
    }
}

} // namespace twoworlds::musca_a
