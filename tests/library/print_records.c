/* Prints all that the public library gives for the files named: a record a line, as KIND and NAME=TEXT between tabs. */
#include <stdio.h>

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
    struct ibs_capture *capture = ibs_capture_open_files((const char *const *)argv + 1, IBS_OPEN_VERIFY_CRC);
    while (print("packet", ibs_capture_next_packet(capture)))
        continue;
    print("totals", ibs_capture_totals(capture));
    for (size_t i = 0; print("qp", ibs_capture_qp(capture, i));)
        i++;
    for (size_t i = 0; print("finding", ibs_capture_finding(capture, i));)
        i++;
    fputs(ibs_capture_message(capture), stderr);
    enum ibs_status status = ibs_capture_status(capture);
    ibs_capture_close(capture);
    return (int)status;
}
