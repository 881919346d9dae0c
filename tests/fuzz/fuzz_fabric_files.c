/* Fuzzes the readers of node name maps and of ibnetdiscover's output. */
#include "lib/analysis/fabric/preload.h"
#include "lib/analysis/mad/management.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/output.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ibs_analysis *analysis = ibs_analysis_new(&(struct ibs_analysis_options){0});
    struct ibs_fabric *fabric = ibs_management_fabric(ibs_analysis_management(analysis));
    g_autoptr(GString) text = g_string_new(NULL);
    struct ibs_error error;
    ibs_fabric_load_names(fabric, (const char *)data, size, &error);
    /* Then its first half again, as a later state. */
    if (ibs_fabric_load_topology(fabric, (const char *)data, size, &error))
        ibs_analysis_take_topology(analysis, (const char *)data, size / 2, 0, &error);
    fuzz_describe_fabric(text, fabric);
    fuzz_check_text(text->str, text->len);
    ibs_analysis_free(analysis);
    return 0;
}
