#pragma once

#include "base/parameters.h"
#include "devices/peripheral.h"
#include "zynq7000/crypto.h"

namespace twoworlds::zynq7000 {

// What the owner of a chip has burnt into its fuses, or put into its battery-backed RAM.
struct Secrets {
    Secrets() = default;
    // From the board file's `boot` table, whose keys have the members' names. The hash and the keys
    // are 64 hexadecimal digits, or empty for all zeros; anything else is std::invalid_argument.
    explicit Secrets(const Parameters& boot);

    bool rsa_required = false;
    bool secure_boot_only = false; // only an image encrypted with the eFuse key boots
    Digest ppk_hash{};
    Key efuse_key{};
    Key battery_key{};
};

// The status of the processing system's fuses. They cannot be burnt, nor the secrets read.
class Efuse : public Peripheral {
  public:
    Efuse(const sc_core::sc_module_name& name, const Secrets& secrets)
        : Peripheral(name),
          status_(this, "STATUS", 0x10, bit_if(secrets.rsa_required, 10), kReadOnly) {}

  private:
    Register status_;
};

} // namespace twoworlds::zynq7000
