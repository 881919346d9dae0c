#include "lib/logs/line_splitter.h"

#include <glib.h>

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
    for (const uint8_t *byte = bytes; byte < bytes + size; byte++) {
        if (*byte == '\n' || *byte == '\r')
            end_line(splitter, true);
        else if (*byte == '\0')
            splitter->size = 0;
        else if (splitter->size <= IBS_MAX_LOG_LINE)
            splitter->line[splitter->size++] = (char)*byte;
    }
}

void ibs_split_last_line(struct ibs_line_splitter *splitter)
{
    end_line(splitter, false);
}
