#include "zynq7000/address_map.h"

#include <stdexcept>
#include <utility>

namespace twoworlds::zynq7000 {

namespace {

constexpr uint32_t kFirstCpuDdr = 0x10'0000;
constexpr uint32_t kFirstDeviceDdr = 0x8'0000;

bool private_to_cpus(uint32_t address) { return address - 0xF8F0'0000 < AddressMap::kBankSize; }

} // namespace

AddressMap::AddressMap(const Slcr& slcr, uint32_t ddr_size, ScuFilter scu_filter)
    : slcr_(slcr), ddr_size_(ddr_size), scu_filter_(std::move(scu_filter)) {
    if (ddr_size == 0 || ddr_size > kDdrWindow || ddr_size % kBankSize != 0) {
        throw std::invalid_argument("DDR must be a multiple of 64 KiB, up to 1 GiB");
    }
}

std::optional<AddressMap::Destination> AddressMap::resolve(uint32_t address) const {
    if (address < kOcmBase && (address >= kFirstCpuDdr || scu_filter_(address))) {
        // The cores' own registers, and the L2's, move single words: no line of them is cached.
        const bool outside = !private_to_cpus(address);
        return Destination{wrapped(address), outside, outside};
    }
    if (const auto place = ocm(address)) {
        return Destination{*place, false};
    }
    return std::nullopt;
}

std::optional<uint32_t> AddressMap::resolve_for_device(uint32_t address) const {
    if (address < kFirstDeviceDdr || address >= kOcmBase) {
        return ocm(address);
    }
    return private_to_cpus(address) ? std::nullopt : std::optional(wrapped(address));
}

// A bank answers in one of its two places.
std::optional<uint32_t> AddressMap::ocm(uint32_t address) const {
    const bool high = address >= kOcmBase;
    const uint32_t offset = high ? address - kOcmBase : address;
    if (offset < kOcmSize && has_bit(slcr_.at(Slcr::OCM_CFG), offset / kBankSize) == high) {
        return kOcmBase + offset;
    }
    return std::nullopt;
}

uint32_t AddressMap::wrapped(uint32_t address) const {
    return address < kDdrWindow ? address % ddr_size_ : address;
}

DeviceView::DeviceView(const sc_core::sc_module_name& name, const AddressMap& map)
    : sc_module(name), map_(map) {
    in.register_b_transport(this, &DeviceView::b_transport);
    in.register_transport_dbg(this, &DeviceView::transport_dbg);
}

// Lends the payload to `send` as each piece in turn. Both return how many bytes were moved.
template <typename Send>
unsigned DeviceView::forward(tlm::tlm_generic_payload& payload, Send send) {
    const uint64_t start = payload.get_address();
    unsigned char* const data = payload.get_data_ptr();
    const unsigned length = payload.get_data_length();
    const unsigned width = payload.get_streaming_width();
    unsigned done = 0;
    for (bool whole = true; whole && done < length;) {
        const uint64_t address = start + done;
        const auto place = address >> 32 == 0 ? map_.resolve_for_device(address) : std::nullopt;
        if (!place) {
            payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
            break;
        }
        const unsigned piece =
            std::min(length - done, AddressMap::kBankSize - *place % AddressMap::kBankSize);
        payload.set_address(*place);
        payload.set_data_ptr(data + done);
        payload.set_data_length(piece);
        payload.set_streaming_width(std::min(width, piece));
        const unsigned moved = send();
        done += moved;
        whole = moved == piece;
    }
    payload.set_address(start);
    payload.set_data_ptr(data);
    payload.set_data_length(length);
    payload.set_streaming_width(width);
    return done;
}

void DeviceView::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const unsigned length = payload.get_data_length();
    const bool splits =
        payload.get_address() % AddressMap::kBankSize + length > AddressMap::kBankSize;
    const bool streams =
        payload.get_streaming_width() != 0 && payload.get_streaming_width() < length;
    if (length == 0 || (splits && streams)) {
        payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    } else if (splits && payload.get_byte_enable_ptr() != nullptr) {
        payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    } else {
        forward(payload, [&] {
            payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
            out->b_transport(payload, delay);
            return payload.is_response_ok() ? payload.get_data_length() : 0;
        });
        payload.set_dmi_allowed(false);
    }
}

unsigned DeviceView::transport_dbg(tlm::tlm_generic_payload& payload) {
    return forward(payload, [&] { return out->transport_dbg(payload); });
}

} // namespace twoworlds::zynq7000
