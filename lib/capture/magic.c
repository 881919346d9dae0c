/* The table of file magics: the formats that we read, and those that we can only name. */
#include "lib/capture/magic.h"

#include <glib.h>
#include <string.h>

#include "lib/capture/erf.h"
#include "lib/capture/log_stamp.h"

enum {
    TAR_MAGIC_OFFSET = 257,
    SEARCHED_FOR_TOPOLOGY = 4096,
    ENOUGH_TO_REFUSE = TAR_MAGIC_OFFSET + 5
};

#define MAGIC(text) 0, sizeof(text) - 1, text
#define UNPACK(what, command) \
    { \
        .refusal = what ", which is not read; pipe it in: " command " | ibscope COMMAND -" \
    }
#define CONVERT(what) \
    { \
        .refusal = what ", which is not read; convert it: editcap -F pcapng FILE new.pcapng" \
    }
#define TEXT(kind) \
    { \
        .text = (kind), \
        .refusal = \
            "is text, not a capture; give the file that 'tcpdump -w', ibdump or Wireshark wrote, or turn a hex " \
            "dump into one with text2pcap" \
    }

static const struct magic {
    size_t offset;
    size_t size;
    const char *bytes;
    struct ibs_file_type content;
} magics[] = {
    {MAGIC("\xD4\xC3\xB2\xA1"), {.format = &ibs_format_pcap}},
    {MAGIC("\xA1\xB2\xC3\xD4"), {.format = &ibs_format_pcap}},
    {MAGIC("\x4D\x3C\xB2\xA1"), {.format = &ibs_format_pcap}},
    {MAGIC("\xA1\xB2\x3C\x4D"), {.format = &ibs_format_pcap}},
    {MAGIC("\x0A\x0D\x0D\x0A"), {.format = &ibs_format_pcapng}},
    {MAGIC("\x1F\x8B\x08"), {.codec = &ibs_codec_gzip}},
    {MAGIC("\x28\xB5\x2F\xFD"), {.codec = &ibs_codec_zstd}},
    {MAGIC("\x50\x2A\x4D\x18"), {.codec = &ibs_codec_zstd}}, /* the skippable frame that pzstd starts with */
    {MAGIC("\xFD\x37\x7A\x58\x5A\x00"), {.codec = &ibs_codec_xz}},
    {MAGIC("\x04\x22\x4D\x18"), {.codec = &ibs_codec_lz4}},

    {MAGIC("BZh"), UNPACK("is compressed with bzip2", "bzip2 -dc FILE")},
    {MAGIC("\x02\x21\x4C\x18"), UNPACK("is in lz4's legacy format", "lz4 -dc FILE")},
    {MAGIC("\x5D\x00\x00"), UNPACK("is compressed with lzma", "xz -dc FILE")},
    {MAGIC("LZIP"), UNPACK("is compressed with lzip", "lzip -dc FILE")},
    {MAGIC("\x89LZO"), UNPACK("is compressed with lzop", "lzop -dc FILE")},
    {MAGIC("\x1F\x9D"), UNPACK("is compressed with compress", "gzip -dc FILE")},
    {MAGIC("PK\x03\x04"), UNPACK("is a zip archive", "unzip -p FILE")},
    {MAGIC("7z\xBC\xAF\x27\x1C"), UNPACK("is a 7-Zip archive", "7z x -so FILE")},
    {MAGIC("Rar!\x1A\x07"), UNPACK("is a RAR archive", "unrar p -inul FILE")},
    {TAR_MAGIC_OFFSET, 5, "ustar", UNPACK("is a tar archive", "tar -xOf FILE")},

    {MAGIC("\x34\xCD\xB2\xA1"), CONVERT("is a modified pcap capture")},
    {MAGIC("\xA1\xB2\xCD\x34"), CONVERT("is a modified pcap capture")},
    {MAGIC("snoop\0\0\0"), CONVERT("is a snoop capture")},
    {MAGIC("TRSNIFF data"), CONVERT("is a Sniffer (DOS) capture")},
    {MAGIC("XCP\0"), CONVERT("is a Sniffer (Windows) or NetXRay capture")},
    {MAGIC("RTSS"), CONVERT("is a Microsoft NetMon capture")},
    {MAGIC("GMBU"), CONVERT("is a Microsoft NetMon capture")},
    {MAGIC("\x7Fver"), CONVERT("is an OmniPeek capture")},
    {MAGIC("ObserverPktBuffer"), CONVERT("is a Viavi Observer capture")},
    {MAGIC("\x05VNF"), CONVERT("is a Visual Networks capture")},
    {MAGIC("iptrace "), CONVERT("is an AIX iptrace capture")},

    {MAGIC("version https://git-lfs"), {.refusal = "is a Git LFS pointer, not a capture; fetch it: git lfs pull"}},
    {MAGIC("\xFF\xFE"),
     {.refusal = "is UTF-16 text, not a capture; PowerShell's '>' does that to one, so write it with -w FILE"}},
    {MAGIC("\xFE\xFF"), TEXT(IBS_NO_TEXT)},
};

static const struct ibs_file_type bare_erf = {.format = &ibs_format_erf};
static const struct ibs_file_type text = TEXT(IBS_OTHER_TEXT);
static const struct ibs_file_type opensm_log = {
    .text = IBS_OPENSM_LOG,
    .refusal = "is OpenSM's log, which holds no packets; 'ibscope watch', 'fabric' and 'report' read it"};
static const struct ibs_file_type topology = {
    .text = IBS_TOPOLOGY_FILE,
    .refusal =
        "is the output of ibnetdiscover, which holds no packets; 'ibscope fabric', 'watch' and 'report' read it"};
static const struct ibs_file_type empty = {
    .text = IBS_OTHER_TEXT,
    .refusal = "is empty; see whether the program that was to write the capture reported an error"};
static const struct ibs_file_type unknown = {
    .refusal = "is not a pcap, pcapng or ERF capture; if Wireshark opens it, convert it: editcap -F pcapng FILE "
               "new.pcapng"};

static const struct ibs_file_type *find_magic(const uint8_t *bytes, size_t size)
{
    for (const struct magic *magic = magics; magic < magics + G_N_ELEMENTS(magics); magic++)
        if (size >= magic->offset + magic->size && memcmp(bytes + magic->offset, magic->bytes, magic->size) == 0)
            return &magic->content;
    return NULL;
}

/* What a terminal was sent may ring, step back, and hold escape sequences. */
static bool is_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (g_ascii_iscntrl(bytes[i]) && !g_ascii_isspace(bytes[i]) && !(bytes[i] && strchr("\a\b\x1B", bytes[i])))
            return false;
    return true;
}

static bool is_topology(const uint8_t *bytes, size_t size)
{
    g_autofree char *start = g_strndup((const char *)bytes, MIN(size, SEARCHED_FOR_TOPOLOGY));
    return start && g_regex_match_simple("# Topology file|^\\W*(vendid=0x|(Switch|Ca)\\s*\\d+\\s*\"[SH]-)", start,
                                         G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

const struct ibs_file_type *ibs_identify(const uint8_t *bytes, size_t size, bool complete)
{
    const struct ibs_file_type *named = find_magic(bytes, size);
    if (named && !named->refusal)
        return named;

    /* ERF starts with a fraction of a second, which can spell one of the short magics that we would refuse. */
    enum ibs_likeness likeness = ibs_erf_likeness(bytes, size);
    if (likeness == IBS_LIKE)
        return &bare_erf;
    if (!named && ibs_find_log_stamp((const char *)bytes, size, &(struct ibs_log_stamp){0}))
        return &opensm_log;
    if (!named && is_topology(bytes, size))
        return &topology;
    if (!complete && (likeness == IBS_TOO_EARLY_TO_TELL || (!named && size < ENOUGH_TO_REFUSE)))
        return NULL;
    if (named)
        return named;
    if (size == 0)
        return &empty;
    return is_text(bytes, MIN(size, ENOUGH_TO_REFUSE)) ? &text : &unknown;
}
