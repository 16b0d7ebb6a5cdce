/* The simulated processors, with sources numbered as real ones list them, and the program that runs on them. */
#include "fake_windows/stand_in/world.h"

#include "os/folder.h"

static const source_row intel_sources[] = {
    {0, "Timer", EVENT_TIME},
    {2, "TotalIssues", EVENT_INSTRUCTIONS},
    {6, "BranchInstructions", EVENT_BRANCHES},
    {10, "CacheMisses", EVENT_CACHE_MISSES},
    {11, "BranchMispredictions", EVENT_BRANCH_MISSES},
    {19, "TotalCycles", EVENT_CYCLES},
    {25, "UnhaltedCoreCycles", EVENT_CYCLES},
    {26, "InstructionRetired", EVENT_INSTRUCTIONS},
    {27, "UnhaltedReferenceCycles", EVENT_CYCLES},
    {28, "LLCReference", EVENT_CACHE_REFERENCES},
    {29, "LLCMisses", EVENT_CACHE_MISSES},
    {30, "BranchInstructionRetired", EVENT_BRANCHES},
    {31, "BranchMispredictsRetired", EVENT_BRANCH_MISSES},
    {32, "LbrInserts", EVENT_NEVER},
    {33, "InstructionsRetiredFixed", EVENT_INSTRUCTIONS},
    {34, "UnhaltedCoreCyclesFixed", EVENT_CYCLES},
    {35, "UnhaltedReferenceCyclesFixed", EVENT_CYCLES},
    {36, "TimerFixed", EVENT_TIME},
    {0},
};

static const source_row amd_sources[] = {
    {0, "Timer", EVENT_TIME},
    {2, "TotalIssues", EVENT_INSTRUCTIONS},
    {6, "BranchInstructions", EVENT_BRANCHES},
    {8, "DcacheMisses", EVENT_CACHE_MISSES},
    {9, "IcacheMisses", EVENT_NEVER},
    {11, "BranchMispredictions", EVENT_BRANCH_MISSES},
    {21, "DcacheAccesses", EVENT_CACHE_REFERENCES},
    {19, "TotalCycles", EVENT_CYCLES},
    {10, "CacheMisses", EVENT_CACHE_MISSES},
    {25, "InstructionRetired", EVENT_INSTRUCTIONS},
    {26, "ICFetch", EVENT_NEVER},
    {0},
};

static const source_row old_amd_sources[] = {
    {0, "Timer", EVENT_TIME},
    {2, "TotalIssues", EVENT_INSTRUCTIONS},
    {6, "BranchInstructions", EVENT_BRANCHES},
    {8, "DcacheMisses", EVENT_CACHE_MISSES},
    {11, "BranchMispredictions", EVENT_BRANCH_MISSES},
    {21, "DcacheAccesses", EVENT_CACHE_REFERENCES},
    {25, "FPDispatchedFPUOps", EVENT_NEVER},
    {0},
};

static const source_row arm_sources[] = {
    {0, "Timer", EVENT_TIME},
    {2, "TotalIssues", EVENT_INSTRUCTIONS},
    {8, "DcacheMisses", EVENT_CACHE_MISSES},
    {11, "BranchMispredictions", EVENT_BRANCH_MISSES},
    {19, "TotalCycles", EVENT_CYCLES},
    {21, "DcacheAccesses", EVENT_CACHE_REFERENCES},
    {0},
};

static const source_row virtual_sources[] = {{0, "Timer", EVENT_TIME}, {0}};

const machine_model *machine_model_of(machine_kind kind) {
    static const machine_model models[] = {
        [MACHINE_INTEL] = {"Simulated Intel", 9, 4, intel_sources},
        [MACHINE_HYBRID] = {"Simulated hybrid Intel", 9, 4, intel_sources},
        [MACHINE_AMD] = {"Simulated AMD", 16, 6, amd_sources},
        [MACHINE_OLD_AMD] = {"Simulated older AMD", 8, 6, old_amd_sources},
        [MACHINE_ARM] = {"Simulated Arm", 5, 5, arm_sources},
        [MACHINE_VIRTUAL] = {"Simulated virtual machine", 1, 1, virtual_sources},
    };
    return &models[kind];
}

static void write_file(const char *path, const void *bytes, size_t size) {
    os_file *file = NULL;
    if (os_file_create_replacement(path, &file) || os_file_write(file, bytes, size) || os_file_commit(file))
        abort();
    os_file_close(file);
}

/* A PE32+ file with one section, which holds a debug directory and its CodeView record. */
static void write_executable(void) {
    enum { NT_AT = 0x40, OPTIONAL_AT = NT_AT + 24, OPTIONAL_SIZE = 240, SECTION_AT = OPTIONAL_AT + OPTIONAL_SIZE };
    enum { DATA_AT = 0x200, DATA_RVA = 0x2000, DEBUG_ENTRY_SIZE = 28, CODEVIEW_AT = DATA_AT + DEBUG_ENTRY_SIZE };
    static const char codeview[] = "RSDS\x44\x33\x22\x11\x66\x55\x88\x77\x99\xAA\xBB\xCC\xDD\xEE\xFF\x00"
                                   "\x03\0\0\0D:\\build\\app.pdb";
    uint8_t file[2 * DATA_AT] = {'M', 'Z', [0x3C] = NT_AT, [NT_AT] = 'P', 'E'};
    store_le16(file + NT_AT + 4, 0x8664);
    store_le16(file + NT_AT + 6, 1);
    store_le32(file + NT_AT + 8, 0x65000000);
    store_le16(file + NT_AT + 20, OPTIONAL_SIZE);
    store_le16(file + OPTIONAL_AT, 0x20B);
    store_le32(file + OPTIONAL_AT + 56, APP_IMAGE_SIZE);
    store_le32(file + OPTIONAL_AT + 64, APP_CHECKSUM);
    store_le32(file + OPTIONAL_AT + 108, 16);
    store_le32(file + OPTIONAL_AT + 160, DATA_RVA);
    store_le32(file + OPTIONAL_AT + 164, DEBUG_ENTRY_SIZE);
    store_le32(file + SECTION_AT + 8, DATA_AT);
    store_le32(file + SECTION_AT + 12, DATA_RVA);
    store_le32(file + SECTION_AT + 16, DATA_AT);
    store_le32(file + SECTION_AT + 20, DATA_AT);
    store_le32(file + DATA_AT + 12, 2);
    store_le32(file + DATA_AT + 16, sizeof codeview);
    store_le32(file + DATA_AT + 20, DATA_RVA + DEBUG_ENTRY_SIZE);
    store_le32(file + DATA_AT + 24, CODEVIEW_AT);
    memcpy(file + CODEVIEW_AT, codeview, sizeof codeview);
    write_file(world.app_path, file, sizeof file);
}

void app_files_write(void) {
    static const char symbols[] = "MODULE windows x86_64 112233445566778899AABBCCDDEEFF003 app.pdb\n"
                                  "FUNC 1000 100 0 main\n"
                                  "FUNC 1100 100 0 hot_loop\n"
                                  "FUNC 1200 100 0 parse_input\n";
    write_executable();
    write_file(world.symbol_path, symbols, sizeof symbols - 1);
}
