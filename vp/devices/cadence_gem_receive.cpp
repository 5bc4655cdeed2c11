// Frames that pass the filters wait in the packet buffer, until the storer has moved them to
// memory.
#include <numeric>

#include "devices/cadence_gem.h"

namespace twoworlds {

namespace {

using GemError = gem::Statistics::Error;

// In a descriptor's first word.
constexpr uint32_t kGemRxUsed = bit(0);
constexpr uint32_t kGemRxWrap = bit(1);

uint64_t joined(uint32_t top, uint32_t bottom) { return uint64_t{top} << 32 | bottom; }

// The six-bit groups of an address, exclusive-ored.
unsigned hash_index(uint64_t address) {
    unsigned index = 0;
    for (; address != 0; address >>= 6) {
        index ^= address & 0x3F;
    }
    return index;
}

} // namespace

void CadenceGem::receive(Bytes frame) {
    if (!receiving()) {
        return;
    }
    const size_t longest =
        has_bit(net_cfg_, 8) ? 1536 - ethernet::kCheckSequence : ethernet::kLongest;
    if (frame.size() < ethernet::kShortest || frame.size() > longest) {
        statistics_.count(frame.size() > longest ? GemError::Oversize : GemError::Undersize);
        return;
    }
    const auto match = filter(frame);
    if (!match) {
        return;
    }
    uint32_t status = *match;
    if (has_bit(net_cfg_, 24)) {
        const auto checked = verify_checksums(frame);
        if (!checked) {
            return;
        }
        status = merge(status, *checked << 22, 7U << 22); // in place of the type's match
    }
    const size_t held =
        std::accumulate(incoming_.begin(), incoming_.end(), frame.size(),
                        [](size_t sum, const Incoming& other) { return sum + other.bytes.size(); });
    if (held > kPacketBuffer >> (3 - field(dma_cfg_, 9, 8))) {
        statistics_.count(GemError::Overrun);
        rx_status_.value |= bit(2);
        raise(Overrun);
    } else {
        statistics_.count(gem::Statistics::Direction::Received, frame);
        if (!has_bit(net_cfg_, 17)) {
            ethernet::append_check_sequence(frame);
        }
        incoming_.push_back({std::move(frame), status});
    }
    find_buffer();
}

// The descriptor's bits that say why a frame is accepted, if it is.
std::optional<uint32_t> CadenceGem::filter(const Bytes& frame) const {
    // The registers hold the first byte lowest.
    const uint64_t destination = __builtin_bswap64(ethernet::number_at(frame, 0, 6)) >> 16;
    const uint64_t type = ethernet::number_at(frame, 12, 2);
    const bool broadcast = destination == ethernet::kBroadcast;
    const bool multicast = has_bit(frame[0], 0);
    const bool hashed = (joined(hash_top_, hash_bot_) >> hash_index(destination) & 1) != 0;
    uint32_t status = bit_if(broadcast, 31) |
                      bit_if(hashed && multicast && has_bit(net_cfg_, 6), 30) |
                      bit_if(hashed && !multicast && has_bit(net_cfg_, 7), 29);
    for (unsigned n = 0; n < addresses_.size(); ++n) {
        const SpecificAddress& address = addresses_[n];
        const uint64_t ignored = n == 0 ? joined(mask_top_, mask_bot_) : 0;
        if (address.active &&
            ((joined(address.top, address.bottom) ^ destination) & ~ignored) == 0) {
            status = merge(status, bit(27) | n << 25, 7U << 25);
        }
        if (type_ids_[n] == (bit(31) | type)) {
            status = merge(status, bit(24) | n << 22, 7U << 22);
        }
    }
    const bool tagged = type == ethernet::Vlan;
    const bool wanted = has_bit(net_cfg_, 4) || (broadcast ? !has_bit(net_cfg_, 5) : status != 0);
    if (!wanted || (has_bit(net_cfg_, 2) && !tagged)) {
        return std::nullopt;
    }
    if (tagged) {
        const uint32_t tag = ethernet::number_at(frame, 14, 2);
        status |= bit(21) | bit_if(field(tag, 11, 0) == 0, 20) | field(tag, 15, 12) << 16;
    }
    return status;
}

// What was checked: 0 for nothing, 1 for the IP header, 2 for TCP too, 3 for UDP too.
std::optional<uint32_t> CadenceGem::verify_checksums(const Bytes& frame) {
    const auto packet = ethernet::Packet::in(frame);
    if (!packet) {
        return 0;
    }
    if (!packet->header_is_sound(frame)) {
        statistics_.count(GemError::IpChecksum);
        return std::nullopt;
    }
    const bool tcp = packet->protocol == ethernet::Tcp;
    if (!tcp && packet->protocol != ethernet::Udp) {
        return packet->version4 ? 1 : 0;
    }
    if (!packet->payload_is_sound(frame)) {
        statistics_.count(tcp ? GemError::TcpChecksum : GemError::UdpChecksum);
        return std::nullopt;
    }
    return tcp ? 2 : 3;
}

// It keeps its place in the ring.
void CadenceGem::stop_receiver() {
    storer_.cancel();
    incoming_.clear();
}

void CadenceGem::find_buffer() {
    if (incoming_.empty() || storer_.busy()) {
        return;
    }
    storer_.read_descriptor(rx_ring_.current, [this] {
        if ((storer_.word(0) & kGemRxUsed) != 0) {
            lack_buffer();
        } else {
            store(storer_.word(0));
        }
    });
}

void CadenceGem::store(uint32_t descriptor) {
    Incoming& frame = incoming_.front();
    const bool first = frame.stored == 0;
    const size_t offset = first ? field(net_cfg_, 15, 14) : 0;
    const size_t room = 64 * std::max(field(dma_cfg_, 23, 16), 1U) - offset;
    const auto begin = frame.bytes.begin() + frame.stored;
    frame.stored = std::min(frame.stored + room, frame.bytes.size());
    const bool last = frame.stored == frame.bytes.size();
    const uint32_t status =
        bit_if(first, 14) | (last ? frame.status | bit(15) | frame.bytes.size() : 0);
    const auto finish = [this, last] {
        if (last) {
            rx_status_.value |= bit(1);
            raise(Received);
            incoming_.pop_front();
        }
        find_buffer();
    };
    const Bytes piece(begin, frame.bytes.begin() + frame.stored);
    storer_.write((descriptor & ~3U) + offset, piece, burst(), [this, descriptor, status, finish] {
        storer_.write_words(rx_ring_.current, {descriptor | kGemRxUsed, status}, finish);
        rx_ring_.advance((descriptor & kGemRxWrap) != 0);
    });
}

// A frame that is kept is tried again when the next one arrives.
void CadenceGem::lack_buffer() {
    rx_status_.value |= bit(0);
    raise(NoReceiveBuffer);
    if (has_bit(dma_cfg_, 24) || incoming_.front().stored != 0) {
        statistics_.count(GemError::NoBuffer);
        drop_frame();
    }
}

void CadenceGem::fail_to_store() {
    rx_status_.value |= bit(3);
    raise(BusError);
    drop_frame();
}

void CadenceGem::drop_frame() {
    incoming_.pop_front();
    find_buffer();
}

} // namespace twoworlds
