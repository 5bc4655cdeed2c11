// Events, and the answer to what would become of an access.
#include <cstring>

#include "bus/inquiry.h"
#include "cpu/a9/core.h"

namespace twoworlds::a9 {

Event Core::detailed_event() {
    static const std::map<unsigned, const char*> kModeNames{{USER, "user"},
                                                            {FIQ, "FIQ"},
                                                            {IRQ, "IRQ"},
                                                            {SUPERVISOR, "supervisor"},
                                                            {MONITOR, "monitor"},
                                                            {ABORT, "abort"},
                                                            {UNDEFINED, "undefined"},
                                                            {SYSTEM, "system"}};
    Event detailed = event();
    const auto mode = kModeNames.find(state_.mode());
    detailed.mode = mode != kModeNames.end() ? mode->second : "";
    detailed.physical_pc = physical(detailed.pc).value_or(detailed.pc);
    detailed.thumb = *cpu_.thumb != 0;
    std::array<uint16_t, 2> halves{};
    for (unsigned n = 0; n < halves.size(); ++n) {
        std::memcpy(&halves[n], peek_code((detailed.pc & ~1U) + 2 * n), 2);
    }
    detailed.code = halves[0] | uint32_t{halves[1]} << 16;
    return detailed;
}

void Core::report_use(const char* access, const std::string& subject, const Refusal& refusal) {
    Event denied = detailed_event();
    denied.kind = "denied";
    denied.access = access;
    denied.address = denied.pc;
    denied.subject = subject;
    denied.cite(refusal);
    host_.log.add(std::move(denied));
}

Ruling Core::nsacr_ruling(const char* rule, unsigned position) const {
    return {"CP15", "NSACR", state_.unbanked(NSACR), rule, position, &nsacr_writer_};
}

// What a world switches off for itself, to save registers lazily, is not reported.
void Core::report_forbidden_extensions(unsigned extensions) {
    if (secure_) {
        return;
    }
    const uint32_t allowed = state_.unbanked(NSACR);
    const char* withheld = "bit {} is set, so only Secure code may use it";
    if (!has_bit(allowed, nsacr::CP10)) {
        report_use("use", "the FPU",
                   nsacr_ruling("bit {} is clear, so only Secure code may use it", nsacr::CP10));
    } else if ((extensions & NEON) != 0 && has_bit(allowed, nsacr::ASEDIS)) {
        report_use("use", "NEON", nsacr_ruling(withheld, nsacr::ASEDIS));
    } else if ((extensions & HIGH_DOUBLES) != 0 && has_bit(allowed, nsacr::D32DIS)) {
        report_use("use", "the bank d16-d31", nsacr_ruling(withheld, nsacr::D32DIS));
    }
}

// Secure code loses its known blocks anyway, when it leaves its world.
void Core::recheck_hits() {
    l1_.forget_guesses();
    code_view_ += secure_ ? 0 : 2;
}

void Core::inquire(Inquiry& inquiry) {
    l2_.bus().inquire(id_, inquiry);
    const bool fetch = inquiry.access == Inquiry::Access::Fetch;
    const CacheTags& first = fetch ? static_cast<const CacheTags&>(l1_.instructions) : l1_.data;
    if (l2_.settings.enabled &&
        l2_.lines.find(inquiry.address, inquiry.secure) != CacheTags::kNoSlot) {
        inquiry.cache = "L2 cache";
    }
    for (unsigned slot = 0; slot < first.slots(); ++slot) { // code is indexed by virtual address
        if (first.tag(slot) == first.tag_of(inquiry.address, inquiry.secure)) {
            inquiry.cache = fetch ? "L1 instruction cache" : "L1 data cache";
        }
    }
}

} // namespace twoworlds::a9
