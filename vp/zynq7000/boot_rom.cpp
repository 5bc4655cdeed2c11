#include "zynq7000/boot_rom.h"

#include <cstring>

#include "zynq7000/qspi.h"

namespace twoworlds::zynq7000 {

namespace rom {

constexpr uint32_t kSearchStep = 32 << 10;
constexpr uint32_t kPage = 4 << 10;
constexpr uint32_t kOcmSize = 256 << 10;
constexpr uint32_t kHighOcm = 0xFFFC'0000;
constexpr uint32_t kCpu1Entry = 0xFFFF'FFF0;

constexpr uint32_t kRebootStatus = 0xF800'0258;
constexpr BootHeader::RegisterWrite kLockSlcr{0xF800'0004, 0x767B};
constexpr BootHeader::RegisterWrite kUnlockSlcr{0xF800'0008, 0xDF0D};
constexpr BootHeader::RegisterWrite kLastOcmBankHigh{0xF800'0910, 0x18};
constexpr BootHeader::RegisterWrite kQspiMaster{0xE000'D000, 0x800A'00C1};
constexpr BootHeader::RegisterWrite kQspiLinearQuadRead{0xE000'D0A0, 0x8000'016B};
constexpr BootHeader::RegisterWrite kQspiEnable{0xE000'D014, 1};

// The entry word starts out pointing here, so an event that comes too early leads back.
constexpr std::array<uint32_t, 4> kWaitLoopCode{
    0xE320'F002, // wfe
    0xE3E0'000F, // mvn r0, #15
    0xE590'0000, // ldr r0, [r0]
    0xE12F'FF10, // bx r0
};

Bytes bytes_of(const uint32_t* words, size_t count) {
    Bytes bytes(4 * count);
    std::memcpy(bytes.data(), words, bytes.size());
    return bytes;
}

} // namespace rom

BootRom::BootRom(const sc_core::sc_module_name& name, const Secrets& secrets, Devcfg& devcfg)
    : sc_module(name), secrets_(secrets), devcfg_(devcfg) {
    for (const auto& [event, action] :
         {std::pair{&begun_, &BootRom::run}, {&ended_, &BootRom::conclude}}) {
        sc_core::sc_spawn_options options;
        options.spawn_method();
        options.set_sensitivity(event);
        options.dont_initialize();
        sc_core::sc_spawn([this, action = action] { (this->*action)(); }, nullptr, &options);
    }
    devcfg.on_lockdown = [this](const std::string& reason) {
        failure_ = reason;
        ended_.notify(elapsed_);
    };
}

void BootRom::boot() {
    if (!devcfg_.locked_down()) {
        ended_.cancel();
        begun_.notify(sc_core::SC_ZERO_TIME);
    }
}

void BootRom::skip() {
    prepare();
    devcfg_.select_key(KeySource::None);
}

void BootRom::run() {
    timed_ = true;
    try {
        prepare();
        entry_ = load_fsbl();
        ended_.notify(elapsed_);
    } catch (const BootError& error) {
        error_code_ = error.code;
        devcfg_.lock_down("BootROM error " + hex_text(error.code) + ": " + error.what());
    }
    timed_ = false;
    elapsed_ = sc_core::SC_ZERO_TIME;
}

void BootRom::conclude() {
    if (!devcfg_.locked_down()) {
        start_cores(entry_);
        return;
    }
    clear_ocm();
    uint32_t status = 0;
    transfer(tlm::TLM_READ_COMMAND, rom::kRebootStatus, &status, sizeof status);
    write_registers({{rom::kRebootStatus, merge(status, error_code_, 0xFFFF)}});
    on_lockdown(failure_);
}

void BootRom::prepare() {
    using namespace rom;
    write_registers({kLastOcmBankHigh, kQspiMaster, kQspiLinearQuadRead, kQspiEnable});
    write(kWaitLoop, bytes_of(kWaitLoopCode.data(), kWaitLoopCode.size()));
    write(kCpu1Entry, bytes_of(&kWaitLoop, 1));
}

// Returns the entry.
uint32_t BootRom::load_fsbl() {
    auto [header, stored] = search();
    devcfg_.set_multiboot(header.offset / rom::kSearchStep);
    choose_key(header);
    write_registers(header.register_writes);
    if (header.in_place()) {
        return header.entry;
    }
    if (secrets_.rsa_required) { // an FSBL looks here for the primary key
        write(header.load_address + header.certificate_at,
              Bytes(stored.begin() + header.certificate_at, stored.end()));
    } else {
        stored = read_flash(header.fsbl_offset, header.stored_length);
    }
    Bytes fsbl = header.key_source == KeySource::None ? stored : decrypt(header, stored);
    fsbl.resize(header.length);
    write(header.load_address, fsbl);
    return header.entry;
}

// Passes over damaged and forged images, so that a later one can stand in. Where the fuses demand a
// signature, it also returns the FSBL that it has checked.
std::pair<BootHeader, Bytes> BootRom::search() {
    const uint32_t start = devcfg_.multiboot() * rom::kSearchStep;
    std::optional<std::string> flaw;
    std::optional<std::string> forgery;
    for (uint32_t offset = start; offset < Qspi::kFlashSize; offset += rom::kSearchStep) {
        const Bytes fixed = read_flash(offset, BootHeader::kFixedSize);
        if (!BootHeader::resembles(fixed)) {
            continue;
        }
        if (const auto found = BootHeader::flaw(fixed, offset)) {
            flaw = flaw.value_or(*found);
            continue;
        }
        const BootHeader header(read_flash(offset, BootHeader::kSize), offset,
                                secrets_.rsa_required);
        if (!secrets_.rsa_required) {
            return {header, {}};
        }
        const Bytes stored = read_flash(header.fsbl_offset, header.total_length);
        const auto found = header.forgery(stored, secrets_.ppk_hash);
        if (!found) {
            return {header, stored};
        }
        forgery = forgery.value_or(*found);
    }
    if (forgery) {
        throw BootError(BootError::NO_AUTHENTIC_HEADER, *forgery);
    }
    throw BootError(BootError::NO_HEADER,
                    flaw.value_or("the flash has no boot header at offset " + hex_text(start) +
                                  ", nor at any multiple of 32 KiB after it"));
}

void BootRom::choose_key(const BootHeader& header) {
    const std::string field =
        "the key source at offset " + hex_text(header.offset + BootHeader::kKeySourceAt);
    if (secrets_.secure_boot_only && header.key_source != KeySource::Efuse) {
        throw BootError(BootError::SECURITY_MODE,
                        field + " is not the eFuse key, which the secure-boot fuse demands");
    }
    if (!devcfg_.select_key(header.key_source)) {
        throw BootError(BootError::SECURITY_MODE,
                        field + " is not that of the first boot since power-on");
    }
}

Bytes BootRom::decrypt(const BootHeader& header, const Bytes& stored) {
    const auto failure = [&](const std::string& complaint) {
        return BootError(BootError::DECRYPTION, "the FSBL at offset " +
                                                    hex_text(header.fsbl_offset) +
                                                    " cannot be decrypted: " + complaint);
    };
    FpgaConfiguration fpga;
    for (uint32_t at = 0; at + 4 <= header.stored_length; at += 4) {
        uint32_t word = 0;
        std::memcpy(&word, &stored[at], 4);
        if (const auto complaint = fpga.accept(word, devcfg_.key())) {
            throw failure(*complaint);
        }
    }
    if (fpga.output.size() != (header.length + 3) / 4) {
        throw failure("it yields " + std::to_string(4 * fpga.output.size()) + " bytes, not the " +
                      std::to_string(header.length) + " that the boot header promises");
    }
    return rom::bytes_of(fpga.output.data(), fpga.output.size());
}

void BootRom::clear_ocm() {
    constexpr uint32_t kOcmConfig = rom::kLastOcmBankHigh.address;
    write_registers({{kOcmConfig, 0x1F}});
    write(rom::kHighOcm, Bytes(rom::kOcmSize));
    write_registers({rom::kLastOcmBankHigh});
}

// A page at a time, since the next may belong to another target.
bool BootRom::transfer(tlm::tlm_command direction, uint32_t address, void* data, size_t length) {
    Sideband sideband;
    sideband.master = Devcfg::kMaster;
    sideband.timed = !timed_;
    bool served = true;
    for (uint32_t done = 0; done < length;) {
        const uint32_t at = address + done;
        const uint32_t size = std::min<size_t>(length - done, rom::kPage - at % rom::kPage);
        Transaction transaction(direction, at, static_cast<uint8_t*>(data) + done, size, sideband);
        sc_core::sc_time delay = elapsed_;
        devcfg_.dma->b_transport(transaction.payload, delay);
        elapsed_ = timed_ ? delay : elapsed_;
        served = served && transaction.payload.is_response_ok();
        done += size;
    }
    return served;
}

Bytes BootRom::read_flash(uint32_t offset, uint32_t length) {
    Bytes bytes(length);
    if (!transfer(tlm::TLM_READ_COMMAND, Qspi::kWindow + offset, bytes.data(), length)) {
        throw BootError(BootError::REGISTER_ADDRESS,
                        "the flash cannot be read at offset " + hex_text(offset) +
                            " after the boot header's register writes");
    }
    return bytes;
}

void BootRom::write(uint32_t address, Bytes bytes) {
    transfer(tlm::TLM_WRITE_COMMAND, address, bytes.data(), bytes.size());
}

void BootRom::write_registers(const std::vector<BootHeader::RegisterWrite>& writes) {
    const auto store = [this](const BootHeader::RegisterWrite& one) {
        write(one.address, rom::bytes_of(&one.value, 1));
    };
    store(rom::kUnlockSlcr);
    std::for_each(writes.begin(), writes.end(), store);
    store(rom::kLockSlcr);
}

} // namespace twoworlds::zynq7000
