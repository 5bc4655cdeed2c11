// The SoC's fuses and its source of entropy.
#pragma once

#include <deque>
#include <random>

#include "base/parameters.h"
#include "devices/peripheral.h"

namespace twoworlds::juno {

// Each 128 bits of a key are one big-endian number, with its lowest word in the first register.
class TrustedKeys : public Peripheral {
  public:
    TrustedKeys(const sc_core::sc_module_name& name, const Parameters& fuses) : Peripheral(name) {
        add("ROTPK_HASH", 0x00, 8, fuses.text("root_key_hash"));
        add("HUK", 0x20, 4, fuses.text("unique_key"));
    }

  private:
    void add(const std::string& name, uint32_t base, size_t words, std::string digits) {
        digits.resize(8 * words, '0');
        for (size_t n = 0; n < words; ++n) {
            words_.emplace_back(this, name + std::to_string(n), base + 4 * n,
                                std::stoul(digits.substr(8 * (n ^ 3), 8), nullptr, 16), kReadOnly);
        }
    }

    std::deque<Register> words_;
};

// The oldest versions of firmware that may boot. On this SoC they cannot be raised.
class VersionCounters : public Peripheral {
  public:
    VersionCounters(const sc_core::sc_module_name& name, const Parameters& fuses)
        : Peripheral(name),
          trusted_(this, "TFW_NVCTR", 0, fuses.word("trusted_counter"), kReadOnly),
          non_trusted_(this, "NTFW_NVCTR", 4, fuses.word("non_trusted_counter"), kReadOnly) {}

  private:
    Register trusted_;
    Register non_trusted_;
};

// Gives 128 bits at once whenever it is started. They follow from a seed, so that runs repeat.
class Trng : public Peripheral {
  public:
    Trng(const sc_core::sc_module_name& name, uint32_t seed) : Peripheral(name), random_(seed) {
        for (unsigned n = 0; n < 4; ++n) {
            outputs_.emplace_back(this, "OUTPUT" + std::to_string(n), 4 * n, 0, kReadOnly);
        }
        status_.write = [this](uint32_t acknowledged) {
            if (acknowledged != 0) {
                fill(false);
            }
        };
        control_.write = [this](uint32_t start) {
            if (start != 0) {
                fill(true);
            }
        };
    }

  private:
    void fill(bool ready) {
        status_.value = bit_if(ready, 0);
        for (Register& output : outputs_) {
            output.value = ready ? random_() : 0;
        }
    }

    std::mt19937 random_;
    std::deque<Register> outputs_;
    Register status_{this, "STATUS", 0x10, 0, 1};
    Register interrupt_mask_{this, "INTMASK", 0x14, 0, 1};
    Register config_{this, "CONFIG", 0x18, 0, 0xFF};
    Register control_{this, "CONTROL", 0x1C, 0, 1};
};

} // namespace twoworlds::juno
