/* Hypercalls that are nearly right, since the others never get past the first check. */
#include "rogue.h"

#if IS_TASK
#define OWN_PORT CAP_TO_ROGUE_TASK
#define ACCOMPLICE CAP_TO_ROGUE_GUEST
#define DEVICE CAP_UART0
#define INTERRUPT CAP_UART0_IRQ
#else
#define OWN_PORT CAP_TO_ROGUE_GUEST
#define ACCOMPLICE CAP_TO_ROGUE_TASK
#define DEVICE CAP_UART1
#define INTERRUPT CAP_UART1_IRQ
#endif

#define BLOCKING                                                                                   \
    (BIT(URTZ_RECEIVE_BLOCKING) | BIT(URTZ_SEND_RECEIVE_DONATE) | BIT(URTZ_RECEIVE_DONATE) |       \
     BIT(URTZ_LOCK))

static uint32_t acquired[4] = {DEVICE, DEVICE, DEVICE, DEVICE};
static uint32_t last_grant;

/* Mostly `right`. */
static uint32_t nearly(uint32_t right) { return one_in(12) ? random_value() : right; }

static uint32_t any_port(void) {
    const uint32_t ports[] = {OWN_PORT, ACCOMPLICE, CAP_TO_VICTIM_TASK, CAP_TO_VICTIM_GUEST,
                              ANY_OF(acquired)};
    return ANY_OF(ports);
}

static uint32_t any_length(void) {
    static const uint32_t lengths[] = {0, 1, 4, 33, 48, 49, 511, 512, 513, 0x80000000, ~0U};
    return one_in(2) ? below(64) : ANY_OF(lengths);
}

static uint32_t any_buffer(uint32_t length) {
    switch (below(8)) {
    case 0:
        return random_address();
    case 1: /* it ends at the end of its memory, or a byte to either side */
        return length <= 513 ? MEMORY_BASE + MEMORY_BYTES - length + below(3) - 1U : 0U - length;
    default:
        return SCRATCH + below(SCRATCH_BYTES);
    }
}

static uint32_t capability_for(uint32_t operation) {
    if (operation <= URTZ_REVOKE) {
        const uint32_t shareable[] = {DEVICE, CAP_TABLE, any_port(), ANY_OF(acquired)};
        return ANY_OF(shareable);
    }
    switch (operation) {
    case URTZ_LOOKUP ... URTZ_EXIT:
        return URTZ_SELF;
    case URTZ_CREATE_PAGES ... URTZ_CREATE_SLICE:
        return URTZ_ADDRESS_SPACE;
    case URTZ_SEND:
    case URTZ_SEND_RECEIVE ... URTZ_SEND_RECEIVE_DONATE:
        return any_port();
    case URTZ_RECEIVE ... URTZ_RECEIVE_BLOCKING:
    case URTZ_RECEIVE_DONATE ... URTZ_WATCH:
        return OWN_PORT;
    case URTZ_CONFIGURE ... URTZ_FINISH:
        return URTZ_EVENT_GATE;
    case URTZ_LOCK ... URTZ_UNLOCK:
        return CAP_TABLE;
    case URTZ_ENABLE ... URTZ_SET_CRITICAL:
        return INTERRUPT;
    default:
        return ANY_OF(acquired);
    }
}

static void choose_arguments(uint32_t operation, uint32_t a[5]) {
    static const uint32_t rights[] = {URTZ_RIGHT(URTZ_MAP), URTZ_RIGHT(URTZ_SEND),
                                      URTZ_RIGHT(URTZ_MAP) | URTZ_RIGHT(URTZ_WRITE),
                                      URTZ_RIGHT(URTZ_TRY_LOCK), 0};
    a[1] = any_length();
    a[0] = any_buffer(a[1]);
    a[2] = operation == URTZ_RECEIVE_DONATE ? any_port() : OWN_PORT | below(2) * URTZ_PERMANENT;
    a[4] = any_length();
    a[3] = any_buffer(a[4]);
    switch (operation) {
    case URTZ_GRANT:
        a[0] = ANY_OF(rights) | below(4); /* and perhaps the rights to grant and revoke */
        a[1] = any_port();
        break;
    case URTZ_REVOKE:
        a[0] = one_in(2) ? last_grant : URTZ_ALL_GRANTS;
        break;
    case URTZ_LOOKUP:
        a[0] = one_in(2) ? (uint32_t)"table" : a[0];
        a[1] = one_in(2) ? 5 : a[1];
        break;
    case URTZ_CREATE_PAGES:
        a[0] = one_in(2) ? SCRATCH : (random_address() | 0x100000U) & -URTZ_PAGE_BYTES;
        a[1] = one_in(2) ? 1 : below(10);
        break;
    case URTZ_CONFIGURE:
        a[1] = (uint32_t)(one_in(8) ? act : make_hypercalls);
        break;
    case URTZ_SET_PORT:
        a[0] = any_port();
        break;
    }
}

static void make_hypercall(void) {
    uint32_t operation = below(URTZ_OPERATION_COUNT);
    if ((BIT(operation) & BLOCKING) && !one_in(12)) {
        operation = URTZ_RECEIVE; /* or it would spend most turns asleep */
    }
    uint32_t a[5];
    choose_arguments(operation, a);
    const uint32_t capability = one_in(12) ? below(20) : nearly(capability_for(operation));
    operation = nearly(operation);
    struct urtz_envelope results;
    const int32_t result = urtz_call(capability, operation, nearly(a[0]), nearly(a[1]),
                                     nearly(a[2]), nearly(a[3]), nearly(a[4]), &results);
    inspect(result);
    inspect(results.capability);
    inspect(results.sender);
    inspect(results.kind);
    if (result < 0) {
        return;
    }
    ledger.operations |= BIT(operation);
    if (operation == URTZ_GRANT) {
        last_grant = result;
    } else if (operation == URTZ_MAP) {
        ANY_OF(mapped) = results.capability;
    } else if (operation == URTZ_CREATE_PAGES || operation == URTZ_CREATE_SLICE) {
        ANY_OF(acquired) = result;
    } else if (operation >= URTZ_RECEIVE && operation <= URTZ_RECEIVE_DONATE &&
               results.capability != URTZ_NONE) {
        ANY_OF(acquired) = results.capability;
    }
}

void make_hypercalls(void) {
    for (uint32_t n = below(16); n > 0; n--) {
        make_hypercall();
    }
}
