#include "cpu/a53/pipeline/decoder.h"

namespace twoworlds::a53 {

namespace {

class Decoder {
  public:
    Decoder(Instruction& instruction, const Config::Pipeline& cycles)
        : instruction_(instruction), word_(instruction.word), cycles_(cycles) {}

    Demands decode() {
        const unsigned group = at(28, 25);
        if ((group & 0b1110) == 0b1000) {
            immediate();
        } else if ((group & 0b1110) == 0b1010) {
            control();
        } else if ((group & 0b0101) == 0b0100) {
            transfer();
        } else if ((group & 0b0111) == 0b0101) {
            arithmetic();
        } else if ((group & 0b0111) == 0b0111) {
            floating_point();
        }
        return it_;
    }

  private:
    static constexpr unsigned kD = 0, kN = 5, kA = 10, kM = 16; // where the registers' numbers are

    unsigned at(unsigned high, unsigned low) const { return field(word_, high, low); }
    bool on(unsigned n) const { return has_bit(word_, n); }
    RegisterSet x_or_sp(unsigned place) const { return 1ULL << at(place + 4, place); }
    RegisterSet x(unsigned place) const { return x_or_sp(place) & ones(31); }
    RegisterSet v(unsigned place, unsigned count = 1) const {
        const uint64_t run = ones(count) << at(place + 4, place);
        return (run | run >> 32) << 32;
    }

    void alone(Operation operation, unsigned cycles) {
        instruction_.operation = operation;
        it_.units = ALONE;
        it_.occupancy = it_.latency = std::max(cycles, 1U);
    }

    void immediate() {
        const unsigned kind = at(25, 23), opc = at(30, 29);
        it_.writes = x(kD);
        if (kind == 2 || kind == 4) { // add, subtract, or logical
            it_.reads = kind == 2 ? x_or_sp(kN) : x(kN);
            it_.writes_flags = kind == 2 ? on(29) : opc == 3;
            it_.writes = it_.writes_flags ? x(kD) : x_or_sp(kD);
            it_.keeps_stack_aligned = kind == 2 && at(9, 5) == 31 && at(13, 10) == 0;
        } else if (kind == 5 && opc == 3) { // MOVK
            it_.reads_late = x(kD);
        } else if (kind >= 6) { // bit fields
            const RegisterSet second = kind == 7 ? x(kM) : (opc == 1 ? x(kD) : 0);
            it_.reads = x(kN) | second;
            it_.latency = second != 0 ? cycles_.shifted : 1;
        }
    }

    void arithmetic() {
        it_.reads = x(kN) | x(kM);
        it_.writes = x(kD);
        if (!on(28)) {
            it_.writes_flags = on(24) ? on(29) : at(30, 29) == 3;
            const bool extended = on(24) && on(21);
            it_.latency = at(15, 10) != 0 || extended ? cycles_.shifted : 1;
            it_.reads |= extended ? x_or_sp(kN) : 0;
            it_.writes |= extended && !on(29) ? x_or_sp(kD) : 0;
        } else if (on(24)) {
            it_.reads_late = x(kA);
            it_.units = MULTIPLIER;
            it_.latency = cycles_.multiply - (on(31) || cycles_.multiply == 0 ? 0 : 1);
        } else if (at(23, 21) != 6) { // with carry, or conditional
            it_.reads_flags = true;
            it_.writes_flags = on(29);
            if (at(23, 21) == 2) {
                it_.reads = x(kN) | (on(11) ? 0 : x(kM));
                it_.writes = 0;
            }
        } else if (on(30)) { // one source
            it_.reads = x(kN);
        } else if (at(15, 11) == 1) {
            it_.units = MULTIPLIER;
            it_.occupancy = it_.latency = std::max(cycles_.divide, 1U);
        }
    }

    void control() {
        it_.units = BRANCH_UNIT;
        if (at(30, 26) == 0b00101) {
            it_.branch = on(31) ? Branch::Call : Branch::Direct;
        } else if (at(30, 26) == 0b01101) {
            it_.branch = Branch::Conditional;
            it_.reads_late = x(kD);
        } else if (at(31, 24) == 0x54) {
            it_.branch = Branch::Conditional;
        } else if (word_ == 0xD69F'03E0) {
            alone(Operation::ReturnFromException, 1);
        } else if (at(31, 23) == 0b1101'0110'0 && at(22, 21) != 3) {
            constexpr std::array kKinds{Branch::Indirect, Branch::IndirectCall, Branch::Return};
            it_.branch = kKinds[at(22, 21)];
            it_.reads_late = x(kN);
        } else if (at(31, 24) == 0xD4) {
            alone(Operation::RaiseException, 1);
        } else if (at(31, 22) == 0b1101'0101'00) {
            system();
        } else {
            alone(Operation::Undefined, 1);
        }
        it_.writes |=
            it_.branch == Branch::Call || it_.branch == Branch::IndirectCall ? bit(30) : 0;
    }

    void system() {
        const bool read = on(21), bare = !read && at(4, 0) == 31;
        const unsigned op0 = at(20, 19), op1 = at(18, 16), crn = at(15, 12), hint = at(11, 5);
        it_.units = 0;
        if (op0 >= 2) {
            (read ? it_.writes : it_.reads) = x(kD);
            alone(read ? Operation::ReadRegister : Operation::WriteRegister,
                  read ? cycles_.system_read : cycles_.system_write);
        } else if (op0 == 1 && !read) {
            it_.reads = x(kD);
            alone(Operation::Maintain, 1);
        } else if (op0 == 0 && bare && op1 == 3 && crn == 2) {
            if (hint >= 1 && hint <= 5) {
                alone(Operation::Hint, 1);
            }
        } else if (op0 == 0 && bare && op1 == 3 && crn == 3) {
            alone(Operation::Barrier, 1);
        } else if (op0 == 0 && bare && crn == 4) {
            alone(Operation::ChangeState, cycles_.system_write);
        } else {
            alone(Operation::Undefined, 1);
        }
    }

    // The data cache gives 8 bytes in a cycle, and takes 16.
    void move(bool load, RegisterSet data, unsigned bytes) {
        (load ? it_.writes : it_.reads_late) = data;
        it_.occupancy = std::max(bytes / (load ? 8 : 16), 1U);
        it_.latency = cycles_.load + it_.occupancy - 1;
    }

    void transfer() {
        const bool vector = instruction_.uses_float = on(26);
        const unsigned size = at(31, 30);
        const auto data = [&](unsigned place) { return vector ? v(place) : x(place); };
        bool writes_back = false;
        it_.units = LOAD_STORE;
        it_.reads = x_or_sp(kN);
        switch (at(29, 28)) {
        case 0:
            writes_back = vector && on(23);
            vector ? structures() : exclusive();
            break;
        case 1: // a literal
            it_.reads = 0;
            instruction_.element = vector && size == 2 ? 16 : 8;
            move(true, size == 3 ? 0 : data(kD), vector ? 4 << size : 8);
            break;
        case 2:
            writes_back = on(23);
            move(on(22), data(kD) | data(kA), 8 << (vector ? size : size / 2));
            it_.keeps_stack_aligned = size == 2 && !on(15);
            instruction_.element = vector && size == 2 ? 16 : 8;
            break;
        default: {
            const bool prefetch = !vector && size == 3 && at(23, 22) == 2;
            move(vector ? on(22) : at(23, 22) != 0, prefetch ? 0 : data(kD),
                 vector && on(23) ? 16 : 8);
            writes_back = !on(24) && !on(21) && on(10);
            it_.reads |= !on(24) && on(21) ? x(kM) : 0;
            instruction_.unprivileged = !on(24) && !on(21) && at(11, 10) == 2;
            instruction_.element = vector && on(23) ? 16 : 8;
            it_.keeps_stack_aligned = at(15, 12) == 0;
            it_.reads &= prefetch ? ones(31) : ~0ULL;
        }
        }
        instruction_.uses_stack = is_set(it_.reads, 31);
        it_.updates = writes_back ? x_or_sp(kN) : 0;
    }

    void structures() {
        constexpr std::array<uint8_t, 8> kRegisters{4, 4, 3, 3, 2, 2, 1, 1};
        const bool single = on(24);
        const unsigned count = single ? (at(13, 13) << 1 | at(21, 21)) + 1
                                      : (at(15, 12) == 7 ? 1 : kRegisters[at(15, 13)]);
        move(on(22), v(kD, count), count * (single || !on(30) ? 8 : 16));
        it_.reads |= on(23) ? x(kM) : 0;
        instruction_.element = single ? 8 : 1 << at(11, 10);
    }

    void exclusive() {
        const bool pair = on(21);
        move(on(22), x(kD) | (pair ? x(kA) : 0), 8);
        instruction_.ordered = true;
        if (on(24) || (pair && (on(23) || !on(31)))) {
            alone(Operation::Undefined, 1);
        } else if (!on(23)) {
            instruction_.operation = Operation::Exclusive;
            it_.writes |= on(22) ? 0 : x(kM);
            it_.latency = cycles_.load;
        }
    }

    void floating_point() {
        instruction_.uses_float = true;
        it_.reads = v(kN);
        it_.writes = v(kD);
        it_.latency = cycles_.float_add;
        if (!on(28) || on(30)) {
            vector();
        } else if (on(24)) { // fused
            it_.reads |= v(kM);
            it_.reads_late = v(kA);
            it_.latency = cycles_.float_multiply + cycles_.float_add;
        } else if (!on(21) || at(15, 10) == 0) { // to or from a general register
            const unsigned opcode = at(18, 16);
            const bool from_general = opcode == 2 || opcode == 3 || opcode == 7;
            (from_general ? it_.reads : it_.writes) = x(from_general ? kN : kD);
        } else {
            scalar();
        }
    }

    void scalar() {
        const bool compares = at(13, 10) == 8 || at(11, 10) == 1;
        const bool two_sources = at(11, 10) == 2;
        it_.reads |= compares || at(11, 10) != 0 ? v(kM) : 0;
        it_.reads = at(12, 10) == 4 ? 0 : it_.reads; // an immediate
        it_.reads_flags = on(10);
        it_.writes_flags = compares;
        it_.writes = compares ? 0 : it_.writes;
        if ((two_sources && at(15, 12) == 1) || at(20, 10) == 0b000011'10000) {
            it_.latency = on(22) ? cycles_.double_divide : cycles_.float_divide;
            it_.occupancy = std::max(it_.latency, cycles_.float_add + 1) - cycles_.float_add;
        } else if (two_sources && at(14, 12) == 0) {
            it_.latency = cycles_.float_multiply;
        }
    }

    void vector() {
        it_.units = on(30) && !on(28) ? WIDE_VECTOR : 0;
        it_.latency = cycles_.neon;
        if (!on(24) && at(23, 21) == 0 && !on(15) && on(10)) { // a copy
            const unsigned kind = on(29) ? 0 : at(14, 11);
            it_.reads = kind == 1 || kind == 3 ? x(kN) : it_.reads;
            it_.writes = kind == 5 || kind == 7 ? x(kD) : it_.writes;
        } else if (on(24) && on(10)) { // with an immediate
            it_.reads = at(22, 19) == 0 ? 0 : it_.reads;
        } else if (on(24) || !on(21) || at(11, 10) != 2) { // two sources
            it_.reads |= v(kM);
            if (!on(24) && at(15, 14) == 3 && on(10)) {
                const bool divides = at(13, 11) == 7 && on(29);
                it_.latency = !divides ? cycles_.float_multiply
                                       : (on(22) ? cycles_.double_divide : cycles_.float_divide);
            }
        }
    }

    Instruction& instruction_;
    const uint32_t word_;
    const Config::Pipeline& cycles_;
    Demands it_;
};

} // namespace

Demands decode(Instruction& instruction, const Config::Pipeline& cycles) {
    return Decoder(instruction, cycles).decode();
}

uint32_t access_syndrome(uint32_t word) {
    const unsigned opc = field(word, 23, 22);
    unsigned size = field(word, 31, 30);
    bool extends = false, wide = size == 3, ordered = false;
    if (field(word, 29, 23) == 0b0010001) {
        ordered = true;
    } else if (field(word, 29, 24) == 0b011000) { // a literal
        extends = size == 2;
        wide = size != 0;
        size = size == 1 ? 3 : 2;
    } else if (field(word, 29, 25) == 0b11100 &&
               (has_bit(word, 24) || has_bit(word, 21) || !has_bit(word, 10))) {
        extends = opc >= 2;
        wide = extends ? opc == 2 : wide;
    } else {
        return 0;
    }
    return bit(24) | size << 22 | bit_if(extends, 21) | field(word, 4, 0) << 16 | bit_if(wide, 15) |
           bit_if(ordered, 14);
}

} // namespace twoworlds::a53
