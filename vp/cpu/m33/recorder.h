#pragma once

#include "cpu/m33/pipeline.h"

namespace twoworlds::m33 {

// Watches the exact way run a segment, and makes a Passage of what it sees.
class Recorder {
  public:
    Recorder(Pipeline& pipeline, CodeCache& cache) : pipeline_(pipeline), cache_(cache) {}

    // What a passage may add to, besides the cache's counts.
    void count(uint64_t& counter) { counters_.push_back(&counter); }
    void count(Path::Stalls& stalls);
    bool counts() const { return !counters_.empty(); }

    // The pipeline as it is now.
    const Posture* posture();
    // How much has been kept.
    size_t size() const { return postures_.size() + passages_; }
    // Only when no passage will be used again.
    void clear();

    bool active() const { return passage_.segment != nullptr; }
    void start(Segment& segment, const Posture* from, Variant variant);
    void note_transfer(unsigned position, const Window& window, uint32_t address, bool write);
    void spoil() { passage_.repeatable = false; }
    // Gives the segment its new passage. False if there is none.
    bool finish();
    void abandon();

  private:
    bool simplify_lookups();
    void choose_model();

    Pipeline& pipeline_;
    CodeCache& cache_;
    Postures postures_;
    Posture scratch_;
    size_t passages_ = 0;
    std::vector<uint64_t*> counters_;

    Passage passage_;
    Tick started_at_ = 0;
    std::vector<uint64_t> counted_;
};

} // namespace twoworlds::m33
