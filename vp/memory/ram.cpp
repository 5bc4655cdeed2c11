#include "memory/ram.h"

#include <algorithm>
#include <cstring>

namespace twoworlds {

Ram::Ram(const sc_core::sc_module_name& name, size_t size)
    : sc_module(name), size_(size), bytes_(static_cast<uint8_t*>(std::calloc(size, 1))) {
    if (!bytes_) {
        throw std::bad_alloc();
    }
    socket.register_b_transport(this, &Ram::b_transport);
    socket.register_transport_dbg(this, &Ram::transport_dbg);
    socket.register_get_direct_mem_ptr(this, &Ram::get_direct_mem_ptr);
}

void Ram::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    if (payload.get_address() >= size_ ||
        payload.get_data_length() > size_ - payload.get_address()) {
        payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    } else if (payload.get_byte_enable_ptr() != nullptr) {
        payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    } else if (payload.get_streaming_width() != 0 &&
               payload.get_streaming_width() < payload.get_data_length()) {
        payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    } else {
        transport_dbg(payload);
        payload.set_dmi_allowed(true);
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
    }
}

unsigned Ram::transport_dbg(tlm::tlm_generic_payload& payload) {
    if (payload.get_address() >= size_) {
        return 0;
    }
    const auto length = std::min<size_t>(payload.get_data_length(), size_ - payload.get_address());
    uint8_t* stored = bytes_.get() + payload.get_address();
    if (payload.is_read()) {
        std::memcpy(payload.get_data_ptr(), stored, length);
    } else if (payload.is_write()) {
        std::memcpy(stored, payload.get_data_ptr(), length);
    }
    return length;
}

bool Ram::get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& dmi) {
    dmi.set_dmi_ptr(bytes_.get());
    dmi.set_start_address(0);
    dmi.set_end_address(size_ - 1);
    dmi.allow_read_write();
    return true;
}

} // namespace twoworlds
