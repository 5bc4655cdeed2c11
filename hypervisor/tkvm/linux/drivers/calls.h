// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <linux/types.h>

#include "tkvm_calls.h"
#include "tkvm_vm.h"

struct kvm;
struct kvm_vcpu;

// The kernel's own call, or the one that it makes for a client. It may be made on any CPU.
long tkvm_call(u32 client, u32 function, u64 first, u64 second, u64 third);

// Says which VM a client is, if any.
void tkvm_set_vm(u32 client, struct kvm* vm);
long tkvm_forward(struct kvm_vcpu* vcpu);
