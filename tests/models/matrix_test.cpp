#include "bench.h"
#include "bus/matrix.h"
#include "memory/ram.h"

namespace twoworlds {

struct MatrixBench : Bench {
    static constexpr uint32_t kSize = 0x1000;
    static constexpr uint32_t kFlash = 0x1'0000;
    static constexpr uint32_t kSram = 0x2'0000; // shares its port with the flash
    static constexpr uint32_t kBank = kSram + kSize;
    static constexpr uint32_t kAlias = 0x1000'0000;
    static constexpr unsigned kBridge = 3;

    MatrixBench() {
        matrix.add_master(cpu0.socket, clock);
        const Slave& sram_timing = matrix.add_slave({"sram", &shared, &clock, 2});
        matrix.add_master(cpu1.socket, clock);
        matrix.add_master(far.socket, other_clock);
        matrix.map(sram.socket, {kSram, kSram + kAlias}, kSize, sram_timing);
        matrix.map(bank.socket, {kBank}, kSize, matrix.add_slave({"bank", &own, &clock}));
        matrix.map(flash.socket, {kFlash}, kSize,
                   matrix.add_slave({"flash", &shared, &clock, 4, 10}));
    }

    // Until the master has its word, if it asks now.
    double cycles(Probe& master, uint32_t address) {
        master.read(address);
        return static_cast<double>(master.delay) / static_cast<double>(clock.period());
    }

    // The same on an idle bus.
    double cycles_alone(Probe& master, uint32_t address) {
        run(100);
        return cycles(master, address);
    }

    Path& path(unsigned master, uint32_t address) { return *matrix.route(master, address).path; }

    // Masters ask for the SRAM in the given cycles, the way cores do. Returns the order of service.
    std::string contend(const std::vector<std::vector<uint64_t>>& requests) {
        std::string order;
        const Tick start = kernel_time();
        const auto reach = [](Tick time) {
            if (time > kernel_time()) {
                sc_core::wait(to_sc_time(time - kernel_time()));
            }
        };
        for (unsigned master = 0; master < requests.size(); ++master) {
            sc_core::sc_spawn([&, master] {
                Tick ready = 0;
                for (const uint64_t cycle : requests[master]) {
                    const Tick request = std::max(ready, start + cycle * clock.period());
                    path(master, kSram).arbitrate(request, reach);
                    ready = path(master, kSram).transfer(request, kSram).done;
                    order += std::to_string(master);
                }
            });
        }
        run(100);
        return order;
    }

    Clock other_clock{50'000'000};
    Matrix matrix{"matrix", kBridge};
    Port& shared = matrix.add_port({"shared"});
    Port& own = matrix.add_port({"own"});
    Ram sram{"sram", 2 * kSize}; // only half of it is mapped
    Ram bank{"bank", kSize};
    Ram flash{"flash", kSize};
    Probe cpu0{"cpu0"};
    Probe cpu1{"cpu1"};
    Probe far{"far"};
};

TEST_F(MatrixBench, DecodesTargetsAndAliases) {
    cpu0.write(kSram + 4, 1);
    cpu0.write(kBank + 4, 2);
    EXPECT_EQ(cpu1.read(kSram + kAlias + 4), 1U);
    EXPECT_EQ(cpu1.peek(kBank + 4), 2U);
    EXPECT_EQ(matrix.route(0, kBank - 1).base, kSram);
    EXPECT_EQ(&path(0, kSram), &path(0, kSram + kAlias));
}

TEST_F(MatrixBench, GivesTheInitiatorItsAddressBack) {
    uint32_t value = 0;
    Transaction transaction(tlm::TLM_READ_COMMAND, kBank + 8, &value, 4);
    cpu0.send(transaction);
    EXPECT_EQ(transaction.payload.get_address(), kBank + 8);
}

TEST_F(MatrixBench, NothingAnswersInAHole) {
    for (const uint32_t address : {0U, kFlash - 4, kFlash + kSize, ~3U}) {
        cpu0.read(address);
        EXPECT_EQ(cpu0.status, tlm::TLM_ADDRESS_ERROR_RESPONSE);
        EXPECT_EQ(matrix.route(0, address).path, nullptr);
        EXPECT_FALSE(cpu0.request_dmi(address));
        EXPECT_EQ(cpu0.dmi_range(), Probe::Range(address, address));
    }
}

TEST_F(MatrixBench, NoTransferLeavesItsMapping) {
    cpu0.write(kBank - 2, ~0U);
    EXPECT_EQ(cpu0.status, tlm::TLM_ADDRESS_ERROR_RESPONSE);
    uint32_t value = 0;
    EXPECT_EQ(cpu0.debug(tlm::TLM_READ_COMMAND, kBank - 2, &value, 4), 2U);
}

TEST_F(MatrixBench, RejectsOverlaps) {
    const Slave& slave = path(0, kBank).slave();
    EXPECT_THROW(matrix.map(bank.socket, {kFlash + kSize - 1}, 4, slave), std::invalid_argument);
    EXPECT_THROW(matrix.map(bank.socket, {kFlash - 3}, 4, slave), std::invalid_argument);
}

TEST_F(MatrixBench, BackdoorSpansTargetsAndTakesNoTime) {
    std::array<uint8_t, 4> bytes{1, 2, 3, 4};
    EXPECT_TRUE(
        matrix.backdoor(tlm::TLM_WRITE_COMMAND, kBank - 2, bytes.data(), 4, Backdoor::Loader));
    EXPECT_EQ(cpu0.peek(kBank - 2, 2), 0x0201U);
    EXPECT_EQ(cpu0.peek(kBank, 2), 0x0403U);
    EXPECT_FALSE(matrix.backdoor(tlm::TLM_READ_COMMAND, kBank + kSize - 2, bytes.data(), 4,
                                 Backdoor::AsMapped));
    EXPECT_EQ(cycles(cpu0, kBank), 1);
}

TEST_F(MatrixBench, DmiIsInTheInitiatorsAddresses) {
    cpu0.write(kSram, 42);
    ASSERT_TRUE(cpu0.request_dmi(kSram + kAlias + 8));
    EXPECT_EQ(cpu0.dmi_range(), Probe::Range(kSram + kAlias, kSram + kAlias + kSize - 1));
    EXPECT_EQ(*cpu0.dmi.get_dmi_ptr(), 42);
}

TEST_F(MatrixBench, InvalidationReachesEveryMasterAtEveryAlias) {
    sram.socket->invalidate_direct_mem_ptr(kSize, ~0ULL);
    sram.socket->invalidate_direct_mem_ptr(0x10, ~0ULL);
    const std::vector<Probe::Range> both{{kSram + 0x10, kSram + kSize - 1},
                                         {kSram + kAlias + 0x10, kSram + kAlias + kSize - 1}};
    EXPECT_EQ(cpu0.invalidated, both);
    EXPECT_EQ(far.invalidated, both);
}

TEST_F(MatrixBench, ChargesForEachWordTouched) {
    EXPECT_EQ(cycles_alone(cpu0, kSram), 2);
    EXPECT_EQ(cycles_alone(cpu0, kSram + 2), 4);
    cpu0.sideband.timed = true;
    EXPECT_EQ(cycles_alone(cpu0, kSram), 0);
}

TEST_F(MatrixBench, MastersContendOnlyForTheSamePort) {
    EXPECT_EQ(cycles(cpu0, kFlash), 14);
    EXPECT_EQ(cycles(cpu1, kBank), 1);
    EXPECT_EQ(cycles(cpu1, kSram), 14 + 2);
}

TEST_F(MatrixBench, HandingOverAPortCosts) {
    shared.handover_cycles = 1;
    EXPECT_EQ(cycles_alone(cpu0, kSram), 2);
    EXPECT_EQ(cycles_alone(cpu1, kSram), 3);
    EXPECT_EQ(cycles_alone(cpu1, kSram), 2);
}

TEST_F(MatrixBench, FlashSeeksUnlessAWordFollowsTheLast) {
    EXPECT_EQ(cycles_alone(cpu0, kFlash), 14);
    EXPECT_EQ(cycles_alone(cpu0, kFlash + 4), 4);
    EXPECT_EQ(cycles_alone(cpu0, kFlash + 4), 14);
    path(0, kFlash).transfer(kernel_time(), kFlash + 0x40, 4); // a core's line fill
    EXPECT_EQ(cycles_alone(cpu0, kFlash + 0x50), 4);
}

TEST_F(MatrixBench, BlamesTheMasterThatBrokeASequence) {
    path(0, kFlash).transfer(0, kFlash);
    const Tick interrupted = path(1, kFlash).transfer(0, kFlash + 0x100).served;
    const Path::Transfer transfer = path(0, kFlash).transfer(0, kFlash + 4);
    EXPECT_EQ(transfer.granted, interrupted);
    EXPECT_EQ(transfer.resumed, interrupted + 10 * clock.period());
    EXPECT_EQ(transfer.served, interrupted + 14 * clock.period());
    EXPECT_EQ(transfer.culprit, 1U);
}

TEST_F(MatrixBench, BridgeDelaysItsMasterButNotThePort) {
    EXPECT_EQ(cycles(far, kBank), 1 + kBridge);
    EXPECT_EQ(cycles(cpu0, kBank), 2);
}

TEST_F(MatrixBench, BridgeRunsAtTheSlowerClockAndEndsOnTheMastersEdge) {
    other_clock.set_period(0, clock.period() / 2);
    EXPECT_EQ(cycles(far, kBank), 1 + kBridge);
    run(100);
    other_clock.set_period(kernel_time(), 4 * clock.period());
    EXPECT_EQ(cycles(far, kBank), 4 + 4 * kBridge);
}

TEST_F(MatrixBench, RoundRobinGivesATieToWhoeverDidNotGoLast) {
    EXPECT_EQ(contend({{0, 10}, {10}}), "010");
    EXPECT_EQ(contend({{10}, {0, 10}}), "101");
}

TEST_F(MatrixBench, RoundRobinAlternatesBusyMasters) {
    EXPECT_EQ(contend({{0, 0, 0}, {1, 1, 1}}), "010101");
}

TEST_F(MatrixBench, FixedPriorityLetsTheFirstMasterStarveTheSecond) {
    shared.arbitration = Port::Arbitration::FixedPriority;
    EXPECT_EQ(contend({{0, 10}, {10}}), "001");
    EXPECT_EQ(contend({{0, 0, 0}, {1, 1, 1}}), "000111");
    EXPECT_EQ(contend({{1}, {0, 0}}), "101");
}

// Each transfer takes two cycles.
struct BacklogBench : MatrixBench {
    void post_four(Probe& master) {
        for (const double done : {2, 4, 6, 8}) {
            EXPECT_EQ(cycles(master, kSram), done);
        }
    }
};

TEST_F(BacklogBench, WithoutABacklogTheOrderIsThatOfArrival) {
    post_four(cpu1);
    EXPECT_EQ(cycles(cpu0, kSram), 10);
}

TEST_F(BacklogBench, RoundRobinTakesTurnsWithWhatIsQueued) {
    shared.backlog.emplace();
    post_four(cpu0);
    EXPECT_EQ(cycles(cpu1, kSram), 4);
    EXPECT_EQ(cycles(cpu1, kSram), 8);
    EXPECT_EQ(cycles(cpu0, kSram), 14);
}

TEST_F(BacklogBench, PriorityWaitsOnlyForTheTransferUnderWay) {
    shared.backlog.emplace();
    shared.arbitration = Port::Arbitration::FixedPriority;
    post_four(cpu1);
    EXPECT_EQ(cycles(cpu0, kSram), 4);
    EXPECT_EQ(cycles(cpu0, kSram), 6);
    EXPECT_EQ(cycles_alone(cpu1, kSram), 2 + 4); // what it was overtaken by, once
    EXPECT_EQ(cycles_alone(cpu1, kSram), 2);
    run(100);
    post_four(cpu0);
    EXPECT_EQ(cycles(cpu1, kSram), 10);
}

TEST_F(MatrixBench, AHoleLeavesTheRestOfATargetWhereItWas) {
    cpu0.write(kSram + 0x800, 7);
    matrix.unmap(kSram + 0x400, 0x400);
    EXPECT_EQ(matrix.route(0, kSram + 0x3FF).size, 0x400U);
    EXPECT_EQ(matrix.route(0, kSram + 0x400).path, nullptr);
    EXPECT_EQ(cpu0.read(kSram + 0x800), 7U);

    Transaction question(tlm::TLM_READ_COMMAND, kSram + 0x900, nullptr, 0, Sideband{});
    tlm::tlm_dmi dmi;
    ASSERT_TRUE(cpu0.socket->get_direct_mem_ptr(question.payload, dmi));
    EXPECT_EQ(dmi.get_start_address(), kSram + 0x800);
    EXPECT_EQ(dmi.get_end_address(), kSram + kSize - 1);
    EXPECT_EQ(*dmi.get_dmi_ptr(), 7);
}

} // namespace twoworlds
