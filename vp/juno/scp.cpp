#include "juno/scp.h"

namespace twoworlds::juno {

namespace {

// The Secure SCMI mailbox. The shared data structures (SDS) lie below it.
constexpr uint32_t kMailbox = 0xDC0;
constexpr uint32_t kMailboxStatus = kMailbox + 0x04;
constexpr uint32_t kMailboxFlags = kMailbox + 0x10;
constexpr uint32_t kMailboxLength = kMailbox + 0x14; // of the header and the payload
constexpr uint32_t kMailboxHeader = kMailbox + 0x18;
constexpr uint32_t kMailboxPayload = kMailbox + 0x1C;
constexpr uint32_t kMostPayloadWords = 25;
constexpr uint32_t kMailboxFree = 1;

Scmi::Words shared_data(uint32_t reset_syndrome) {
    constexpr uint32_t kSignature = 0xAA7A;
    constexpr uint32_t kSchema = 0x10 << 24;
    constexpr uint32_t kVersion = 1 << 24;
    const std::map<uint32_t, Scmi::Words> structures{
        {1, {0, 0}},              // the primary core
        {5, {reset_syndrome, 0}}, //
        {6, {7, 0}},              // the SCP's firmware, DRAM and messages are all ready
        {9, {0, 0, 0, 0}},        // for BL2 to say where SCP_BL2 is
    };
    Scmi::Words words{kSchema | static_cast<uint32_t>(structures.size()) << 16 | kSignature,
                      kMailbox};
    for (const auto& [id, fields] : structures) {
        const auto bytes = static_cast<uint32_t>(4 * fields.size());
        words.insert(words.end(), {kVersion | id, bytes << 1 | 1});
        words.insert(words.end(), fields.begin(), fields.end());
    }
    return words;
}

} // namespace

Scp::Doorbell::Doorbell(Peripheral* owner, const std::string& name, uint32_t base)
    : status(owner, name + "_STAT", base, 0, kReadOnly), set(owner, name + "_SET", base + 0x08),
      clear(owner, name + "_CLEAR", base + 0x10) {
    set.write = [this](uint32_t bits) { status.value |= bits; };
    clear.write = [this](uint32_t bits) { status.value &= ~bits; };
}

Scp::Scp(const sc_core::sc_module_name& name, Scmi scmi, SharedMemory memory, Tick answer_time)
    : Peripheral(name), scmi_(std::move(scmi)), memory_(std::move(memory)),
      answer_time_(answer_time) {
    identify(0x98, 0x1B, 0xB0);
    for (Doorbell* unanswered : {&to_scp_[0], &to_scp_[1]}) {
        unanswered->set.write = [this, ring = unanswered->set.write](uint32_t bits) {
            ring(bits);
            report_unmodelled();
        };
    }
}

void Scp::publish(std::optional<SystemRequest> cause) {
    const unsigned syndrome = cause == SystemRequest::WatchdogReset ? 2 : 3;
    Scmi::Words page = shared_data(bit(cause ? syndrome : 0));
    page.resize(kSharedBytes / 4); // which also clears firmware's address for warm boots
    page[kMailboxStatus / 4] = kMailboxFree;
    store(0, page);
}

Scmi::Words Scp::load(uint32_t offset, size_t count) {
    Scmi::Words words(count);
    memory_(tlm::TLM_READ_COMMAND, offset, words.data(), 4 * count);
    return words;
}

void Scp::store(uint32_t offset, Scmi::Words words) {
    memory_(tlm::TLM_WRITE_COMMAND, offset, words.data(), 4 * words.size());
}

void Scp::answer() {
    constexpr uint32_t kMailboxError = 2;
    if ((load(kMailboxStatus, 1)[0] & kMailboxFree) != 0) {
        return;
    }
    const uint32_t length = load(kMailboxLength, 1)[0];
    const uint32_t arguments = length / 4 - 1;
    const bool sound = length % 4 == 0 && arguments <= kMostPayloadWords;
    if (sound) {
        const Scmi::Words reply =
            scmi_.serve(load(kMailboxHeader, 1)[0], load(kMailboxPayload, arguments));
        store(kMailboxPayload, reply);
        store(kMailboxLength, {static_cast<uint32_t>(4 + 4 * reply.size())});
    }
    store(kMailboxStatus, {kMailboxFree | (sound ? 0 : kMailboxError)});
    from_scp_.back().status.value |= load(kMailboxFlags, 1)[0] & 1; // if an interrupt is wanted
}

Peripheral::Denial Scp::deny(uint32_t offset, bool /*write*/) const {
    const bool barred = !requester().secure && offset >= 0x200 && offset < 0x400;
    return barred ? Denial{Ruling::fixed("MHU", kOnlySecure)} : Denial{};
}

void Scp::update() {
    Register& rung = to_scp_.back().status;
    answer_at_ = rung != 0 ? std::min(answer_at_, kernel_time() + answer_time_) : kNever;
    if (answer_at_ <= kernel_time()) {
        rung.value = 0;
        answer_at_ = kNever;
        answer();
    }
    update_at(answer_at_);
    for (unsigned n = 0; n < from_scp_.size(); ++n) {
        irq[n].write(from_scp_[n].status != 0);
    }
}

} // namespace twoworlds::juno
