#include "rig.h"

#include <cstring>

#include "core/machine.h"

namespace urtz {

FakeMachine fake;

uint8_t* host_address(PartitionId owner, uint32_t address) {
    static uint8_t memories[partition_count][memory::segment_bytes];
    return &memories[owner][address - kernel.partitions[owner].config->base];
}

volatile uint8_t* machine::open(const Buffer& buffer) {
    const PartitionConfig& config = *kernel.partitions[buffer.owner].config;
    if (buffer.address < config.base ||
        uint64_t{buffer.address} + buffer.length > config.base + config.size) {
        throw std::out_of_range("the kernel left a partition's memory");
    }
    fake.opened.push_back(buffer);
    return host_address(buffer.owner, buffer.address);
}

void machine::close(const Buffer& /*buffer*/) {}
void machine::remap(const Partition& /*partition*/) {}
void machine::stop(const Partition& /*partition*/) {}
void machine::clear_slice(uint32_t index) { fake.cleared_slices.push_back(index); }
uint32_t machine::signal_return_address() { return signal_return; }
void machine::raise_event_interrupt() { ++fake.event_interrupts; }
void machine::set_interrupt_level(uint32_t id, uint8_t level) { fake.levels[id] = level; }

void machine::set_interrupt_enabled(uint32_t id, bool enabled) {
    fake.enabled.erase(id);
    if (enabled) {
        fake.enabled.insert(id);
    }
}

void machine::reset(Partition& partition) {
    partition.context = {};
    partition.context.sp = partition.config->base + 0x8000;
    partition.context.cpsr = 0x90;
}

void Rig::SetUp() {
    static const char* const names[] = {"alice", "bob", "server", "helper"};
    constexpr uint32_t all = ~0U;
    for (PartitionId id = 0; id < partition_count; ++id) {
        for (uint8_t port = 0; port < hermit && id != hermit; ++port) {
            named_[id].push_back(
                {names[port], Object::port, port, port == id ? all : ~receiving_rights});
        }
        if (id != hermit) {
            named_[id].push_back({"lock", Object::lock, 0, all});
            named_[id].push_back({"irq", Object::interrupt, uint8_t(irq_of(id)), all});
        }
        if (id == server) {
            named_[id].push_back({"uart", Object::device, 0, all});
        }
        PartitionConfig config{};
        config.is_guest = id == alice || id == bob || id == hermit;
        config.restarts = id != bob;
        config.priority = id == alice ? 9 : 3;
        config.interrupt_limit = 5;
        config.domain = id == hermit ? 3 : config.is_guest ? id + 1 : 0;
        config.size = config.is_guest ? memory::segment_bytes : 2 * URTZ_PAGE_BYTES;
        config.physical = config.is_guest ? (id + 1) * config.size : 0x200'0000 + id * config.size;
        config.base = config.is_guest ? config.physical : task_base;
        config.slices = 3U << 2 * id;
        std::fill_n(config.fixed_rights, URTZ_FIRST_NAMED, all);
        config.capabilities = {named_[id].data(), uint8_t(named_[id].size())};
        partitions_.push_back(config);
    }
    static const Ticks budgets[] = {100, 100, 100, 100};
    static const PortConfig ports[] = {
        {alice, false}, {bob, false}, {server, true}, {helper, false}};
    static const DeviceConfig devices[] = {{0xE000'1000, 0xE020'0018, 0x80}};
    config_ = {{partitions_.data(), partition_count}, {budgets, 4}, 30, {ports, 4}, {devices, 1}};
    boot();
}

void Rig::boot() {
    kernel = {};
    fake = {};
    ASSERT_TRUE(partitions::boot(config_));
}

int32_t Rig::call(PartitionId id, uint32_t slot, uint32_t operation,
                  const std::vector<uint32_t>& arguments) {
    EXPECT_TRUE(ready(id)) << "a blocked partition cannot call";
    registers(id).r[0] = slot;
    registers(id).r[1] = operation;
    std::copy(arguments.begin(), arguments.end(), &registers(id).r[2]);
    hypercall(kernel.partitions[id]);
    return result(id);
}

int32_t Rig::send(PartitionId id, uint32_t port, const std::string& text, uint32_t operation,
                  uint32_t reply_flags) {
    std::memcpy(host_address(id, outbox(id)), text.data(), text.size());
    return call(id, port, operation,
                {outbox(id), uint32_t(text.size()), port_of(id) | reply_flags, inbox(id), 512});
}

int32_t Rig::receive(PartitionId id, uint32_t operation, uint32_t from) {
    return call(id, port_of(id), operation, {inbox(id), 512, from});
}

std::string Rig::received(PartitionId id) {
    if (result(id) < 0) {
        return "error " + std::to_string(result(id));
    }
    return {reinterpret_cast<const char*>(host_address(id, inbox(id))), size_t(result(id))};
}

uint32_t Rig::pass(PartitionId from, uint32_t slot, PartitionId to, uint32_t rights) {
    EXPECT_GT(call(from, slot, URTZ_GRANT, {rights, port_of(to)}), 0);
    EXPECT_EQ(receive(to), 0);
    EXPECT_EQ(registers(to).r[3], URTZ_GRANT_MESSAGE);
    return registers(to).r[1];
}

} // namespace urtz
