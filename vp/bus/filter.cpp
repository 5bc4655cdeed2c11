#include "bus/filter.h"

#include <algorithm>

#include "bus/inquiry.h"

namespace twoworlds {

Filter::Filter(const sc_core::sc_module_name& name, Policy& policy)
    : sc_module(name), policy_(policy) {
    in.register_b_transport(this, &Filter::b_transport);
    in.register_transport_dbg(this, &Filter::transport_dbg);
    in.register_get_direct_mem_ptr(this, &Filter::get_direct_mem_ptr);
    out.register_invalidate_direct_mem_ptr(this, &Filter::invalidate_direct_mem_ptr);
}

Filter::Verdict Filter::judge(const tlm::tlm_generic_payload& payload) const {
    const Sideband sideband = sideband_of(payload);
    const bool write = sideband.inquiry != nullptr
                           ? sideband.inquiry->access == Inquiry::Access::Write
                           : payload.is_write();
    const auto ask = write ? &Policy::judge_write : &Policy::judge;
    Verdict verdict = (policy_.*ask)(payload.get_address(), sideband);
    // A burst is refused whole if any part of it is.
    const uint64_t last = payload.get_address() + std::max(payload.get_data_length(), 1U) - 1;
    while (!verdict.refusal && verdict.last < last) {
        verdict = (policy_.*ask)(verdict.last + 1, sideband);
    }
    return verdict;
}

void Filter::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const Verdict verdict = judge(payload);
    if (!verdict.refusal) {
        out->b_transport(payload, delay);
        return;
    }
    const auto record =
        payload.is_write() ? &Policy::record_write_violation : &Policy::record_violation;
    (policy_.*record)(payload.get_address(), sideband_of(payload));
    if (auto* sideband = payload.get_extension<Sideband>()) {
        sideband->refusal = verdict.refusal;
    }
    if (payload.is_read()) {
        std::memset(payload.get_data_ptr(), 0, payload.get_data_length());
    }
    payload.set_response_status(verdict.bus_error ? tlm::TLM_GENERIC_ERROR_RESPONSE
                                                  : tlm::TLM_OK_RESPONSE);
}

unsigned Filter::transport_dbg(tlm::tlm_generic_payload& payload) {
    const Sideband sideband = sideband_of(payload);
    if (Inquiry* inquiry = sideband.inquiry) {
        const Verdict verdict = judge(payload);
        inquiry->holds(payload.get_address(), verdict.last);
        if (verdict.refusal) {
            inquiry->steps.push_back({verdict.refusal, true, !verdict.bus_error});
        } else if (verdict.consent) {
            inquiry->steps.push_back({verdict.consent});
        }
    } else if (sideband.backdoor == Backdoor::None && judge(payload).refusal) {
        return 0;
    }
    return out->transport_dbg(payload);
}

bool Filter::get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
    const Verdict verdict = policy_.judge(payload.get_address(), sideband_of(payload));
    if (verdict.refusal || !out->get_direct_mem_ptr(payload, dmi)) {
        // The range of a denial says where it is useless to ask again.
        dmi.set_start_address(std::max<uint64_t>(dmi.get_start_address(), verdict.first));
        dmi.set_end_address(std::min<uint64_t>(dmi.get_end_address(), verdict.last));
        return false;
    }
    if (policy_.judge_write(payload.get_address(), sideband_of(payload)).refusal) {
        dmi.allow_read();
    }
    if (verdict.first > dmi.get_start_address()) {
        dmi.set_dmi_ptr(dmi.get_dmi_ptr() + (verdict.first - dmi.get_start_address()));
        dmi.set_start_address(verdict.first);
    }
    dmi.set_end_address(std::min<uint64_t>(dmi.get_end_address(), verdict.last));
    return true;
}

} // namespace twoworlds
