/* A file's or an interface's name, fit for a one-line message. */
#ifndef IBS_CAPTURE_NAME_H
#define IBS_CAPTURE_NAME_H

/* Escaped, and shortened so that the rest of the message still fits. The caller frees it. */
char *ibs_shown_name(const char *name);

#endif
