#include "cpu/a9/pipeline/pipeline.h"

namespace twoworlds::a9 {

Pipeline::Pipeline(const Config& config)
    : predictor(config.predictor), timing_(config.pipeline), timed_(config.timed),
      waiting_(timing_.issue_queue),
      misses_{std::vector<Miss>(config.l1.misses), std::vector<Miss>(config.l1.misses)},
      writes_(config.l1.store_buffer) {}

void Pipeline::begin(const Block& block) {
    const Block& before = *std::exchange(block_, &block);
    if (timed_ && !predictor.foresaw(before, block.pc)) {
        mispredict(before);
    } else {
        start_ += before.cycles + before.delay_of(block);
    }
}

Pipeline::Totals Pipeline::replay(const EngineGate* const* first, const EngineGate* const* last) {
    Totals totals;
    uint64_t cycles = 0;
    const Block* before = block_;
    for (; first != last; ++first) {
        const auto& block = *static_cast<const Block*>(*first);
        totals.instructions += block.count;
        totals.lines += block.lines;
        if (TW_UNLIKELY(!predictor.foresaw(*before, block.pc))) {
            start_ += std::exchange(cycles, 0);
            mispredict(*before);
        } else {
            cycles += before->cycles + before->delay_of(block);
        }
        before = &block;
    }
    start_ += cycles;
    block_ = before;
    return totals;
}

void Pipeline::mispredict(const Block& before) {
    ++mispredicts;
    offset_ = 0;
    start_ += before.cycles + before.branch_lag;
    Reply condition = latest_;
    condition.done = branch_ready_;
    await(condition, Cause::Load);
    stall(timing_.mispredict, Cause::Mispredict);
}

void Pipeline::restart(uint64_t cycle, uint32_t pc) {
    none_.end = pc;
    start_ = cycle;
    offset_ = 0;
    block_ = &none_;
}

void Pipeline::keep_block() {
    kept_ = *block_;
    kept_.first = nullptr;
    block_ = &kept_;
}

void Pipeline::follow(const Instruction& instruction) {
    if (settles_at_ <= now()) {
        late_ = 0;
        return;
    }
    if (++followed_ >= next_deadline_) {
        next_deadline_ = ~uint64_t{0};
        for (const Miss& miss : misses_[0]) {
            if (miss.deadline <= followed_) {
                await(miss.reply, Cause::Load);
            } else {
                next_deadline_ = std::min(next_deadline_, miss.deadline);
            }
        }
    }
    const auto when = [this](Resources operands) {
        Reply reply = latest_;
        reply.done = 0;
        for_each_bit(operands & late_,
                     [&](unsigned n) { reply.done = std::max(reply.done, ready_[n]); });
        return reply;
    };
    if (instruction.serialises()) {
        await_loads();
    } else if ((instruction.reads & late_) != 0) {
        await(when(instruction.op == Op::Plain ? instruction.address : instruction.reads),
              Cause::Load);
        if (Reply operands = when(instruction.reads); operands.done > now()) {
            const uint64_t ready = operands.done;
            operands.done =
                std::exchange(*std::min_element(waiting_.begin(), waiting_.end()), ready);
            await(operands, Cause::Load);
            make_late(instruction, ready);
            return;
        }
    }
    late_ &= ~(instruction.results | instruction.written_back);
}

void Pipeline::make_late(const Instruction& instruction, uint64_t operands) {
    const uint64_t ready = operands + instruction.latency;
    for_each_bit(instruction.results,
                 [&](unsigned n) { ready_[n] = std::max((late_ >> n & 1) * ready_[n], ready); });
    late_ |= instruction.results;
    settles_at_ = std::max(settles_at_, ready);
    if (instruction.branch != Branch::None) {
        branch_ready_ = std::max(branch_ready_, operands);
    }
}

// A line is in the cache from the moment that it is asked for, but its bytes may not have come.
void Pipeline::found(const Instruction& instruction, uint32_t line) {
    for (const auto& buffers : misses_) {
        for (const Miss& miss : buffers) {
            if (miss.line == line && miss.reply.done > now()) {
                make_late(instruction, miss.reply.done);
                latest_ = miss.reply;
            }
        }
    }
}

bool Pipeline::awaits(uint32_t line) const {
    for (const auto& buffers : misses_) {
        for (const Miss& miss : buffers) {
            if (miss.line == line && miss.reply.done > start_) {
                return true;
            }
        }
    }
    return false;
}

Pipeline::Miss& Pipeline::earliest(std::vector<Miss>& buffers) {
    return *std::min_element(buffers.begin(), buffers.end(), [](const Miss& a, const Miss& b) {
        return a.reply.done < b.reply.done;
    });
}

void Pipeline::make_room_for_miss(bool write) {
    await(earliest(misses_[write ? 1 : 0]).reply, write ? Cause::Store : Cause::Load);
}

void Pipeline::missed(const Instruction& instruction, uint32_t line, const Reply& reply,
                      bool write) {
    if (reply.done <= now()) {
        return;
    }
    Miss& miss = earliest(misses_[write ? 1 : 0]) = {reply, line};
    settles_at_ = std::max(settles_at_, reply.done);
    if (!write && instruction.loads) {
        miss.deadline = followed_ + timing_.window;
        next_deadline_ = std::min(next_deadline_, miss.deadline);
        latest_ = reply;
        make_late(instruction, reply.done);
    }
}

void Pipeline::make_room_for_write() { await(earliest(writes_).reply, Cause::Store); }

void Pipeline::posted(const Reply& reply) {
    if (reply.done > now()) {
        earliest(writes_).reply = reply;
    }
}

void Pipeline::await_loads() {
    for (const Miss& miss : misses_[0]) {
        if (miss.deadline != ~uint64_t{0}) { // not a preload
            await(miss.reply, Cause::Load);
        }
    }
    late_ = 0;
}

void Pipeline::await_writes(Cause cause) {
    for (const auto* buffers : {&misses_[1], &writes_}) {
        for (const Miss& write : *buffers) {
            await(write.reply, cause);
        }
    }
}

} // namespace twoworlds::a9
