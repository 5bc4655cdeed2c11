// The PL330 on a small bus, and an assembler for its programs.
#pragma once

#include "bench.h"
#include "bus/filter.h"
#include "bus/matrix.h"
#include "devices/pl330.h"
#include "memory/ram.h"

namespace twoworlds::pl330_test {

using Bytes = std::vector<uint8_t>;

inline Bytes operator+(Bytes first, const Bytes& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline Bytes word(uint32_t value) {
    return {uint8_t(value), uint8_t(value >> 8), uint8_t(value >> 16), uint8_t(value >> 24)};
}

// NOLINTBEGIN(bugprone-throwing-static-initialization)
const Bytes END{0x00}, KILL{0x01}, LD{0x04}, LDS{0x05}, LDB{0x07}, ST{0x08}, STS{0x09}, STB{0x0B},
    STZ{0x0C}, RMB{0x12}, WMB{0x13}, NOP{0x18};
// NOLINTEND(bugprone-throwing-static-initialization)

// The opcodes that name an event or a request line.
enum Numbered : uint8_t {
    LDPS = 0x25,
    LDPB = 0x27,
    STPS = 0x29,
    STPB = 0x2B,
    WFPS = 0x30,
    WFPP = 0x31,
    WFPB = 0x32,
    SEV = 0x34,
    FLUSHP = 0x35,
    WFE = 0x36,
};

inline Bytes op(Numbered opcode, unsigned number) { return {opcode, uint8_t(number << 3)}; }
inline Bytes sar(uint32_t address) { return Bytes{0xBC, 0} + word(address); }
inline Bytes ccr(uint32_t value) { return Bytes{0xBC, 1} + word(value); }
inline Bytes dar(uint32_t address) { return Bytes{0xBC, 2} + word(address); }
inline Bytes forever(const Bytes& body) { return body + Bytes{0x2C, uint8_t(body.size())}; }

inline Bytes loop(unsigned counter, unsigned times, const Bytes& body) {
    return Bytes{uint8_t(0x20 | counter << 1), uint8_t(times - 1)} + body +
           Bytes{uint8_t(0x38 | counter << 2), uint8_t(body.size())};
}

inline Bytes go(unsigned channel, uint32_t pc, bool secure) {
    return Bytes{uint8_t(secure ? 0xA0 : 0xA2), uint8_t(channel)} + word(pc);
}

constexpr uint32_t kFixed = bit(0); // to be taken out of a side
constexpr uint32_t kNonSecure = bit(9);

// Half a CCR: incrementing and Secure.
constexpr uint32_t side(unsigned beat_bytes, unsigned beats) {
    return 1 | __builtin_ctz(beat_bytes) << 1 | (beats - 1) << 4;
}

inline Bytes ccr(uint32_t source, uint32_t destination) { return ccr(source | destination << 14); }
inline Bytes bursts(uint32_t both) { return ccr(both, both); }

enum Offset : uint16_t {
    DSR = 0x000,
    INTEN = 0x020,
    RIS = 0x024,
    INTMIS = 0x028,
    INTCLR = 0x02C,
    FSRD = 0x030,
    FSRC = 0x034,
    FTRD = 0x038,
    FTR = 0x040,
    CSR = 0x100,
    CPC = 0x104,
    SAR = 0x400,
    DAR = 0x404,
    DBGSTATUS = 0xD00,
    DBGCMD = 0xD04,
    DBGINST0 = 0xD08,
    DBGINST1 = 0xD0C,
    CR0 = 0xE00,
    CR3 = 0xE0C,
    CR4 = 0xE10,
};

struct Device : Peripheral {
    explicit Device(const sc_core::sc_module_name& name) : Peripheral(name) {
        counter.after_read = [this] { ++counter.value; };
        sink.write = [this](uint32_t value) {
            received.push_back(value);
            sender = requester();
        };
    }

    Register counter{this, "COUNTER", 0x0};
    Register sink{this, "SINK", 0x4};
    Register reset_dma{this, "RESET_DMA", 0x8};
    std::vector<uint32_t> received;
    Sideband sender;
};

struct Pl330Bench : Bench, Filter::Policy {
    static constexpr uint32_t kCode = 0x0'0000; // 1 KiB for each channel
    static constexpr uint32_t kFrom = 0x1'0000;
    static constexpr uint32_t kTo = 0x2'0000;
    static constexpr uint32_t kSecret = 0x3'0000; // Secure, up to the end of the RAM
    static constexpr uint32_t kRamSize = 0x4'0000;
    static constexpr uint32_t kDevice = 0x10'0000;
    static constexpr uint32_t kSecureView = 0x10'1000;
    static constexpr uint32_t kNonSecureView = 0x10'2000;
    static constexpr uint32_t kNothing = 0x20'0000;
    static constexpr unsigned kMaster = 2;
    static constexpr unsigned kLatency = 20;

    Pl330Bench() {
        matrix.add_master(cpu.socket, clock);
        matrix.add_master(ns_cpu.socket, clock);
        matrix.add_master(dma.socket, clock);
        ns_cpu.sideband.secure = false;
        filter.out.bind(ram.socket);
        matrix.map(filter.in, {0}, kRamSize,
                   matrix.add_slave({"ram", &ram_port, &clock, 1, 0, kLatency, 4}));
        const Slave& apb = matrix.add_slave({"apb", &apb_port, &clock, 2});
        matrix.map(device.socket, {kDevice}, 0x1000, apb);
        matrix.map(dma.secure_view().socket, {kSecureView}, 0x1000, apb);
        matrix.map(dma.non_secure_view().socket, {kNonSecureView}, 0x1000, apb);
        dma.irq.bind(irq);
        dma.abort_irq.bind(abort_irq);
        device.reset_dma.write = [this](uint32_t) { dma.reset(); };
    }

    void SetUp() override {
        Bench::SetUp();
        for (const uint32_t base : {kFrom, kSecret}) {
            Bytes noise(0x1'0000);
            std::generate(noise.begin(), noise.end(), [this] { return 1 + random() % 255; });
            put(base, noise);
        }
    }

    Filter::Verdict judge(uint64_t address, const Sideband& sideband) const override {
        if (address < kSecret) {
            return {{}, true, 0, kSecret - 1};
        }
        return {sideband.secure ? Refusal{} : Refusal{"guard", "SEGMENTS", 7}, true, kSecret};
    }
    void record_violation(uint64_t /*address*/, const Sideband& /*sideband*/) override {}

    void put(uint32_t address, Bytes bytes) {
        ASSERT_TRUE(matrix.backdoor(tlm::TLM_WRITE_COMMAND, address, bytes.data(), bytes.size(),
                                    Backdoor::AsMapped));
    }

    Bytes get(uint32_t address, size_t length) {
        Bytes bytes(length);
        EXPECT_TRUE(matrix.backdoor(tlm::TLM_READ_COMMAND, address, bytes.data(), length,
                                    Backdoor::AsMapped));
        return bytes;
    }

    // Each world goes through its own view.
    uint32_t read(uint32_t offset, bool secure = true) {
        return secure ? cpu.read(kSecureView + offset) : ns_cpu.read(kNonSecureView + offset);
    }

    void write(uint32_t offset, uint32_t value, bool secure = true) {
        (secure ? cpu : ns_cpu).write((secure ? kSecureView : kNonSecureView) + offset, value);
    }

    void debug(Bytes code, std::optional<unsigned> channel = {}, bool secure = true) {
        code.resize(6);
        uint32_t rest = 0;
        std::memcpy(&rest, &code[2], 4);
        write(DBGINST0, code[1] << 24 | code[0] << 16 | (channel ? *channel << 8 | 1 : 0), secure);
        write(DBGINST1, rest, secure);
        write(DBGCMD, 0, secure);
    }

    void start(unsigned channel, const Bytes& program, bool secure = true) {
        put(kCode + 0x400 * channel, program);
        debug(go(channel, kCode + 0x400 * channel, secure));
    }

    // Until the controller has nothing left to do. Returns the cycles taken.
    uint64_t finish() {
        const Tick began = kernel_time();
        const Tick limit = began + 200'000 * clock.period();
        while (!nothing_scheduled() && kernel_time() < limit) {
            sc_core::sc_start(sc_core::sc_time_to_pending_activity());
            settle();
        }
        EXPECT_TRUE(nothing_scheduled());
        return (kernel_time() - began) / clock.period();
    }

    uint64_t execute(const Bytes& program, bool secure = true) {
        start(0, program + END, secure);
        return finish();
    }

    // Runs the program, and clears up after its fault.
    uint32_t fault_of(const Bytes& program, bool secure = true) {
        execute(program, secure);
        const uint32_t fault = read(FTR);
        EXPECT_EQ(status(0), fault != 0 ? 15U : 0U);
        EXPECT_EQ(read(FSRC), fault != 0 ? 1U : 0U);
        EXPECT_EQ(abort_irq.read(), fault != 0);
        debug(KILL, 0);
        EXPECT_EQ(status(0), 0U);
        EXPECT_FALSE(abort_irq.read());
        return fault;
    }

    uint32_t status(unsigned channel) { return read(CSR + 8 * channel) & 0xF; }

    void reset(const pl330::Security& inputs) {
        security = inputs;
        dma.reset();
        settle();
    }

    std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed)
    pl330::Security security;
    std::vector<Event> events;
    Matrix matrix{"matrix", 0};
    Port ram_port;
    Port apb_port;
    Probe cpu{"cpu"};
    Probe ns_cpu{"ns_cpu"};
    Ram ram{"ram", kRamSize};
    Filter filter{"filter", *this};
    Device device{"device"};
    Pl330 dma{"dma", clock, kMaster, [this] { return security; },
              [this](const Event& event) { events.push_back(event); }};
    sc_core::sc_vector<sc_core::sc_signal<bool>> irq{"irq", 16};
    sc_core::sc_signal<bool> abort_irq{"abort_irq"};
};

} // namespace twoworlds::pl330_test
