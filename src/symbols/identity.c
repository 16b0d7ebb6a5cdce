#include "symbols/identity.h"

#include "base/text.h"

#include <stdio.h>

/* This leaves room for a key and a suffix within the 255 bytes that file systems allow. */
enum { MAX_NAME_BYTES = 190 };

store_key store_key_of_pdb(const guid *id, uint32_t age) {
    store_key key;
    const uint8_t *b = id->data4;
    snprintf(key.text, sizeof key.text, "%08X%04X%04X%02X%02X%02X%02X%02X%02X%02X%02X%x", (unsigned)id->data1,
             id->data2, id->data3, b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], (unsigned)age);
    return key;
}

/* .NET's conventions have the GUID in lower case, and FFFFFFFF in place of an age. */
store_key store_key_of_portable_pdb(const guid *id) {
    store_key key = store_key_of_pdb(id, UINT32_MAX);
    for (size_t i = 0; key.text[i]; i++)
        if (i < 2 * sizeof *id)
            key.text[i] = hex_digit((unsigned)hex_value(key.text[i]));
        else
            key.text[i] = 'F';
    return key;
}

store_key store_key_of_binary(uint32_t timestamp, uint32_t size) {
    store_key key;
    snprintf(key.text, sizeof key.text, "%08X%x", (unsigned)timestamp, (unsigned)size);
    return key;
}

/* Windows takes these for devices in any folder, whatever extension follows. */
static bool is_device_name(const char *name) {
    static const char *const devices[] = {"con", "prn", "aux", "nul", "conin$", "conout$"};
    char stem[8] = {0};
    size_t length = strcspn(name, ".");
    while (length && name[length - 1] == ' ')
        length--;
    if (length >= sizeof stem)
        return false;
    memcpy(stem, name, length);
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (text_equal_nocase(stem, devices[i]))
            return true;
    bool has_port_number =
        (length == 4 && is_digit(stem[3])) ||
        (length == 5 && stem[3] == '\xC2' && strchr("\xB9\xB2\xB3", stem[4])); /* These are superscripts. */
    return has_port_number && (text_starts_with_nocase(stem, "com") || text_starts_with_nocase(stem, "lpt"));
}

bool is_plain_file_name(const char *name) {
    size_t length = strlen(name);
    /* A two-level store makes a folder of the first two characters. Windows drops a last dot or space. */
    if (!length || length > MAX_NAME_BYTES || text_starts_with(name, "..") || strchr(". ", name[length - 1]))
        return false;
    for (const char *at = name; *at; at++)
        if ((uint8_t)*at < ' ' || *at == 0x7F)
            return false;
    return !strpbrk(name, "/\\:*?\"<>|") && !is_device_name(name);
}
