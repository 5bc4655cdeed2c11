#include "platform/address_spaces.h"

#include "core/memory.h"
#include "platform/dispatcher.h"
#include "platform/measure.h"
#include "platform/options.h"
#include "zynq.h"

namespace urtz::address_spaces {

// From the linker script. Each is on a page boundary.
extern "C" const uint8_t code_start[], signal_page[], code_end[], tables_start[], tables_end[];

namespace {

// The megabytes that are mapped page by page: the OCM, the devices, and the slices.
constexpr uint32_t paged[] = {0x000, 0xE00, 0xE01, 0xF80, 0xFFF};
constexpr uint32_t paged_count = sizeof(paged) / sizeof(paged[0]);
constexpr uint32_t control_sections[] = {0xE020'0000, 0xF890'0000, MPCORE_BASE};
constexpr uint32_t control_pages[] = {0xF800'0000, 0xF800'7000}; // the SLCR and devcfg
constexpr uint32_t slice_count = 15; // the last page is where the BootROM parks CPU1

constexpr uint32_t guests_asid = 0;
constexpr uint32_t changing_asid = 0xFF; // never runs anything, so its TLB entries do no harm
constexpr uint32_t kernel_data = SECTION_CACHED | SECTION_PRIVILEGED | SECTION_NO_EXECUTE;
// A guest would have to pay for flushing the dirty lines that a task left in the L2.
constexpr uint32_t task_memory = SECTION_CLEAN_IN_L2;
// For devices and the translation tables: each write has taken effect before the next begins.
constexpr uint32_t ordered_section = SECTION_STRONGLY_ORDERED | SECTION_NO_EXECUTE;
constexpr uint32_t ordered_page = PAGE_STRONGLY_ORDERED | PAGE_NO_EXECUTE;

// The linker script ends these on a boundary of 16 KiB, which the last two need.
struct Tables {
    reg32 pages[paged_count][PAGE_COUNT];
    alignas(2U * PAGE_BYTES) reg32 guests[SECTION_COUNT];
    reg32 tasks[SECTION_COUNT];
};

[[gnu::section(".tables")]] Tables tables;

// What the tasks' table holds now.
uint32_t own_sections;
uint64_t shared_objects;

uint32_t address_of(const volatile void* symbol) { return reinterpret_cast<uintptr_t>(symbol); }

reg32& page_entry(uint32_t address) {
    uint32_t table = 0;
    while (paged[table] != address / SECTION_BYTES) {
        ++table;
    }
    return tables.pages[table][address / PAGE_BYTES % PAGE_COUNT];
}

void map_pages(uint32_t first, uint32_t end, uint32_t physical, uint32_t attributes) {
    for (uint32_t address = first; address != end; address += PAGE_BYTES) {
        page_entry(address) = (physical + (address - first)) | attributes;
    }
}

void map_sections(reg32* table, uint32_t address, uint32_t physical, uint32_t size,
                  uint32_t attributes) {
    for (uint32_t offset = 0; offset < size; offset += SECTION_BYTES) {
        table[(address + offset) / SECTION_BYTES] = (physical + offset) | attributes;
    }
}

void unmap_for_tasks(uint32_t address, uint32_t count) {
    for (uint32_t n = 0; n < count; ++n) {
        tables.tasks[address / SECTION_BYTES + n] = 0;
    }
}

void map_kernel(reg32* table) {
    for (uint32_t n = 0; n < SECTION_COUNT; ++n) {
        table[n] = 0;
    }
    map_sections(table, 0, 0, memory::segment_bytes, kernel_data);
    for (const PartitionConfig& partition : configuration.partitions) {
        const uint32_t at = partition.physical;
        map_sections(table, secure_window + at, at, partition.size, kernel_data);
        if (partition.is_guest) {
            map_sections(table, non_secure_window + at, at, partition.size,
                         kernel_data | SECTION_NON_SECURE);
        }
    }
    for (const uint32_t address : control_sections) {
        map_sections(table, address, address, SECTION_BYTES, ordered_section | SECTION_PRIVILEGED);
    }
    map_sections(table, non_secure_mpcore_section, MPCORE_BASE, SECTION_BYTES,
                 ordered_section | SECTION_PRIVILEGED | SECTION_NON_SECURE);
    map_sections(table, non_secure_ocm_section, 0U - SECTION_BYTES, SECTION_BYTES,
                 kernel_data | SECTION_NON_SECURE);
    for (uint32_t n = 0; n < paged_count; ++n) {
        table[paged[n]] = address_of(&tables.pages[n][0]) | PAGE_TABLE;
    }
}

void map_code_pages(uint32_t physical) {
    const uint32_t start = address_of(&code_start[0]);
    const uint32_t shared = address_of(&signal_page[0]);
    map_pages(start, shared, physical, PAGE_CACHED | PAGE_PRIVILEGED | PAGE_READ_ONLY);
    map_pages(shared, address_of(&code_end[0]), physical + (shared - start),
              PAGE_CACHED | PAGE_USER_WRITE | PAGE_READ_ONLY);
}

uint32_t page_rights(const Mappings& mappings, uint32_t index) {
    const uint32_t rights =
        (mappings.writable >> index & 1U) != 0U ? PAGE_USER_WRITE : PAGE_USER_READ;
    return PAGE_NOT_GLOBAL | ((mappings.readable >> index & 1U) != 0U ? rights : PAGE_PRIVILEGED);
}

void map_devices(const Mappings& devices) {
    for (uint32_t n = 0; n < configuration.devices.size; ++n) {
        const uint32_t address = configuration.devices[n].address;
        if (address % PAGE_BYTES == 0U) {
            page_entry(address) = address | ordered_page | page_rights(devices, n);
        }
    }
}

void map_slices(const Mappings& slices) {
    for (uint32_t n = 0; n < slice_count; ++n) {
        const uint32_t address = memory::address_of_slice(n);
        page_entry(address) = address | PAGE_UNCACHED | PAGE_NO_EXECUTE | page_rights(slices, n);
    }
}

// A task shares the cache lines of the resident guest. Any other guest has none, and must find
// none when it comes back.
uint32_t attributes_of_pages(uint32_t index) {
    const Partition& owner = kernel.partitions[index / URTZ_PAGE_OBJECTS];
    if (!owner.config->is_guest) {
        return task_memory;
    }
    return &owner == dispatcher::resident() ? SECTION_CACHED | SECTION_NON_SECURE
                                            : SECTION_UNCACHED;
}

void map_shared_pages(const Mappings& pages) {
    for (uint64_t left = shared_objects | pages.readable; left != 0U; left &= left - 1U) {
        const auto index = static_cast<uint32_t>(__builtin_ctzll(left));
        unmap_for_tasks(memory::address_of_pages(index), URTZ_PAGES_PER_OBJECT);
        if ((pages.readable >> index & 1U) != 0U) {
            const bool writable = (pages.writable >> index & 1U) != 0U;
            map_sections(&tables.tasks[0], memory::address_of_pages(index),
                         kernel.pages[index].physical, kernel.pages[index].count * SECTION_BYTES,
                         attributes_of_pages(index) | SECTION_NOT_GLOBAL | SECTION_NO_EXECUTE |
                             (writable ? SECTION_USER_WRITE : SECTION_USER_READ));
        }
    }
    shared_objects = pages.readable;
}

void begin_change() {
    write_contextidr(changing_asid);
    isb();
}

void end_change(const reg32* table, uint32_t asid) {
    dsb();
    write_ttbr0(address_of(table));
    isb();
    write_contextidr(asid);
    write_bpiall(0);
    isb();
}

} // namespace

void start() {
    for (auto& table : tables.pages) {
        for (reg32& entry : table) {
            entry = 0;
        }
    }
    const uint32_t data = address_of(&code_end[0]);
    const uint32_t uncached = address_of(&tables_start[0]);
    map_code_pages(address_of(&code_start[0]));
    map_pages(data, uncached, data, PAGE_CACHED | PAGE_PRIVILEGED | PAGE_NO_EXECUTE);
    map_pages(uncached, address_of(&tables_end[0]), uncached, ordered_page | PAGE_PRIVILEGED);
    for (const uint32_t address : control_pages) {
        map_pages(address, address + PAGE_BYTES, address, ordered_page | PAGE_PRIVILEGED);
    }
    map_devices({});
    map_slices({});
    map_kernel(&tables.tasks[0]);
    map_kernel(&tables.guests[0]);
    for (const PartitionConfig& partition : configuration.partitions) {
        if (partition.is_guest) {
            map_sections(&tables.guests[0], partition.base, partition.physical, partition.size,
                         kernel_data | SECTION_NON_SECURE | SECTION_NOT_GLOBAL);
        }
    }
    mmu_start(&tables.guests[0]);
}

void map_code(uint32_t physical) {
    map_code_pages(physical);
    forget_translations();
    write_iciallu(0);
    dsb();
    isb();
}

void enter_guest() {
    begin_change();
    end_change(&tables.guests[0], guests_asid);
}

void enter_task(const Partition& task) {
    const PartitionConfig& config = *task.config;
    begin_change();
    unmap_for_tasks(config.base, own_sections);
    own_sections = config.size / SECTION_BYTES;
    map_sections(&tables.tasks[0], config.base, config.physical, config.size,
                 task_memory | SECTION_USER_WRITE | SECTION_NOT_GLOBAL);
    map_shared_pages(task.view.pages);
    map_slices(task.view.slices);
    measure::mark(measure::Step::memory);
    map_devices(task.view.devices);
    measure::mark(measure::Step::devices);
    end_change(&tables.tasks[0], task.id + 1U);
    measure::mark(measure::Step::memory);
}

void forget_translations() {
    dsb();
    write_tlbiall(0);
    dsb();
    isb();
}

} // namespace urtz::address_spaces
