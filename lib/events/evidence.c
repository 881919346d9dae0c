#include "lib/events/evidence.h"

struct ibs_evidence ibs_evidence_of(const struct ibs_diagnosis *diagnosis, const struct ibs_subject *subject,
                                    ibs_frame_id frame, int64_t time_ns)
{
    const struct ibs_finding_type *type = &ibs_finding_types[diagnosis->kind];
    return (struct ibs_evidence){.diagnosis = diagnosis,
                                 .severity = type->severity,
                                 .advice = diagnosis->advice ? diagnosis->advice : type->advice,
                                 .subject = *subject,
                                 .frame = ibs_frame_shown(frame),
                                 .time_ns = time_ns};
}
