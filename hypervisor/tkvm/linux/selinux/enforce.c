/* The first program. It loads the policy, labels the files that /etc/labels lists, and becomes
 * /init, in the host's domain. If anything fails the kernel panics, and nothing runs unconfined. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/xattr.h>
#include <unistd.h>

static void load_policy(void) {
    static char policy[0x10000];
    const ssize_t size = read(open("/etc/policy", O_RDONLY | O_CLOEXEC), policy, sizeof policy);
    if (size <= 0 || mount("selinuxfs", "/sys", "selinuxfs", 0, NULL)) {
        err(1, "cannot find the policy or SELinux");
    }
    const int load = open("/sys/load", O_WRONLY);
    if (write(load, policy, size) != size || close(load) || umount("/sys")) {
        err(1, "cannot load the policy");
    }
}

/* There is only one devtmpfs, so its labels are still there when /init mounts it. */
static void label_files(void) {
    FILE* labels = fopen("/etc/labels", "re");
    if (!labels || mount("dev", "/dev", "devtmpfs", 0, NULL)) {
        err(1, "cannot find the labels or the devices");
    }
    char path[64], label[64];
    while (fscanf(labels, "%63s %63s", path, label) == 2) {
        if (setxattr(path, "security.selinux", label, strlen(label), 0)) {
            err(1, "cannot label %s", path);
        }
    }
    if (fclose(labels) || umount("/dev")) {
        err(1, "/dev");
    }
}

int main(void) {
    load_policy();
    label_files();
    execl("/init", "/init", (char*)NULL);
    err(1, "/init");
}
