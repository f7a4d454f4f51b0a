// Preloaded into pocld, this keeps it on the loopback interface. Whatever
// address pocld is given, it listens for its peers on all interfaces.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <netinet/in.h>
#include <string.h>

int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) {
    int (*next)(int, const void *, socklen_t) = dlsym(RTLD_NEXT, "bind");
    struct sockaddr_in local;
    if (address.__sockaddr__->sa_family != AF_INET) return errno = EAFNOSUPPORT, -1;
    memcpy(&local, address.__sockaddr__, sizeof local);
    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return next(fd, &local, sizeof local);
}
