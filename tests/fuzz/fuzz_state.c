/* Fuzzes what follows the checksum of a state file, and then lets time pass over what it held. */
#include "lib/alert/alerter.h"
#include "lib/analysis/mad/management.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/output.h"

static void take(G_GNUC_UNUSED void *context, struct ibs_alert *alert, G_GNUC_UNUSED int64_t now_ns)
{
    fuzz_check_text(alert->message, strlen(alert->message));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct ibs_rule_files files = {.with_defaults = true};
    static const struct ibs_alert_format format;
    struct ibs_alerter *alerter = ibs_alerter_new(&files, &format, &(struct ibs_alert_receiver){.take = take});
    struct ibs_analysis *analysis = ibs_analysis_new(
        &(struct ibs_analysis_options){.without_capture = true, .listener = ibs_alerter_listener(alerter)});
    struct ibs_archive archive = {.next = data, .end = data + size};
    struct ibs_error error;
    ibs_analysis_archive(analysis, &archive);
    ibs_alerter_archive(alerter, &archive);
    if (archive.failed) {
        ibs_alerter_forget(alerter);
    } else if (ibs_alerter_resume(alerter, ibs_management_fabric(ibs_analysis_management(analysis)), &error)) {
        ibs_analysis_tick(analysis, IBS_CLOCK_LATEST_NS);
        ibs_analysis_finish(analysis);
        g_autoptr(GString) again = g_string_new(NULL);
        ibs_analysis_archive(analysis, &(struct ibs_archive){.written = again});
        ibs_alerter_archive(alerter, &(struct ibs_archive){.written = again});
    }
    ibs_alerter_finish(alerter);
    ibs_alerter_free(alerter);
    ibs_analysis_free(analysis);
    return 0;
}
