#include "cpu/m33/recorder.h"

namespace twoworlds::m33 {

namespace {

constexpr unsigned kLongestWait = 10; // as a power of two

} // namespace

void Recorder::count(Path::Stalls& stalls) {
    for (unsigned master = 0; master < kMaxMasters; ++master) {
        count(stalls.contention[master]);
        count(stalls.broken_sequence[master]);
    }
    count(stalls.wait_states);
    count(stalls.bridge);
}

const Posture* Recorder::posture() {
    pipeline_.save(scratch_);
    return &*postures_.insert(scratch_).first;
}

void Recorder::clear() {
    postures_.clear();
    passages_ = 0;
}

void Recorder::start(Segment& segment, const Posture* from, Variant variant) {
    passage_ = {};
    passage_.segment = &segment;
    passage_.from = from;
    passage_.variant = variant;
    started_at_ = pipeline_.now();
    counted_.resize(counters_.size());
    std::transform(counters_.begin(), counters_.end(), counted_.begin(),
                   [](const uint64_t* counter) { return *counter; });
    pipeline_.log_to(&passage_);
}

void Recorder::note_transfer(unsigned position, const Window& window, uint32_t address,
                             bool write) {
    const Instruction& instruction = *passage_.segment->instructions[position];
    const bool looked_up = !write && !instruction.literal && on_code_bus(address) && cache_.enabled;
    if (looked_up) {
        passage_.lookups.back().foreseen = false;
    }
    passage_.writes_code_bus = passage_.writes_code_bus || (write && on_code_bus(address));
    passage_.transfers.push_back({window.path, address, position, window.secure, write,
                                  looked_up ? static_cast<int>(passage_.lookups.size()) - 1 : -1});
}

// Drops repeats. False if a fill could change the outcome of another lookup.
bool Recorder::simplify_lookups() {
    auto& lookups = passage_.lookups;
    std::vector<Passage::Lookup> kept;
    for (size_t n = 0; n < lookups.size(); ++n) {
        const Passage::Lookup& lookup = lookups[n];
        if (n > 0 && lookup.foreseen && lookups[n - 1].foreseen &&
            lookups[n - 1].tag == lookup.tag) {
            continue;
        }
        for (Passage::Transfer& transfer : passage_.transfers) {
            if (transfer.lookup == static_cast<int>(n)) {
                transfer.lookup = static_cast<int>(kept.size());
            }
        }
        kept.push_back(lookup);
    }
    lookups = kept;
    for (size_t n = 0; n < kept.size(); ++n) {
        for (size_t other = 0; kept[n].outcome == CodeCache::Outcome::Fill && other < kept.size();
             ++other) {
            if (kept[other].foreseen && kept[other].tag == kept[n].tag) {
                lookups[other].foreseen = other <= n;
            } else if (!kept[other].foreseen ||
                       cache_.tags().set_of(kept[other].tag) == cache_.tags().set_of(kept[n].tag)) {
                return false;
            }
        }
    }
    return true;
}

void Recorder::choose_model() {
    const auto& transfers = passage_.transfers;
    int model = -1;
    for (size_t n = 0; n < transfers.size(); ++n) {
        const Passage::Transfer& transfer = transfers[n];
        if (passage_.segment->instructions[transfer.position]->literal) {
            continue;
        }
        model = model < 0 ? static_cast<int>(n) : model;
        if (transfer.lookup >= 0 || transfer.path != transfers[model].path ||
            on_code_bus(transfer.address) != on_code_bus(transfers[model].address)) {
            return;
        }
    }
    passage_.model = model;
}

bool Recorder::finish() {
    Segment& segment = *passage_.segment;
    const bool repeatable = passage_.repeatable && simplify_lookups();
    if (repeatable) {
        choose_model();
        for (Passage::Use& use : passage_.uses) {
            use.free_at -= started_at_;
        }
        passage_.to = posture();
        passage_.duration = static_cast<int64_t>(pipeline_.now() - started_at_);
        for (size_t n = 0; n < counters_.size(); ++n) {
            if (*counters_[n] != counted_[n]) {
                passage_.tallies.push_back({counters_[n], *counters_[n] - counted_[n]});
            }
        }
        segment.passages.push_front(std::move(passage_));
        ++passages_;
    }
    segment.failures = repeatable ? 0 : std::min(segment.failures + 1, kLongestWait);
    segment.waits = (1U << segment.failures) / 2;
    abandon();
    return repeatable;
}

void Recorder::abandon() {
    pipeline_.log_to(nullptr);
    passage_.segment = nullptr;
}

} // namespace twoworlds::m33
