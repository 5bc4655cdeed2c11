#pragma once

#include "cpu/a9/config.h"
#include "cpu/a9/pipeline/block.h"
#include "cpu/unicorn/engine.h"

struct cs_insn;

namespace twoworlds::a9 {

// Describes an instruction once, when it is translated. Encodings decide what affects behaviour;
// Capstone supplies what affects only time.
class Decoder {
  public:
    explicit Decoder(const Config::Pipeline& timing);
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    ~Decoder();

    Instruction decode(const EngineInstruction& found);

  private:
    void add_costs(Instruction& instruction, const EngineInstruction& found) const;
    void add_float_costs(Instruction& instruction) const;

    Config::Pipeline timing_;
    std::array<size_t, 2> capstones_{}; // Arm, Thumb
    cs_insn* decoded_ = nullptr;
};

// As they lie in memory.
inline uint32_t bytes_of(const EngineInstruction& found) {
    return found.thumb && found.size == 4 ? found.encoding << 16 | found.encoding >> 16
                                          : found.encoding;
}

} // namespace twoworlds::a9
