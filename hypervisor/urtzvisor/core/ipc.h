// The operations on ports (Table 1 of the paper, and ReceiveDonate). One that is refused has
// changed nothing.
#pragma once

#include "core/kernel.h"

namespace urtz::ipc {

int32_t send(const Call& call);
int32_t receive(const Call& call);
int32_t receive_blocking(const Call& call);
int32_t send_receive(const Call& call);
int32_t send_receive_donate(const Call& call);
int32_t receive_donate(const Call& call);

} // namespace urtz::ipc
