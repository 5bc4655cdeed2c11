// A small system on a fake machine: two guests and two tasks that can all talk, and a hermit.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/events.h"
#include "core/hypercall.h"
#include "core/interrupts.h"
#include "core/memory.h"
#include "core/partitions.h"

namespace urtz {

enum : PartitionId { alice, bob, server, helper, hermit, partition_count };

// The slots of all but the hermit. Each owns the port with its name; the server's is privileged.
enum : uint32_t { to_alice = URTZ_FIRST_NAMED, to_bob, to_server, to_helper, the_lock, own_irq };
constexpr uint32_t the_uart = own_irq + 1; // the server's alone
constexpr uint32_t port_of(PartitionId owner) { return to_alice + owner; }
constexpr uint32_t irq_of(PartitionId owner) { return 40U + owner; }

constexpr uint32_t task_base = 0x400'0000;
constexpr uint32_t signal_return = 0x1'8000;

struct FakeMachine {
    std::vector<Buffer> opened;
    std::set<uint32_t> enabled;
    std::map<uint32_t, uint8_t> levels;
    std::vector<uint32_t> cleared_slices;
    uint32_t event_interrupts = 0;
};

extern FakeMachine fake;

uint8_t* host_address(PartitionId owner, uint32_t address);

class Rig : public testing::Test {
  protected:
    void SetUp() override;
    void boot();

    static uint32_t at(PartitionId id, uint32_t offset) {
        return kernel.partitions[id].config->base + offset;
    }
    static uint32_t outbox(PartitionId id) { return at(id, 0x1000); }
    static uint32_t inbox(PartitionId id) { return at(id, 0x2000); }
    static Context& registers(PartitionId id) { return kernel.partitions[id].context; }
    static int32_t result(PartitionId id) { return static_cast<int32_t>(registers(id).r[0]); }
    static bool ready(PartitionId id) { return kernel.scheduler.is_ready(id); }
    static void crash(PartitionId id) {
        partitions::fault(kernel.partitions[id], partitions::Fault::data_abort, 0);
    }

    static int32_t call(PartitionId id, uint32_t slot, uint32_t operation,
                        const std::vector<uint32_t>& arguments = {});
    // Each of these uses the outbox and the inbox.
    static int32_t send(PartitionId id, uint32_t port, const std::string& text,
                        uint32_t operation = URTZ_SEND, uint32_t reply_flags = 0);
    static int32_t receive(PartitionId id, uint32_t operation = URTZ_RECEIVE, uint32_t from = 0);
    static std::string received(PartitionId id);
    // Grants, lets the recipient read the message, and returns its new slot.
    static uint32_t pass(PartitionId from, uint32_t slot, PartitionId to, uint32_t rights);

    std::vector<PartitionConfig> partitions_;

  private:
    std::vector<NamedCapability> named_[partition_count];
    Config config_{};
};

} // namespace urtz
