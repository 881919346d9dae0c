/* Prints all that the public library gives for the files named: a record a line, as KIND and NAME=TEXT between tabs.
 * TOPOLOGY and NODE_NAME_MAP in the environment name the fabric's files, and REDACT_KEYS asks for that. RULE_FLAGS, a
 * number, loads the rules with the file RULES, and ALERTS_FIRST asks for their alerts before anything else. */
#include <stdio.h>
#include <stdlib.h>

#include <ibscope/ibscope.h>

static bool print(const char *kind, struct ibs_record *record)
{
    if (!record)
        return false;
    fputs(kind, stdout);
    const char *name;
    for (size_t i = 0; (name = ibs_record_name(record, i)); i++)
        printf("\t%s=%s", name, ibs_record_text(record, name));
    putchar('\n');
    return true;
}

int main(int argc, char **argv)
{
    (void)argc;
    static const char *const tables[] = {[IBS_TABLE_CONNECTIONS] = "connections",
                                         [IBS_TABLE_PAUSES] = "pauses",
                                         [IBS_TABLE_TRANSACTIONS] = "transactions",
                                         [IBS_TABLE_REQUESTERS] = "requesters",
                                         [IBS_TABLE_NOTICES] = "notices",
                                         [IBS_TABLE_NODES] = "nodes",
                                         [IBS_TABLE_LINKS] = "links",
                                         [IBS_TABLE_SUBNET_MANAGERS] = "subnet_managers",
                                         [IBS_TABLE_CHANGES] = "changes"};
    unsigned flags = IBS_OPEN_VERIFY_CRC | (getenv("REDACT_KEYS") ? IBS_OPEN_REDACT_KEYS : 0);
    struct ibs_capture *capture = ibs_capture_open_files((const char *const *)argv + 1, flags);
    ibs_capture_load_fabric(capture, getenv("TOPOLOGY"), getenv("NODE_NAME_MAP"));
    const char *rule_flags = getenv("RULE_FLAGS");
    if (rule_flags)
        ibs_capture_load_rules(capture, (const char *[]){getenv("RULES"), NULL},
                               (unsigned)strtoul(rule_flags, NULL, 0));
    while (getenv("ALERTS_FIRST") && print("alert", ibs_capture_next_alert(capture)))
        continue;
    while (print("packet", ibs_capture_next_packet(capture)))
        continue;
    print("totals", ibs_capture_totals(capture));
    for (size_t i = 0; print("qp", ibs_capture_qp(capture, i));)
        i++;
    for (size_t i = 0; print("finding", ibs_capture_finding(capture, i));)
        i++;
    print("management", ibs_capture_management(capture));
    print("fabric", ibs_capture_fabric(capture));
    for (size_t table = 0; table < sizeof tables / sizeof *tables; table++)
        for (size_t i = 0; print(tables[table], ibs_capture_row(capture, (enum ibs_table)table, i));)
            i++;
    while (print("alert", ibs_capture_next_alert(capture)))
        continue;
    for (size_t i = 0; ibs_capture_rule_warning(capture, i); i++)
        printf("warning\ttext=%s\n", ibs_capture_rule_warning(capture, i));
    fputs(ibs_capture_message(capture), stderr);
    enum ibs_status status = ibs_capture_status(capture);
    ibs_capture_close(capture);
    return (int)status;
}
