/* A track for each source, and a timer for each track.
 *
 * An event only ever puts a track's deadline off, so its timer is left alone, and set again when it rings too early.
 * That keeps an event that is only counted down to one lookup. */
#include "lib/alert/windows.h"

#define NEVER INT64_MAX
#define LONGEST_GROWN_FOLD_NS (300 * IBS_SECOND_NS)
#define SILENCE_CHECK_NS (5 * IBS_SECOND_NS)

enum {
    SPARE_TIMERS = 1024,
    MAX_SOURCES = 1 << 17,
    MAX_TABLE_BYTES = 32 << 20
};

struct track {
    struct ibs_timer_key key;
    struct ibs_alert *alert; /* the folded one that waits, or the condition that fires */
    int64_t last_ns;
    uint64_t untold;      /* events that no alert has counted */
    int64_t last_time_ns; /* of the last of those, on the capture's clock */
    uint16_t seen;        /* events in a row, up to the threshold */
    uint16_t oldest;      /* in `times` */
    bool silenced, timed;
    int64_t rings_ns;     /* with `timed` */
    int64_t fold_ns;      /* the length of the fold that is open, or 0 */
    int64_t fold_ends_ns; /* of a silenced condition: when to offer it again */
    int64_t times[];      /* of the last `threshold` events, where there is a `within` */
};

struct ibs_windows {
    struct ibs_window_settings settings;
    struct ibs_window_actions actions;
    struct ibs_aging_table tracks;
    GArray *timers;
    uint64_t firing;
};

/* A short text is its own key. */
static struct ibs_timer_key key_of(const char *text, size_t size)
{
    struct ibs_timer_key key = {{(uint8_t)size}};
    if (size < sizeof key.bytes) {
        memcpy(key.bytes + 1, text, size);
        return key;
    }
    gsize key_size = sizeof key.bytes;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)text, (gssize)size);
    g_checksum_get_digest(sum, key.bytes, &key_size);
    return key;
}

struct ibs_alert_source ibs_alert_source_of_text(const char *text, size_t size)
{
    struct ibs_timer_key key = key_of(text, size);
    return (struct ibs_alert_source){key, ibs_aging_hash(&key, sizeof key)};
}

struct ibs_windows *ibs_windows_new(const struct ibs_window_settings *settings,
                                    const struct ibs_window_actions *actions)
{
    struct ibs_windows *windows = g_new(struct ibs_windows, 1);
    *windows = (struct ibs_windows){
        .settings = *settings, .actions = *actions, .timers = g_array_new(FALSE, FALSE, sizeof(struct ibs_timer))};
    size_t track_size = sizeof(struct track) + (settings->within_ns ? settings->threshold * sizeof(int64_t) : 0);
    uint32_t limit = MAX_SOURCES;
    while (limit * track_size > MAX_TABLE_BYTES)
        limit /= 2;
    size_t key_size = settings->keying == IBS_KEY_BY_LID ? sizeof(uint64_t) : sizeof(struct ibs_timer_key);
    ibs_aging_init(&windows->tracks, key_size, track_size, limit);
    return windows;
}

static int64_t forget_time(const struct ibs_window_settings *settings, const struct track *track)
{
    int64_t within_ns = settings->within_ns ? settings->within_ns : settings->gap_ns;
    return track->last_ns + (settings->gap_ns ? MIN(settings->gap_ns, within_ns) : within_ns);
}

static int64_t resolve_time(const struct ibs_window_settings *settings, const struct track *track)
{
    return settings->resolve_after_ns ? track->last_ns + settings->resolve_after_ns : NEVER;
}

static int64_t deadline_of(const struct ibs_window_settings *settings, const struct track *track)
{
    if (settings->is_condition && track->alert)
        return MIN(resolve_time(settings, track), track->silenced ? track->fold_ends_ns : NEVER);
    return track->fold_ns ? track->fold_ends_ns : forget_time(settings, track);
}

/* Makes sure that a timer rings by the track's deadline. */
static void set_timer(struct ibs_windows *windows, struct track *track)
{
    struct ibs_timer timer = {deadline_of(&windows->settings, track), track->key};
    if (timer.rings_ns == NEVER || (track->timed && track->rings_ns <= timer.rings_ns))
        return;
    track->timed = true;
    track->rings_ns = timer.rings_ns;
    ibs_timers_add(windows->timers, &timer);
}

static void reset_timers(struct ibs_windows *windows)
{
    struct ibs_aging_table *tracks = &windows->tracks;
    g_array_set_size(windows->timers, 0);
    for (struct track *track = ibs_aging_oldest(tracks); track; track = ibs_aging_newer(tracks, track)) {
        track->timed = false;
        set_timer(windows, track);
    }
}

static void forget(struct ibs_windows *windows, struct track *track)
{
    ibs_alert_unref(track->alert);
    ibs_aging_remove(&windows->tracks, track);
}

/* The last place is kept for all the sources that find no other. */
static struct track *track_of(struct ibs_windows *windows, const struct ibs_alert_source *source, bool *crowded)
{
    static const struct ibs_timer_key crowd = {"all the sources without a place"};
    struct track *track = ibs_aging_find_hashed(&windows->tracks, &source->key, source->hash);
    *crowded = !track && windows->tracks.count >= windows->tracks.limit - 1;
    if (*crowded)
        track = ibs_aging_find(&windows->tracks, &crowd);
    return track ? track : ibs_aging_add(&windows->tracks, *crowded ? &crowd : &source->key, 0);
}

IBS_INLINE bool reaches_threshold(const struct ibs_window_settings *settings, struct track *track, int64_t now_ns)
{
    if (settings->gap_ns && now_ns - track->last_ns > settings->gap_ns)
        track->seen = 0;
    track->last_ns = now_ns;
    track->seen = (uint16_t)MIN(track->seen + 1U, settings->threshold);
    if (settings->within_ns) {
        track->times[track->oldest] = now_ns;
        track->oldest = (uint16_t)((track->oldest + 1U) % settings->threshold);
    }
    return track->seen == settings->threshold &&
           (!settings->within_ns || now_ns - track->times[track->oldest] <= settings->within_ns);
}

static bool send_alert(const struct ibs_windows *windows, struct track *track, int64_t now_ns)
{
    track->alert->count = track->untold;
    track->alert->last_time_ns = track->last_time_ns;
    track->untold = 0;
    return windows->actions.send(windows->actions.context, track->alert, now_ns, false);
}

static void send_folded(const struct ibs_windows *windows, struct track *track, int64_t now_ns)
{
    send_alert(windows, track, now_ns);
    g_clear_pointer(&track->alert, ibs_alert_unref);
}

static void start_alert(struct ibs_windows *windows, struct track *track, int64_t now_ns, bool crowded)
{
    track->alert = windows->actions.describe(windows->actions.context, crowded);
    track->untold = MIN(track->untold, windows->settings.threshold);
    if (windows->settings.is_condition) {
        track->alert->state = IBS_ALERT_FIRING;
        track->silenced = !send_alert(windows, track, now_ns);
        track->fold_ends_ns = now_ns + SILENCE_CHECK_NS;
        windows->firing += !track->silenced;
    } else if (!track->fold_ns) {
        send_folded(windows, track, now_ns);
        track->fold_ns = windows->settings.fold_ns;
        track->fold_ends_ns = now_ns + track->fold_ns;
    }
}

void ibs_windows_expect(struct ibs_windows *windows, uint32_t source_hash)
{
    ibs_aging_expect(&windows->tracks, source_hash);
}

/* Returns whether the threshold is reached. */
IBS_INLINE bool count(const struct ibs_window_settings *settings, struct track *track, int64_t now_ns,
                      int64_t event_time_ns)
{
    if (settings->is_condition && track->alert) {
        track->last_ns = now_ns;
        return true;
    }
    track->untold++;
    track->last_time_ns = event_time_ns;
    return reaches_threshold(settings, track, now_ns);
}

bool ibs_windows_count_repeat(struct ibs_windows *windows, const struct ibs_alert_source *source, int64_t now_ns,
                              int64_t event_time_ns)
{
    struct track *track = ibs_aging_find_hashed(&windows->tracks, &source->key, source->hash);
    if (!track || !track->alert)
        return false;
    count(&windows->settings, track, now_ns, event_time_ns);
    return true;
}

void ibs_windows_count(struct ibs_windows *windows, const struct ibs_alert_source *source, int64_t now_ns,
                       int64_t event_time_ns)
{
    bool crowded = false;
    struct track *track = track_of(windows, source, &crowded);
    bool reached = count(&windows->settings, track, now_ns, event_time_ns);
    if (track->alert)
        return;
    if (reached)
        start_alert(windows, track, now_ns, crowded);
    set_timer(windows, track);
}

bool ibs_windows_renew(struct ibs_windows *windows, const struct ibs_alert_source *source, int64_t now_ns)
{
    struct track *track = ibs_aging_find_hashed(&windows->tracks, &source->key, source->hash);
    if (!track || !track->alert || !windows->settings.is_condition)
        return false;
    struct ibs_alert *alert = windows->actions.describe(windows->actions.context, false);
    alert->state = IBS_ALERT_FIRING;
    alert->count = track->alert->count;
    alert->first_time_ns = track->alert->first_time_ns;
    track->last_ns = now_ns;
    if (!track->silenced && !windows->actions.send(windows->actions.context, alert, now_ns, true)) {
        ibs_alert_unref(alert);
        return true;
    }
    atomic_store(&track->alert->ended, true);
    ibs_alert_unref(track->alert);
    track->alert = alert;
    return true;
}

static void end_condition(struct ibs_windows *windows, struct track *track, int64_t now_ns)
{
    atomic_store(&track->alert->ended, true);
    if (!track->silenced) {
        windows->firing--;
        windows->actions.resolve(windows->actions.context, track->alert, now_ns);
    }
    forget(windows, track);
}

void ibs_windows_resolve(struct ibs_windows *windows, const struct ibs_alert_source *source, int64_t now_ns)
{
    struct track *track = ibs_aging_find_hashed(&windows->tracks, &source->key, source->hash);
    if (track && track->alert)
        end_condition(windows, track, now_ns);
    if (windows->timers->len > 2 * windows->tracks.count + SPARE_TIMERS)
        reset_timers(windows);
}

/* While the repeats go on, each fold is twice as long as the one before. */
static void end_fold(const struct ibs_windows *windows, struct track *track)
{
    int64_t grown_ns = MAX(MIN(2 * track->fold_ns, LONGEST_GROWN_FOLD_NS), windows->settings.fold_ns);
    track->fold_ns = track->alert ? grown_ns : 0;
    if (track->alert)
        send_folded(windows, track, track->fold_ends_ns);
    track->fold_ends_ns += track->fold_ns;
}

void ibs_windows_expire(struct ibs_windows *windows, int64_t now_ns)
{
    const struct ibs_window_settings *settings = &windows->settings;
    struct ibs_timer timer = ibs_timers_take_first(windows->timers);
    int64_t rang_ns = timer.rings_ns;
    struct track *track = ibs_aging_find(&windows->tracks, &timer.key);
    if (!track || !track->timed || track->rings_ns != rang_ns)
        return;
    bool fires = settings->is_condition && track->alert;
    track->timed = false;
    if (fires && resolve_time(settings, track) <= rang_ns) {
        end_condition(windows, track, rang_ns);
        return;
    }
    if (fires && track->silenced) {
        track->silenced = !windows->actions.send(windows->actions.context, track->alert, rang_ns, true);
        track->fold_ends_ns = now_ns + SILENCE_CHECK_NS;
        windows->firing += !track->silenced;
    } else if (track->fold_ns && track->fold_ends_ns <= rang_ns) {
        end_fold(windows, track);
    }
    if (!track->alert && !track->fold_ns && forget_time(settings, track) <= rang_ns)
        forget(windows, track);
    else
        set_timer(windows, track);
}

bool ibs_windows_adopt(struct ibs_windows *windows, const struct ibs_window_settings *settings)
{
    const struct ibs_window_settings *old = &windows->settings;
    if (old->keying != settings->keying || old->threshold != settings->threshold ||
        old->is_condition != settings->is_condition || !old->within_ns != !settings->within_ns)
        return false;
    windows->settings = *settings;
    reset_timers(windows);
    return true;
}

static void keep_track(struct ibs_windows *windows, struct track *track, const char *rule, const char *const *kinds,
                       struct ibs_archive *archive)
{
    const struct ibs_window_settings *settings = &windows->settings;
    IBS_KEEP_TIME(archive, track->last_ns);
    IBS_KEEP_TIME(archive, track->fold_ends_ns);
    IBS_KEEP(archive, track->fold_ns, IBS_CLOCK_LATEST_NS / 8);
    IBS_KEEP(archive, track->untold, UINT64_MAX);
    IBS_KEEP(archive, track->last_time_ns, INT64_MAX);
    IBS_KEEP(archive, track->seen, settings->threshold);
    IBS_KEEP(archive, track->oldest, settings->threshold - 1);
    for (uint32_t i = 0; settings->within_ns && i < settings->threshold; i++)
        IBS_KEEP_TIME(archive, track->times[i]);
    /* One that still waits for its cause is offered again, as after a silence. */
    bool is_unsent = ibs_archive_number(archive, track->silenced || (track->alert && track->alert->is_held), 1);
    if (ibs_archive_number(archive, track->alert != NULL, 1))
        track->alert = ibs_alert_archive(track->alert, rule, kinds, archive);
    if (!ibs_archive_reads(archive))
        return;
    track->silenced = is_unsent;
    windows->firing += settings->is_condition && track->alert && !is_unsent;
    archive->failed |= track->alert && !settings->is_condition && !track->fold_ns;
    set_timer(windows, track);
}

void ibs_windows_archive(struct ibs_windows *windows, const char *rule, const char *const *kinds,
                         struct ibs_archive *archive)
{
    struct ibs_aging_table *tracks = &windows->tracks;
    struct track *track = NULL;
    for (uint32_t left = ibs_archive_count(archive, tracks->count); left && !archive->failed; left--) {
        struct ibs_timer_key key = {0};
        if (!ibs_archive_reads(archive))
            key = (track = track ? ibs_aging_newer(tracks, track) : ibs_aging_oldest(tracks))->key;
        ibs_archive_bytes(archive, &key, windows->settings.keying == IBS_KEY_BY_LID ? sizeof(uint64_t) : sizeof key);
        if (ibs_archive_reads(archive))
            track = ibs_aging_is_full(tracks) || ibs_aging_find(tracks, &key) ? NULL : ibs_aging_add(tracks, &key, 0);
        archive->failed |= !track;
        if (track)
            keep_track(windows, track, rule, kinds, archive);
    }
}

void ibs_windows_recall(const struct ibs_windows *windows, const struct ibs_alert_receiver *receiver)
{
    const struct ibs_aging_table *tracks = &windows->tracks;
    for (struct track *track = ibs_aging_oldest(tracks); track; track = ibs_aging_newer(tracks, track))
        if (receiver->recall && windows->settings.is_condition && track->alert && !track->silenced)
            receiver->recall(receiver->context, track->alert);
}

void ibs_windows_flush(struct ibs_windows *windows, int64_t now_ns)
{
    const struct ibs_aging_table *tracks = &windows->tracks;
    for (struct track *track = ibs_aging_oldest(tracks); track; track = ibs_aging_newer(tracks, track))
        if (track->alert && !windows->settings.is_condition)
            send_folded(windows, track, now_ns);
}

void ibs_windows_empty(struct ibs_windows *windows)
{
    for (struct track *track; (track = ibs_aging_oldest(&windows->tracks));)
        forget(windows, track);
}

void ibs_windows_close(struct ibs_windows *windows, int64_t now_ns, bool resolve)
{
    g_array_unref(windows->timers);
    ibs_windows_flush(windows, now_ns);
    for (struct track *track; (track = ibs_aging_oldest(&windows->tracks));) {
        if (track->alert && resolve)
            end_condition(windows, track, now_ns);
        else
            forget(windows, track);
    }
    ibs_aging_clear(&windows->tracks);
    g_free(windows);
}

int64_t ibs_windows_deadline(const struct ibs_windows *windows)
{
    return windows->timers->len ? g_array_index(windows->timers, struct ibs_timer, 0).rings_ns : NEVER;
}

uint64_t ibs_windows_firing(const struct ibs_windows *windows)
{
    return windows->firing;
}
