/* Gives up root once the port is open. */
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "cli/live/live.h"

static const struct passwd *find_user(const char *user)
{
    const struct passwd *account = getpwnam(user);
    guint64 number = 0;
    if (!account && g_ascii_string_to_unsigned(user, 10, 0, UINT32_MAX, &number, NULL))
        account = getpwuid((uid_t)number);
    return account;
}

bool cli_drop_privileges(const char *user, struct ibs_error *error)
{
    if (!user)
        return true;
    const struct passwd *account = find_user(user);
    if (!account)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "--user: there is no user '%s'; 'getent passwd' lists them", user);
    uid_t uid = account->pw_uid;
    gid_t gid = account->pw_gid;
    if (getuid() == uid && geteuid() == uid)
        return true;
    if (initgroups(account->pw_name, gid) != 0 || setresgid(gid, gid, gid) != 0 || setresuid(uid, uid, uid) != 0)
        return ibs_fail(error, IBS_FAULT_UNUSABLE, "--user: cannot become '%s': %s; only root can change its user",
                        user, g_strerror(errno));
    return true;
}
