/* The layouts of the main performance counters, and of sampling. */
#include "dissectors/mad/perf.h"

static const struct ibs_name sample_status_names[] = {{0, "done"}, {1, "started"}, {2, "running"}, {0}};

IBS_DEFINE_LAYOUT(port_counters, "port_counters", "PortCounters", IBS_PORT_COUNTERS_FIELDS);
IBS_DEFINE_LAYOUT(port_counters_extended, "port_counters_extended", "PortCountersExtended",
                  IBS_PORT_COUNTERS_EXTENDED_FIELDS);
IBS_DEFINE_LAYOUT(port_samples_control, "port_samples_control", "PortSamplesControl", IBS_PORT_SAMPLES_CONTROL_FIELDS);
IBS_DEFINE_LAYOUT(port_samples_result, "port_samples_result", "PortSamplesResult", IBS_PORT_SAMPLES_RESULT_FIELDS);
