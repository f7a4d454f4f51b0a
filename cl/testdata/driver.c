// A driver with one platform that only answers queries. Macros make it faulty.
//
// Its dispatch table has SLOTS entries and ends at an unreadable page, so
// reading past the end of an old driver's table crashes the test.
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

#ifndef VERSION
#define VERSION "OpenCL 1.1 fixture"
#endif
#ifndef SLOTS
#define SLOTS 93 // the end of OpenCL 1.1
#endif
#ifndef DEVICES
#define DEVICES 1
#endif
#ifndef LIST_STATUS
#define LIST_STATUS 0
#endif
#ifndef DEVICE_STATUS
#define DEVICE_STATUS (DEVICES ? 0 : -1)
#endif

typedef struct { void **table; void *data; } Object;
static Object platform, device;

static int answer(const char *text, size_t size, void *value, size_t *size_ret) {
    if (size_ret) *size_ret = strlen(text) + 1;
    if (value && size <= strlen(text)) return -30;
    if (value) strcpy(value, text);
    return 0;
}

static int get_info(Object *o, uint32_t param, size_t size, void *value, size_t *size_ret) {
    (void)o;
    switch (param) {
    case 0x0901: return answer(VERSION, size, value, size_ret);
    case 0x0902: return answer(NAME, size, value, size_ret);
#ifdef PLAIN
    case 0x0904: return answer("", size, value, size_ret);
#else
    case 0x0904: return answer("cl_khr_icd", size, value, size_ret);
#endif
    case 0x0920: return answer("FIX", size, value, size_ret);
    case 0x102B: return answer(NAME " device", size, value, size_ret);
    }
    return -30;
}

static int get_devices(Object *o, uint64_t type, uint32_t room, Object **out, uint32_t *n) {
    (void)o, (void)type;
    if (n) *n = DEVICES;
    if (out && room) *out = &device;
    return DEVICE_STATUS;
}

#ifdef _WIN32
static void take_signals(void) {}

// Returns the end of some memory that an unreadable page follows.
static void **cliff(void) {
    char *memory = VirtualAlloc(NULL, 8192, MEM_RESERVE, PAGE_NOACCESS);
    VirtualAlloc(memory, 4096, MEM_COMMIT, PAGE_READWRITE);
    return (void **)(memory + 4096);
}
#else
static void **cliff(void) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + page, page, PROT_NONE);
    return (void **)(memory + page);
}

static void die(int sig) { _exit(100 + sig); }

// Does what LLVM does when a driver starts it.
static void take_signals(void) {
    struct sigaction a = {.sa_handler = die, .sa_flags = SA_RESETHAND};
    static const int taken[] = {SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE,
                                SIGUSR1, SIGSEGV, SIGUSR2, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++) sigaction(taken[i], &a, NULL);
    stack_t stack = {.ss_sp = malloc(1 << 17), .ss_size = 1 << 17};
    sigaltstack(&stack, NULL);
}
#endif

static void *create_context(void *props, uint32_t n, void *devices,
                            void (*notify)(const char *, const void *, size_t, void *), void *data, int *status) {
    (void)props, (void)n, (void)devices;
    take_signals();
    if (notify) notify("first", "ab", 2, data), notify("second", NULL, 0, data);
    *status = 0;
    return &device;
}

static int build_program(void) {
    take_signals();
    return 0;
}

#ifdef HANG_EARLY
__attribute__((constructor)) static void initialise(void) { for (;;) pause(); }
#endif

static int get_platforms(uint32_t room, Object **out, uint32_t *n) {
#ifdef CRASH
    if (!getenv("FIXTURE_MENDED")) return *(volatile int *)0;
#endif
#ifdef HANG
    for (;;) pause();
#endif
    if (n) *n = 1;
    if (out && room) *out = &platform;
    return LIST_STATUS;
}

static int add(int a, int *b) { return *b += a; }

static void *for_platform(Object *o, const char *name) {
    (void)o;
    if (!strcmp(name, "clGetPlatformInfo") || !strcmp(name, "clGetDeviceInfo")) return get_info;
    return !strcmp(name, "clGetDeviceIDs") ? get_devices : NULL;
}

static int set_data(Object *o, void *data) {
    o->data = device.data = data;
    return 0;
}

#ifdef UNRESOLVED
void absent_from_every_library(void);
void use(void) { absent_from_every_library(); }
#endif

#ifdef PLAIN // a complete library, whose objects have no table
int clGetPlatformIDs(uint32_t room, Object **out, uint32_t *n) { return get_platforms(room, out, n); }
int clGetPlatformInfo() __attribute__((alias("get_info")));
int clGetDeviceInfo() __attribute__((alias("get_info")));
int clGetDeviceIDs() __attribute__((alias("get_devices")));
#elif !defined(NO_ENTRY)
void *clGetExtensionFunctionAddress(const char *name) {
    if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return get_platforms;
    if (!strcmp(name, "clGetPlatformInfo")) return get_info;
    if (!strcmp(name, "clAddFIX")) return add;
#ifdef ICD2
    if (!strcmp(name, "clIcdGetFunctionAddressForPlatformKHR")) return for_platform;
    if (!strcmp(name, "clIcdSetPlatformDispatchDataKHR")) return set_data;
#endif
    return NULL;
}
#endif

__attribute__((constructor)) static void start(void) {
    take_signals();
    void **table = cliff() - SLOTS;
#ifdef ICD2
    table[0] = table[31] = (void *)0x4F50454E434C3331;
#else
    table[1] = table[3] = get_info;
#ifndef NO_DEVICE_QUERY
    table[2] = get_devices;
#endif
    table[4] = create_context;
    table[30] = build_program;
#ifndef PLAIN
#ifndef NO_ENTRY
    table[65] = clGetExtensionFunctionAddress;
#endif
#endif
#endif
#if !defined(PLAIN) && !defined(NO_TABLE)
    platform.table = device.table = table;
#endif
}
