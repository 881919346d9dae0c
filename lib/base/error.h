/* Errors as values: the library never prints or exits. */
#ifndef IBS_BASE_ERROR_H
#define IBS_BASE_ERROR_H

#include <stdbool.h>

enum ibs_fault {
    IBS_FAULT_NONE,
    IBS_FAULT_UNUSABLE, /* unreadable, empty or no capture; or output that could not be written */
    IBS_FAULT_DAMAGED,  /* corrupt, cut short or past a limit: what came before is good */
};

struct ibs_error {
    enum ibs_fault fault;
    char message[1024]; /* one line that names the cause and, where there is one, the cure */
};

/* Returns false, so that a failing function can end with it. */
bool ibs_fail(struct ibs_error *error, enum ibs_fault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

/* Who hears of what is worth a line to the user, and stops nothing. All zeros is nobody. */
struct ibs_messenger {
    void (*say)(void *context, const char *message);
    void *context;
};

void ibs_say(const struct ibs_messenger *messenger, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

#endif
