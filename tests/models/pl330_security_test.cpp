#include "pl330_bench.h"

namespace twoworlds::pl330_test {

struct Pl330Security : Pl330Bench {
    static Bytes copy(uint32_t from, uint32_t to, uint32_t world) {
        return sar(from) + dar(to) + bursts(side(8, 4) | world) + LD + ST;
    }

    // Mostly valid, so that it gets far, and aimed at everything on the bus.
    Bytes random_program(uint32_t world) {
        const auto address = [this] {
            constexpr std::array kBases{kCode,     kFrom,   kTo,         kSecret - 0x80,
                                        kSecret,   kDevice, kSecureView, kNonSecureView + DBGSTATUS,
                                        ~0U - 0x40};
            return kBases[random() % 4 != 0 ? 1 + random() % 2 : random() % kBases.size()] +
                   random() % 0x100;
        };
        const auto control = [&] {
            const uint32_t half = (random() & 0x3DF7) | (random() % 16 != 0 ? world : 0);
            return ccr(half | random() % 5 << 28, random() % 4 != 0 ? half : half ^ 0x31);
        };
        Bytes program = sar(address()) + dar(address()) + control();
        for (unsigned n = random() % 12; n != 0; --n) {
            const std::array<Bytes, 12> choices{
                sar(address()),
                dar(address()),
                control(),
                LD,
                LD + ST,
                STZ + WMB,
                loop(random() % 2, 1 + random() % 20, LD + LD + ST),
                loop(random() % 2, 1 + random() % 20, LD + RMB + ST),
                op(SEV, random() % 4),
                {uint8_t(0x20 + random() % 32), uint8_t(random() % 32)},
                {uint8_t(random())},
                {}};
            program = program + choices[random() % choices.size()];
        }
        return (random() % 4 == 0 ? forever(program) : program) + END;
    }

    // Random programs and register traffic. Returns the faults that were seen.
    uint32_t rampage(bool secure) {
        uint32_t faults = 0;
        for (unsigned step = 0; step < 1500 && !HasFailure(); ++step) {
            const unsigned channel = random() % 8;
            faults |= read(FTR + 4 * channel);
            debug(KILL, {}, secure);
            debug(KILL, channel, secure);
            run(random() % 30);
            const bool secure_channel = secure && random() % 2 == 0;
            put(kCode + 0x400 * channel, random_program(secure_channel ? 0 : kNonSecure));
            debug(go(channel, kCode + 0x400 * channel, secure_channel), {}, secure);
            dma.request(random() % 4, {random() % 2 == 0, random() % 4 == 0});
            for (unsigned n = 0; n < 4; ++n) {
                constexpr std::array<uint32_t, 5> kWritable{INTEN, INTCLR, DBGCMD, DBGINST0,
                                                            DBGINST1};
                const uint32_t offset = n == 0 ? random() % 0x1000 : kWritable[random() % 5];
                const unsigned length = offset % 4 == 0 && random() % 4 != 0 ? 4 : 1;
                const uint32_t value = random();
                (secure ? cpu : ns_cpu)
                    .write((random() % 2 == 0 ? kSecureView : kNonSecureView) + offset,
                           value >> random() % 32, length);
            }
            const uint64_t deltas = sc_core::sc_delta_count();
            run(60);
            EXPECT_LT(sc_core::sc_delta_count() - deltas, 60 * 8U) << "at step " << step;
        }
        return faults;
    }
};

TEST_F(Pl330Security, IsSampledAtResetOnly) {
    security = {true, 0xF'00FF, 0x13};
    EXPECT_EQ(read(DSR) | read(CR3) | read(CR4), 0U);
    reset(security);
    security = {};
    EXPECT_EQ(read(DSR, false), bit(9));
    EXPECT_EQ(read(CR0, false), 0x001E'3075U);
    EXPECT_EQ(read(CR3, false), 0xFFU);
    EXPECT_EQ(read(CR4, false), 3U);
    EXPECT_EQ(read(0xFE0, false), 0x30U);
}

TEST_F(Pl330Security, TheSecureViewRefusesTheOtherWorld) {
    reset({true, 0xFFFF, 0xF});
    ns_cpu.write(kSecureView + INTEN, 1);
    EXPECT_FALSE(ns_cpu.ok());
    EXPECT_TRUE(ns_cpu.reply.refusal);
    EXPECT_EQ(read(INTEN), 0U);
    EXPECT_EQ(ns_cpu.read(kSecureView + CR0), 0U);
}

TEST_F(Pl330Security, TheNonSecureViewShowsNothingSecure) {
    write(INTEN, 0xFFFF);
    for (unsigned n = 0; n < 8; ++n) {
        start(n, copy(kSecret, kSecret, 0) + op(SEV, n) + Bytes{0x20, 1, 0x22, 1, 0xFF});
    }
    debug(LD);
    finish();
    ASSERT_EQ(read(FSRC), 0xFFU);
    for (uint32_t offset = 0; offset < 0x1000; offset += 4) {
        EXPECT_EQ(read(offset, false), 0U) << std::hex << offset;
        EXPECT_TRUE(ns_cpu.ok());
        EXPECT_EQ(cpu.read(kNonSecureView + offset), 0U) << std::hex << offset;
    }
}

TEST_F(Pl330Security, TheNonSecureViewShowsItsOwnChannelsAndEvents) {
    reset({false, bit(1), 0});
    write(INTEN, bit(0));
    write(INTEN, ~bit(0), false);
    EXPECT_EQ(read(INTEN), 3U);
    start(0, sar(1) + op(SEV, 0) + Bytes{0xFF});
    start(1, sar(2) + op(SEV, 1) + Bytes{0xFF}, false);
    finish();
    EXPECT_EQ(read(FSRC, false), 2U);
    EXPECT_EQ(read(CSR + 8, false), bit(21) | 15);
    EXPECT_EQ(read(SAR + 32, false), 2U);
    EXPECT_EQ(read(SAR, false), 0U);
    EXPECT_TRUE(ns_cpu.reply.refusal);
    EXPECT_EQ(read(INTMIS, false), 2U);
    write(INTCLR, 3, false);
    EXPECT_TRUE(irq[0].read());
    EXPECT_FALSE(irq[1].read());
}

TEST_F(Pl330Security, TheNonSecureViewCannotSteerASecureManager) {
    execute(op(WFE, 0));
    debug(KILL, 0, false);
    debug(op(SEV, 0), {}, false);
    debug(go(1, kNothing, false), {}, false);
    finish();
    EXPECT_EQ(status(0), 4U);
    EXPECT_EQ(status(1), 0U);

    // Nor change the instruction that the Secure world is about to issue, nor issue it early.
    write(DBGINST0, 0x0001'0001);
    write(DBGINST0, 0x0018'0000, false);
    write(DBGCMD, 0, false);
    EXPECT_EQ(status(0), 4U);
    write(DBGCMD, 0);
    EXPECT_EQ(status(0), 0U);
}

TEST_F(Pl330Security, ANonSecureManagerStartsOnlyNonSecureChannels) {
    reset({true, bit(1), 0});
    put(kCode, copy(kFrom, kTo, kNonSecure) + END);
    for (const bool secure_view : {false, true}) {
        debug(go(0, kCode, true), {}, secure_view);
        EXPECT_EQ(read(FTRD, false), bit(30) | bit(4));
        EXPECT_TRUE(abort_irq.read());
        EXPECT_EQ(status(0), 0U);
        EXPECT_EQ(events.back().register_name, "TZ_DMA_NS");
        debug(KILL, {}, false);
    }
    for (const Numbered opcode : {SEV, WFE}) {
        debug(op(opcode, 0), {}, false);
        EXPECT_EQ(read(FTRD, false), bit(30) | bit(5));
        EXPECT_EQ(read(RIS), 0U);
        debug(KILL, {}, false);
    }
    debug(go(0, kCode, false), {}, false);
    finish();
    EXPECT_EQ(get(kTo, 32), get(kFrom, 32));
}

TEST_F(Pl330Security, ANonSecureChannelGetsNothingSecure) {
    reset({false, bit(1), bit(1)});
    EXPECT_EQ(fault_of(ccr(0, kNonSecure), false), bit(7));
    EXPECT_EQ(fault_of(ccr(kNonSecure, 0), false), bit(7));
    for (const Numbered opcode : {SEV, WFE}) {
        EXPECT_EQ(fault_of(op(opcode, 0), false), bit(5));
    }
    EXPECT_EQ(read(RIS), 0U);
    for (const Numbered opcode : {WFPS, WFPP, WFPB, LDPS, LDPB, STPS, STPB, FLUSHP}) {
        EXPECT_EQ(fault_of(op(opcode, 0), false), bit(6));
    }
    EXPECT_EQ(events.size(), 12U);
    for (const Event& event : events) {
        EXPECT_EQ(event.kind, "denied");
    }
    EXPECT_EQ(fault_of(op(SEV, 1) + op(WFE, 1) + op(FLUSHP, 1), false), 0U);
}

TEST_F(Pl330Security, DataCarriesTheSecurityThatWasAskedFor) {
    const Bytes secret = get(kSecret, 32);
    for (const bool secure_channel : {false, true}) {
        EXPECT_EQ(fault_of(copy(kSecret, kTo, kNonSecure), secure_channel), bit(18));
        EXPECT_EQ(fault_of(copy(kFrom, kSecret, kNonSecure), secure_channel), bit(17));
    }
    EXPECT_EQ(fault_of(copy(kSecret - 8, kTo, kNonSecure), false), bit(18));
    EXPECT_EQ(get(kTo, 32), Bytes(32));
    EXPECT_EQ(get(kSecret, 32), secret);
    const Event& event = events.at(1);
    EXPECT_EQ(std::tie(event.kind, event.access, event.address, event.unit, event.register_name),
              std::make_tuple("denied", "write", kSecret, "guard", "SEGMENTS"));
    EXPECT_EQ(std::tie(event.core, event.secure, event.pc), std::make_tuple(kMaster, false, 19U));

    EXPECT_EQ(fault_of(copy(kSecret, kTo, 0)), 0U);
    EXPECT_EQ(get(kTo, 32), secret);
}

TEST_F(Pl330Security, ANonSecureChannelInheritsNeitherRightsNorData) {
    execute(sar(kSecret) + bursts(side(8, 4)) + LD);
    EXPECT_EQ(fault_of(dar(kTo) + ST, false), bit(13));
    EXPECT_EQ(fault_of(dar(kTo) + LD + ST, false), bit(18));
    EXPECT_EQ(get(kTo, 32), Bytes(32));
}

TEST_F(Pl330Security, ANonSecureChannelCannotRunSecureCodeEvenIfCached) {
    put(kSecret, sar(0x5EC) + op(WFE, 0) + END);
    debug(go(0, kSecret, true));
    finish();
    ASSERT_EQ(read(SAR), 0x5ECU);
    debug(go(1, kSecret, false));
    finish();
    EXPECT_EQ(read(FTR + 4), bit(16));
    EXPECT_EQ(read(SAR + 32), 0U);
    EXPECT_EQ(events.at(0).access, "fetch");

    debug(KILL, 0);
    debug(go(0, kSecret, false));
    finish();
    EXPECT_EQ(read(FTR), bit(16));
}

TEST_F(Pl330Security, RandomUseLeavesItAsNewAfterAReset) {
    const auto pristine = dma.secure_view().registers();
    EXPECT_EQ(rampage(true) & ~bit(30), 0x8007'20E3U); // every kind that a channel has
    reset({});
    EXPECT_EQ(dma.secure_view().registers(), pristine);
    EXPECT_TRUE(nothing_scheduled());
    EXPECT_EQ(fault_of(copy(kSecret, kTo, 0)), 0U);
    EXPECT_EQ(get(kTo, 32), get(kSecret, 32));
}

TEST_F(Pl330Security, RandomNonSecureUseNeverReachesSecureMemory) {
    const Bytes secret(0x200, 0xE7);
    put(kFrom, Bytes(0x1'0000, 1));
    put(kSecret, secret);
    reset({true, 0x00FF, 0x3});
    EXPECT_NE(rampage(false) & bit(18), 0U);
    EXPECT_EQ(get(kSecret, secret.size()), secret);
    const Bytes open = get(0, kSecret);
    EXPECT_EQ(std::search_n(open.begin(), open.end(), 4, 0xE7), open.end());
    EXPECT_NE(get(kTo, 0x100), Bytes(0x100));
    EXPECT_EQ(read(INTEN) & 0xFF00, 0U);
}

} // namespace twoworlds::pl330_test
