#include "etl/file_kind.h"

#include "base/utf.h"
#include "etl/format.h"

#define MAGIC(text) \
    { (const uint8_t *)(text), sizeof(text) - 1 }

static const byte_span zip_member_magic = MAGIC("PK\x03\x04");
static const byte_span empty_zip_magic = MAGIC("PK\x05\x06");
static const byte_span compound_magic = MAGIC("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1");
static const byte_span utf8_mark = MAGIC("\xEF\xBB\xBF");

static const struct {
    byte_span magic;
    const char *description;
} known_formats[] = {
    {MAGIC("version https://git-lfs"), "a Git LFS pointer; run 'git lfs pull' to get the file itself"},
    {MAGIC("\x1F\x8B"), "a gzip file; if it holds a trace, unpack it first"},
    {MAGIC("\xFD\x37zXZ"), "an xz file; if it holds a trace, unpack it first"},
    {MAGIC("\x28\xB5\x2F\xFD"), "a zstd file; if it holds a trace, unpack it first"},
    {MAGIC("7z\xBC\xAF"), "a 7z archive; if it holds a trace, unpack it first"},
    {MAGIC("Rar!\x1A"), "a RAR archive; if it holds a trace, unpack it first"},
    {MAGIC("MSCF\0"), "a cabinet; if it holds a trace, unpack it first"},
    {MAGIC("Microsoft C/C++ "), "a PDB, which holds symbols"},
    {MAGIC("ElfFile\0"), "a Windows event log (.evtx)"},
    {MAGIC("Nettrace"), "a .NET EventPipe trace (.nettrace)"},
    {MAGIC("PERFILE2"), "a recording of Linux perf"},
    {MAGIC("MDMP"), "a crash dump"},
    {MAGIC("MZ"), "a Windows program or DLL"},
    {MAGIC("\xFF\xFE"), "UTF-16 text"},
};

static bool starts_with(byte_span bytes, byte_span magic) {
    return bytes.size >= magic.size && memcmp(bytes.data, magic.data, magic.size) == 0;
}

bool etl_looks_like_trace(byte_span start) {
    if (start.size < ETL_BUFFER_HEADER_SIZE + 8)
        return false;
    const uint8_t *record = start.data + ETL_BUFFER_HEADER_SIZE;
    bool is_system_header = (record[2] == 1 || record[2] == 2) && record[3] == 0xC0;
    return is_system_header && load_le16(record + 6) == HOOK_LOGFILE_HEADER;
}

etl_file_kind etl_file_kind_of(byte_span start) {
    if (starts_with(start, zip_member_magic) || starts_with(start, empty_zip_magic))
        return ETL_FILE_ZIP;
    if (starts_with(start, compound_magic))
        return ETL_FILE_COMPOUND;
    return etl_looks_like_trace(start) ? ETL_FILE_TRACE : ETL_FILE_FOREIGN;
}

/* NULL if it is not text. */
static const char *describe_text(byte_span start) {
    uint8_t first = 0;
    for (size_t i = starts_with(start, utf8_mark) ? utf8_mark.size : 0; i < start.size; i++) {
        uint8_t c = start.data[i];
        if (c == 0xFF || (c < ' ' && c != '\t' && c != '\n' && c != '\r'))
            return NULL;
        if (!first && c > ' ')
            first = c;
    }
    if (first == '{' || first == '[')
        return "JSON, which `timeline` reads if it is WindowsPerf's, and `compare` if it is a saved result";
    return first == '<' ? "XML or a web page" : "text";
}

static const char *describe(byte_span start) {
    for (size_t i = 0; i < COUNT_OF(known_formats); i++)
        if (starts_with(start, known_formats[i].magic))
            return known_formats[i].description;
    return utf16_lacks_bom(start) ? UTF16_WITHOUT_BOM : describe_text(start);
}

etwperf_error *etl_foreign_file_error(byte_span start) {
    static const uint8_t zeros[ETL_FILE_START_SIZE] = {0};
    if (!start.size)
        return error_new(ETWPERF_ERROR_INPUT, "the file is empty");
    const char *description = describe(start);
    if (description)
        return error_new(ETWPERF_ERROR_INPUT, "not an ETW trace: it looks like %s", description);
    if (start.size < sizeof zeros)
        return error_new(ETWPERF_ERROR_INPUT, "too short to be an ETW trace (%zu of at least %zu bytes)", start.size,
                         sizeof zeros);
    if (starts_with(start, (byte_span){zeros, sizeof zeros}))
        return error_new(ETWPERF_ERROR_INPUT,
                         "not an ETW trace: it starts with zeros, as an unfinished copy or recording may");
    return error_new(ETWPERF_ERROR_INPUT, "not an ETW trace (.etl, .etl.zip or .diagsession)");
}
