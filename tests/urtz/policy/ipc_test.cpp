#include <cstring>

#include "rig.h"

namespace urtz::ipc_test {

using Ipc = Rig;

TEST_F(Ipc, QueuesInOrderAndNamesSendersOnlyAtPrivilegedPorts) {
    send(alice, to_server, "one");
    send(bob, to_server, "two");
    for (const auto& [text, sender] : {std::pair("one", alice), std::pair("two", bob)}) {
        receive(server);
        EXPECT_EQ(received(server), text);
        EXPECT_EQ(registers(server).r[2], sender);
    }
    EXPECT_EQ(receive(server), URTZ_EMPTY);
    send(bob, to_alice, "three");
    receive(alice);
    EXPECT_EQ(int32_t(registers(alice).r[2]), URTZ_NONE);
}

TEST_F(Ipc, CopiesStraightToABlockedReceiverAndCutsOffTheExcess) {
    std::memset(host_address(bob, inbox(bob)), '.', 8);
    call(bob, to_bob, URTZ_RECEIVE_BLOCKING, {inbox(bob), 4});
    EXPECT_FALSE(ready(bob));
    EXPECT_EQ(send(alice, to_bob, "too long"), 0);
    EXPECT_TRUE(ready(bob));
    EXPECT_EQ(received(bob), "too ");
    EXPECT_EQ(host_address(bob, inbox(bob))[4], '.');
    EXPECT_EQ(kernel.messages_ever_used, 0U);
}

TEST_F(Ipc, LetsNoSenderUseUpAnothersRoom) {
    for (uint32_t n = 0; n < URTZ_QUEUED_PER_SENDER; ++n) {
        EXPECT_EQ(send(alice, to_server, "flood"), 0);
    }
    EXPECT_EQ(send(alice, to_server, "flood"), URTZ_FULL);
    EXPECT_EQ(send(bob, to_server, "mine"), 0);
    EXPECT_EQ(send(alice, to_bob, "elsewhere"), 0);
}

TEST_F(Ipc, GivesTheServerOneAnswerUnlessItIsPermanent) {
    for (const uint32_t flags : {0U, URTZ_PERMANENT}) {
        EXPECT_EQ(send(alice, to_server, "ask", URTZ_SEND_RECEIVE, flags), URTZ_EMPTY);
        receive(server);
        const uint32_t reply = registers(server).r[1];
        EXPECT_EQ(registers(server).r[3], flags != 0 ? URTZ_GRANT_MESSAGE : URTZ_DATA_MESSAGE);
        EXPECT_EQ(send(server, reply, "answer"), 0);
        EXPECT_EQ(send(server, reply, "again"), flags != 0 ? 0 : URTZ_NO_CAPABILITY);
        receive(alice);
        EXPECT_EQ(received(alice), "answer");
    }
}

TEST_F(Ipc, WakesADonorOnlyForItsDonee) {
    send(alice, to_server, "ask", URTZ_SEND_RECEIVE_DONATE);
    EXPECT_EQ(kernel.scheduler.decide(0).partition, server);
    send(bob, to_alice, "forged");
    EXPECT_FALSE(ready(alice));
    receive(server);
    send(server, registers(server).r[1], "answer");
    EXPECT_EQ(received(alice), "answer");
    EXPECT_EQ(kernel.scheduler.decide(1).partition, alice);

    receive(alice, URTZ_RECEIVE_DONATE, to_helper);
    EXPECT_EQ(kernel.scheduler.decide(1).partition, helper);
    send(helper, to_alice, "late");
    EXPECT_EQ(received(alice), "late");
    receive(alice, URTZ_RECEIVE_DONATE, to_bob);
    EXPECT_EQ(received(alice), "forged");
}

TEST_F(Ipc, RefusesADonationThatClosesACycle) {
    send(alice, to_server, "a", URTZ_SEND_RECEIVE_DONATE);
    send(server, to_helper, "b", URTZ_SEND_RECEIVE_DONATE);
    EXPECT_EQ(send(helper, to_alice, "c", URTZ_SEND_RECEIVE_DONATE), URTZ_DEADLOCK);
    EXPECT_EQ(send(helper, to_helper, "c", URTZ_SEND_RECEIVE_DONATE), URTZ_DEADLOCK);
    EXPECT_EQ(receive(helper, URTZ_RECEIVE_DONATE, to_alice), URTZ_DEADLOCK);
    EXPECT_EQ(kernel.ports[alice].queued, 0);
}

TEST_F(Ipc, TellsAClientThatItsServerHasStopped) {
    send(alice, to_bob, "ask", URTZ_SEND_RECEIVE_DONATE);
    crash(bob);
    EXPECT_EQ(result(alice), URTZ_STOPPED);
    EXPECT_EQ(send(alice, to_bob, "ask"), URTZ_STOPPED);

    send(alice, to_server, "ask", URTZ_SEND_RECEIVE_DONATE);
    crash(server);
    EXPECT_EQ(result(alice), URTZ_STOPPED);
    EXPECT_EQ(receive(server), URTZ_EMPTY) << "it has restarted, with empty ports";
}

TEST_F(Ipc, PassesALockOnInOrder) {
    EXPECT_EQ(call(alice, the_lock, URTZ_LOCK), 0);
    EXPECT_EQ(call(alice, the_lock, URTZ_LOCK), URTZ_DEADLOCK);
    EXPECT_EQ(call(bob, the_lock, URTZ_TRY_LOCK), URTZ_BUSY);
    EXPECT_EQ(call(bob, the_lock, URTZ_UNLOCK), URTZ_DENIED);
    call(helper, the_lock, URTZ_LOCK);
    call(bob, the_lock, URTZ_LOCK);
    call(alice, the_lock, URTZ_UNLOCK);
    EXPECT_TRUE(ready(helper) && result(helper) == 0 && !ready(bob));
    crash(helper);
    EXPECT_TRUE(ready(bob) && result(bob) == 0);
}

TEST_F(Ipc, SignalsATaskAndRestoresItWithoutPrivilege) {
    Partition& task = kernel.partitions[server];
    call(server, URTZ_EVENT_GATE, URTZ_CONFIGURE, {at(server, 0x100), at(server, 0x201)});
    call(server, to_server, URTZ_WATCH, {1});
    send(alice, to_server, "news");
    const Context before = task.context;
    ASSERT_TRUE(events::deliver(task));
    EXPECT_EQ(task.context.pc, at(server, 0x200));
    EXPECT_EQ(task.context.cpsr, before.cpsr | 0x20);
    EXPECT_EQ(task.context.lr, signal_return);
    EXPECT_EQ(*host_address(server, at(server, 0x100)), to_server);

    *host_address(server, task.context.sp + offsetof(Context, cpsr)) = 0xD6; // Monitor mode
    call(server, URTZ_EVENT_GATE, URTZ_FINISH);
    EXPECT_EQ(std::memcmp(&task.context, &before, sizeof before), 0);

    task.context.sp = at(server, 8);
    send(alice, to_server, "more");
    const uint32_t faults = partitions::partition_faults[server].count;
    EXPECT_FALSE(events::deliver(task));
    EXPECT_EQ(partitions::partition_faults[server].count, faults + 1);
}

TEST_F(Ipc, InterruptsAGuestForOneEventAtATime) {
    call(bob, URTZ_EVENT_GATE, URTZ_CONFIGURE, {at(bob, 0x100), 0});
    call(bob, to_bob, URTZ_WATCH, {1});
    for (int n = 0; n < 2; ++n) {
        send(alice, to_bob, "news");
        events::deliver(kernel.partitions[bob]);
        EXPECT_EQ(fake.event_interrupts, 1U);
    }
    call(bob, URTZ_EVENT_GATE, URTZ_FINISH);
    events::deliver(kernel.partitions[bob]);
    EXPECT_EQ(fake.event_interrupts, 2U);
}

TEST_F(Ipc, SendsATaskItsInterruptAndMasksItUntilItIsComplete) {
    const uint32_t id = irq_of(server);
    EXPECT_EQ(call(server, own_irq, URTZ_ENABLE), URTZ_BAD_ARGUMENT);
    EXPECT_EQ(call(server, own_irq, URTZ_SET_PORT, {to_alice}), URTZ_DENIED);
    EXPECT_EQ(call(server, own_irq, URTZ_SET_PRIORITY, {99}), 3);
    call(server, own_irq, URTZ_SET_PORT, {to_server});
    call(server, own_irq, URTZ_ENABLE);
    EXPECT_EQ(fake.enabled.erase(id), 1U);
    interrupts::arrived(id);
    EXPECT_EQ(receive(server), 4);
    EXPECT_EQ(registers(server).r[3], URTZ_INTERRUPT_MESSAGE);
    call(server, own_irq, URTZ_ENABLE);
    EXPECT_EQ(fake.enabled.count(id), 0U);
    call(server, own_irq, URTZ_COMPLETE);
    EXPECT_EQ(fake.enabled.count(id), 1U);
}

} // namespace urtz::ipc_test
