// SPDX-License-Identifier: GPL-2.0-only
// The host's calls to the Secure world, which runs only on CPU0. All are made there with interrupts
// off, and a VM's number is looked up in the same step. So a call that was under way when its VM
// lost its number cannot arrive after the number has gone to another.
#include <kvm/arm_hypercalls.h>
#include <linux/arm-smccc.h>
#include <linux/kvm_host.h>
#include <linux/smp.h>

#include "calls.h"

struct call {
    const struct kvm* vm; // or else:
    u32 client;
    u32 function;
    u64 arguments[3];
    long result;
};

static struct kvm* vms[TKVM_CLIENTS];

static u32 client_of(const struct kvm* vm) {
    for (u32 client = TKVM_KERNEL + 1; client < TKVM_CLIENTS; client++)
        if (READ_ONCE(vms[client]) == vm)
            return client;
    return TKVM_KERNEL;
}

static void make_call(void* argument) {
    struct call* call = argument;
    const u32 client = call->vm ? client_of(call->vm) : call->client;
    if (call->vm && client == TKVM_KERNEL)
        return;
    struct arm_smccc_res returned;
    arm_smccc_smc(call->function, call->arguments[0], call->arguments[1], call->arguments[2], 0, 0,
                  0, client, &returned);
    call->result = returned.a0;
}

static long on_cpu0(struct call* call) {
    call->result = TKVM_DENIED;
    smp_call_function_single(0, make_call, call, true);
    return call->result;
}

long tkvm_call(u32 client, u32 function, u64 first, u64 second, u64 third) {
    return on_cpu0(&(struct call){NULL, client, function, {first, second, third}});
}

void tkvm_set_vm(u32 client, struct kvm* vm) { WRITE_ONCE(vms[client], vm); }

long tkvm_forward(struct kvm_vcpu* vcpu) {
    return on_cpu0(&(struct call){
        .vm = vcpu->kvm,
        .function = smccc_get_function(vcpu),
        .arguments = {smccc_get_arg1(vcpu), smccc_get_arg2(vcpu), smccc_get_arg3(vcpu)},
    });
}
