// The fast way through a Cortex-M33. It has no timing of its own, but repeats what the exact way
// (core.h, pipeline.h) has done before, so both give the same cycles.
//
// The engine keeps a second translation of the code, which calls once for each *segment*, usually
// a whole block. The pipeline's state is then just a pointer to a *posture*, and a segment lists
// its *passages*: from this posture it took so long, stalled so much and led to that posture. A
// *sprint* follows passages, and only counts them. It ends, and the pipeline is set up from the
// last posture, before anything that is not routine:
//
// - a segment with no passage that holds, which the exact way then runs and records;
// - a passage that would end after an interrupt can come, or after the other core's next move;
// - an instruction that changes worlds, sleeps or is exclusive;
// - a *surprise*: an access to a device, to code, or by another path than the passage's. The
//   pipeline is then taken through the instructions before it, and the exact way does the rest.
//
// Nothing else runs during a sprint. So a segment's bytes and a passage's ports are checked once in
// each, and its cache lines again only after the cache has changed. If the other core is close
// behind, the sprint is a *venture* (lockstep.h), and keeps a Checkpoint.
//
// Now and then a sprint *probes* for an idle loop: if it comes back to a passage with nothing
// changed, it will do so until its limit, and those rounds are only counted.
//
// Without timing there are no passages, and the engine's gates count the instructions.
#pragma once

#include <deque>
#include <unordered_set>

#include "cpu/m33/checkpoint.h"
#include "cpu/m33/recorder.h"
#include "cpu/m33/shortcuts.h"

namespace twoworlds::m33 {

class Core;

class Sprinter {
  public:
    Sprinter(Core& core, CodeCache& cache);

    // Runs the engine once, in either way.
    EngineExit run();
    bool sprinting() const { return sprinting_; }
    EngineStep describe(Instruction& instruction);
    void forget_segments();

    // The exact way reports these.
    void count_exact(const Instruction& next) {
        if (TW_UNLIKELY(--countdown_ == 0)) {
            reconsider(next);
        }
    }
    void note_transfer(const Window& window, uint32_t address, bool write) {
        if (TW_UNLIKELY(recorder_.active())) {
            record_transfer(window, address, write);
        }
    }
    void note_irregular_transfer() { recorder_.spoil(); }

  private:
    // Why a sprint ended.
    enum class Stop : uint8_t { Boundary, Limit, Refused, Unknown, Surprise, Outdated };

    struct Plan {
        Tick limit = 0;
        bool firm = true; // or else a new sprint may get further
        bool venture = false;
    };

    // sprinter.cpp: choosing the way, and changing from one to the other.
    EngineExit run_exactly();
    void reconsider(const Instruction& next);
    void start_recording();
    bool finish_recording(bool complete);
    void record_transfer(const Window& window, uint32_t address, bool write);
    unsigned lose_patience();
    bool make_plan();
    EngineExit sprint();
    void set_out();
    Segment& last_segment() const;
    void arrive_untimed();
    bool arrive();
    void tally(bool keep);
    void retrace(const Passage& passage, unsigned instructions);
    void choose_next_way(uint64_t instructions);

    // sprint_steps.cpp: what generated code calls for instructions.
    static Sprinter& of(void* core);
    void enter(Segment& segment, Variant variant);
    void take(Passage& passage);
    void admit(Segment& segment, Variant variant);
    void admit_untimed(Segment& segment);
    void check_code(Segment& segment);
    bool cache_agrees(const Passage& passage, bool& changes) const;
    bool ports_agree(const Passage& passage);
    void update_cache();
    Variant variant_of(const Instruction& instruction) const;
    void emulate(const Instruction& instruction);
    [[noreturn]] void stop(Stop why, const Instruction& at);
    [[noreturn]] void stop(Stop why, Segment& before);

    // sprint_transfers.cpp: and for loads and stores that find no shortcut.
    static const EngineTransfers* transfers_for(bool literal);
    template <unsigned Size, bool Literal>
    static uint32_t load(void* core, const void* instruction, uint32_t address);
    template <unsigned Size>
    static void store(void* core, const void* instruction, uint32_t address, uint32_t value);
    const Window& window_for(const Instruction& instruction, Access access, uint32_t address,
                             unsigned size);
    uint8_t* locate(const Instruction& instruction, Access access, uint32_t address, unsigned size);
    void look_up(const Instruction& instruction, Passage::Transfer& transfer, uint32_t address,
                 bool secure);
    void clear_for_writing(const Instruction& instruction, uint8_t* line);
    void protect_code(const Segment& segment);
    void close_writes();

    // sprint_idling.cpp
    int64_t left() const { return lane_->budget + reserve_; }
    void ration(int64_t left);
    bool probe(const void* place, int64_t cost);
    void skip_rounds();

    const Posture* posture_ = nullptr;
    Passage* passage_ = nullptr; // the last that was taken
    uint64_t stamp_ = 0;
    unsigned transfers_ = 0; // that the passage has made by calls
    EngineLane* lane_ = nullptr;
    unsigned countdown_ = 0; // of the exact way's instructions, to reconsider()

    Core& core_;
    CodeCache& cache_;
    Recorder recorder_;
    Checkpoint checkpoint_; // of a venture
    Shortcuts shortcuts_;
    uint64_t windows_generation_ = 0;
    std::deque<Segment> segments_;
    std::deque<Segment> forgotten_; // whose passages the sprint may still hold
    bool segment_ended_ = true;
    std::unordered_set<const uint8_t*> code_lines_;

    // A line that has been cleared for writing, and need not be again while the epoch lasts.
    struct Cleared {
        const uint8_t* line;
        uint64_t epoch;
    };
    std::array<Cleared, 256> cleared_{};
    uint64_t epoch_ = 1;

    bool sprinting_ = false;
    uint64_t sprint_ = 0;
    Plan plan_;
    const Posture* first_posture_ = nullptr;
    int64_t first_budget_ = 0;
    std::vector<Passage*> taken_;
    std::vector<const void*> ports_;
    const Passage* unapplied_ = nullptr; // whose lookups the cache has yet to see
    Stop stop_ = Stop::Boundary;
    const Instruction* stopped_at_ = nullptr;
    Segment* stopped_before_ = nullptr;
    Variant unknown_variant_ = 0;

    // The time before the limit, or without timing the instructions, is the lane's budget plus
    // this.
    int64_t reserve_ = 0;
    Checkpoint probe_;
    const void* probed_ = nullptr;
    int64_t left_at_probe_ = 0;
    unsigned fruitless_probes_ = 0;

    unsigned exact_ahead_ = 0;  // instructions, before the next sprint
    unsigned patience_ = 0;     // grows while sprints are too short to pay
    uint64_t kernel_turns_ = 0; // when the recording began
    unsigned venture_cycles_;
    Tick barrier_ = 0; // where a venture was surprised
};

} // namespace twoworlds::m33
