#pragma once

#include <cstddef>

#include "cpu/m33/instruction.h"
#include "cpu/m33/timing.h"

struct cs_insn;

namespace twoworlds::m33 {

// Describes an instruction once, when it is translated. Encodings decide what affects behaviour,
// since Capstone does not know Armv8-M's own instructions; Capstone supplies the dependencies.
class Decoder {
  public:
    Decoder(const Timing& timing, bool dsp);
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    ~Decoder();

    Instruction decode(uint32_t pc, uint32_t encoding, unsigned size, unsigned it_state);

  private:
    void add_dependencies(Instruction& instruction);
    void add_costs(Instruction& instruction, uint64_t results) const;

    Timing timing_;
    bool dsp_;
    size_t capstone_ = 0;
    cs_insn* decoded_ = nullptr;
};

} // namespace twoworlds::m33
