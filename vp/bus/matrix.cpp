#include "bus/matrix.h"

#include <algorithm>
#include <stdexcept>

#include "bus/inquiry.h"

namespace twoworlds {

namespace {

// Shows a target its own offset, and gives the initiator its address back.
class Rebased {
  public:
    Rebased(tlm::tlm_generic_payload& payload, uint32_t base)
        : payload_(payload), address_(payload.get_address()) {
        payload.set_address(address_ - base);
    }
    Rebased(const Rebased&) = delete;
    Rebased& operator=(const Rebased&) = delete;
    ~Rebased() { payload_.set_address(address_); }

  private:
    tlm::tlm_generic_payload& payload_;
    uint64_t address_;
};

} // namespace

Matrix::Matrix(const sc_core::sc_module_name& name, unsigned bridge_cycles)
    : sc_module(name), bridge_cycles_(bridge_cycles) {
    from_masters_.register_b_transport(this, &Matrix::b_transport);
    from_masters_.register_transport_dbg(this, &Matrix::transport_dbg);
    from_masters_.register_get_direct_mem_ptr(this, &Matrix::get_direct_mem_ptr);
    to_targets_.register_invalidate_direct_mem_ptr(this, &Matrix::invalidate_direct_mem_ptr);
}

Slave& Matrix::add_slave(Slave slave) {
    Slave& added = slaves_.emplace_back(std::move(slave));
    for (unsigned id = 0; id < masters_.size(); ++id) {
        masters_[id].paths.emplace_back(id, *masters_[id].clock, added, bridge_cycles_);
    }
    return added;
}

unsigned Matrix::add_master(Initiator& initiator, const Clock& clock) {
    const auto id = static_cast<unsigned>(masters_.size());
    if (id == kMaxMasters) {
        throw std::length_error("too many bus masters");
    }
    initiator.get_base_port().bind(from_masters_.get_base_interface());
    from_masters_.get_base_port().bind(initiator.get_base_interface());
    Master& master = masters_.emplace_back(Master{&clock, {}});
    for (Slave& slave : slaves_) {
        master.paths.emplace_back(id, clock, slave, bridge_cycles_);
    }
    return id;
}

void Matrix::map(Target& target, const std::vector<uint32_t>& bases, uint32_t size,
                 const Slave& slave) {
    const auto position = std::find_if(slaves_.begin(), slaves_.end(),
                                       [&](const Slave& other) { return &other == &slave; });
    for (const uint32_t base : bases) {
        for (const Mapping& other : mappings_) {
            if (base - other.base < other.size || other.base - base < size) {
                throw std::invalid_argument(slave.name + " overlaps " + slaves_[other.slave].name);
            }
        }
        mappings_.push_back(
            {base, size, targets_, static_cast<size_t>(position - slaves_.begin())});
    }
    std::sort(mappings_.begin(), mappings_.end(),
              [](const Mapping& a, const Mapping& b) { return a.base < b.base; });
    to_targets_.bind(target);
    ++targets_;
}

void Matrix::unmap(uint32_t base, uint32_t size) {
    std::vector<Mapping> left;
    for (const Mapping& whole : mappings_) {
        const auto keep = [&](uint64_t from, uint64_t to) {
            if (from < to) {
                left.push_back({static_cast<uint32_t>(from), static_cast<uint32_t>(to - from),
                                whole.target, whole.slave,
                                static_cast<uint32_t>(from - whole.origin())});
            }
        };
        const uint64_t end = uint64_t{whole.base} + whole.size;
        keep(whole.base, std::min<uint64_t>(end, base));
        keep(std::max<uint64_t>(whole.base, uint64_t{base} + size), end);
    }
    mappings_ = std::move(left);
}

const Matrix::Mapping* Matrix::decode(uint64_t address) const {
    auto after = std::upper_bound(mappings_.begin(), mappings_.end(), address,
                                  [](uint64_t a, const Mapping& m) { return a < m.base; });
    if (after == mappings_.begin()) {
        return nullptr;
    }
    const Mapping& mapping = *--after;
    return address - mapping.base < mapping.size ? &mapping : nullptr;
}

Matrix::Route Matrix::route(unsigned master, uint32_t address) {
    const Mapping* mapping = decode(address);
    if (mapping == nullptr) {
        return {};
    }
    return {mapping->base, mapping->size, &masters_[master].paths[mapping->slave]};
}

void Matrix::b_transport(int master, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const uint64_t address = payload.get_address();
    const uint64_t length = payload.get_data_length();
    const Mapping* mapping = decode(address);
    if (mapping == nullptr || address - mapping->base + length > mapping->size) {
        payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        return;
    }
    if (!sideband_of(payload).timed) {
        Path& path = masters_[master].paths[mapping->slave];
        const auto transfer =
            path.post(kernel_time() + delay.value(), address, (address % 4 + length + 3) / 4);
        delay = to_sc_time(transfer.done - kernel_time());
    }
    const Rebased rebased(payload, mapping->origin());
    to_targets_[mapping->target]->b_transport(payload, delay);
}

unsigned Matrix::transport_dbg(int /*master*/, tlm::tlm_generic_payload& payload) {
    const Mapping* mapping = decode(payload.get_address());
    if (mapping == nullptr) {
        return 0;
    }
    const Rebased rebased(payload, mapping->origin());
    const unsigned length = payload.get_data_length();
    payload.set_data_length(
        std::min<uint64_t>(length, mapping->last_offset() + 1 - payload.get_address()));
    const unsigned moved = to_targets_[mapping->target]->transport_dbg(payload);
    payload.set_data_length(length);
    return moved;
}

bool Matrix::backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data, size_t length,
                      Backdoor kind) {
    Sideband sideband;
    sideband.backdoor = kind;
    for (size_t done = 0; done < length;) {
        Transaction transaction(command, address + done, data + done, length - done, sideband);
        const unsigned moved = transport_dbg(0, transaction.payload);
        if (moved == 0) {
            return false;
        }
        done += moved;
    }
    return true;
}

void Matrix::inquire(Inquiry& inquiry, uint32_t address, unsigned master, bool secure) {
    const Mapping* mapping = decode(address);
    if (mapping == nullptr) {
        const auto next = std::find_if(mappings_.begin(), mappings_.end(),
                                       [&](const Mapping& m) { return m.base > address; });
        inquiry.holds(address, next != mappings_.end() ? next->base - 1 : ~0U);
        return;
    }
    inquiry.target = slaves_[mapping->slave].name.c_str();
    inquiry.base = mapping->origin();
    inquiry.holds(address - mapping->base, mapping->size - 1);
    Sideband sideband;
    sideband.secure = secure;
    sideband.privileged = inquiry.privileged;
    sideband.master = master;
    sideband.inquiry = &inquiry;
    uint32_t unused = 0;
    Transaction question(tlm::TLM_READ_COMMAND, address, &unused, 0, sideband);
    transport_dbg(0, question.payload);
}

bool Matrix::get_direct_mem_ptr(int /*master*/, tlm::tlm_generic_payload& payload,
                                tlm::tlm_dmi& dmi) {
    const Mapping* mapping = decode(payload.get_address());
    if (mapping == nullptr) {
        dmi.set_start_address(payload.get_address());
        dmi.set_end_address(payload.get_address());
        return false;
    }
    const Rebased rebased(payload, mapping->origin());
    const bool granted = to_targets_[mapping->target]->get_direct_mem_ptr(payload, dmi);
    const uint64_t first = std::max<uint64_t>(dmi.get_start_address(), mapping->offset);
    if (granted) {
        dmi.set_dmi_ptr(dmi.get_dmi_ptr() + (first - dmi.get_start_address()));
    }
    dmi.set_start_address(mapping->origin() + first);
    dmi.set_end_address(mapping->origin() +
                        std::min<uint64_t>(dmi.get_end_address(), mapping->last_offset()));
    return granted;
}

void Matrix::invalidate_direct_mem_ptr(int target, sc_dt::uint64 start, sc_dt::uint64 end) {
    for (const Mapping& mapping : mappings_) {
        const uint64_t first = std::max<uint64_t>(start, mapping.offset);
        const uint64_t last = std::min<uint64_t>(end, mapping.last_offset());
        if (mapping.target != target || first > last) {
            continue;
        }
        for (unsigned master = 0; master < from_masters_.size(); ++master) {
            from_masters_[static_cast<int>(master)]->invalidate_direct_mem_ptr(
                mapping.origin() + first, mapping.origin() + last);
        }
    }
}

} // namespace twoworlds
