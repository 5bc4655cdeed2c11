// Whoever the scheduler picks makes a random hypercall, and the kernel's invariants must hold.
#include <random>

#include "rig.h"

namespace urtz::random_test {

class RandomCalls : public Rig {
  protected:
    uint32_t below(size_t n) { return uint32_t(random_() % n); }

    uint32_t any_slot(PartitionId id) {
        const uint32_t own = id == hermit ? 0 : port_of(id);
        return below(4) == 0 ? own : below(below(8) == 0 ? URTZ_CAPABILITY_SLOTS + 2 : 14);
    }

    uint32_t any_value(PartitionId id) {
        const uint32_t size = kernel.partitions[id].config->size;
        const uint32_t choices[] = {
            uint32_t(random_()),       below(3),
            at(id, size - below(600)), at(below(partition_count), below(2) * URTZ_PAGE_BYTES),
            0U - below(600),           any_slot(id)};
        return choices[below(std::size(choices))];
    }

    // Mostly plausible, or few calls would get past the first check.
    std::vector<uint32_t> any_arguments(PartitionId id, uint32_t slot, uint32_t operation) {
        std::vector<uint32_t> values{outbox(id), below(530), any_slot(id), inbox(id), below(600)};
        if (operation == URTZ_GRANT) {
            const auto space = kernel.capabilities.space_of(id);
            values[0] = space[slot % space.size].rights & ~receiving_rights & ~bit(below(32));
            values[1] = any_slot(id);
        } else if (operation == URTZ_REVOKE) {
            values[0] = below(2) == 0 ? URTZ_ALL_GRANTS : last_grant_[id];
        } else if (operation == URTZ_CREATE_PAGES) {
            values = {at(id, below(2) * URTZ_PAGE_BYTES), 1 + below(2)};
        } else if (operation == URTZ_SET_PORT) {
            values[0] = any_slot(id);
        } else if (operation == URTZ_LOOKUP) {
            std::copy_n("lock", 4, host_address(id, outbox(id)));
            values[1] = 4;
        }
        if (below(4) == 0) {
            values[below(values.size())] = any_value(id);
        }
        return values;
    }

    void call_at_random(PartitionId id) {
        const uint32_t slot = any_slot(id);
        const auto space = kernel.capabilities.space_of(id);
        const uint32_t rights = space[slot % space.size].rights;
        uint32_t operation = below(URTZ_OPERATION_COUNT + 5);
        for (int tries = 0; tries < 20 && !has(rights & ~bit(URTZ_EXIT), operation); ++tries) {
            operation = below(URTZ_OPERATION_COUNT);
        }
        const int32_t outcome = call(id, slot, operation, any_arguments(id, slot, operation));
        if (outcome >= 0 || !ready(id)) {
            succeeded_.insert(operation);
            last_grant_[id] = operation == URTZ_GRANT ? outcome : last_grant_[id];
        }
    }

    std::mt19937 random_;
    std::set<uint32_t> succeeded_;
    uint32_t last_grant_[partition_count]{};
};

void check_capabilities(const Partition& partition) {
    View view{};
    bool has_lock = false;
    for (const Capability& held : kernel.capabilities.space_of(partition.id)) {
        if (!held.is_live()) {
            continue;
        }
        const Capability* root = &held;
        for (; root->parent != nullptr; root = root->parent) {
            ASSERT_TRUE(root->parent->is_live());
            ASSERT_TRUE(root->kind == root->parent->kind && root->index == root->parent->index);
            ASSERT_EQ(root->rights & ~root->parent->rights, 0U);
        }
        ASSERT_EQ(root->owner == hermit, partition.id == hermit);
        if ((held.rights & receiving_rights) != 0) {
            ASSERT_EQ(kernel.config->ports[held.index].owner, partition.id);
        }
        const PartitionConfig& creator = *kernel.partitions[root->owner].config;
        const uint64_t mapped = uint64_t{held.mapped} << held.index % 64;
        if (held.kind == Object::pages) {
            const Pages& pages = kernel.pages[held.index];
            ASSERT_TRUE(pages.count > 0 && pages.physical >= creator.physical &&
                        pages.physical + pages.count * URTZ_PAGE_BYTES <=
                            creator.physical + creator.size);
            view.pages.readable |= mapped;
        } else if (held.kind == Object::slice) {
            ASSERT_TRUE(has(creator.slices & kernel.slices_in_use, held.index));
            view.slices.readable |= mapped;
        } else if (held.kind == Object::device) {
            view.devices.readable |= mapped;
        }
        has_lock = has_lock || held.kind == Object::lock;
    }
    ASSERT_EQ(partition.view.pages.readable, view.pages.readable);
    ASSERT_EQ(partition.view.slices.readable, view.slices.readable);
    ASSERT_EQ(partition.view.devices.readable, view.devices.readable);
    const Lock& lock = kernel.locks[0];
    const bool waits = std::count(lock.waiters, lock.waiters + lock.waiting, partition.id) == 1;
    ASSERT_EQ(waits, partition.state == State::locking);
    ASSERT_TRUE(has_lock || !(waits || (lock.held && lock.holder == partition.id)));
}

void check_messages() {
    uint32_t count = 0;
    for (const Port& port : kernel.ports) {
        uint32_t queued = 0;
        for (const Message* message = port.oldest; message != nullptr; message = message->next) {
            ++queued;
        }
        ASSERT_EQ(queued, port.queued);
        count += queued;
    }
    for (const Message* free = kernel.free_messages; free != nullptr; free = free->next) {
        ++count;
    }
    ASSERT_EQ(count, kernel.messages_ever_used);
}

void check_scheduling(const Partition& partition) {
    ASSERT_EQ(kernel.scheduler.is_ready(partition.id), partition.state == State::running);
    ASSERT_EQ(partition.context.cpsr & 0x1DF, 0x90U);
    unsigned length = 0;
    for (PartitionId id = kernel.scheduler.donee_of(partition.id); id != nobody;
         id = kernel.scheduler.donee_of(id)) {
        ASSERT_LT(++length, partition_count);
        ASSERT_NE(kernel.partitions[id].state, State::halted);
    }
}

TEST_F(RandomCalls, BreakNoInvariant) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        random_.seed(seed);
        boot();
        for (int step = 0; step < 600; ++step) {
            const uint32_t irq = irq_of(below(partition_count));
            if (below(8) == 0 &&
                (fake.enabled.erase(irq) != 0 || kernel.interrupts[irq].critical)) {
                interrupts::arrived(irq);
            }
            const PartitionId id = kernel.scheduler.decide(Ticks(below(40))).partition;
            if (id == nobody || !events::deliver(kernel.partitions[id])) {
                continue;
            }
            const std::vector<Partition> before(kernel.partitions, kernel.partitions + hermit + 1);
            fake.opened.clear();
            if (below(150) == 0) {
                crash(id);
            } else {
                call_at_random(id);
            }
            // Of another's memory, a call touches only the buffer that it was waiting to fill.
            for (const Buffer& buffer : fake.opened) {
                const Partition& owner = before[buffer.owner];
                ASSERT_TRUE(buffer.owner == id ||
                            (owner.state == State::receiving && id != hermit &&
                             buffer.address == owner.inbox.address &&
                             buffer.length <= owner.inbox.length));
            }
            for (PartitionId each = 0; each < partition_count; ++each) {
                check_capabilities(kernel.partitions[each]);
                check_scheduling(kernel.partitions[each]);
            }
            check_messages();
            ASSERT_FALSE(HasFailure()) << "at step " << step;
        }
    }
    EXPECT_EQ(succeeded_.size(), URTZ_OPERATION_COUNT) << "some operation was never reached";
}

} // namespace urtz::random_test
