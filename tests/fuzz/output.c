/* What the fuzz targets do with their results. */
#include "tests/fuzz/output.h"

void fuzz_check_text(const char *text, size_t size)
{
    if (!g_utf8_validate_len(text, size, NULL))
        g_error("the output is not UTF-8");
    for (size_t i = 0; i < size; i++)
        if (g_ascii_iscntrl(text[i]) && text[i] != '\n')
            g_error("the output holds the control character %#x", text[i]);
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
