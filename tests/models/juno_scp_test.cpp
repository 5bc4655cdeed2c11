#include "bench.h"
#include "juno/scp.h"

namespace twoworlds::juno {

struct ScpBench : DeviceBench {
    using Words = Scmi::Words;
    enum : uint16_t { STATUS = 0xDC4 / 4, FLAGS = STATUS + 3, LENGTH, HEADER, PAYLOAD };
    enum : uint8_t { BASE = 0x10, POWER, SYSTEM };
    enum : uint8_t { OFF, ON, SLEEP };
    static constexpr uint32_t kDoorbell = 0x308;

    ScpBench() {
        attach(scp);
        wire_up(power);
    }

    void SetUp() override {
        DeviceBench::SetUp();
        scp.publish(std::nullopt);
    }

    void ring() {
        page[STATUS] = 0;
        bus.write(kDoorbell, 1);
    }

    Words call(uint32_t protocol, uint32_t id, const Words& arguments = {}) {
        page[HEADER] = protocol << 10 | id;
        page[LENGTH] = 4 + 4 * arguments.size();
        std::copy(arguments.begin(), arguments.end(), &page[PAYLOAD]);
        ring();
        run(10);
        EXPECT_EQ(page[STATUS], 1U);
        return {&page[PAYLOAD], &page[HEADER + page[LENGTH] / 4]};
    }

    int set(unsigned domain, uint32_t state) {
        return static_cast<int>(call(POWER, 4, {1, domain, state})[0]);
    }
    uint32_t get(unsigned domain) { return call(POWER, 5, {domain}).at(1) & 0xF; }

    void idle(unsigned core) {
        power.powered_off(core);
        settle();
    }

    // The first word of a shared data structure, found as firmware finds it.
    uint32_t shared(uint32_t id) {
        unsigned at = 2;
        while (field(page.at(at), 15, 0) != id) {
            at += 2 + field(page.at(at + 1), 23, 1) / 4;
        }
        return page.at(at + 2);
    }

    std::string switched;
    std::vector<SystemRequest> requests;
    std::array<uint32_t, Scp::kSharedBytes / 4> page{};
    PowerControl power{"power",
                       {[this](unsigned n) { switched += "+" + std::to_string(n); },
                        [this](unsigned n) { switched += "-" + std::to_string(n); }}};
    Scp scp{"scp", Scmi(power, [this](SystemRequest request) { requests.push_back(request); }),
            [this](tlm::tlm_command command, uint32_t offset, void* data, size_t length) {
                ASSERT_LE(offset + length, sizeof page);
                auto* words = static_cast<uint32_t*>(data);
                const bool reads = command == tlm::TLM_READ_COMMAND;
                std::copy_n(reads ? &page[offset / 4] : words, length / 4,
                            reads ? words : &page[offset / 4]);
            },
            10 * clock.period()};
};

TEST_F(ScpBench, PublishesWhyItStarted) {
    EXPECT_EQ(page[0], 0x1004'AA7AU);
    EXPECT_EQ((std::array{shared(1), shared(5), shared(6)}), (std::array{0U, 1U, 7U}));
    page.back() = 1;
    scp.publish(SystemRequest::WatchdogReset);
    EXPECT_EQ(shared(5), 4U);
    EXPECT_EQ(page.back(), 0U);
}

TEST_F(ScpBench, AnswersInItsTimeAndInterruptsIfAsked) {
    page[FLAGS] = 1;
    page[LENGTH] = 4;
    page[HEADER] = BASE << 10;
    ring();
    EXPECT_TRUE(rises_after(scp.irq[2], 10));
    EXPECT_EQ(page[PAYLOAD + 1], 0x1'0000U);
    EXPECT_EQ(bus.read(0x300), 0U);
    bus.write(0x210, 1);
    EXPECT_FALSE(scp.irq[2].read());
    EXPECT_TRUE(nothing_scheduled());
}

TEST_F(ScpBench, DescribesItsProtocols) {
    EXPECT_EQ(call(BASE, 6, {0}), (Words{0, 2, 0x1211}));
    EXPECT_EQ(call(SYSTEM, 2, {3}), (Words{0, bit(31)}));
    EXPECT_EQ(call(POWER, 3, {5}), (Words{0, bit(30), 0x5F33'3541, '3', 0, 0}));
    EXPECT_EQ(call(POWER, 2, {9}), Words{-4U});
    EXPECT_EQ(call(0x13, 0), Words{-1U});
    EXPECT_EQ(call(POWER, 4, {1}), Words{-10U});
}

TEST_F(ScpBench, SwitchesTheA53sAndNoA57) {
    EXPECT_EQ((std::array{set(0, ON), set(6, ON), set(3, 7), set(3, 0x2'0111), set(3, ON)}),
              (std::array{-3, -4, -2, 0, 0}));
    set(3, OFF);
    EXPECT_EQ(get(3), ON);
    idle(1);
    drive(power.wake[1], true);
    EXPECT_EQ(get(3), OFF);
    EXPECT_EQ(switched, "+1-1");
}

TEST_F(ScpBench, RestartsACoreThatIsWantedBeforeItHasStopped) {
    for (const uint32_t state : {ON, OFF, ON}) {
        set(4, state);
    }
    EXPECT_EQ(switched, "+2-2");
    idle(2);
    EXPECT_EQ(switched, "+2-2+2");
}

TEST_F(ScpBench, AnInterruptWakesACoreThatSleeps) {
    power.boot();
    set(2, SLEEP);
    idle(0);
    EXPECT_EQ(get(2), SLEEP);
    drive(power.wake[0], true);
    EXPECT_EQ(switched, "+0-0+0");
    set(2, SLEEP);
    idle(0);
    EXPECT_EQ(switched, "+0-0+0-0+0");
}

TEST_F(ScpBench, ShutsDownAndResetsForTheSecureWorldOnly) {
    for (const uint32_t state : {0, 1, 2}) {
        EXPECT_EQ(call(SYSTEM, 3, {0, state}), Words{0});
    }
    EXPECT_EQ(call(SYSTEM, 3, {0, 4}), Words{-1U});
    bus.sideband.secure = false;
    ring();
    EXPECT_TRUE(bus.reply.refusal);
    EXPECT_TRUE(nothing_scheduled());
    EXPECT_EQ(requests,
              (std::vector{SystemRequest::Shutdown, SystemRequest::Reset, SystemRequest::Reset}));
}

TEST_F(ScpBench, FreesItsMailboxWhateverIsInIt) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (unsigned step = 0; step < 3000; ++step) {
        std::generate_n(&page[LENGTH], 6, [&] { return random() >> (step % 2 * 29); });
        page[HEADER] = (BASE + random() % 4) << 10 | random() % 8;
        page[LENGTH] *= step % 3 != 0 ? 4 : 1;
        ring();
        run(10);
        ASSERT_TRUE(has_bit(page[STATUS], 0));
    }
}

TEST_F(ScpBench, SurvivesRandomTraffic) { check_random_traffic(); }

} // namespace twoworlds::juno
