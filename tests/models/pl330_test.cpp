#include "pl330_bench.h"

namespace twoworlds::pl330_test {

TEST_F(Pl330Bench, DescribesItselfAsTheZynqDoes) {
    const std::map<uint32_t, uint32_t> expected{
        {CR0, 0x001E'3071}, {0xE04, 0x74}, {0xE14, 0x07FF'7F73}, {0x408, 0x0080'0200},
        {0xFE0, 0x30},      {0xFE4, 0x13}, {0xFE8, 0x24},        {0xFF0, 0x0D},
        {0xFFC, 0xB1},      {DSR, 0},      {DBGSTATUS, 0}};
    for (const auto& [offset, value] : expected) {
        EXPECT_EQ(read(offset), value) << std::hex << offset;
    }
    EXPECT_TRUE(nothing_scheduled());
}

// What drivers generate: nested loops of bursts, a tail of bytes, and an interrupt.
TEST_F(Pl330Bench, CopiesAndInterrupts) {
    constexpr unsigned kLength = 2 * 256 * 64 + 5;
    write(INTEN, bit(3));
    start(3, sar(kFrom) + dar(kTo) + bursts(side(8, 8)) + loop(0, 2, loop(1, 256, LD + ST)) +
                 bursts(side(1, 1)) + loop(0, 5, LD + ST) + WMB + op(SEV, 3) + END);
    EXPECT_NE(status(3), 0U);
    while (!irq[3].read() && !nothing_scheduled()) {
        run(1);
    }
    EXPECT_EQ(get(kTo, kLength + 1), get(kFrom, kLength) + Bytes{0});
    finish();
    EXPECT_EQ(status(3), 0U);
    EXPECT_EQ(read(SAR + 3 * 32), kFrom + kLength);
    EXPECT_EQ(read(DAR + 3 * 32), kTo + kLength);
    EXPECT_EQ(read(INTMIS), bit(3));
    write(INTCLR, bit(3));
    EXPECT_FALSE(irq[3].read());
    EXPECT_EQ(read(RIS), 0U);
    EXPECT_TRUE(events.empty());
}

TEST_F(Pl330Bench, RunsANewProgramAtTheOldAddress) {
    execute(sar(1));
    execute(sar(2));
    EXPECT_EQ(read(SAR), 2U);
}

TEST_F(Pl330Bench, AnUnalignedBurstIsShortAndMayCrossAPage) {
    execute(sar(kFrom + 0xFF3) + dar(kTo + 0xFF5) + bursts(side(8, 4)) + LD + ST + LD + ST);
    EXPECT_EQ(read(SAR), kFrom + 0xFF0 + 64);
    EXPECT_EQ(read(DAR), kTo + 0xFF0 + 64);
    EXPECT_EQ(get(kTo + 0xFF4, 61), Bytes{0} + get(kFrom + 0xFF3, 59) + Bytes{0});
}

TEST_F(Pl330Bench, AFixedBurstRepeatsItsAddress) {
    execute(sar(kDevice) + dar(kTo) + ccr(side(4, 3) - kFixed, side(1, 12)) + LD + ST);
    EXPECT_EQ(get(kTo, 12), word(0) + word(1) + word(2));
    EXPECT_EQ(read(SAR), kDevice);
    execute(sar(kTo) + dar(kDevice + 4) + ccr(side(4, 3), side(4, 3) - kFixed) + LD + ST);
    EXPECT_EQ(device.received, (std::vector<uint32_t>{0, 1, 2}));
    EXPECT_EQ(device.sender.master, kMaster);
    EXPECT_FALSE(device.sender.privileged);
}

TEST_F(Pl330Bench, ADeviceGetsABurstWordByWord) {
    put(kFrom, word(7) + word(8));
    EXPECT_EQ(fault_of(sar(kFrom) + dar(kDevice) + bursts(side(8, 1) | bit(8)) + LD + ST), 0U);
    EXPECT_EQ(device.counter.value, 7U);
    EXPECT_EQ(device.received, std::vector<uint32_t>{8});
    EXPECT_TRUE(device.sender.privileged);
}

TEST_F(Pl330Bench, SwapsBytes) {
    put(kFrom, {1, 2, 3, 4, 5, 6, 7, 8});
    const std::map<uint32_t, Bytes> expected{{1, {2, 1, 4, 3, 6, 5, 8, 7}},
                                             {2, {4, 3, 2, 1, 8, 7, 6, 5}},
                                             {3, {8, 7, 6, 5, 4, 3, 2, 1}}};
    for (const auto& [swap, bytes] : expected) {
        execute(sar(kFrom) + dar(kTo) + ccr(side(4, 2) | swap << 28, side(8, 1)) + LD + ST);
        EXPECT_EQ(get(kTo, 8), bytes);
    }
}

TEST_F(Pl330Bench, StoresZerosAndAddsToAddresses) {
    const Bytes before = get(kFrom, 12);
    execute(sar(0x1'0000) + Bytes{0x5C, 0xFE, 0xFF} + Bytes{0x54, 0x00, 0x80} + dar(kFrom + 4) +
            bursts(side(4, 1)) + STZ + Bytes{0x56, 0x08, 0x01} + Bytes{0x5E, 0xFF, 0xFF});
    EXPECT_EQ(read(SAR), 0x1'7FFEU);
    EXPECT_EQ(read(DAR), kFrom + 0x10F);
    EXPECT_EQ(get(kFrom, 12),
              Bytes(&before[0], &before[4]) + word(0) + Bytes(before.begin() + 8, before.end()));
}

TEST_F(Pl330Bench, OverlapsBurstsUnlessBarriersForbidIt) {
    const Bytes setup = sar(kFrom) + dar(kTo) + bursts(side(8, 16));
    const uint64_t streamed = execute(setup + loop(0, 200, LD + ST));
    EXPECT_GE(streamed, 200 * 16U); // a beat in each cycle
    EXPECT_LT(streamed, 200 * 18U);
    EXPECT_GE(execute(setup + loop(0, 200, LD + RMB + ST + WMB)), 200 * 2 * (8 + kLatency));
}

TEST_F(Pl330Bench, HasEightBurstsInFlight) {
    const uint64_t cycles = execute(dar(kTo) + bursts(side(8, 1)) + loop(0, 256, STZ + STZ + STZ));
    EXPECT_NEAR(cycles, 3 * 256 * (1 + kLatency) / 8.0, 5 * kLatency);
}

TEST_F(Pl330Bench, ContendsForMemoryOneBurstAtATime) {
    const auto wait_for_memory = [this] {
        cpu.read(kFrom);
        return cpu.delay / clock.period();
    };
    const uint64_t alone = wait_for_memory();
    start(0, bursts(side(8, 16)) + forever(sar(kFrom) + dar(kTo) + LD + ST));
    uint64_t longest = 0;
    for (unsigned n = 0; n < 20; ++n) {
        run(101);
        longest = std::max(longest, wait_for_memory());
    }
    EXPECT_GT(longest, alone);
    EXPECT_LT(longest, alone + 8 * 16);
}

TEST_F(Pl330Bench, EightChannelsShareTheFifo) {
    // Each needs most of it at once.
    for (unsigned n = 0; n < 8; ++n) {
        start(n, sar(kFrom + 0xC00 * n) + dar(kTo + 0xC00 * n) + bursts(side(8, 16)) +
                     loop(0, 4, loop(1, 6, LD) + loop(1, 6, ST)) + END);
    }
    finish();
    EXPECT_EQ(read(FSRC), 0U);
    EXPECT_EQ(get(kTo, 8 * 0xC00), get(kFrom, 8 * 0xC00));
}

TEST_F(Pl330Bench, AnEventWakesAllWhoWaitOrTheNextToWait) {
    start(1, op(WFE, 9) + END);
    start(2, op(WFE, 9) + END);
    start(0, loop(0, 200, NOP) + op(SEV, 9) + END);
    debug(op(WFE, 9));
    run(200);
    EXPECT_EQ(read(CSR + 8), 0x94U);
    EXPECT_EQ(read(DSR), 0x94U);
    finish();
    EXPECT_EQ(status(1) | status(2) | read(DSR) | read(RIS), 0U);

    debug(op(SEV, 9));
    write(INTCLR, bit(9));
    EXPECT_EQ(read(RIS), bit(9));
    EXPECT_FALSE(irq[9].read());
    execute(op(WFE, 9) + sar(5) + op(WFE, 9));
    EXPECT_EQ(read(SAR), 5U);
    write(INTEN, bit(9));
    debug(op(SEV, 9));
    finish();
    EXPECT_TRUE(irq[9].read());
    EXPECT_EQ(status(0), 4U);
}

TEST_F(Pl330Bench, KeepsAStaleInstructionUntilAWaitInvalidatesIt) {
    for (const uint8_t invalidate : {0, 2}) {
        execute(Bytes{WFE, invalidate} + sar(1));
        put(kCode + 2, sar(2));
        debug(op(SEV, 0));
        finish();
        EXPECT_EQ(read(SAR), invalidate != 0 ? 2U : 1U);
    }
}

TEST_F(Pl330Bench, APeripheralLeadsATransfer) {
    using pl330::Acknowledgement;
    std::vector<Acknowledgement> heard;
    dma.acknowledge = [&](unsigned line, Acknowledgement kind) {
        EXPECT_EQ(line, 2U);
        heard.push_back(kind);
    };
    dma.request(2, {true, true}); // stale
    execute(sar(kDevice) + dar(kTo) + ccr(side(4, 3) - kFixed, side(4, 3)) + op(FLUSHP, 2) +
            forever(op(WFPP, 2) + op(LDPS, 2) + STS + op(LDPB, 2) + STB));
    for (const pl330::Request request : {pl330::Request{true, false}, {false, true}}) {
        EXPECT_EQ(read(CSR), 0x8027U);
        dma.request(2, request);
        finish();
    }
    EXPECT_EQ(status(0), 0U);
    EXPECT_EQ(get(kTo, 20), word(0) + word(1) + word(2) + word(3) + word(0));
    EXPECT_EQ(heard, (std::vector{Acknowledgement::Flush, Acknowledgement::Burst,
                                  Acknowledgement::Single}));
}

TEST_F(Pl330Bench, AWaitForABurstIgnoresASingleRequest) {
    execute(sar(kFrom) + dar(kDevice + 4) + ccr(side(4, 2), side(4, 2) - kFixed) + op(WFPB, 0) +
            LDS + LDB + op(STPS, 0) + op(STPB, 0) + op(WFPS, 0) + LDS + LDB + op(STPS, 0));
    for (const auto& [burst, words] : {std::pair{false, 0U}, {true, 2U}, {true, 3U}}) {
        dma.request(0, {burst, false});
        finish();
        EXPECT_EQ(device.received.size(), words);
    }
    EXPECT_EQ(read(SAR), kFrom + 12);
    EXPECT_EQ(status(0), 0U);
}

TEST_F(Pl330Bench, AnEndlessLoopTakesTimeAndCanBeKilled) {
    start(0, sar(0) + forever(Bytes{0x54, 1, 0}));
    run(100);
    const uint32_t before = read(SAR);
    run(1000);
    EXPECT_EQ(read(SAR) - before, 500U);
    debug(go(0, kNothing, true)); // no effect on a busy channel
    start(1, sar(9) + END);
    run(100);
    EXPECT_EQ(read(SAR + 32), 9U);
    EXPECT_EQ(status(0), 1U);
    debug(KILL, 0);
    EXPECT_EQ(status(0), 0U);
    finish();
}

TEST_F(Pl330Bench, AKillLetsOnlyTheBurstsOnTheBusFinish) {
    start(0, sar(kFrom) + dar(kTo) + bursts(side(8, 16)) + forever(LD + ST));
    run(500);
    debug(KILL, 0);
    EXPECT_EQ(status(0), 8U);
    const Bytes copied = get(kTo, 0x2000);
    finish();
    EXPECT_EQ(status(0), 0U);
    EXPECT_EQ(get(kTo, 0x2000), copied);
    EXPECT_EQ(fault_of(ST), bit(13)); // nothing is left in the MFIFO
}

TEST_F(Pl330Bench, AbortsOnABadProgram) {
    EXPECT_EQ(fault_of(NOP + NOP + Bytes{0xFF}), bit(0));
    EXPECT_EQ(read(CPC), kCode + 2);
    EXPECT_EQ(events.at(0).kind, "fault");
    EXPECT_EQ(events.at(0).actor, "DMA channel 0");
    EXPECT_EQ(fault_of(go(1, kCode, true)), bit(0));
    for (const Bytes& program :
         {op(SEV, 16), op(WFPS, 4), Bytes{0x06}, Bytes{0x33, 0}, Bytes{0x3A, 0}, Bytes{0xBC, 3},
          bursts(side(16, 1)), ccr(5 << 28)}) {
        EXPECT_EQ(fault_of(program), bit(1));
    }
    EXPECT_EQ(fault_of(sar(kFrom) + ccr(side(4, 1), side(4, 2)) + LD + ST), bit(13));
}

TEST_F(Pl330Bench, AbortsOnABusError) {
    const Bytes setup = bursts(side(4, 1));
    EXPECT_EQ(fault_of(setup + sar(kNothing) + dar(kFrom) + LD + ST), bit(18));
    EXPECT_NE(get(kFrom, 4), word(0));
    EXPECT_EQ(fault_of(setup + dar(kNothing) + STZ), bit(17));
    debug(go(0, kNothing, true));
    finish();
    EXPECT_EQ(read(FTR), bit(16));
    ASSERT_EQ(events.size(), 3U);
    for (const Event& event : events) {
        EXPECT_EQ(event.kind, "unmapped");
        EXPECT_EQ(event.address, kNothing);
    }
}

TEST_F(Pl330Bench, TheWatchdogAbortsChannelsThatCanNeverLoad) {
    const Bytes setup = sar(kFrom) + bursts(side(8, 16));
    EXPECT_EQ(fault_of(setup + loop(0, 8, LD)), 0U);
    EXPECT_EQ(fault_of(setup + loop(0, 9, LD)), bit(31));

    // While a channel that holds data only waits, there is hope.
    start(1, setup + loop(0, 5, LD) + op(WFE, 0) + loop(0, 4, LD) + END);
    finish();
    execute(setup + loop(0, 5, LD));
    EXPECT_EQ(read(FSRC), 0U);
    debug(op(SEV, 0));
    finish();
    EXPECT_EQ(read(FSRC), 3U);
    EXPECT_EQ(read(FTR + 4), bit(31));
    EXPECT_TRUE(abort_irq.read());
}

TEST_F(Pl330Bench, AFaultingManagerTakesOnlyAKill) {
    debug(LD);
    EXPECT_EQ(read(FTRD), bit(30) | bit(0));
    EXPECT_EQ(read(DSR), 15U);
    EXPECT_EQ(read(FSRD), 1U);
    execute(sar(1));
    EXPECT_EQ(read(SAR), 0U);
    EXPECT_TRUE(abort_irq.read());
    debug(KILL);
    EXPECT_FALSE(abort_irq.read());
    execute(sar(1));
    EXPECT_EQ(read(SAR), 1U);
}

TEST_F(Pl330Bench, SurvivesAChannelThatKillsOrResetsIt) {
    const auto pristine = dma.secure_view().registers();
    for (const uint32_t target : {kSecureView + DBGCMD, kDevice + 8}) {
        start(0, dar(target) + bursts(side(4, 2) - kFixed) + forever(STZ));
        write(DBGINST0, 0x0001'0001); // DMAKILL, for channel 0
        finish();
        EXPECT_EQ(status(0), 0U);
    }
    EXPECT_EQ(dma.secure_view().registers(), pristine);
}

} // namespace twoworlds::pl330_test
