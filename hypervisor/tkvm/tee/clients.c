/* The Normal world's calls, and the task that serves its requests.
 *
 * A call is an interrupt, so each does a small and fixed amount of work. The task, which is the
 * least urgent, does the rest, for each client in turn. Once TKVM_DETACH has returned, nothing in
 * the Secure world touches that window again, even if a request was under way. */
#include "FreeRTOS.h"
#include "guest.h"
#include "normal_world.h"
#include "sessions.h"
#include "task.h"
#include "tkvm_calls.h"

#define STACK_WORDS 2048U

static struct state {
    struct client client;
    struct tkvm_message* submitted; /* in the window, until it is answered */
    struct tkvm_message request;
    bool has_left; /* and its sessions are still open */
} states[TKVM_CLIENTS];

static TaskHandle_t server;
static struct state* being_served;
static uint32_t answered;

static void wake_server(void) {
    BaseType_t woken = pdFALSE;
    vTaskNotifyGiveFromISR(server, &woken);
    portYIELD_FROM_ISR(woken);
}

static int64_t attach(struct state* state, uint64_t address, uint64_t size) {
    if ((address | size) % TKVM_PAGE_BYTES || !size || size > TKVM_LARGEST_WINDOW ||
        address < DRAM_BASE || address > SECURE_DRAM_BASE - size) {
        return TKVM_INVALID;
    }
    if (state->client.size) {
        return TKVM_BUSY;
    }
    for (const struct state* other = states; other < states + TKVM_CLIENTS; other++) {
        if (address < other->client.window + other->client.size &&
            other->client.window < address + size) {
            return TKVM_INVALID;
        }
    }
    state->client = (struct client){state - states, address, size, {0}};
    return TKVM_OK;
}

static int64_t identify(struct client* client, const uint64_t halves[2]) {
    if (!client->size || !(halves[0] | halves[1])) {
        return TKVM_INVALID;
    }
    if (client->identity.login != TEE_LOGIN_PUBLIC) {
        return TKVM_DENIED;
    }
    client->identity.login = TEE_LOGIN_APPLICATION;
    memcpy(&client->identity.uuid, halves, sizeof client->identity.uuid);
    return TKVM_OK;
}

static int64_t detach(struct state* state) {
    if (!state->client.size) {
        return TKVM_INVALID;
    }
    *state = (struct state){.has_left = true};
    answered &= ~BIT(state - states);
    if (state == being_served) {
        being_served = NULL;
        forbid_instances(true);
    }
    wake_server();
    return TKVM_OK;
}

static int64_t submit(struct state* state, uint64_t offset) {
    if (!state->client.size) {
        return TKVM_DENIED;
    }
    if (offset % 8 || offset > state->client.size - sizeof state->request) {
        return TKVM_INVALID;
    }
    if (state->submitted) {
        return TKVM_BUSY;
    }
    state->submitted = (struct tkvm_message*)(state->client.window + offset);
    state->request = *state->submitted;
    wake_server();
    return TKVM_OK;
}

int64_t tee_call(const struct call* call) {
    const uint64_t* const arguments = call->arguments;
    if (call->function > TKVM_IDENTIFY) {
        return TKVM_UNKNOWN_CALL;
    }
    if (call->function == TKVM_SUBMIT) {
        return call->client < TKVM_CLIENTS ? submit(&states[call->client], arguments[0])
                                           : TKVM_DENIED;
    }
    if (call->client != TKVM_KERNEL) {
        return TKVM_DENIED;
    }
    if (call->function == TKVM_COLLECT) {
        const uint32_t collected = answered;
        answered = 0;
        return collected;
    }
    if (arguments[0] >= TKVM_CLIENTS) {
        return TKVM_INVALID;
    }
    struct state* const state = &states[arguments[0]];
    switch (call->function) {
    case TKVM_ATTACH:
        return attach(state, arguments[1], arguments[2]);
    case TKVM_DETACH:
        return detach(state);
    default:
        return identify(&state->client, &arguments[1]);
    }
}

static void deliver(struct state* state, const struct tkvm_message* answer) {
    struct tkvm_message* const message = state->submitted;
    message->result = answer->result;
    message->origin = answer->origin;
    if (answer->version == TKVM_MESSAGE_VERSION) {
        message->session = answer->session;
        memcpy(message->parameters, answer->parameters, sizeof message->parameters);
    }
    __atomic_store_n(&message->answered, 1, __ATOMIC_RELEASE);
    state->submitted = NULL;
    answered |= BIT(state - states);
    dsb();
    gic_set_pending(TKVM_INTERRUPT);
}

/* Returns whether there was anything to do. */
static bool serve(struct state* state) {
    taskENTER_CRITICAL();
    struct state copy = *state;
    state->has_left = false;
    being_served = copy.has_left ? NULL : state;
    forbid_instances(false);
    taskEXIT_CRITICAL();

    if (copy.has_left) {
        close_sessions(state - states);
    } else if (copy.submitted) {
        answer_request(&copy.client, &copy.request);
        taskENTER_CRITICAL();
        if (being_served) {
            deliver(state, &copy.request);
        }
        taskEXIT_CRITICAL();
    }
    return copy.has_left || copy.submitted;
}

static void serve_clients(void* unused) {
    (void)unused;
    check_normal_world();
    for (;;) {
        bool busy = false;
        for (uint32_t n = 0; n < TKVM_CLIENTS; n++) {
            busy |= serve(&states[n]);
        }
        if (!busy) {
            ulTaskNotifyTake(pdTRUE, portMAX_DELAY);
        }
    }
}

void tee_start(void) {
    xTaskCreate(serve_clients, "tee", STACK_WORDS, NULL, tskIDLE_PRIORITY + 1, &server);
}
