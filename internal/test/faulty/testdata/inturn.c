// Preloaded into a client of PoCL-Remote 7.1, this makes its threads take turns where
// their races would crash it. Each server has two connections, at neighbouring ports,
// and each connection has a writer and a reader thread.
//
// Go makes its own system calls and locks, so none of this touches cleat.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

// The definition that this library hides.
#define NEXT(name) ({ static __typeof__(name) *next; next ? next : (next = dlsym(RTLD_NEXT, #name)); })

#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

// Waits until no thread shares the lock.
static void wait_for(pthread_rwlock_t *lock) {
    if (pthread_rwlock_wrlock(lock) == 0) pthread_rwlock_unlock(lock);
}

// The first race. A writer sends a request, stores the time in it, and then locks
// its queue again. The request lies on the stack of a caller, whom the reader wakes
// when the reply comes. If the reply overtakes the writer, the time lands in a frame
// that is gone. So a read from a socket returns only once the threads that have
// written to one have reached their next lock.

static pthread_rwlock_t sending = PTHREAD_RWLOCK_INITIALIZER; // shared by the writers
static PER_THREAD int is_sending;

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
    if (n > 0 && is_socket(fd)) wait_for(&sending);
    return n;
}

// The second race. A reader marks such a request as finished before it locks the
// mutex in it. A caller that is late to wait sees the mark and returns, and the reader
// locks a frame that is gone. So a thread that unlocks a mutex on its own stack goes
// on only once the readers are back at poll.

static pthread_rwlock_t receiving = PTHREAD_RWLOCK_INITIALIZER; // shared by the readers
static PER_THREAD int is_receiving;

static void end_receiving(void) {
    if (is_receiving) pthread_rwlock_unlock(&receiving);
    is_receiving = 0;
}

int poll(struct pollfd *fds, nfds_t count, int timeout) {
    end_receiving();
    int ready = NEXT(poll)(fds, count, timeout);
    if (ready > 0 && is_socket(fds[0].fd)) is_receiving = pthread_rwlock_rdlock(&receiving) == 0;
    return ready;
}

static int on_own_stack(const void *p) {
    static PER_THREAD void *bottom;
    static PER_THREAD size_t size;
    pthread_attr_t attributes;
    if (!size && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return (uintptr_t)p - (uintptr_t)bottom < size;
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    int failure = NEXT(pthread_mutex_unlock)(mutex);
    if (!is_receiving && on_own_stack(mutex)) wait_for(&receiving);
    return failure;
}

// The third race. A reader that cannot connect again fails and frees all the server's
// commands, even one whose reply the other reader is still taking from its socket.
// That reader then frees it a second time. So a connect fails only once the server's
// other reader has failed to connect too.
int connect(int fd, const struct sockaddr *to, socklen_t size) {
    static atomic_bool failed[UINT16_MAX + 2]; // by port
    end_receiving();
    if (NEXT(connect)(fd, to, size) == 0) return 0;
    if (to->sa_family != AF_INET) return -1;

    int cause = errno, port = ntohs(((const struct sockaddr_in *)to)->sin_port);
    failed[port] = 1;
    while (!failed[port - 1] && !failed[port + 1]) usleep(1000);
    errno = cause;
    return -1;
}
