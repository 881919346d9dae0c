/* What the fabric tells a listener while a capture is read, and its lookups. */
#include "lib/engine/scan.h"
#include "tests/unit/management_bench.h"

static struct ibs_scan *scan_of(struct bench *bench, const char *const *paths)
{
    struct ibs_error error;
    struct ibs_scan *scan =
        ibs_scan_open(&(struct ibs_scan_options){.paths = paths, .analysis.listener = bench->events.listener}, &error);
    assert_non_null(scan);
    while (ibs_scan_next_block(scan) != IBS_SCAN_END)
        continue;
    return scan;
}

static guint count_starting(const GPtrArray *lines, const char *prefix)
{
    guint count = 0;
    for (guint i = 0; i < lines->len; i++)
        count += g_str_has_prefix(lines->pdata[i], prefix);
    return count;
}

static void changes_are_told_as_they_happen_and_a_degraded_link_once(void **state)
{
    struct bench *bench = *state;
    const char *const paths[] = {CAPTURES "/mad/sweep.pcap", CAPTURES "/mad/linkflap.pcap", NULL};
    ibs_scan_close(scan_of(bench, paths));
    assert_int_equal(count_starting(bench->heard, "warning degraded_link|MF0;leaf02:MSB7800/U1 port 3|"), 1);
    assert_int_equal(count_starting(bench->heard, "warning"), 1);
    assert_int_equal(count_starting(bench->heard, "link_down port 3 "), 3);
    assert_int_equal(count_starting(bench->heard, "link_up port 3 "), 3);
    assert_int_equal(count_starting(bench->heard, "link_down port 3 after trap 27"), 1);
}

static void a_healthy_sweep_has_no_management_finding(void **state)
{
    struct bench *bench = *state;
    const char *const paths[] = {CAPTURES "/mad/sweep.pcap", NULL};
    struct ibs_scan *scan = scan_of(bench, paths);
    const struct ibs_mad_totals *counts = ibs_management_totals(ibs_analysis_management(ibs_scan_analysis(scan)));
    assert_true(counts->requests == 1794 / 2 && counts->answered == 1794 / 2 && !counts->errors);
    assert_int_equal(count_starting(bench->heard, "warning mad") + count_starting(bench->heard, "info mad"), 0);
    ibs_scan_close(scan);
}

static void nodes_are_found_by_any_address_and_sorted_into_tiers(void **state)
{
    const char *const paths[] = {CAPTURES "/mad/sweep.pcap", NULL};
    struct ibs_scan *scan = scan_of(*state, paths);
    const struct ibs_fabric *fabric = ibs_management_fabric(ibs_analysis_management(ibs_scan_analysis(scan)));
    const struct ibs_port *host = ibs_fabric_port_by_lid(fabric, 23);
    struct ibs_address gid = {IBS_ADDRESS_GID, {0xFE, 0x80, [8] = 0x50, 0x6B, 0x4B, 0x03, 0x00, 0x4C, 0x44, 0x91}};
    assert_ptr_equal(ibs_fabric_port_by_address(fabric, &gid), host);
    assert_ptr_equal(ibs_fabric_port_by_guid(fabric, 0x506B4B03004C4490), host);
    assert_string_equal(ibs_fabric_name(fabric, 0x506B4B03004C4491), "oss02 HCA-1");
    assert_null(ibs_fabric_port_by_lid(fabric, 0xFFFF));
    gid.bytes[0] = 0xFF;
    assert_null(ibs_fabric_port_by_address(fabric, &gid));

    g_autofree uint32_t *tiers = ibs_fabric_tiers(fabric);
    assert_int_equal(tiers[host->node->index], 0);
    assert_int_equal(tiers[host->peer->node->index], 1);
    assert_int_equal(tiers[ibs_node_port(host->peer->node, 9)->peer->node->index], 2);
    ibs_scan_close(scan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(changes_are_told_as_they_happen_and_a_degraded_link_once),
        BENCH_TEST(a_healthy_sweep_has_no_management_finding),
        BENCH_TEST(nodes_are_found_by_any_address_and_sorted_into_tiers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
