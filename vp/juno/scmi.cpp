#include "juno/scmi.h"

#include <cstring>

#include "base/bits.h"

namespace twoworlds::juno {

namespace {

enum Protocol : uint8_t { kBase = 0x10, kPowerDomain, kSystemPower };

constexpr uint32_t kSuccess = 0;
constexpr uint32_t kNotSupported = -1;
constexpr uint32_t kInvalidParameters = -2;
constexpr uint32_t kDenied = -3;
constexpr uint32_t kNotFound = -4;
constexpr uint32_t kProtocolError = -10;

// The first two domains are the Cortex-A57s, which stay off.
constexpr uint32_t kFirstA53 = 2;
constexpr uint32_t kDomains = kFirstA53 + PowerControl::kCores;

Scmi::Words with_name(Scmi::Words words, const std::string& name) {
    std::array<uint32_t, 4> padded{};
    std::memcpy(padded.data(), name.data(), std::min(name.size(), sizeof padded - 1));
    words.insert(words.end(), padded.begin(), padded.end());
    return words;
}

Scmi::Words list_protocols(uint32_t skipped) {
    if (skipped >= 2) {
        return skipped == 2 ? Scmi::Words{kSuccess, 0} : Scmi::Words{kInvalidParameters};
    }
    return {kSuccess, 2 - skipped, uint32_t{kSystemPower << 8 | kPowerDomain} >> (8 * skipped)};
}

} // namespace

const Scmi::Message* Scmi::find(uint32_t protocol, uint32_t id) {
    using In = const Words&;
    constexpr uint32_t kWarmReset = bit(31);
    constexpr auto version = [](Scmi&, In) { return Words{kSuccess, 0x1'0000}; };
    static const std::vector<Message> messages{
        {kBase, 0, 0, version},
        {kBase, 1, 0, [](Scmi&, In) { return Words{kSuccess, 1 << 8 | 2}; }}, // agents, protocols
        {kBase, 3, 0, [](Scmi&, In) { return with_name({kSuccess}, "arm"); }},
        {kBase, 5, 0, [](Scmi&, In) { return Words{kSuccess, 0}; }},
        {kBase, 6, 1, [](Scmi&, In in) { return list_protocols(in[0]); }},
        {kPowerDomain, 0, 0, version},
        {kPowerDomain, 1, 0, [](Scmi&, In) { return Words{kSuccess, kDomains, 0, 0, 0}; }},
        {kPowerDomain, 3, 1, [](Scmi&, In in) { return describe_domain(in[0]); }},
        {kPowerDomain, 4, 3, [](Scmi& scmi, In in) { return scmi.set_domain(in[1], in[2]); }},
        {kPowerDomain, 5, 1, [](Scmi& scmi, In in) { return scmi.get_domain(in[0]); }},
        {kSystemPower, 0, 0, version},
        {kSystemPower, 1, 0, [](Scmi&, In) { return Words{kSuccess, 0}; }},
        {kSystemPower, 3, 2, [](Scmi& scmi, In in) { return scmi.set_system(in[1]); }, kWarmReset},
    };
    const auto found = std::find_if(messages.begin(), messages.end(), [&](const Message& each) {
        return each.protocol == protocol && each.id == id;
    });
    return found != messages.end() ? &*found : nullptr;
}

Scmi::Words Scmi::serve(uint32_t header, const Words& arguments) {
    constexpr uint32_t kMessageAttributes = 2; // in every protocol
    const uint32_t protocol = field(header, 17, 10);
    const uint32_t id = field(header, 7, 0);
    const Message* message = find(protocol, id);
    if (message == nullptr && (id != kMessageAttributes || find(protocol, 0) == nullptr)) {
        return {kNotSupported};
    }
    if (arguments.size() != (message != nullptr ? message->arguments : 1)) {
        return {kProtocolError};
    }
    if (message != nullptr) {
        return message->serve(*this, arguments);
    }
    const Message* asked = find(protocol, arguments[0] == kMessageAttributes ? 0 : arguments[0]);
    return asked != nullptr ? Words{kSuccess, asked->attributes} : Words{kNotFound};
}

Scmi::Words Scmi::describe_domain(uint32_t domain) {
    if (domain >= kDomains) {
        return {kNotFound};
    }
    const bool a53 = domain >= kFirstA53;
    return with_name({kSuccess, bit_if(a53, 30)}, // it can be set, asynchronously
                     a53 ? "A53_" + std::to_string(domain - kFirstA53)
                         : "A57_" + std::to_string(domain));
}

// A state has four bits for each level: core, cluster and system. Only the core's are obeyed.
Scmi::Words Scmi::set_domain(uint32_t domain, uint32_t state) {
    if (domain < kFirstA53 || domain >= kDomains) {
        return {domain < kFirstA53 ? kDenied : kNotFound};
    }
    const auto wanted = static_cast<PowerControl::State>(field(state, 3, 0));
    if (wanted > PowerControl::State::Sleep) {
        return {kInvalidParameters};
    }
    power_.request(domain - kFirstA53, wanted);
    return {kSuccess};
}

Scmi::Words Scmi::get_domain(uint32_t domain) const {
    constexpr uint32_t kTwoLevels = bit(16);
    constexpr uint32_t kClusterOn = bit(4);
    if (domain < kFirstA53) {
        return {kSuccess, kTwoLevels};
    }
    if (domain >= kDomains) {
        return {kNotFound};
    }
    return {kSuccess,
            kTwoLevels | kClusterOn | static_cast<uint32_t>(power_.state(domain - kFirstA53))};
}

Scmi::Words Scmi::set_system(uint32_t state) {
    enum State : uint8_t { kShutdown, kColdReset, kWarmReset, kPowerUp, kSuspend };
    if (state > kWarmReset) {
        return {state <= kSuspend ? kNotSupported : kInvalidParameters};
    }
    system_(state == kShutdown ? SystemRequest::Shutdown : SystemRequest::Reset);
    return {kSuccess};
}

} // namespace twoworlds::juno
