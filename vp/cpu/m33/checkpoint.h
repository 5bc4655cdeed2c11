#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "cpu/m33/state.h"
#include "cpu/unicorn/engine.h"
#include "memory/code_cache.h"

namespace twoworlds::m33 {

// What a sprint can change, as it was at one moment. All but the registers is saved only when it
// is about to change.
class Checkpoint {
  public:
    Checkpoint(State& state, CodeCache::Lines& lines) : state_(state), lines_(lines) {}

    void take(Engine* engine, bool with_fpu) {
        engine_ = engine;
        const EngineRegisters cpu = engine_registers(engine);
        std::copy_n(cpu.r, r_.size(), r_.begin());
        it_state_ = *cpu.it_state;
        apsr_ = engine_apsr(engine);
        fpscr_ = with_fpu ? engine_fpscr(engine) : 0;
        singles_.resize(with_fpu ? kSingles : 0);
        for (unsigned n = 0; n < singles_.size(); ++n) {
            singles_[n] = engine_single(engine, n);
        }
        state_.saved = lines_.saved = false;
        memory_.clear();
    }

    void drop() { engine_ = nullptr; }

    void save_state() {
        if (engine_ != nullptr) {
            state_.save();
        }
    }

    void save_cache() {
        if (engine_ != nullptr) {
            lines_.save();
        }
    }

    void save_memory(uint8_t* line) {
        if (engine_ != nullptr) {
            Line& saved = memory_.emplace_back();
            saved.home = line;
            std::memcpy(saved.bytes.data(), line, ENGINE_LINE);
        }
    }

    // Whether all is surely as it was, but for the PC and the IT state.
    bool unchanged() const {
        bool same = !state_.saved && !lines_.saved && apsr_ == engine_apsr(engine_) &&
                    std::equal(r_.begin(), r_.end() - 1, engine_registers(engine_).r) &&
                    (singles_.empty() || fpscr_ == engine_fpscr(engine_));
        for (unsigned n = 0; same && n < singles_.size(); ++n) {
            same = singles_[n] == engine_single(engine_, n);
        }
        return same && std::all_of(memory_.begin(), memory_.end(), [](const Line& line) {
                   return std::equal(line.bytes.begin(), line.bytes.end(), line.home);
               });
    }

    void restore() {
        const EngineRegisters cpu = engine_registers(engine_);
        std::copy(r_.begin(), r_.end(), cpu.r);
        *cpu.it_state = it_state_;
        *cpu.thumb = 1;
        engine_set_apsr(engine_, apsr_, ~0U);
        state_.restore();
        lines_.restore();
        for (unsigned n = 0; n < singles_.size(); ++n) {
            engine_set_single(engine_, n, singles_[n]);
        }
        if (!singles_.empty()) {
            engine_set_fpscr(engine_, fpscr_);
        }
        for (auto line = memory_.rbegin(); line != memory_.rend(); ++line) {
            std::memcpy(line->home, line->bytes.data(), ENGINE_LINE);
        }
    }

  private:
    static constexpr unsigned kSingles = 32;

    template <typename Value> struct Copy {
        explicit Copy(Value& original) : original(original), copy(original) {}

        void save() {
            if (!std::exchange(saved, true)) {
                copy = original;
            }
        }

        void restore() {
            if (saved) {
                original = copy;
            }
        }

        Value& original;
        Value copy;
        bool saved = false;
    };

    struct Line {
        uint8_t* home;
        std::array<uint8_t, ENGINE_LINE> bytes;
    };

    Engine* engine_ = nullptr;
    std::array<uint32_t, 16> r_{};
    uint32_t it_state_ = 0;
    uint32_t apsr_ = 0;
    uint32_t fpscr_ = 0;
    std::vector<uint32_t> singles_;
    Copy<State> state_;
    Copy<CodeCache::Lines> lines_;
    std::vector<Line> memory_;
};

} // namespace twoworlds::m33
