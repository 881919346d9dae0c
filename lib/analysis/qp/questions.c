/* Remembers the packets whose verdicts wait for later ones, where somebody keeps verdicts. */
#include "lib/analysis/qp/diagnoses.h"

struct asked {
    ibs_frame_id frame;
    enum ibs_question question;
    uint32_t topic;
};

void ibs_flow_ask(struct ibs_flow *flow, const struct ibs_step *step, enum ibs_question question, uint32_t topic)
{
    const struct ibs_event_stream *events = step->context->events;
    if (!(events->reviser.questions & question) || !events->packet)
        return;
    struct ibs_flow_faults *faults = ibs_flow_faults(flow);
    if (!faults->questions)
        faults->questions = g_array_new(FALSE, FALSE, sizeof(struct asked));
    g_array_append_vals(faults->questions, &(struct asked){step->id, question, topic}, 1);
    step->verdict->open_questions |= question;
}

void ibs_flow_answer(struct ibs_flow *flow, struct ibs_qp_context *context, struct ibs_revision answer, uint32_t topic)
{
    GArray *questions = flow->faults ? flow->faults->questions : NULL;
    if (!questions)
        return;
    guint kept = 0;
    for (guint i = 0; i < questions->len; i++) {
        struct asked asked = g_array_index(questions, struct asked, i);
        answer.frame = asked.frame;
        if (asked.question == answer.question && asked.topic == topic)
            ibs_stream_revise(context->events, &answer);
        else
            g_array_index(questions, struct asked, kept++) = asked;
    }
    g_array_set_size(questions, kept);
}
