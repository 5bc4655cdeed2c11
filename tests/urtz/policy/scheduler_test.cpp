#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "core/scheduler.h"

namespace urtz::scheduler_test {

struct Member {
    uint8_t domain;
    uint8_t priority;
};

struct Schedule : Scheduler {
    Schedule(const std::vector<Member>& members, std::vector<Ticks> all_budgets, Ticks slice)
        : budgets(std::move(all_budgets)) {
        for (const Member& member : members) {
            partitions.emplace_back();
            partitions.back().domain = member.domain;
            partitions.back().priority = member.priority;
        }
        config.partitions = {partitions.data(), uint8_t(partitions.size())};
        config.budgets = {budgets.data(), uint8_t(budgets.size())};
        config.time_slice = slice;
        start(config);
    }

    // Who runs, on whose budget, for how long.
    std::tuple<int, int, int> after(Ticks elapsed) {
        const Decision decision = decide(elapsed);
        return {decision.partition, decision.payer, decision.ticks};
    }

    std::vector<PartitionConfig> partitions;
    std::vector<Ticks> budgets;
    Config config{};
};

using std::tuple;

TEST(Scheduler, RunsTheScenarioOfFigure5) {
    enum { x, y, z, w };
    Schedule schedule({{1, 4}, {2, 2}, {0, 3}, {0, 1}}, {30, 20, 25}, 100);
    EXPECT_EQ(schedule.after(0), tuple(x, 1, 20));
    EXPECT_EQ(schedule.after(20), tuple(z, 0, 30));
    schedule.block(z);
    EXPECT_EQ(schedule.after(12), tuple(y, 2, 25));
    EXPECT_EQ(schedule.after(25), tuple(w, 0, 18));
    EXPECT_EQ(schedule.after(18), tuple(x, 1, 20));
}

TEST(Scheduler, GivesABlockedPartitionsTimeToDomain0InSlices) {
    enum { guest, one, two };
    Schedule schedule({{1, 5}, {0, 1}, {0, 1}}, {0, 100}, 30);
    schedule.block(guest);
    EXPECT_EQ(schedule.after(0), tuple(one, 1, 30));
    EXPECT_EQ(schedule.after(30), tuple(two, 1, 30));
    EXPECT_EQ(schedule.after(30), tuple(one, 1, 30));
    schedule.wake(guest);
    EXPECT_EQ(schedule.after(10), tuple(guest, 1, 30));
}

TEST(Scheduler, StopsPreemptingWhenDomain0IsSpent) {
    enum { guest, urgent };
    Schedule schedule({{1, 1}, {0, 9}}, {10, 100}, 50);
    EXPECT_EQ(schedule.after(0), tuple(urgent, 0, 10));
    EXPECT_EQ(schedule.after(10), tuple(guest, 1, 100));
    EXPECT_EQ(schedule.after(100), tuple(urgent, 0, 10));
}

TEST(Scheduler, PassesPriorityDownADonationChain) {
    enum { high, middle, first, second };
    Schedule schedule({{1, 9}, {2, 5}, {0, 1}, {0, 1}}, {40, 20, 20}, 100);
    schedule.donate(high, first);
    schedule.donate(first, second);
    EXPECT_EQ(schedule.after(0), tuple(second, 1, 20));
    EXPECT_EQ(schedule.after(20), tuple(second, 0, 40));
    schedule.wake(first);
    EXPECT_EQ(schedule.after(5), tuple(first, 0, 35));
    schedule.wake(high);
    EXPECT_EQ(schedule.after(5), tuple(middle, 2, 20));
}

TEST(Scheduler, KeepsAVisitorInDomain0UntilItLeavesOrItsTurnComes) {
    enum { other, handler };
    Schedule schedule({{1, 1}, {2, 9}}, {40, 20, 20}, 100);
    EXPECT_EQ(schedule.after(0), tuple(other, 1, 20));
    schedule.visit_domain0(handler);
    EXPECT_EQ(schedule.after(5), tuple(handler, 0, 40));
    schedule.leave_domain0(handler);
    EXPECT_EQ(schedule.after(5), tuple(other, 1, 15));
    schedule.visit_domain0(handler);
    EXPECT_EQ(schedule.after(15), tuple(handler, 2, 20));
    EXPECT_EQ(schedule.after(20), tuple(int{nobody}, 0, 35));
}

std::vector<PartitionId> chain_from(const Scheduler& scheduler, PartitionId first) {
    std::vector<PartitionId> chain;
    for (PartitionId id = first; id != nobody; id = scheduler.donee_of(id)) {
        chain.push_back(id);
    }
    return chain;
}

// The partitions block, donate, wake and visit at random, and the kernel overruns its alarms.
TEST(Scheduler, KeepsEveryBudgetWhateverThePartitionsDo) {
    constexpr Ticks overrun = 7;
    for (unsigned seed = 0; seed < 200; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const auto below = [&](size_t n) { return uint8_t(random() % n); };
        std::vector<Member> members;
        std::vector<Ticks> budgets{below(60)};
        for (unsigned n = 2 + below(MAX_PARTITIONS - 1); n > 0; --n) {
            const bool has_domain = members.empty() || below(2) == 0;
            members.push_back({uint8_t(has_domain ? budgets.size() : 0), below(4)});
            if (has_domain) {
                budgets.push_back(10 + below(90));
            }
        }
        Schedule schedule(members, budgets, 1 + below(40));
        std::vector<int64_t> paid(budgets.size());
        Ticks elapsed = 0;
        for (int step = 0; step < 1000; ++step) {
            const Scheduler::Decision decision = schedule.decide(elapsed);
            const PartitionId running = decision.partition;
            ASSERT_GT(decision.ticks, 0);
            ASSERT_TRUE(running == nobody || schedule.is_ready(running));
            for (PartitionId id = 0; id < members.size(); ++id) {
                // Others spend a domain's budget only if its partition cannot, or has lent it.
                const PartitionId tail = chain_from(schedule, id).back();
                if (decision.payer != 0 && members[id].domain == decision.payer &&
                    schedule.is_ready(tail)) {
                    ASSERT_EQ(running, tail);
                }
            }
            elapsed = 1 + Ticks(random() % (decision.ticks + overrun));
            paid[decision.payer] += elapsed;

            const PartitionId other = below(members.size());
            const unsigned action = below(6);
            if (action < 2) {
                schedule.wake(other);
            } else if (action == 2) {
                schedule.visit_domain0(other);
            } else if (running != nobody && action == 3) {
                schedule.block(running);
            } else if (running != nobody) {
                const bool cycle = chain_from(schedule, other).back() == running;
                ASSERT_EQ(schedule.would_deadlock(running, other), cycle);
                if (!cycle) {
                    schedule.donate(running, other);
                }
            }
        }
        // All have had the same number of budgets, but for the last one and an overrun.
        const int64_t cycles = paid[1] / budgets[1];
        for (size_t domain = 0; domain < budgets.size(); ++domain) {
            EXPECT_GE(paid[domain], (cycles - 1) * budgets[domain]);
            EXPECT_LE(paid[domain], (cycles + 1) * budgets[domain] + overrun);
        }
    }
}

} // namespace urtz::scheduler_test
