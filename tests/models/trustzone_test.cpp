#include "bench.h"
#include "memory/ram.h"
#include "zynq7000/trustzone.h"

namespace twoworlds::zynq7000::trustzone_bench {

using Target = TrustZone::Target;

// A memory behind a filter, and a Non-secure master.
struct Guarded {
    Guarded(TrustZone& trustzone, Target target, size_t size)
        : ram(sc_core::sc_gen_unique_name("ram"), size),
          probe(sc_core::sc_gen_unique_name("probe")) {
        Filter& filter = trustzone.guard(sc_core::sc_gen_unique_name("filter"), target);
        probe.socket.bind(filter.in);
        filter.out.bind(ram.socket);
        probe.sideband.secure = false;
    }

    bool open(uint32_t address = 0) {
        probe.read(address);
        return probe.ok();
    }

    Ram ram;
    Probe probe;
};

struct TrustZoneBench : DeviceBench {
    using Targets = std::vector<Target>;
    static constexpr uint32_t kSegment = 64 << 20;
    static constexpr uint32_t kPage = 4 << 10;

    TrustZoneBench() {
        attach(slcr);
        io.socket.bind(trustzone.io_security.socket);
        main.socket.bind(trustzone.main_security.socket);
        for (unsigned n = 0; n <= static_cast<unsigned>(Target::AlwaysSecure); ++n) {
            const auto target = static_cast<Target>(n);
            guarded.try_emplace(target, trustzone, target,
                                target == Target::Ddr ? 8 * kSegment : 64 * kPage);
        }
        slcr.leave_as_fsbl(); // as a board may, before elaboration ends
        trustzone.reset();
    }

    void set(uint32_t offset, uint32_t value) {
        bus.write(Slcr::SLCR_UNLOCK, 0xDF0D);
        bus.write(offset, value);
    }

    Targets open_targets() {
        Targets open;
        for (auto& [target, memory] : guarded) {
            if (memory.open()) {
                open.push_back(target);
            }
        }
        return open;
    }

    Targets invalidated_targets() {
        Targets told;
        for (auto& [target, memory] : guarded) {
            if (!std::exchange(memory.probe.invalidated, {}).empty()) {
                told.push_back(target);
            }
        }
        return told;
    }

    Slcr slcr{"slcr", 0};
    TrustZone trustzone{slcr};
    Probe io{"io"};
    Probe main{"main"};
    std::map<Target, Guarded> guarded;
};

TEST_F(TrustZoneBench, StartsWithEverythingSecure) {
    for (auto& [target, memory] : guarded) {
        Probe& probe = memory.probe;
        probe.sideband.secure = true;
        probe.write(0, 0x5EC);
        probe.sideband.secure = false;
        probe.write(0, 0xBAD);
        EXPECT_EQ(probe.status, tlm::TLM_GENERIC_ERROR_RESPONSE);
        EXPECT_EQ(probe.read(0), 0U);
        EXPECT_TRUE(probe.reply.refusal);
        EXPECT_FALSE(probe.request_dmi(0));
        probe.sideband.secure = true;
        EXPECT_EQ(probe.read(0), 0x5ECU);
    }
}

TEST_F(TrustZoneBench, EachSettingOpensItsOwnTargetAlone) {
    const std::vector<std::tuple<Probe*, uint32_t, uint32_t, Target>> settings{
        {&io, 0x08, 1, Target::Sdio0},      {&io, 0x0C, 1, Target::Sdio1},
        {&io, 0x10, 1, Target::QspiMemory}, {&io, 0x1C, 1, Target::SmcMemory},
        {&io, 0x18, bit(0), Target::Can0},  {&io, 0x18, bit(2), Target::QspiRegisters},
        {&io, 0x18, bit(3), Target::Gpio},  {&io, 0x18, bit(6), Target::Uart0},
        {&io, 0x18, bit(7), Target::Uart1}, {&io, 0x18, bit(14), Target::Usb1},
        {&main, 0x1C, 1, Target::FpgaGp0},  {&main, 0x20, 1, Target::FpgaGp1},
        {&main, 0x28, 0x3F, Target::Ttc1}};
    for (const auto& [block, offset, value, target] : settings) {
        block->write(offset, value);
        EXPECT_EQ(open_targets(), Targets{target});
        block->write(offset, 0);
        EXPECT_EQ(open_targets(), Targets{});
    }
}

TEST_F(TrustZoneBench, ARefusalNamesWhatDecided) {
    const auto refusal = [this](Target target, uint32_t address) {
        guarded.at(target).open(address);
        const Refusal& why = guarded.at(target).probe.reply.refusal;
        return std::string(why.unit) + " " + why.register_name + " " +
               std::to_string(why.register_value);
    };
    set(Slcr::TZ_DDR_RAM, 127);
    set(Slcr::TZ_OCM_RAM1, 1);
    io.write(0x18, 64);
    EXPECT_EQ(refusal(Target::Ddr, 7 * kSegment), "TZASC TZ_DDR_RAM 127");
    EXPECT_EQ(refusal(Target::Ocm, 33 * kPage), "TZMA TZ_OCM_RAM1 1");
    EXPECT_EQ(refusal(Target::Uart1, 0), "TZPC security6_apb_slaves 64");
}

TEST_F(TrustZoneBench, DdrOpensBySegment) {
    Guarded& ddr = guarded.at(Target::Ddr);
    set(Slcr::TZ_DDR_RAM, 0b0110);
    EXPECT_FALSE(ddr.open(kSegment - 4));
    EXPECT_TRUE(ddr.open(3 * kSegment - 4));
    EXPECT_FALSE(ddr.open(3 * kSegment - 2)); // half of the word is Secure
    EXPECT_TRUE(ddr.probe.request_dmi(2 * kSegment));
    EXPECT_EQ(ddr.probe.dmi_range(), Probe::Range(kSegment, 3 * kSegment - 1));
    ddr.probe.sideband.secure = true;
    EXPECT_TRUE(ddr.probe.request_dmi(2 * kSegment));
    EXPECT_EQ(ddr.probe.dmi_range(), Probe::Range(0, 8 * kSegment - 1));
}

TEST_F(TrustZoneBench, OcmOpensByPageAcrossBothRegisters) {
    Guarded& ocm = guarded.at(Target::Ocm);
    set(Slcr::TZ_OCM_RAM0, bit(31));
    set(Slcr::TZ_OCM_RAM1, 3);
    EXPECT_TRUE(ocm.probe.request_dmi(32 * kPage));
    EXPECT_EQ(ocm.probe.dmi_range(), Probe::Range(31 * kPage, 34 * kPage - 1));
    EXPECT_FALSE(ocm.probe.request_dmi(kPage));
    EXPECT_EQ(ocm.probe.dmi_range(), Probe::Range(0, 31 * kPage - 1));
}

TEST_F(TrustZoneBench, AChangeTakesDmiFromThoseConcerned) {
    invalidated_targets();
    set(Slcr::TZ_DDR_RAM, 1);
    EXPECT_EQ(invalidated_targets(), Targets{Target::Ddr});
    set(Slcr::TZ_DDR_RAM, 1);
    set(Slcr::TZ_OCM_RAM1, 1);
    main.write(0x20, 1);
    EXPECT_EQ(invalidated_targets(), (Targets{Target::FpgaGp1, Target::Ocm}));
    slcr.soft_reset(Slcr::ResetCause::Software);
    EXPECT_EQ(invalidated_targets(), (Targets{Target::Ddr, Target::Ocm}));
    trustzone.reset();
    EXPECT_EQ(invalidated_targets().size(), guarded.size());
    EXPECT_EQ(open_targets(), Targets{});
}

TEST_F(TrustZoneBench, GivesTheDmaEngineItsSettings) {
    EXPECT_FALSE(trustzone.dma_security().manager);
    set(Slcr::TZ_DMA_NS, 1);
    set(Slcr::TZ_DMA_IRQ_NS, 0xF'00F0);
    set(Slcr::TZ_DMA_PERIPH_NS, 0x15);
    EXPECT_TRUE(trustzone.dma_security().manager);
    EXPECT_EQ(trustzone.dma_security().interrupts, 0xF0U);
    EXPECT_EQ(trustzone.dma_security().peripherals, 5U);
}

TEST_F(TrustZoneBench, SurvivesRandomTraffic) {
    Guarded& ocm = guarded.at(Target::Ocm);
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (unsigned step = 0; step < 2000 && !HasFailure(); ++step) {
        for (auto [block, base] : {std::pair{&io, 0U}, {&main, 0U}, {&bus, 0x400U}}) {
            const uint32_t offset = base + 4 * (random() % 16);
            bus.write(Slcr::SLCR_UNLOCK, 0xDF0D);
            block->write(offset, random());
            EXPECT_TRUE(block->ok());
        }
        const uint64_t pages =
            uint64_t{bus.read(Slcr::TZ_OCM_RAM1)} << 32 | bus.read(Slcr::TZ_OCM_RAM0);
        const unsigned page = random() % 64;
        EXPECT_EQ(ocm.open(page * kPage), (pages >> page & 1) != 0);
        EXPECT_FALSE(guarded.at(Target::AlwaysSecure).open());
        EXPECT_TRUE(nothing_scheduled());
    }
}

} // namespace twoworlds::zynq7000::trustzone_bench
