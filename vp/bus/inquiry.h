#pragma once

#include <algorithm>
#include <vector>

#include "bus/sideband.h"

namespace twoworlds {

// What would become of an access. It takes the way that the access would, and each unit adds its
// answer, even after another has refused.
struct Inquiry {
    enum class Access : uint8_t { Read, Write, Fetch };

    struct Step {
        Ruling ruling;
        bool refuses = false;
        bool silently = false;
    };

    uint32_t address = 0;
    Access access = Access::Read;
    bool secure = true;
    bool privileged = true;

    std::vector<Step> steps;
    const char* attribution = ""; // if the core has one
    const char* target = nullptr; // the memory or the bus that answers, if any
    uint32_t base = 0;            // of what answers, on the matrix
    const char* cache = "";       // that would answer first
    uint64_t further = ~0ULL;     // bytes after the address that fare alike, single registers apart

    // Both count from any one origin.
    void holds(uint64_t from, uint64_t last) { further = std::min(further, last - from); }

    const Step* first_refusal() const {
        const auto found =
            std::find_if(steps.begin(), steps.end(), [](const Step& step) { return step.refuses; });
        return found != steps.end() ? &*found : nullptr;
    }
};

} // namespace twoworlds
