/* What the fuzz targets do with their results. */
#include "tests/fuzz/output.h"

#include <string.h>

void fuzz_check_text(const char *text, size_t size)
{
    if (!g_utf8_validate_len(text, size, NULL))
        g_error("the output is not UTF-8");
    /* Not a loop of our own, whose every comparison the fuzzer would trace. */
    size_t plain = strcspn(text, "\1\2\3\4\5\6\a\b\t\v\f\r\16\17\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37\177");
    if (plain < size)
        g_error("the output holds the control character %#x", text[plain]);
}

void fuzz_describe_fabric(GString *text, const struct ibs_fabric *fabric)
{
    g_autoptr(GPtrArray) nodes = ibs_fabric_sorted_nodes(fabric);
    for (guint i = 0; i < nodes->len; i++)
        ibs_append_port(text, ibs_node_main_port(nodes->pdata[i]));
    g_autoptr(GPtrArray) links = ibs_fabric_links(fabric);
    for (guint i = 0; i < links->len; i++)
        ibs_append_cable(text, links->pdata[i]);
    for (size_t i = 0; ibs_fabric_change(fabric, i); i++)
        ibs_append_change(text, fabric, ibs_fabric_change(fabric, i));
    struct ibs_fabric_gaps gaps;
    if (ibs_fabric_gaps(fabric, &gaps))
        ibs_append_fabric_gaps(text, &gaps);
    g_free(ibs_fabric_tiers(fabric));
    g_array_unref(ibs_fabric_degraded_links(fabric));
}
