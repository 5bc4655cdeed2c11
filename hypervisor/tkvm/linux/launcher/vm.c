/* A KVM machine with one processor and a GICv2. */
#include <err.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "launcher.h"

#define FIRST_SPI 32
#define KVM(file, request, argument) checked(ioctl(file, request, argument), #request)

static int checked(int result, const char* step) {
    if (result < 0) {
        err(1, "%s", step);
    }
    return result;
}

static void set_attribute(int device, uint32_t group, uint64_t attribute, uint64_t value) {
    const struct kvm_device_attr setting = {
        .group = group, .attr = attribute, .addr = (uintptr_t)&value};
    KVM(device, KVM_SET_DEVICE_ATTR, &setting);
}

static void add_gic(int vm) {
    struct kvm_create_device gic = {.type = KVM_DEV_TYPE_ARM_VGIC_V2};
    KVM(vm, KVM_CREATE_DEVICE, &gic);
    const uint32_t addresses = KVM_DEV_ARM_VGIC_GRP_ADDR;
    set_attribute(gic.fd, addresses, KVM_VGIC_V2_ADDR_TYPE_DIST, VM_GIC_DISTRIBUTOR);
    set_attribute(gic.fd, addresses, KVM_VGIC_V2_ADDR_TYPE_CPU, VM_GIC_INTERFACE);
    /* The fewest, since a guest's set-up of each one traps. */
    set_attribute(gic.fd, KVM_DEV_ARM_VGIC_GRP_NR_IRQS, 0, 2 * FIRST_SPI);
    set_attribute(gic.fd, KVM_DEV_ARM_VGIC_GRP_CTRL, KVM_DEV_ARM_VGIC_CTRL_INIT, 0);
}

struct vm vm_create(void) {
    const int kvm = checked(open("/dev/kvm", O_RDWR), "/dev/kvm");
    struct vm vm = {.file = KVM(kvm, KVM_CREATE_VM, 0UL)};
    vm.cpu = KVM(vm.file, KVM_CREATE_VCPU, 0UL);
    struct kvm_vcpu_init processor;
    KVM(vm.file, KVM_ARM_PREFERRED_TARGET, &processor);
    processor.features[0] |= 1U << KVM_ARM_VCPU_PSCI_0_2;
    KVM(vm.cpu, KVM_ARM_VCPU_INIT, &processor);
    add_gic(vm.file);
    vm.run = mmap(NULL, sizeof *vm.run, PROT_READ | PROT_WRITE, MAP_SHARED, vm.cpu, 0);
    if (vm.run == MAP_FAILED) {
        err(1, "cannot map the processor's state");
    }
    return vm;
}

void vm_map(const struct vm* vm, uint32_t slot, uint64_t address, void* bytes, size_t size) {
    const struct kvm_userspace_memory_region region = {slot, 0, address, size, (uintptr_t)bytes};
    KVM(vm->file, KVM_SET_USER_MEMORY_REGION, &region);
}

static void set_register(const struct vm* vm, uint64_t which, uint64_t value) {
    const struct kvm_one_reg setting = {KVM_REG_ARM64 | KVM_REG_SIZE_U64 | KVM_REG_ARM_CORE | which,
                                        (uintptr_t)&value};
    KVM(vm->cpu, KVM_SET_ONE_REG, &setting);
}

void vm_set_start(const struct vm* vm, uint64_t pc, uint64_t x0) {
    set_register(vm, KVM_REG_ARM_CORE_REG(regs.pc), pc);
    set_register(vm, KVM_REG_ARM_CORE_REG(regs.regs[0]), x0);
}

void vm_set_line(const struct vm* vm, uint32_t spi, bool level) {
    const struct kvm_irq_level line = {
        .irq = KVM_ARM_IRQ_TYPE_SPI << KVM_ARM_IRQ_TYPE_SHIFT | (FIRST_SPI + spi), .level = level};
    KVM(vm->file, KVM_IRQ_LINE, &line);
}

int vm_edge_line(const struct vm* vm, uint32_t spi) {
    const struct kvm_irqfd line = {.fd = checked(eventfd(0, 0), "eventfd"), .gsi = spi};
    KVM(vm->file, KVM_IRQFD, &line);
    return line.fd;
}
