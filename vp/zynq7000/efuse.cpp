#include "zynq7000/efuse.h"

namespace twoworlds::zynq7000 {

namespace {

Key hex_setting(const Parameters& boot, const std::string& name) {
    const std::string& digits = boot.text(name);
    Key bytes{};
    if ((!digits.empty() && digits.size() != 2 * bytes.size()) ||
        digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
        throw std::invalid_argument("boot." + name + " must be 64 hexadecimal digits, or empty");
    }
    for (size_t i = 0; i < digits.size() / 2; ++i) {
        bytes[i] = std::stoul(digits.substr(2 * i, 2), nullptr, 16);
    }
    return bytes;
}

} // namespace

Secrets::Secrets(const Parameters& boot)
    : rsa_required(boot.flag("rsa_required")), secure_boot_only(boot.flag("secure_boot_only")),
      ppk_hash(hex_setting(boot, "ppk_hash")), efuse_key(hex_setting(boot, "efuse_key")),
      battery_key(hex_setting(boot, "battery_key")) {}

} // namespace twoworlds::zynq7000
