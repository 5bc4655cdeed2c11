#include <cstring>
#include <memory>
#include <random>

#include "rig.h"

namespace urtz::capabilities_test {

using CapabilityCalls = Rig;
constexpr uint32_t locking = bit(URTZ_TRY_LOCK) | bit(URTZ_UNLOCK);
constexpr uint32_t sharing = bit(URTZ_GRANT) | bit(URTZ_REVOKE);
constexpr uint32_t mapping = bit(URTZ_MAP) | bit(URTZ_UNMAP);

TEST_F(CapabilityCalls, AreFoundByTheirWholeName) {
    const auto lookup = [](PartitionId id, const std::string& name) {
        std::memcpy(host_address(id, outbox(id)), name.data(), name.size());
        return call(id, URTZ_SELF, URTZ_LOOKUP, {outbox(id), uint32_t(name.size())});
    };
    EXPECT_EQ(lookup(alice, "server"), to_server);
    EXPECT_EQ(lookup(server, "uart"), the_uart);
    for (const std::string& name : {std::string("uart"), {"serve"}, {"servers"}, {"bob\0x", 5}}) {
        EXPECT_EQ(lookup(alice, name), URTZ_NO_CAPABILITY);
    }
    call(alice, to_server, URTZ_DROP);
    EXPECT_EQ(lookup(alice, "server"), URTZ_NO_CAPABILITY);
}

TEST_F(CapabilityCalls, AreCheckedAtTheEntry) {
    EXPECT_EQ(call(hermit, to_alice, URTZ_SEND), URTZ_NO_CAPABILITY);
    EXPECT_EQ(call(alice, URTZ_CAPABILITY_SLOTS + to_bob, URTZ_RECEIVE), URTZ_NO_CAPABILITY);
    EXPECT_EQ(call(alice, to_bob, URTZ_RECEIVE), URTZ_DENIED);
    EXPECT_EQ(call(alice, the_lock, URTZ_SEND), URTZ_DENIED);
    EXPECT_EQ(call(server, the_uart, URTZ_WRITE), URTZ_DENIED);
    EXPECT_EQ(call(alice, URTZ_SELF, URTZ_DROP), URTZ_DENIED);
    EXPECT_EQ(call(server, own_irq, URTZ_GRANT, {0, to_bob}), URTZ_DENIED);
}

TEST_F(CapabilityCalls, CanOnlyLoseRightsByAGrant) {
    const uint32_t slot = pass(alice, the_lock, bob, bit(URTZ_GRANT) | bit(URTZ_TRY_LOCK));
    EXPECT_EQ(call(bob, slot, URTZ_LOCK), URTZ_DENIED);
    EXPECT_EQ(call(bob, slot, URTZ_GRANT, {locking, to_server}), URTZ_DENIED);
    EXPECT_EQ(call(bob, slot, URTZ_TRY_LOCK), 0);
    EXPECT_EQ(call(alice, to_alice, URTZ_GRANT, {bit(URTZ_RECEIVE), to_bob}), URTZ_DENIED);
}

TEST_F(CapabilityCalls, AreRevokedDownTheChainAndOnlyFromAbove) {
    const uint32_t id = call(alice, the_lock, URTZ_GRANT, {locking | sharing, to_bob});
    receive(bob);
    const uint32_t bobs = registers(bob).r[1];
    const uint32_t servers = pass(bob, bobs, server, locking | sharing);
    EXPECT_EQ(call(server, servers, URTZ_REVOKE, {id}), URTZ_BAD_ARGUMENT);
    EXPECT_EQ(call(helper, the_lock, URTZ_REVOKE, {id}), URTZ_BAD_ARGUMENT);
    EXPECT_EQ(call(alice, the_lock, URTZ_REVOKE, {id}), 0);

    EXPECT_NE(pass(alice, the_lock, server, locking), servers) << "a zombie keeps its slot";
    EXPECT_EQ(call(server, servers, URTZ_TRY_LOCK), URTZ_REVOKED);
    EXPECT_EQ(call(server, servers, URTZ_TRY_LOCK), URTZ_NO_CAPABILITY);
    EXPECT_EQ(call(bob, bobs, URTZ_TRY_LOCK), URTZ_REVOKED);
    EXPECT_EQ(pass(alice, the_lock, bob, locking), bobs);
    EXPECT_EQ(call(alice, the_lock, URTZ_REVOKE, {id}), URTZ_BAD_ARGUMENT) << "the id is stale";
}

TEST_F(CapabilityCalls, MapPagesForTasksUntilTheyAreRevoked) {
    const auto create = [](uint32_t address, uint32_t count) {
        return call(alice, URTZ_ADDRESS_SPACE, URTZ_CREATE_PAGES, {address, count});
    };
    EXPECT_EQ(create(at(bob, 0), 1), URTZ_BAD_ADDRESS);
    EXPECT_EQ(create(at(alice, 63 * URTZ_PAGE_BYTES), 2), URTZ_BAD_ADDRESS);
    EXPECT_EQ(create(at(alice, 0), 0x1000), URTZ_BAD_ARGUMENT);
    const uint32_t pages = create(at(alice, URTZ_PAGE_BYTES), 2);
    EXPECT_EQ(call(bob, pass(alice, pages, bob, mapping | bit(URTZ_WRITE)), URTZ_MAP), URTZ_DENIED);

    const Mappings& view = kernel.partitions[server].view.pages;
    const uint32_t slot = pass(alice, pages, server, mapping);
    EXPECT_EQ(view, (Mappings{0, 0}));
    EXPECT_EQ(call(server, slot, URTZ_MAP), 0);
    EXPECT_EQ(view, (Mappings{1, 0}));
    call(alice, pages, URTZ_REVOKE, {URTZ_ALL_GRANTS});
    EXPECT_EQ(view, (Mappings{0, 0}));
}

TEST_F(CapabilityCalls, TakeSlicesFromAQuotaAndClearThem) {
    const uint32_t slice = call(bob, URTZ_ADDRESS_SPACE, URTZ_CREATE_SLICE);
    EXPECT_GT(call(bob, URTZ_ADDRESS_SPACE, URTZ_CREATE_SLICE), 0);
    EXPECT_EQ(call(bob, URTZ_ADDRESS_SPACE, URTZ_CREATE_SLICE), URTZ_FULL);
    EXPECT_EQ(call(alice, pass(bob, slice, alice, mapping), URTZ_MAP), URTZ_DENIED)
        << "TrustZone cannot make it read-only";
    EXPECT_EQ(call(alice, pass(bob, slice, alice, mapping | bit(URTZ_WRITE)), URTZ_MAP), 0);
    EXPECT_EQ(registers(alice).r[1], 0xFFFF'2000);
    call(bob, slice, URTZ_DROP);
    EXPECT_EQ(kernel.partitions[alice].view.slices, (Mappings{0, 0}));
    EXPECT_GT(call(bob, URTZ_ADDRESS_SPACE, URTZ_CREATE_SLICE), 0);
    EXPECT_EQ(fake.cleared_slices, (std::vector<uint32_t>{2, 3, 2}));
}

TEST_F(CapabilityCalls, RefuseToBootGuestsThatShareASegment) {
    partitions_[bob].physical = partitions_[alice].physical;
    EXPECT_TRUE(memory::any_overlap({partitions_.data(), partition_count}));
    partitions_[bob].physical = 0;
    EXPECT_TRUE(memory::any_overlap({&partitions_[bob], 1}));
}

// Against a model that knows only each capability's parent.
TEST(CapabilityTree, RevokesExactlyTheDescendants) {
    for (unsigned seed = 0; seed < 50; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const auto pool = std::make_unique<Capabilities>();
        std::map<Capability*, Capability*> parents;
        const auto any = [&] {
            return std::next(parents.begin(), random() % parents.size())->first;
        };
        const auto is_under = [&](Capability* low, const Capability* high) {
            while (low != nullptr && low != high) {
                low = parents.at(low);
            }
            return low != nullptr;
        };
        for (int step = 0; step < 300; ++step) {
            const PartitionId owner = random() % MAX_PARTITIONS;
            if (parents.size() < 2) {
                parents[pool->create(owner, Object::lock, 0, 0)] = nullptr;
            } else if (random() % 8 != 0) {
                Capability* const parent = any();
                parents[pool->derive(*parent, owner, 0)] = parent;
            } else {
                Capability* const target = any();
                Capability* const other = any();
                ASSERT_EQ(pool->descendant(*other, pool->grant_id(*target)) != nullptr,
                          other != target && is_under(target, other));
                const PartitionSet losers = Capabilities::revoke(*target);
                PartitionSet expected = 0;
                auto survivors = parents;
                for (const auto& [capability, parent] : parents) {
                    ASSERT_EQ(capability->is_live(), !is_under(capability, target));
                    if (!capability->is_live()) {
                        expected |= bit(capability->owner);
                        survivors.erase(capability);
                    }
                }
                ASSERT_EQ(losers, expected);
                parents = survivors;
            }
        }
    }
}

} // namespace urtz::capabilities_test
