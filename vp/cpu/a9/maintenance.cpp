// The operations of CP15's c7 and c8.
#include "cpu/a9/core.h"

namespace twoworlds::a9 {

template <typename Action> void Core::on_cores(bool broadcast, const Action& action) {
    if (broadcast && l1_.broadcasts()) {
        catch_up();
        pipeline_.stall(config_.l1.snoop, Cause::Maintenance);
        action(*other_);
    }
    action(*this);
}

bool Core::maintain_cache(unsigned name, uint32_t value) {
    if (name == 0x7054 || name == 0x70A4 || name == 0x70A5) {
        barrier(name == 0x7054 ? ISB : name == 0x70A4 ? DSB : DMB);
        return true;
    }
    if (!state_.privileged()) {
        return false;
    }
    switch (name) {
    case 0x7004: // once WFI
    case 0x70D1: // once a prefetch
    case 0x7057: // BPIMVA: a wrong prediction only ever costs time
        return true;
    case 0x7010: // ICIALLUIS
    case 0x7050: // ICIALLU
        invalidate_instructions(name == 0x7010);
        return true;
    case 0x7051: // ICIMVAU
        invalidate_instruction_line(value);
        return true;
    case 0x7016: // BPIALLIS
    case 0x7056: // BPIALL
        on_cores(name == 0x7016, [](Core& core) { core.pipeline_.predictor.invalidate(); });
        return true;
    case 0x7061:
    case 0x7062:
        maintain_data(Maintenance::Invalidate, value, name == 0x7062);
        return true;
    case 0x70A1:
    case 0x70A2:
    case 0x70B1:
        maintain_data(Maintenance::Clean, value, name == 0x70A2);
        return true;
    case 0x70E1:
    case 0x70E2:
        maintain_data(Maintenance::CleanAndInvalidate, value, name == 0x70E2);
        return true;
    default:
        return name >> 4 == 0x708 && translate_address(name % 16, value);
    }
}

// Maintenance needs a mapping, but no permission.
Mapping Core::mapping_or_abort(uint32_t address) {
    const auto [mapping, status] = look_up(address, false);
    if (status != fault::NONE) {
        data_abort(status, address, true);
    }
    return *mapping;
}

void Core::maintain_data(Maintenance operation, uint32_t value, bool by_set_and_way) {
    pipeline_.stall(config_.l1.maintenance, Cause::Maintenance);
    if (!by_set_and_way) {
        const Mapping mapping = mapping_or_abort(value);
        pipeline_.make_room_for_write();
        pipeline_.posted(l1_.maintain_address(
            request(Purpose::WriteBack, value + mapping.offset, mapping.attributes), operation));
        return;
    }
    const unsigned ways = l1_.data.ways();
    const unsigned slot = l1_.data.set_of(value) * ways + (uint64_t{value} * ways >> 32);
    if (field(value, 3, 1) == 0 && l1_.data.valid(slot)) {
        Attributes world;
        world.secure = secure_;
        pipeline_.make_room_for_write();
        pipeline_.posted(l1_.maintain(request(Purpose::WriteBack, 0, world), slot, operation));
    }
}

void Core::invalidate_instructions(bool broadcast) {
    on_cores(broadcast, [this](Core& core) {
        auto& cache = core.l1_.instructions;
        for (unsigned slot = 0; slot < cache.slots(); ++slot) {
            if (secure_ || !cache.secure(slot)) {
                cache.invalidate(slot);
            }
        }
        core.pipeline_.predictor.invalidate();
        core.code_view_changed();
    });
    pipeline_.stall(l1_.instructions.sets(), Cause::Maintenance); // a set in each cycle
}

void Core::invalidate_instruction_line(uint32_t address) {
    const Mapping mapping = mapping_or_abort(address);
    pipeline_.stall(config_.l1.maintenance, Cause::Maintenance);
    on_cores(mapping.attributes.shared, [&](Core& core) {
        auto& cache = core.l1_.instructions;
        const unsigned slot =
            cache.find(cache.set_of(address),
                       cache.tag_of(address + mapping.offset, mapping.attributes.secure));
        if (slot != CacheTags::kNoSlot) {
            core.drop_code(slot);
        }
    });
}

bool Core::maintain_tlb(unsigned name, uint32_t value) {
    enum : uint8_t { ALL, BY_ADDRESS_AND_ASID, BY_ASID, BY_ADDRESS };
    constexpr unsigned kInnerShareable = 3;
    const unsigned scope = field(name, 7, 4);
    const unsigned kind = name % 16;
    if (!state_.privileged() || kind > BY_ADDRESS ||
        (scope != kInnerShareable && (scope < 5 || scope > 7))) {
        return false;
    }
    MainTlb::Selection selection{secure_, {}, {}};
    if (kind == BY_ADDRESS || kind == BY_ADDRESS_AND_ASID) {
        selection.address = value;
    }
    if (kind == BY_ASID || kind == BY_ADDRESS_AND_ASID) {
        selection.asid = field(value, 7, 0);
    }
    // A monitor that looks at the Non-secure registers reaches that world's entries too.
    const bool both_worlds = secure_ && state_.scr(scr::NS);
    on_cores(scope == kInnerShareable, [&](Core& core) {
        core.main_tlb_.invalidate(selection);
        if (both_worlds) {
            core.main_tlb_.invalidate({false, selection.address, selection.asid});
        }
        core.flush_micro_tlbs();
    });
    pipeline_.stall(selection.address ? config_.l1.maintenance
                                      : config_.tlb.main / config_.tlb.ways,
                    Cause::Maintenance);
    return true;
}

bool Core::translate_address(unsigned operation, uint32_t address) {
    // PAR's codes, in the order of Caching.
    static constexpr std::array<uint32_t, 4> kInner{0, 5, 6, 7};
    const bool other_world = has_bit(operation, 2);
    if (other_world && !secure_) {
        return false;
    }
    const bool secure = secure_ && !other_world;
    const Regime asked{state_.bank(secure), secure};
    Mapping mapping;
    FaultStatus status = find_mapping(asked, address, false, mapping);
    if (fault::external(status)) {
        data_abort(status, address, false);
    }
    if (status == fault::NONE) {
        status = asked.check(mapping, has_bit(operation, 0) ? Purpose::Write : Purpose::Read,
                             !has_bit(operation, 1));
    }
    uint32_t& par = state_.bank(!state_.scr(scr::NS))[PAR];
    if (status != fault::NONE) {
        par = 1 | field(status, 3, 0) << 1;
        return true;
    }
    const Attributes& attributes = mapping.attributes;
    const bool supersection = mapping.mask == 0xFF00'0000;
    const uint32_t inner = attributes.type == MemoryType::Normal
                               ? kInner[static_cast<size_t>(attributes.inner)]
                           : attributes.type == MemoryType::Device ? 3
                                                                   : 1;
    par = ((address + mapping.offset) & (supersection ? mapping.mask : ~0xFFFU)) |
          bit_if(!attributes.secure, 9) | bit_if(attributes.shared, 7) | inner << 4 |
          static_cast<uint32_t>(attributes.outer) << 2 | bit_if(supersection, 1);
    return true;
}

} // namespace twoworlds::a9
