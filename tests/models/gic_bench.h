#pragma once

#include "bench.h"
#include "devices/gic_cpu_interface.h"

namespace twoworlds {

// `bus` is on the distributor, and `cpu` on the CPU interfaces.
struct GicBench : DeviceBench {
    enum : uint16_t {
        DCR = 0x000,
        ICTR = 0x004,
        IIDR = 0x008,
        ISR = 0x080,
        ISER = 0x100,
        ICER = 0x180,
        ISPR = 0x200,
        ICPR = 0x280,
        ABR = 0x300,
        IPR = 0x400,
        IPTR = 0x800,
        ICFR = 0xC00,
        LINES = 0xD00,
        SGIR = 0xF00
    };
    enum : uint8_t {
        ICR = 0x00,
        PMR = 0x04,
        BPR = 0x08,
        IAR = 0x0C,
        EOIR = 0x10,
        RPR = 0x14,
        HPIR = 0x18,
        ABPR = 0x1C,
        CPU_IIDR = 0xFC
    };
    enum : uint8_t { ENABLE_S = 1, ENABLE_NS = 2, BOTH = 3, ACK_CTL = 4, FIQ_EN = 8, SBPR = 16 };
    static constexpr bool kSecure = true;
    static constexpr bool kNonSecure = false;
    static constexpr uint32_t kNone = 1023;

    explicit GicBench(const GicConfig& config = {})
        : distributor("distributor", config), irq("irq", config.cpus), fiq("fiq", config.cpus) {
        attach(distributor);
        cpu.socket.bind(interfaces.socket);
        interfaces.irq.bind(irq);
        interfaces.fiq.bind(fiq);
    }

    void become(unsigned master, bool secure) {
        bus.sideband.master = cpu.sideband.master = master;
        bus.sideband.secure = cpu.sideband.secure = secure;
    }

    // Opens the distributor and every interface, and leaves the bench as Secure CPU 0.
    void open(uint32_t control = BOTH) {
        for (unsigned n = irq.size(); n-- > 0;) {
            become(n, kSecure);
            cpu.write(ICR, control);
            cpu.write(PMR, 0xFF);
        }
        bus.write(DCR, BOTH);
    }

    void configure(unsigned id, bool secure, uint32_t priority, uint32_t targets = 1) {
        const uint32_t groups = ISR + id / 32 * 4;
        bus.write(groups, merge(bus.read(groups), secure ? 0 : ~0U, bit(id % 32)));
        bus.write(IPR + id, priority, 1);
        bus.write(IPTR + id, targets, 1);
        set(ISER, id);
    }

    void raise(unsigned id, bool secure, uint32_t priority) {
        configure(id, secure, priority);
        set(ISPR, id);
    }

    void set(uint32_t base, unsigned id) { bus.write(base + id / 32 * 4, bit(id % 32)); }
    bool flag(uint32_t base, unsigned id) { return has_bit(bus.read(base + id / 32 * 4), id % 32); }

    GicDistributor distributor;
    GicCpuInterface interfaces{"interfaces", distributor};
    Probe cpu{"cpu"};
    sc_core::sc_vector<sc_core::sc_signal<bool>> irq;
    sc_core::sc_vector<sc_core::sc_signal<bool>> fiq;
};

} // namespace twoworlds
