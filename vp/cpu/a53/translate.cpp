// From the system registers to a mapping, through the TLBs and the walker.
#include <cstring>

#include "cpu/a53/core.h"

namespace twoworlds::a53 {

Regime Core::regime_of(Regime::Name name) const {
    constexpr uint64_t kCachedWalks = 0x0F00'0F00; // which turning the data cache off overrides
    Regime regime;
    regime.name = name;
    const uint64_t control = system_[kOfLevel[std::max<unsigned>(name, 1)].sctlr];
    regime.stage1 = is_set(control, sctlr::M);
    regime.writable_never_executes = is_set(control, sctlr::WXN);
    const auto pick = [&](Register el1, Register el2, Register el3) {
        return system_[regime.has_el0() ? el1 : (name == Regime::El2 ? el2 : el3)];
    };
    regime.tcr = pick(TCR_EL1, TCR_EL2, TCR_EL3);
    regime.ttbr0 = pick(TTBR0_EL1, TTBR0_EL2, TTBR0_EL3);
    regime.mair = pick(MAIR_EL1, MAIR_EL2, MAIR_EL3);
    regime.ttbr1 = system_[TTBR1_EL1];
    bool cached = is_set(control, sctlr::C);
    if (name == Regime::NonSecureEl1) {
        const uint64_t hypervisor = system_[HCR_EL2];
        regime.default_cacheable = is_set(hypervisor, hcr::DC);
        regime.stage1 = regime.stage1 && !regime.default_cacheable && !is_set(hypervisor, hcr::TGE);
        regime.stage2 = is_set(hypervisor, hcr::VM) || regime.default_cacheable;
        regime.protects_walks = is_set(hypervisor, hcr::PTW);
        regime.vtcr = system_[VTCR_EL2];
        regime.vttbr = system_[VTTBR_EL2];
        cached = cached && !(regime.stage2 && is_set(hypervisor, hcr::CD));
        regime.vtcr &= is_set(system_[SCTLR_EL2], sctlr::C) ? ~0ULL : ~kCachedWalks;
    }
    regime.tcr &= cached ? ~0ULL : ~kCachedWalks;
    return regime;
}

const uint8_t* Core::peek_data(uint64_t address, const Mapping& mapping, bool cached) {
    if (address >> 32 != 0) {
        return nullptr;
    }
    const uint8_t* held = cached ? caches_.peek(address, mapping.secure) : nullptr;
    return held != nullptr ? held : caches_.bus().direct(address, mapping.secure);
}

std::optional<uint64_t> Core::peek_descriptor(uint64_t address, const Mapping& table) {
    const uint8_t* bytes = peek_data(address, table, table.cacheable());
    uint64_t descriptor = 0;
    if (bytes == nullptr) {
        return std::nullopt;
    }
    std::memcpy(&descriptor, bytes, sizeof descriptor);
    return descriptor;
}

std::optional<uint64_t> Core::read_descriptor(uint64_t address, const Mapping& table, Cause cause) {
    if (!on_the_bus(address, "table walk")) {
        return std::nullopt;
    }
    const Request asked = request(Purpose::TableWalk, address, table);
    Line bytes;
    uint8_t* place = &bytes[address % kLine];
    const Reply reply = table.cacheable()
                            ? caches_.read_through_l2(asked, bytes)
                            : caches_.bus().transfer(asked.after(config_.l2.miss), place, 8);
    pipeline_.wait_for(reply, cause);
    if (reply.failed()) {
        return std::nullopt;
    }
    uint64_t descriptor = 0;
    std::memcpy(&descriptor, place, sizeof descriptor);
    return descriptor;
}

// The caller has caught up, so no other core acts until the mapping is in the TLB.
Fault Core::walk(const Regime& regime, uint64_t address, Mapping& mapping, Cause cause,
                 bool both_stages) {
    pipeline_.stall(config_.tlb.walk, cause);
    const auto read = [this, cause](uint64_t place, const Mapping& table, bool timed) {
        const auto known = timed ? std::nullopt : peek_descriptor(place, table);
        return known ? known : read_descriptor(place, table, cause);
    };
    return Walker(regime, read, &walk_hints_).translate(address, mapping, both_stages);
}

Fault Core::look_up(uint64_t address, bool fetch, Mapping& mapping) {
    MicroTlb& micro = fetch ? code_tlb_ : data_tlb_;
    if (const unsigned entry = micro.find(address); entry != MicroTlb::kMiss) {
        mapping = micro[entry];
        return {};
    }
    const Cause cause = fetch ? Cause::InstructionTlb : Cause::DataTlb;
    if (!regime_.stage1 && !regime_.stage2) {
        if (const Fault fault = Walker(regime_, {}, nullptr).translate(address, mapping)) {
            return fault;
        }
    } else if (const Mapping* known = main_tlb_.find(address, regime_.context(), regime_.asid())) {
        mapping = *known;
        pipeline_.stall(config_.tlb.micro_miss, cause);
    } else {
        catch_up();
        pipeline_.stall(config_.tlb.micro_miss, cause);
        ++events_[fetch ? L1I_TLB_REFILL : L1D_TLB_REFILL];
        if (const Fault fault = walk(regime_, address, mapping, cause)) {
            return fault;
        }
        main_tlb_.add(mapping);
    }
    const unsigned entry = micro.add(mapping);
    if (fetch) {
        ++fetch_.view;
    } else {
        l1_.shortcuts.close_mapping(entry);
        lane_->wary |= pipeline_.end_of_block() >= attention_ ? 1 : 0;
    }
    return {};
}

std::optional<Mapping> Core::peek_mapping(uint64_t address) {
    address = regime_.untagged(address);
    if (const unsigned entry = code_tlb_.find(address); entry != MicroTlb::kMiss) {
        return code_tlb_[entry];
    }
    if (const Mapping* known = main_tlb_.find(address, regime_.context(), regime_.asid())) {
        return *known;
    }
    const auto read = [this](uint64_t place, const Mapping& table, bool /*timed*/) {
        return peek_descriptor(place, table);
    };
    Mapping mapping;
    if (Walker(regime_, read, nullptr).translate(address, mapping)) {
        return std::nullopt;
    }
    return mapping;
}

std::optional<uint32_t> Core::physical(uint64_t address) {
    const auto mapping = peek_mapping(address);
    const uint64_t found = mapping ? regime_.untagged(address) + mapping->offset : ~uint64_t{0};
    return found >> 32 == 0 ? std::optional<uint32_t>(found) : std::nullopt;
}

void Core::flush_micro_tlbs() {
    data_tlb_.flush();
    code_tlb_.flush();
    l1_.shortcuts.close_all();
    forget_fetch();
}

} // namespace twoworlds::a53
