/* The queue and its thread. */
#include "cli/watch/sinks/delivery.h"

#include <pthread.h>
#include <time.h>

#include "cli/render/output.h"
#include "cli/watch/alert_line.h"

enum {
    FIRST_BACK_OFF_US = 100 * 1000,
    HURRIED_BACK_OFF_US = 500 * 1000,
    LONGEST_BACK_OFF_US = 30 * G_USEC_PER_SEC,
    GATHER_US = 1000,
    LIMITED_TRIES = 5
};

struct cli_delivery {
    const char *name;
    const struct cli_driver *driver;
    struct cli_driver_options *options;
    void *state;
    pthread_t thread;
    atomic_int broken_by; /* enum cli_outcome; CLI_DELIVERED while it is whole */

    /* The thread's own. */
    struct ibs_error error;
    bool failing;
    int64_t resend_at_us;

    pthread_mutex_t lock; /* of all that follows */
    pthread_cond_t work, progress;
    struct ibs_alert **ring;
    size_t size, first, queued;
    size_t wake_at; /* `progress` is signalled once this many or fewer wait */
    bool hurried;
    struct cli_delivery_counts counts;
};

static void wait_until(struct cli_delivery *delivery, pthread_cond_t *condition, int64_t monotonic_us)
{
    struct timespec deadline = {(time_t)(monotonic_us / G_USEC_PER_SEC), (long)(monotonic_us % G_USEC_PER_SEC * 1000)};
    pthread_cond_timedwait(condition, &delivery->lock, &deadline);
}

static bool is_cancelled(const struct cli_delivery *delivery)
{
    return atomic_load(&delivery->options->cancelled);
}

bool cli_delivery_is_broken(const struct cli_delivery *delivery)
{
    return atomic_load(&delivery->broken_by) != CLI_DELIVERED;
}

static struct ibs_alert *pop(struct cli_delivery *delivery)
{
    struct ibs_alert *alert = delivery->ring[delivery->first];
    delivery->first = (delivery->first + 1) % delivery->size;
    delivery->queued--;
    return alert;
}

/* Takes over the references. `why_lost` is NULL for alerts that arrived. */
static void settle(struct cli_delivery *delivery, struct ibs_alert *const *alerts, size_t count, const char *why_lost)
{
    for (size_t i = 0; i < count; i++) {
        if (why_lost && !cli_delivery_is_broken(delivery)) {
            g_autoptr(GString) line = g_string_new(NULL);
            cli_append_alert_line(line, alerts[i], delivery->options->format, false);
            cli_say("sink %s: not delivered (%s): %s", delivery->name, why_lost, line->str);
        }
        ibs_alert_unref(alerts[i]);
    }
    pthread_mutex_lock(&delivery->lock);
    *(why_lost ? &delivery->counts.undelivered : &delivery->counts.delivered) += count;
    delivery->counts.waiting -= count;
    if (delivery->counts.waiting <= delivery->wake_at)
        pthread_cond_signal(&delivery->progress);
    pthread_mutex_unlock(&delivery->lock);
}

static int64_t back_off_us(const struct cli_delivery *delivery, unsigned failures)
{
    int64_t pause_us = failures ? (int64_t)FIRST_BACK_OFF_US << MIN(failures - 1, 16) : 0;
    return MIN(pause_us, delivery->hurried ? HURRIED_BACK_OFF_US : LONGEST_BACK_OFF_US);
}

/* Until the next try is due. False where the sink is cancelled first. */
static bool back_off(struct cli_delivery *delivery, unsigned failures)
{
    int64_t start_us = g_get_monotonic_time();
    pthread_mutex_lock(&delivery->lock);
    while (!is_cancelled(delivery)) {
        int64_t end_us = MAX(start_us + back_off_us(delivery, failures), delivery->options->quiet_until_us);
        if (g_get_monotonic_time() >= end_us)
            break;
        wait_until(delivery, &delivery->work, end_us);
    }
    pthread_mutex_unlock(&delivery->lock);
    return !is_cancelled(delivery);
}

/* An outage is told of once, and so is its end. */
static void note_outcome(struct cli_delivery *delivery, enum cli_outcome outcome)
{
    bool failing = outcome == CLI_UNREACHABLE || outcome == CLI_SEND_FAILED;
    if (failing && !delivery->failing && !is_cancelled(delivery))
        cli_say("sink %s: %s; trying again", delivery->name, delivery->error.message);
    else if (outcome == CLI_DELIVERED && delivery->failing)
        cli_say("sink %s: delivering again", delivery->name);
    else if (outcome == CLI_OUTPUT_FAILED)
        cli_say("%s", delivery->error.message);
    delivery->failing = failing;
    if (outcome == CLI_READER_GONE || outcome == CLI_OUTPUT_FAILED)
        atomic_store(&delivery->broken_by, outcome);
    if (outcome != CLI_DELIVERED) {
        pthread_mutex_lock(&delivery->lock);
        delivery->counts.failures++;
        pthread_mutex_unlock(&delivery->lock);
    }
}

/* Settles the first of the alerts, or more, and returns how many. */
static size_t deliver(struct cli_delivery *delivery, struct ibs_alert *const *alerts, size_t count)
{
    for (unsigned tries = 1; !cli_delivery_is_broken(delivery) && back_off(delivery, tries - 1); tries++) {
        size_t sent = count;
        enum cli_outcome outcome = delivery->driver->send(delivery->state, alerts, &sent, &delivery->error);
        note_outcome(delivery, outcome);
        if (!delivery->failing || (outcome == CLI_SEND_FAILED && tries >= LIMITED_TRIES)) {
            settle(delivery, alerts, sent, outcome == CLI_DELIVERED ? NULL : delivery->error.message);
            return sent;
        }
    }
    settle(delivery, alerts, count, delivery->failing ? delivery->error.message : "the program ended first");
    return count;
}

static bool resend_is_due(const struct cli_delivery *delivery)
{
    return g_get_monotonic_time() >= delivery->resend_at_us;
}

static size_t take(struct cli_delivery *delivery, struct ibs_alert *batch[CLI_MAX_BATCH])
{
    size_t count = 0;
    pthread_mutex_lock(&delivery->lock);
    while (delivery->queued == 0 && !is_cancelled(delivery) && !resend_is_due(delivery))
        wait_until(delivery, &delivery->work, delivery->resend_at_us);
    while (count < CLI_MAX_BATCH && delivery->queued > 0)
        batch[count++] = pop(delivery);
    pthread_mutex_unlock(&delivery->lock);
    return count;
}

static void *run(void *context)
{
    struct cli_delivery *delivery = context;
    for (;;) {
        struct ibs_alert *batch[CLI_MAX_BATCH];
        bool last_round = is_cancelled(delivery);
        size_t count = take(delivery, batch);
        if (count == 0 && last_round)
            return NULL;
        for (size_t done = 0; done < count;)
            done += deliver(delivery, batch + done, count - done);
        /* In a flood, to be woken for each alert would cost the reader more than the alert does. */
        if (count > 0 && delivery->size > CLI_MAX_BATCH && cli_delivery_counts(delivery).waiting < CLI_MAX_BATCH)
            g_usleep(GATHER_US);
        if (resend_is_due(delivery)) {
            enum cli_outcome outcome;
            if (delivery->driver->resend && !is_cancelled(delivery) &&
                delivery->driver->resend(delivery->state, &outcome, &delivery->error))
                note_outcome(delivery, outcome);
            delivery->resend_at_us =
                MAX(g_get_monotonic_time() + delivery->options->resend_ns / 1000, delivery->options->quiet_until_us);
        }
    }
}

static void free_delivery(struct cli_delivery *delivery)
{
    delivery->driver->close(delivery->state);
    pthread_cond_destroy(&delivery->work);
    pthread_cond_destroy(&delivery->progress);
    pthread_mutex_destroy(&delivery->lock);
    g_free(delivery->ring);
    g_free(delivery);
}

struct cli_delivery *cli_delivery_start(const char *name, const struct cli_driver *driver,
                                        struct cli_driver_options *options, size_t queue_size, struct ibs_error *error)
{
    void *state = driver->open(options, error);
    if (!state)
        return NULL;
    struct cli_delivery *delivery = g_new(struct cli_delivery, 1);
    *delivery = (struct cli_delivery){.name = name,
                                      .driver = driver,
                                      .options = options,
                                      .state = state,
                                      .resend_at_us = g_get_monotonic_time() + options->resend_ns / 1000,
                                      .ring = g_new(struct ibs_alert *, queue_size),
                                      .size = queue_size};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&delivery->work, &monotonic);
    pthread_cond_init(&delivery->progress, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&delivery->lock, NULL);
    int failure = pthread_create(&delivery->thread, NULL, run, delivery);
    if (!failure)
        return delivery;
    ibs_fail(error, IBS_FAULT_UNUSABLE, "cannot start a thread: %s", g_strerror(failure));
    free_delivery(delivery);
    return NULL;
}

void cli_delivery_push(struct cli_delivery *delivery, struct ibs_alert *alert)
{
    pthread_mutex_lock(&delivery->lock);
    struct ibs_alert *oldest = delivery->queued == delivery->size ? pop(delivery) : NULL;
    delivery->ring[(delivery->first + delivery->queued++) % delivery->size] = ibs_alert_ref(alert);
    delivery->counts.waiting++;
    pthread_mutex_unlock(&delivery->lock);
    pthread_cond_signal(&delivery->work);
    if (oldest)
        settle(delivery, &oldest, 1, "the queue is full");
}

bool cli_delivery_wait(struct cli_delivery *delivery, size_t count)
{
    pthread_mutex_lock(&delivery->lock);
    delivery->wake_at = count / 2;
    if (delivery->counts.waiting > count)
        wait_until(delivery, &delivery->progress, g_get_monotonic_time() + CLI_CANCEL_CHECK_MS * 1000);
    bool few = delivery->counts.waiting <= count;
    pthread_mutex_unlock(&delivery->lock);
    return few;
}

struct cli_delivery_counts cli_delivery_counts(struct cli_delivery *delivery)
{
    pthread_mutex_lock(&delivery->lock);
    struct cli_delivery_counts counts = delivery->counts;
    pthread_mutex_unlock(&delivery->lock);
    return counts;
}

void cli_delivery_hurry(struct cli_delivery *delivery)
{
    pthread_mutex_lock(&delivery->lock);
    delivery->hurried = true;
    pthread_cond_signal(&delivery->work);
    pthread_mutex_unlock(&delivery->lock);
}

enum cli_status cli_delivery_stop(struct cli_delivery *delivery)
{
    atomic_store(&delivery->options->cancelled, true);
    cli_delivery_hurry(delivery);
    pthread_join(delivery->thread, NULL);

    enum cli_status status = CLI_DONE;
    const struct cli_delivery_counts *counts = &delivery->counts;
    if (cli_delivery_is_broken(delivery)) {
        status = atomic_load(&delivery->broken_by) == CLI_READER_GONE ? CLI_DONE : CLI_FAILED;
    } else if (counts->undelivered > 0) {
        cli_say("sink %s: %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " alerts could not be delivered", delivery->name,
                counts->undelivered, counts->undelivered + counts->delivered);
        status = CLI_ALERTS_UNDELIVERED;
    }
    free_delivery(delivery);
    return status;
}
