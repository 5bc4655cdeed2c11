// DC, IC, TLBI and AT.
#include "cpu/a53/core.h"

namespace twoworlds::a53 {

void Core::maintain(uint32_t word) {
    const Key key(word);
    const uint64_t value = x(field(word, 4, 0));
    bool exists = level_ >= key.level();
    if (exists && key.crn == 8) {
        exists = maintain_tlb(key, value);
    } else if (exists && key.crn == 7) {
        exists = key.crm == 8 ? translate_address(key, value) : maintain_cache(key, value);
    } else {
        exists = false;
    }
    if (!exists) {
        undefined();
    }
}

bool Core::maintain_cache(const Key& key, uint64_t value) {
    const Maintenance operation =
        key.crm == 6 ? Maintenance::Invalidate
                     : (key.crm == 14 ? Maintenance::CleanAndInvalidate : Maintenance::Clean);
    switch (key.all) {
    case key_of(1, 0, 7, 1, 0): // IC IALLUIS
    case key_of(1, 0, 7, 5, 0): // IC IALLU
    case key_of(1, 3, 7, 5, 1): // IC IVAU
        trap_el0_unless(sctlr::UCI);
        trap_guest_if(hcr::TPU);
        invalidate_code(key.crm == 1 || key.op2 == 1 || hypervisor_says(hcr::FB),
                        key.op2 == 1 ? std::optional(value) : std::nullopt);
        return true;
    case key_of(1, 3, 7, 4, 1): // DC ZVA
        trap_el0_unless(sctlr::DZE);
        trap_guest_if(hcr::TDZ);
        zero_line(value);
        return true;
    case key_of(1, 0, 7, 6, 1):  // DC IVAC
    case key_of(1, 3, 7, 10, 1): // DC CVAC
    case key_of(1, 3, 7, 11, 1): // DC CVAU
    case key_of(1, 3, 7, 14, 1): // DC CIVAC
        trap_el0_unless(sctlr::UCI);
        trap_guest_if(key.crm == 11 ? hcr::TPU : hcr::TPC);
        maintain_line(operation, value, key.crm == 11);
        return true;
    case key_of(1, 0, 7, 6, 2):  // DC ISW
    case key_of(1, 0, 7, 10, 2): // DC CSW
    case key_of(1, 0, 7, 14, 2): // DC CISW
        trap_guest_if(hcr::TSW);
        pipeline_.await_room();
        catch_up();
        pipeline_.post(caches_.maintain_by_place(request(Purpose::WriteBack, 0, {}),
                                                 invalidates(operation), value));
        pipeline_.stall(bits_of(value, 3, 1) == 0 ? config_.l1.maintenance : config_.l2.maintenance,
                        Cause::Maintenance);
        send_event(caches_.take_disturbed());
        return true;
    default:
        return false;
    }
}

// Fetches look into the data caches, so nothing need move to reach the point of unification.
void Core::maintain_line(Maintenance operation, uint64_t address, bool to_unification) {
    const uint64_t plain = regime_.untagged(address);
    Mapping mapping;
    Fault fault = look_up(plain, false, mapping);
    if (level_ == 0 || operation == Maintenance::Invalidate) {
        fault =
            check(fault, mapping, plain, level_ == 0 ? Access::Read : Access::Write, level_ != 0);
    }
    if (fault) {
        abort(fault, address, Access::Read, true);
    }
    const uint64_t physical = plain + mapping.offset;
    if (!to_unification && physical >> 32 == 0) {
        pipeline_.await_room();
        catch_up();
        pipeline_.post(caches_.maintain(request(Purpose::WriteBack, physical, mapping),
                                        invalidates(operation)));
        send_event(caches_.take_disturbed());
    }
    pipeline_.stall(config_.l1.maintenance, Cause::Maintenance);
}

void Core::invalidate_code(bool broadcast, std::optional<uint64_t> address) {
    Mapping mapping;
    if (address) {
        maintain_line(Maintenance::Clean, *address, true); // for its checks
        mapping = peek_mapping(*address).value_or(mapping);
    }
    catch_up();
    for (unsigned n = 0; n < kCores; ++n) {
        auto& code = caches_.of(n).code;
        if (n != id_ && !broadcast) {
            continue;
        }
        family_[n]->forget_fetch();
        if (address) {
            const unsigned slot = code.find(*address + mapping.offset, mapping.secure);
            slot != CacheTags::kNoSlot ? code.invalidate(slot) : void();
            continue;
        }
        for (unsigned slot = 0; slot < code.slots(); ++slot) {
            if (secure_ || !code.secure(slot)) {
                code.invalidate(slot);
            }
        }
    }
    // One set in each cycle.
    pipeline_.stall(address || !config_.timed ? 0 : l1_.code.sets(), Cause::Maintenance);
}

void Core::zero_line(uint64_t address) {
    const uint64_t line = address & ~uint64_t{kLine - 1};
    if (observer_ != nullptr && observer_->access(line, kLine, true)) {
        halt();
    }
    Line zeros{};
    move(translate_data(address, Access::Write, false, level_ != 0), line, zeros.data(), kLine,
         true);
}

bool Core::maintain_tlb(const Key& key, uint64_t value) {
    const bool intermediate = key.op1 == 4 && (key.crm == 0 || key.crm == 4);
    const bool by_address = has_bit(key.op2, 0);
    constexpr std::array<uint8_t, 7> kKinds{0b1010'1111, 0, 0, 0, 0b0111'0011, 0, 0b0010'0011};
    if (key.op1 >= kKinds.size() ||
        !has_bit(intermediate ? 0b0010'0010 : kKinds[key.op1], key.op2) ||
        (!intermediate && key.crm != 3 && key.crm != 7)) {
        return false;
    }
    trap_guest_if(hcr::TTLB);

    const Regime::Name lower = monitor_says(scr::NS) ? Regime::NonSecureEl1 : Regime::SecureEl1;
    const bool every_guest = key.op1 == 4 && key.op2 == 4;
    MainTlb::Selection selection{lower};
    if (key.op1 == 0 && (key.op2 == 2 || key.op2 % 4 == 1)) {
        selection.asid = value >> 48 & ones(is_set(system_[TCR_EL1], 36) ? 16 : 8);
    } else if (key.op1 != 0 && key.op2 != 6 && !every_guest) {
        selection.regime = key.op1 == 4 ? Regime::El2 : Regime::El3;
    }
    if (!every_guest) {
        selection.vmid = regime_of(selection.regime).vmid();
    }
    if (by_address) {
        selection.address = value << 12;
    }
    const bool broadcast = key.crm < 4 || hypervisor_says(hcr::FB);
    catch_up();
    for (const auto& core : family_) {
        if (core.get() != this && (!broadcast || !core->powered_)) {
            continue;
        }
        if (!intermediate) { // the TLBs hold only the two stages together
            core->main_tlb_.invalidate(selection);
            core->flush_micro_tlbs();
        }
        if (intermediate || !by_address || key.op2 < 4) {
            core->walk_hints_.forget();
        }
    }
    const bool searches = !by_address && config_.timed; // through every set
    pipeline_.stall(config_.l1.maintenance + (searches ? config_.tlb.main / config_.tlb.ways : 0),
                    Cause::Maintenance);
    return true;
}

bool Core::translate_address(const Key& key, uint64_t address) {
    const bool of_lower = key.op1 == 0 || key.op2 >= 4;
    constexpr std::array<uint8_t, 7> kKinds{0x0F, 0, 0, 0, 0xF3, 0, 0x03};
    const bool normal = monitor_says(scr::NS);
    if (key.op1 >= kKinds.size() || !has_bit(kKinds[key.op1], key.op2) ||
        (key.op1 == 4 && !of_lower && !normal)) {
        return false;
    }
    const Regime regime = regime_of(of_lower ? (normal ? Regime::NonSecureEl1 : Regime::SecureEl1)
                                             : (key.op1 == 4 ? Regime::El2 : Regime::El3));
    const uint64_t plain = regime.untagged(address);
    Mapping mapping;
    catch_up();
    Fault fault = walk(regime, plain, mapping, Cause::DataTlb, key.op2 >= 4);
    fault = check(fault, mapping, plain, has_bit(key.op2, 0) ? Access::Write : Access::Read,
                  !has_bit(key.op2, 1));
    if (fault.external() || (fault.stage2 && level_ == 1)) {
        abort(fault, address, Access::Read, true);
    }
    const bool plainly_shared = mapping.device() || mapping.type == Mapping::kNonCacheable;
    system_[PAR_EL1] =
        bit(11) |
        (fault ? bit_if(fault.stage2, 9) | bit_if(fault.on_stage1_walk, 8) | fault.status << 1 | 1
               : uint64_t{mapping.type} << 56 | ((plain + mapping.offset) & ones(48) & ~ones(12)) |
                     bit_if(!mapping.secure, 9) | (plainly_shared ? 2 : mapping.shareability) << 7);
    return true;
}

} // namespace twoworlds::a53
