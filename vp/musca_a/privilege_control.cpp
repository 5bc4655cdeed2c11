#include "musca_a/privilege_control.h"

namespace twoworlds::musca_a {

PrivilegeControl::Ppc::Ppc(PrivilegeControl& owner, const std::string& bus, const std::string& unit,
                           uint32_t offset, unsigned status_bit)
    : name(bus + unit + " PPC"), status_bit(status_bit),
      non_secure(&owner, bus + "NSPPC" + unit, offset, 0, 0xFFFF),
      secure_unprivileged(&owner, bus + "SPPPC" + unit, offset + 0x40, 0, 0xFFFF),
      non_secure_unprivileged(&owner.non_secure, bus + "NSPPPC" + unit, offset + 0x40, 0, 0xFFFF) {}

Filter::Verdict PrivilegeControl::Port::judge(uint64_t /*address*/,
                                              const Sideband& sideband) const {
    const Register& unprivileged =
        sideband.secure ? ppc.secure_unprivileged : ppc.non_secure_unprivileged;
    const char* unit = ppc.name.c_str();
    const bool open = has_bit(ppc.non_secure, number);
    Filter::Verdict verdict{{}, owner.secrespcfg_ != 0};
    if (open == sideband.secure || sideband.privileged) {
        const char* rule = open ? "bit {} is set, so the device takes Non-secure transfers only"
                                : "bit {} is clear, so the device takes Secure transfers only";
        verdict.decide(open != sideband.secure, ppc.non_secure.ruling(unit, rule, number));
    } else {
        const bool allowed = has_bit(unprivileged, number);
        const char* rule = allowed ? "bit {} is set, so unprivileged code may use the device"
                                   : "bit {} is clear, so only privileged code may use the device";
        verdict.decide(allowed, unprivileged.ruling(unit, rule, number));
    }
    return verdict;
}

void PrivilegeControl::Port::record_violation(uint64_t /*address*/, const Sideband& /*sideband*/) {
    owner.ppc_status_.value |= bit(ppc.status_bit);
    owner.request_update();
}

PrivilegeControl::PrivilegeControl(const sc_core::sc_module_name& name) : Peripheral(name) {
    identify(0x52, 0x0B);
    non_secure.identify(0x53, 0x0B);
    ppcs_.emplace_back(*this, "AHB", "0", 0x50, 16);
    ppcs_.emplace_back(*this, "APB", "0", 0x70, 0);
    ppcs_.emplace_back(*this, "APB", "1", 0x74, 1);
    for (unsigned n = 0; n < 4; ++n) {
        ppcs_.emplace_back(*this, "AHB", "EXP" + std::to_string(n), 0x60 + 4 * n, 20 + n);
        ppcs_.emplace_back(*this, "APB", "EXP" + std::to_string(n), 0x80 + 4 * n, 4 + n);
    }
    spcsecctrl_.write = [this](uint32_t lock) { spcsecctrl_.value |= lock; };
    const auto lockable = [this](Register& reg) {
        reg.write = [this, &reg](uint32_t value) {
            if (spcsecctrl_ != 0) {
                refuse(spcsecctrl_.ruling("privilege control",
                                          "bit 0 locks its settings until reset"));
                return;
            }
            reg.value = value;
            on_attribution_change();
        };
    };
    lockable(nsccfg_);
    for (Ppc& ppc : ppcs_) {
        lockable(ppc.non_secure);
        lockable(ppc.secure_unprivileged);
    }
    ppc_clear_.write = [this](uint32_t bits) { ppc_status_.value &= ~bits; };
    for (auto& input : mpc_status) {
        update_on(input);
    }
}

Filter::Policy& PrivilegeControl::port(const std::string& ppc, unsigned number) {
    for (const Ppc& candidate : ppcs_) {
        if (candidate.name == ppc + " PPC") {
            return ports_.emplace_back(*this, candidate, number);
        }
    }
    throw std::invalid_argument("no PPC is called " + ppc);
}

// Each 256 MB is a region; the odd ones are Secure.
m33::Idau::Region PrivilegeControl::lookup(uint32_t address) const {
    using m33::Security;
    const unsigned number = address >> 28;
    Region region{{number << 28, number << 28 | 0x0FFF'FFFF},
                  Security::NonSecure,
                  number,
                  false,
                  Ruling::fixed("IDAU", "address bit 28 is clear, so it may be Non-secure")};
    if (number >= 0xE) {
        region.exempt = region.range.split_at({number << 28, number << 28 | 0xF'FFFF}, address);
    }
    if (number % 2 == 1) {
        const bool callable = number <= 3 && has_bit(nsccfg_, number / 2);
        region.security = callable ? Security::Callable : Security::Secure;
        const char* rule =
            callable
                ? "address bit 28 is set, and bit {} lets this Secure region be Non-secure callable"
            : number <= 3 ? "address bit 28 is set, so it is Secure, and with bit {} clear it "
                            "holds no gateway"
                          : "address bit 28 is set, so it is Secure whatever any register says";
        region.refusal = nsccfg_.ruling("IDAU", rule, number / 2);
    }
    return region;
}

void PrivilegeControl::update() {
    mpc_status_.value = 0;
    for (unsigned n = 0; n < mpc_status.size(); ++n) {
        mpc_status_.value |= bit_if(mpc_status[n].read(), n);
    }
    mpc_irq.write(mpc_status_ != 0);
    ppc_irq.write((ppc_status_ & ppc_enable_) != 0);
}

void PrivilegeControl::on_reset() {
    non_secure.reset();
    on_attribution_change();
}

} // namespace twoworlds::musca_a
