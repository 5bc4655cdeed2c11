#pragma once

#include <unordered_set>
#include <vector>

#include "base/clock.h"

namespace twoworlds::m33 {

// The pipeline's state between two instructions, as words, with each time counted from then.
using Posture = std::vector<uint64_t>;

class PostureWriter {
  public:
    PostureWriter(Posture& posture, Tick now) : posture_(posture), now_(now) { posture.clear(); }

    void word(uint64_t value) { posture_.push_back(value); }
    void time(Tick value) { word(value - now_); }
    void pointer(const void* value) { word(reinterpret_cast<uintptr_t>(value)); }

  private:
    Posture& posture_;
    Tick now_;
};

class PostureReader {
  public:
    PostureReader(const uint64_t* first, Tick now) : next_(first), now_(now) {}

    uint64_t word() { return *next_++; }
    Tick time() { return word() + now_; }
    template <typename Object> Object* pointer() {
        return reinterpret_cast<Object*>(word()); // NOLINT(performance-no-int-to-ptr)
    }

  private:
    const uint64_t* next_;
    Tick now_;
};

struct PostureHash {
    size_t operator()(const Posture& posture) const {
        uint64_t hash = 0;
        for (const uint64_t word : posture) {
            hash = (hash << 7 | hash >> 57) + word;
        }
        return hash;
    }
};

// Each is kept once, so its address identifies it.
using Postures = std::unordered_set<Posture, PostureHash>;

} // namespace twoworlds::m33
