#include "lib/logs/line_splitter.h"

#include "lib/base/text.h"

static void end_line(struct ibs_line_splitter *splitter, bool whole)
{
    if (splitter->size > IBS_MAX_LOG_LINE) {
        splitter->too_long++;
    } else if (splitter->size) {
        splitter->line[splitter->size] = '\0';
        splitter->take(splitter->context, g_strchomp(splitter->line), whole);
    }
    splitter->size = 0;
}

void ibs_split_lines(struct ibs_line_splitter *splitter, const uint8_t *bytes, size_t size)
{
    for (const char *at = (const char *)bytes, *end = at + size; at < end;) {
        size_t span = ibs_printable_span(at, (size_t)(end - at), 0, 0);
        span += span == 0;
        if (*at == '\n' || *at == '\r' || (*at == '\0' && splitter->nul_ends_line)) {
            end_line(splitter, true);
            splitter->lines += *at == '\n';
        } else if (*at == '\0') {
            splitter->size = 0;
        } else {
            size_t kept = MIN(span, sizeof splitter->line - splitter->size);
            memcpy(splitter->line + splitter->size, at, kept);
            splitter->size += kept;
        }
        at += span;
    }
}

void ibs_split_last_line(struct ibs_line_splitter *splitter)
{
    end_line(splitter, false);
}
