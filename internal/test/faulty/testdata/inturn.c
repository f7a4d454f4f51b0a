// Preloaded into a client of PoCL-Remote 7.1, this closes a race that crashes it.
//
// The client's writer thread sends a request, stores the time in it, and then
// locks its queue again. The request lies on the stack of a caller, whom the
// reader thread wakes when the reply comes. If the reply overtakes the writer,
// the time lands in a frame that is gone. So a read from a socket returns only
// once the threads that have written to one have reached their next lock.
//
// Go makes its own system calls and locks, so none of this touches cleat.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

// The definition that this library hides.
#define NEXT(name) ({ static __typeof__(name) *next; next ? next : (next = dlsym(RTLD_NEXT, #name)); })

static pthread_rwlock_t sending = PTHREAD_RWLOCK_INITIALIZER; // shared by the writers
static __thread int is_sending __attribute__((tls_model("initial-exec")));

static int is_socket(int fd) {
    struct stat s;
    return fstat(fd, &s) == 0 && S_ISSOCK(s.st_mode);
}

static void begin_sending(int fd) {
    if (!is_sending && is_socket(fd)) is_sending = pthread_rwlock_rdlock(&sending) == 0;
}

static void end_sending(void) {
    if (is_sending) pthread_rwlock_unlock(&sending);
    is_sending = 0;
}

// After a failure the writer waits for a new connection, and no reply will come.
static ssize_t sent(ssize_t n) {
    if (n < 0 && errno != EAGAIN && errno != EINTR) end_sending();
    return n;
}

ssize_t write(int fd, const void *data, size_t size) {
    begin_sending(fd);
    return sent(NEXT(write)(fd, data, size));
}

ssize_t writev(int fd, const struct iovec *parts, int count) {
    begin_sending(fd);
    return sent(NEXT(writev)(fd, parts, count));
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    end_sending();
    return NEXT(pthread_mutex_lock)(mutex);
}

ssize_t read(int fd, void *data, size_t size) {
    end_sending(); // in a handshake, one thread both writes and reads
    ssize_t n = NEXT(read)(fd, data, size);
    if (n > 0 && is_socket(fd) && pthread_rwlock_wrlock(&sending) == 0) pthread_rwlock_unlock(&sending);
    return n;
}
