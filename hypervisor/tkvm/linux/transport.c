/* The TEE Client API's transport on Linux, for the host and for guests. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tee_client_api.h"
#include "tkvm_device.h"

static uint32_t failure(void) {
    switch (errno) {
    case EACCES:
        return TEEC_ERROR_ACCESS_DENIED;
    case EBUSY:
        return TEEC_ERROR_BUSY;
    case ENOENT:
    case ENODEV:
        return TEEC_ERROR_ITEM_NOT_FOUND;
    default:
        return TEEC_ERROR_COMMUNICATION;
    }
}

uint32_t tkvm_transport_open(struct tkvm_transport* transport, const char* name) {
    const int file = open(name ? name : "/dev/tee", O_RDWR | O_CLOEXEC);
    if (file < 0) {
        return failure();
    }
    void* window = mmap(NULL, TKVM_WINDOW_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (window == MAP_FAILED) {
        const uint32_t result = failure();
        close(file);
        return result;
    }
    *transport = (struct tkvm_transport){window, TKVM_WINDOW_BYTES, file};
    return TEEC_SUCCESS;
}

uint32_t tkvm_transport_submit(struct tkvm_transport* transport, uint32_t offset) {
    const unsigned long argument = offset;
    return ioctl(transport->handle, TKVM_DEVICE_SUBMIT, argument) ? failure() : TEEC_SUCCESS;
}

uint32_t tkvm_transport_wait(struct tkvm_transport* transport) {
    return ioctl(transport->handle, TKVM_DEVICE_WAIT) && errno != EINTR ? failure() : TEEC_SUCCESS;
}

void tkvm_transport_close(struct tkvm_transport* transport) {
    munmap(transport->window, transport->size);
    close(transport->handle);
}
