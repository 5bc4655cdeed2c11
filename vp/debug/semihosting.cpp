#include "debug/semihosting.h"

#include <algorithm>

namespace twoworlds {

namespace {

enum Operation : uint8_t {
    SYS_OPEN = 0x01,
    SYS_CLOSE = 0x02,
    SYS_WRITEC = 0x03,
    SYS_WRITE0 = 0x04,
    SYS_WRITE = 0x05,
    SYS_ISTTY = 0x09,
    SYS_EXIT = 0x18,
    SYS_EXIT_EXTENDED = 0x20,
};

constexpr uint32_t kApplicationExit = 0x20026;
constexpr uint64_t kFailure = ~uint64_t{0};
constexpr uint32_t kConsoleHandle = 1;
constexpr uint64_t kLongestWrite = 1 << 16;
constexpr size_t kConsoleBacklog = 1 << 20;

std::string read_text(const GuestByte& read, uint64_t address, uint64_t length, bool until_nul) {
    std::string text;
    while (text.size() < std::min(length, kLongestWrite)) {
        const auto byte = read(address++);
        if (!byte || (until_nul && *byte == 0)) {
            break;
        }
        text.push_back(static_cast<char>(*byte));
    }
    return text;
}

} // namespace

uint64_t semihosting_call(Host& host, uint32_t operation, uint64_t argument, const GuestByte& read,
                          unsigned width) {
    const auto parameter = [&](uint64_t index) {
        uint64_t word = 0;
        for (unsigned byte = 0; byte < width; ++byte) {
            word |= uint64_t{read(argument + width * index + byte).value_or(0)} << (8 * byte);
        }
        return word;
    };
    switch (operation == SYS_EXIT && width == 8 ? uint32_t{SYS_EXIT_EXTENDED} : operation) {
    case SYS_OPEN:
        return read_text(read, parameter(0), 4, true) == ":tt" ? kConsoleHandle : kFailure;
    case SYS_CLOSE:
        return parameter(0) == kConsoleHandle ? 0 : kFailure;
    case SYS_ISTTY:
        return parameter(0) == kConsoleHandle ? 1 : 0;
    case SYS_WRITEC:
        host.console += read_text(read, argument, 1, false);
        return 0;
    case SYS_WRITE0:
        host.console += read_text(read, argument, kLongestWrite, true);
        return 0;
    case SYS_WRITE: {
        const bool console = parameter(0) == kConsoleHandle || parameter(0) == 2;
        const std::string text = read_text(read, parameter(1), console ? parameter(2) : 0, false);
        host.console += text;
        return parameter(2) - text.size();
    }
    case SYS_EXIT:
        host.exit_status = argument == kApplicationExit ? 0 : 1;
        return 0;
    case SYS_EXIT_EXTENDED:
        host.exit_status = parameter(0) == kApplicationExit ? static_cast<int>(parameter(1)) : 1;
        return 0;
    default:
        return kFailure;
    }
}

bool semihosting_pauses(const Host& host) {
    return host.exit_status || host.console.size() > kConsoleBacklog;
}

} // namespace twoworlds
