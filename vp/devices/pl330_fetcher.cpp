#include "devices/pl330_fetcher.h"

namespace twoworlds::pl330 {

namespace {

// The top bits of an opcode give the length. Undefined ones fault before it matters.
unsigned length_of(uint8_t opcode) {
    constexpr std::array<unsigned, 8> kLengths{1, 2, 3, 1, 1, 6, 1, 1};
    return kLengths[opcode >> 5];
}

} // namespace

Fetcher::Result Fetcher::fetch(const Thread& channel) {
    Bus::Answer answer;
    Instruction instruction{byte_at(channel, channel.pc, answer)};
    const unsigned length = length_of(instruction.opcode);
    for (unsigned n = 1; n < length && !answer.failed; ++n) {
        const uint8_t byte = byte_at(channel, channel.pc + n, answer);
        if (n == 1) {
            instruction.operand = byte;
        } else {
            instruction.word |= uint32_t{byte} << 8 * (n - 2);
        }
    }
    return {answer.done, answer.failed, instruction, length};
}

void Fetcher::invalidate(unsigned channel) {
    for (Line& line : lines_) {
        if (line.channel == channel) {
            line = {};
        }
    }
}

uint8_t Fetcher::byte_at(const Thread& channel, uint32_t address, Bus::Answer& answer) {
    const uint32_t base = address - address % kLineBytes;
    const auto holds = [&](const Line& line) {
        return line.channel == channel.id && line.address == base;
    };
    // The search stops at the last line, which is the one to replace.
    auto* const found = std::find_if(lines_.begin(), lines_.end() - 1, holds);
    std::rotate(lines_.begin(), found, found + 1);
    Line& line = lines_.front();
    if (!holds(line)) {
        line = {channel.id, base};
        bus_.move({Bus::Kind::Fetch, channel.id, channel.pc, channel.secure, false}, base,
                  line.bytes.data(), kLineBytes, answer);
    }
    return line.bytes[address % kLineBytes];
}

} // namespace twoworlds::pl330
