#include "lib/base/error.h"

#include <glib.h>
#include <stdarg.h>

bool ibs_fail(struct ibs_error *error, enum ibs_fault fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->fault = fault;
    g_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

void ibs_say(const struct ibs_messenger *messenger, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (messenger->say)
        messenger->say(messenger->context, message);
}
