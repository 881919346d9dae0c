/* Fuzzes the reader of NCCL's and UCX's logs, the ranking of suspects and the text of explain. */
#include "cli/explain/text.h"
#include "lib/logs/job_log.h"
#include "lib/records/record_json.h"
#include "lib/records/results.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/output.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cli_job_inputs inputs = {ibs_job_new(), .recordings = g_ptr_array_new()};
    static struct ibs_job_log *log; /* its patterns take longer to compile than a run */
    log = log ? log : ibs_job_log_new();
    ibs_job_log_begin_file(log, inputs.job, "job.log");
    ibs_job_log_feed(log, data, size / 2);
    ibs_job_log_feed(log, data + size / 2, size - size / 2);
    ibs_job_log_end_file(log);
    ibs_job_end_logs(inputs.job);
    ibs_job_finish(inputs.job);

    g_autoptr(GString) text = g_string_new(NULL);
    cli_append_job(text, &inputs, SIZE_MAX);
    ibs_json_record(&(struct ibs_json){.text = text}, NULL, &(struct ibs_schema){.columns = ibs_job_columns},
                    inputs.job);
    fuzz_check_text(text->str, text->len);
    cli_job_inputs_clear(&inputs);
    return 0;
}
