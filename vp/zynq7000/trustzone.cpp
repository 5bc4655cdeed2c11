#include "zynq7000/trustzone.h"

#include <algorithm>
#include <utility>

namespace twoworlds::zynq7000 {

namespace {

constexpr uint64_t kDdrSegment = 64 << 20;

} // namespace

const char* TrustZone::Rule::in_words(bool open) const {
    if (page_size == kDdrSegment) {
        return open ? "bit {} is set, so this 64 MiB segment is open to the Non-secure world"
                    : "bit {} is clear, so this 64 MiB segment is Secure";
    }
    if (page_size != 0) {
        return open ? "bit {} is set, so this 4 KiB page is open to the Non-secure world"
                    : "bit {} is clear, so this 4 KiB page is Secure";
    }
    return open ? "bit {} is set, so the device is open to the Non-secure world"
                : "bit {} is clear, so the device is Secure";
}

Filter::Verdict TrustZone::Rule::verdict(bool open, const Register& reg, unsigned index) const {
    Filter::Verdict verdict{{}, !open};
    verdict.decide(open, reg.ruling(unit, in_words(open), index));
    return verdict;
}

Filter::Verdict TrustZone::Rule::judge(uint64_t address, const Sideband& sideband) const {
    if (sideband.secure) {
        Filter::Verdict verdict;
        verdict.consent = Ruling::fixed(unit, "it lets every Secure access pass");
        return verdict;
    }
    if (registers.empty()) {
        return {Ruling::fixed(unit, kOnlySecure), true};
    }
    if (page_size != 0) {
        return judge_page(address);
    }
    const uint32_t missing = mask & ~*registers[0];
    return verdict(missing == 0, *registers[0], __builtin_ctz(missing != 0 ? missing : mask));
}

// The last page takes in whatever lies beyond it.
Filter::Verdict TrustZone::Rule::judge_page(uint64_t address) const {
    const auto open = [this](uint64_t page) { return has_bit(*registers[page / 32], page % 32); };
    const uint64_t top = 32 * registers.size() - 1;
    const uint64_t page = std::min(address / page_size, top);
    uint64_t first = page;
    uint64_t last = page;
    while (first > 0 && open(first - 1) == open(page)) {
        --first;
    }
    while (last < top && open(last + 1) == open(page)) {
        ++last;
    }
    Filter::Verdict result = verdict(open(page), *registers[page / 32], page % 32);
    result.first = first * page_size;
    result.last = last < top ? (last + 1) * page_size - 1 : ~0ULL;
    return result;
}

TrustZone::TrustZone(Slcr& slcr) : slcr_(slcr) {
    slcr.on_security_change = [this](const Register& reg) { changed(reg); };
    for (Register* reg : {&sdio0_, &sdio1_, &qspi_, &apb_slaves_, &smc_, &gp0_, &gp1_, &apb_}) {
        reg->write = [this, reg](uint32_t value) {
            if (std::exchange(reg->value, value) != value) {
                changed(*reg);
            }
        };
    }
    for (Register* write_only : {&gp0_, &gp1_, &apb_}) {
        write_only->read = [] { return 0U; };
    }
}

Filter& TrustZone::guard(const std::string& name, Target target) {
    return guards_.emplace_back(name, rule_for(target)).filter;
}

TrustZone::Rule TrustZone::rule_for(Target target) const {
    switch (target) {
    case Target::Sdio0:
        return {sdio0_, 1};
    case Target::Sdio1:
        return {sdio1_, 1};
    case Target::QspiMemory:
        return {qspi_, 1};
    case Target::SmcMemory:
        return {smc_, 1};
    case Target::FpgaGp0:
        return {gp0_, 1};
    case Target::FpgaGp1:
        return {gp1_, 1};
    case Target::Ttc1: // no public source says which bit is its own, so it needs them all
        return {apb_, apb_.writable};
    case Target::Ddr:
        return {"TZASC", {&slcr_.at(Slcr::TZ_DDR_RAM)}, kDdrSegment};
    case Target::Ocm:
        return {"TZMA", {&slcr_.at(Slcr::TZ_OCM_RAM0), &slcr_.at(Slcr::TZ_OCM_RAM1)}, 4 << 10};
    case Target::AlwaysSecure:
        return {};
    default:
        return {apb_slaves_, bit(static_cast<unsigned>(target))};
    }
}

TrustZone::DmaSecurity TrustZone::dma_security() const {
    return {slcr_.at(Slcr::TZ_DMA_NS) != 0, slcr_.at(Slcr::TZ_DMA_IRQ_NS),
            slcr_.at(Slcr::TZ_DMA_PERIPH_NS)};
}

void TrustZone::reset() {
    io_security.reset();
    main_security.reset();
    for (Guard& guard : guards_) {
        invalidate(guard.filter);
    }
}

void TrustZone::changed(const Register& reg) {
    for (Guard& guard : guards_) {
        const auto& deciding = guard.rule.registers;
        if (std::find(deciding.begin(), deciding.end(), &reg) != deciding.end()) {
            invalidate(guard.filter);
        }
    }
}

// Until elaboration has bound the filter, there is nobody to tell.
void TrustZone::invalidate(Filter& filter) {
    if (filter.in.size() != 0) {
        filter.invalidate();
    }
}

} // namespace twoworlds::zynq7000
