/* Measures and wraps text. */
#include "cli/render/prose.h"

size_t cli_text_width(const char *string, size_t size)
{
    size_t width = 0;
    for (const char *at = string; at < string + size; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character < 0x80)
            width++;
        else if (!g_unichar_iszerowidth(character))
            width += g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

void cli_append_wrapped(GString *text, const char *lead, const char *words, size_t width)
{
    size_t indent = strlen(lead);
    size_t column = indent;
    ibs_append(text, lead);
    while (*words) {
        size_t size = strcspn(words, " ");
        size_t word_width = cli_text_width(words, size);
        if (column > indent && width && column + 1 + word_width > width) {
            ibs_append_char(text, '\n');
            ibs_append_padding(text, text->len, indent);
            column = indent;
        } else if (column > indent) {
            ibs_append_char(text, ' ');
            column++;
        }
        ibs_append_len(text, words, size);
        column += word_width;
        words += size + (words[size] == ' ');
    }
    ibs_append_char(text, '\n');
}

void cli_append_frame(GString *text, ibs_frame_id frame, const char *const *files)
{
    ibs_append(text, "frame ");
    ibs_append_decimal(text, ibs_frame_number(frame));
    if (files) {
        const char *file = files[ibs_frame_file(frame)];
        ibs_append(text, " of ");
        ibs_append_escaped(text, file, strlen(file));
    }
}
