/* Fuzzes the reader of OpenSM's log, and the fabric that it feeds. */
#include "lib/analysis/mad/management.h"
#include "lib/logs/opensm_log.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/output.h"

enum {
    WRITTEN_S = 1800000000
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct ibs_opensm_log_options options;
    struct ibs_analysis *analysis = ibs_analysis_new(&(struct ibs_analysis_options){0});
    struct ibs_opensm_log *log = ibs_opensm_log_new(analysis, &options);
    struct ibs_error error;
    ibs_opensm_log_feed(log, data, size / 2, WRITTEN_S, &error);
    ibs_opensm_log_feed(log, data + size / 2, size - size / 2, WRITTEN_S, &error);
    ibs_opensm_log_end_file(log);
    ibs_analysis_finish(analysis);

    g_autoptr(GString) text = g_string_new(NULL);
    fuzz_describe_fabric(text, ibs_management_fabric(ibs_analysis_management(analysis)));
    fuzz_check_text(text->str, text->len);
    g_ptr_array_unref(ibs_analysis_findings(analysis));
    ibs_opensm_log_free(log);
    ibs_analysis_free(analysis);
    return 0;
}
