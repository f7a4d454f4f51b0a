// A driver that is PoCL as the profile that CLEAT_PROFILE names. It replaces entries of
// the dispatch table that all of PoCL's objects share.
//
// Every profile also takes the liberties that the specification leaves to any driver: new
// memory holds garbage, so does a second buffer in the same host memory, and what a kernel
// prints stays in C's buffer.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "profiles.h"

static const Profile *as;
static cl_icd_dispatch real;
static cl_platform_id platform;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

#define WAIT_LIST cl_uint waits, const cl_event *after, cl_event *event
#define ANSWER size_t room, void *out, size_t *needed

// What a test can switch on and off, and read back.
static atomic_long capacity, was_reset, strict_queries, no_compiler, idle_kernels, sources, last_start, last_end;
#define SWITCH(name) void profile_##name(intptr_t value) { name = value; }
SWITCH(capacity)       // bytes of memory, or 0 for no limit
SWITCH(was_reset)      // commands never end
SWITCH(strict_queries) // after a query has shown CL_COMPLETE, reads see nothing until a wait
SWITCH(no_compiler)    // builds fail
SWITCH(idle_kernels)   // launches do nothing
intptr_t profile_sources(void) { return sources; }               // programs made from source
intptr_t profile_elapsed(void) { return last_end - last_start; } // nanoseconds of the event last asked about

static void *refuse(cl_int *out, cl_int status) {
    if (out) *out = status;
    return NULL;
}

// ---- Descriptions

static cl_int answer(const void *value, size_t size, ANSWER) {
    if (out && room < size) return CL_INVALID_VALUE;
    if (out) memcpy(out, value, size);
    if (needed) *needed = size;
    return CL_SUCCESS;
}
#define TEXT(s) answer(s, strlen(s) + 1, room, out, needed)
#define VALUE(type, ...) answer(&(__typeof__(type)){__VA_ARGS__}, sizeof(type), room, out, needed)

static int has_double(void) { return strstr(as->extensions, "cl_khr_fp64") != NULL; }

static cl_int GetPlatformInfo(cl_platform_id p, cl_platform_info name, ANSWER) {
    if (name == CL_PLATFORM_NAME) return TEXT(as->platform);
    if (name == CL_PLATFORM_VERSION) return TEXT(as->version);
    return real.clGetPlatformInfo(p, name, room, out, needed);
}

static cl_int GetDeviceInfo(cl_device_id d, cl_device_info name, ANSWER) {
    switch (name) {
    case CL_DEVICE_NAME: return TEXT(as->name);
    case CL_DEVICE_VENDOR: return TEXT(as->vendor);
    case CL_DEVICE_VERSION: return TEXT(as->version);
    case CL_DEVICE_OPENCL_C_VERSION: return TEXT(as->language);
    case CL_DEVICE_EXTENSIONS: return TEXT(as->extensions);
    case CL_DEVICE_TYPE: return VALUE(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return VALUE(cl_bool, as->unified);
    case CL_DEVICE_ADDRESS_BITS: return VALUE(cl_uint, as->address_bits);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return VALUE(cl_uint, 8 * as->align);
    case CL_DEVICE_LOCAL_MEM_SIZE: return VALUE(cl_ulong, as->local_memory);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return VALUE(size_t, as->device_group);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return VALUE(size_t[3], as->device_group, as->device_group, as->device_group);
    case CL_DEVICE_SINGLE_FP_CONFIG: return VALUE(cl_device_fp_config, CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | (as->denormals ? CL_FP_DENORM : 0));
    }
    return real.clGetDeviceInfo(d, name, room, out, needed);
}

static cl_int GetKernelWorkGroupInfo(cl_kernel k, cl_device_id d, cl_kernel_work_group_info name, ANSWER) {
    if (name == CL_KERNEL_WORK_GROUP_SIZE) return VALUE(size_t, as->kernel_group);
    return real.clGetKernelWorkGroupInfo(k, d, name, room, out, needed);
}

// ---- Building

static atomic_int prints; // a source has had printf
static _Atomic cl_program refused; // the last program that PoCL was not let to build
static _Atomic(const char *) refusal; // its log

static cl_int refuse_build(cl_program p, const char *log, cl_int status) {
    refusal = log, refused = p;
    return status;
}

#define MENTIONS(word) memmem(texts[0], lengths[0], word, strlen(word))

// Most sources go to PoCL as they are, so that all profiles share its cache.
static cl_program CreateProgramWithSource(cl_context c, cl_uint n, const char **texts, const size_t *lengths, cl_int *status) {
    if (n != 1 || !lengths) abort(); // cleat gives one text, with its length
    sources++;
    if (MENTIONS("printf")) prints = 1;
    char prelude[200] = "";
    if (!has_double() && (MENTIONS("double") || MENTIONS("cl_khr_fp64"))) strcat(prelude, "#undef cl_khr_fp64\n#define double no_double\n");
    if (as->address_bits == 32) strcat(prelude, "#define size_t uint\n#define get_global_size(d) ((uint)get_global_size(d))\n");
    if (!*prelude) return real.clCreateProgramWithSource(c, n, texts, lengths, status);
    strcat(prelude, "#line 1\n");
    return real.clCreateProgramWithSource(c, 2, (const char *[]){prelude, texts[0]}, (size_t[]){strlen(prelude), lengths[0]}, status);
}

static cl_int BuildProgram(cl_program p, cl_uint n, const cl_device_id *d, const char *flags, void (*done)(cl_program, void *), void *data) {
    int modern = strstr(flags, "-cl-std=CL2") || strstr(flags, "-cl-std=CL3");
    atomic_compare_exchange_strong(&refused, &(cl_program){p}, NULL);
    if (no_compiler) return refuse_build(p, "error: the compiler is missing", CL_BUILD_PROGRAM_FAILURE);
    if (modern && strstr(as->version, "OpenCL 1.")) return refuse_build(p, "no such version of OpenCL C", CL_INVALID_BUILD_OPTIONS);
    if (as->faults & UNIFORM_FLAG_NEEDS_2 && !modern && strstr(flags, "-cl-uniform-work-group-size"))
        return refuse_build(p, "the flag needs OpenCL C 2.0", CL_INVALID_COMPILER_OPTIONS);
    return real.clBuildProgram(p, n, d, flags, done, data);
}

static cl_int GetProgramBuildInfo(cl_program p, cl_device_id d, cl_program_build_info name, ANSWER) {
    if (name == CL_PROGRAM_BUILD_LOG && p == refused) return TEXT(refusal);
    cl_build_status status = CL_BUILD_NONE;
    real.clGetProgramBuildInfo(p, d, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
    if (name == CL_PROGRAM_BUILD_LOG && as->faults & NO_WARNINGS && status == CL_BUILD_SUCCESS) return TEXT("");
    return real.clGetProgramBuildInfo(p, d, name, room, out, needed);
}

// ---- Memory

typedef struct Buffer {
    struct Buffer *next;
    cl_mem mem;
    char *host; // if it was made in the host's memory
    size_t size;
} Buffer;
static Buffer *buffers;
static atomic_long used; // bytes of the device's own memory

static int overfull(size_t more) { return capacity && used + more > (size_t)capacity; }

static int is_taken(const char *host, size_t size) {
    for (Buffer *b = buffers; b; b = b->next)
        if (b->host && b->host < host + size && host < b->host + b->size) return 1;
    return 0;
}

static cl_mem CreateBuffer(cl_context c, cl_mem_flags flags, size_t size, void *data, cl_int *status) {
    if (flags & CL_MEM_ALLOC_HOST_PTR) return real.clCreateBuffer(c, flags, size, data, status);
    pthread_mutex_lock(&lock);
    char *host = flags & CL_MEM_USE_HOST_PTR && !is_taken(data, size) ? data : NULL, *garbage = NULL;
    if (!host && !(flags & CL_MEM_COPY_HOST_PTR) && size <= 64 << 20)
        flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, data = garbage = memset(malloc(size), 0xA5, size);
    int full = as->faults & FULL_AT_CREATION && !host && overfull(size);
    cl_mem mem = full ? refuse(status, CL_OUT_OF_RESOURCES) : real.clCreateBuffer(c, flags, size, data, status);
    if (mem) {
        buffers = memcpy(malloc(sizeof(Buffer)), &(Buffer){buffers, mem, host, size}, sizeof(Buffer));
        used += host ? 0 : size;
    }
    pthread_mutex_unlock(&lock);
    free(garbage);
    return mem;
}

// cleat retains no buffer on these drivers, so its first release is its last.
static cl_int ReleaseMemObject(cl_mem mem) {
    pthread_mutex_lock(&lock);
    Buffer **link = &buffers;
    while (*link && (*link)->mem != mem) link = &(*link)->next;
    Buffer *b = *link;
    if (b) *link = b->next, used -= b->host ? 0 : b->size;
    pthread_mutex_unlock(&lock);
    free(b);
    return real.clReleaseMemObject(mem);
}

static cl_mem CreateSubBuffer(cl_mem mem, cl_mem_flags flags, cl_buffer_create_type type, const void *region, cl_int *status) {
    if (((const cl_buffer_region *)region)->origin % as->align) return refuse(status, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    return real.clCreateSubBuffer(mem, flags, type, region, status);
}

// unfit reports that a command cannot be submitted.
static int unfit(void) { return as->faults & FULL_AT_FIRST_USE && overfull(0); }

static cl_int EnqueueFillBuffer(cl_command_queue q, cl_mem mem, const void *pattern, size_t n, size_t offset, size_t size, WAIT_LIST) {
    if (unfit()) return CL_OUT_OF_RESOURCES;
    if (as->faults & FILL_NEEDS_EVENT && !event) return CL_SUCCESS;
    return real.clEnqueueFillBuffer(q, mem, pattern, n, offset, size, waits, after, event);
}

static atomic_int unsynchronised;

static cl_int EnqueueReadBuffer(cl_command_queue q, cl_mem mem, cl_bool block, size_t offset, size_t size, void *to, WAIT_LIST) {
    if (as->faults & RESET_SHOWS_IN_WAIT && was_reset && block) return CL_OUT_OF_RESOURCES;
    if (strict_queries && unsynchronised) return real.clEnqueueMarkerWithWaitList(q, waits, after, event);
    return real.clEnqueueReadBuffer(q, mem, block, offset, size, to, waits, after, event);
}

// Where the real driver would write past the buffer's end, this one writes nothing.
static cl_int EnqueueCopyImageToBuffer(cl_command_queue q, cl_mem image, cl_mem to, const size_t *origin, const size_t *region, size_t offset, WAIT_LIST) {
    size_t pixel = 1;
    if (as->faults & OFFSET_IN_PIXELS) real.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL);
    cl_int status = real.clEnqueueCopyImageToBuffer(q, image, to, origin, region, offset * pixel, waits, after, event);
    return status && offset && pixel > 1 ? real.clEnqueueMarkerWithWaitList(q, waits, after, event) : status;
}

// ---- Launching

static void (*_Atomic printf_callback)(const char *, size_t, size_t, void *);

static cl_context CreateContext(const cl_context_properties *given, cl_uint n, const cl_device_id *d,
                                void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *status) {
    if (as->faults & PRINTF_BY_CALLBACK && given[2] == CL_PRINTF_CALLBACK_ARM) {
        printf_callback = (void *)given[3];
        given = NULL;
    }
    return real.clCreateContext(given, n, d, notify, data, status);
}

// deliver passes on what PoCL has written to a file in place of standard output.
static void deliver(int file) {
    char text[4096];
    lseek(file, 0, SEEK_SET);
    for (ssize_t n; (n = read(file, text, sizeof text)) > 0;) {
        if (!(as->faults & PRINTF_BY_CALLBACK)) fwrite(text, 1, n, stdout);
        else if (printf_callback) printf_callback(text, n, 0, NULL);
    }
}

static cl_int EnqueueNDRangeKernel(cl_command_queue q, cl_kernel k, cl_uint dims, const size_t *offset, const size_t *global, const size_t *local, WAIT_LIST) {
    size_t items = 1;
    for (cl_uint i = 0; i < dims; i++) {
        if (as->faults & GRID_OF_32_BITS && global[i] > UINT32_MAX) return CL_INVALID_GLOBAL_WORK_SIZE;
        items *= local ? local[i] : 1;
    }
    if (items > as->kernel_group) return as->group_status;
    if (unfit()) return CL_OUT_OF_RESOURCES;
    if (idle_kernels) return real.clEnqueueMarkerWithWaitList(q, waits, after, event);
    if (!prints) return real.clEnqueueNDRangeKernel(q, k, dims, offset, global, local, waits, after, event);

    // Tests print only in a process of their own, one launch at a time.
    int file = memfd_create("printf", 0), output = dup(1);
    dup2(file, 1);
    cl_int status = real.clEnqueueNDRangeKernel(q, k, dims, offset, global, local, waits, after, event);
    real.clFinish(q);
    dup2(output, 1);
    deliver(file);
    close(file), close(output);
    return status;
}

// ---- Events

enum { ABORTED_BY_HANG = -777 };
static _Atomic cl_event noticed; // the event that a wait has found to be lost

static cl_int GetEventInfo(cl_event e, cl_event_info name, ANSWER) {
    if (name != CL_EVENT_COMMAND_EXECUTION_STATUS) return real.clGetEventInfo(e, name, room, out, needed);
    if (as->faults & RESET_SHOWS_IN_WAIT && was_reset) return VALUE(cl_int, e == noticed ? ABORTED_BY_HANG : CL_SUBMITTED);
    cl_command_type type = 0;
    if (as->faults & QUERY_WAITS_FOR_KERNEL) real.clGetEventInfo(e, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    if (type == CL_COMMAND_NDRANGE_KERNEL) real.clWaitForEvents(1, &e);
    cl_int status = real.clGetEventInfo(e, name, room, out, needed);
    if (!status && out && *(cl_int *)out == CL_COMPLETE) unsynchronised = 1;
    return status;
}

static cl_int WaitForEvents(cl_uint n, const cl_event *events) {
    cl_int status = real.clWaitForEvents(n, events);
    unsynchronised = 0;
    if (!(as->faults & RESET_SHOWS_IN_WAIT && was_reset)) return status;
    noticed = events[0];
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

static cl_int ReleaseEvent(cl_event e) {
    atomic_compare_exchange_strong(&noticed, &(cl_event){e}, NULL); // its address may come back
    return real.clReleaseEvent(e);
}

static cl_int GetEventProfilingInfo(cl_event e, cl_profiling_info name, ANSWER) {
    cl_int status = real.clGetEventProfilingInfo(e, name, room, out, needed);
    if (status || !out) return status;
    cl_ulong *time = out;
    if (name == CL_PROFILING_COMMAND_START) last_start = *time;
    if (name == CL_PROFILING_COMMAND_END) last_end = *time;
    if (as->faults & TIMES_IN_TICKS) *time = *time * 3 / 125;
    return CL_SUCCESS;
}

// ---- Loading

#define REPLACED(X) \
    X(GetPlatformInfo) X(GetDeviceInfo) X(GetKernelWorkGroupInfo) X(CreateProgramWithSource) X(BuildProgram) X(GetProgramBuildInfo) \
    X(CreateBuffer) X(ReleaseMemObject) X(CreateSubBuffer) X(EnqueueFillBuffer) X(EnqueueReadBuffer) X(EnqueueCopyImageToBuffer) \
    X(CreateContext) X(EnqueueNDRangeKernel) X(GetEventInfo) X(WaitForEvents) X(ReleaseEvent) X(GetEventProfilingInfo)

__attribute__((constructor)) static void patch(void) {
    const char *key = getenv("CLEAT_PROFILE");
    for (size_t i = 0; key && i < sizeof profiles / sizeof *profiles; i++)
        if (!strcmp(key, profiles[i].key)) as = &profiles[i];
    void *pocl = as ? dlopen("libpocl.so.2", RTLD_NOW) : NULL;
    void *(*find)(const char *) = pocl ? dlsym(pocl, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    if (!list || list(1, &platform, NULL)) return;
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    uintptr_t start = (uintptr_t)table & -(uintptr_t)getpagesize();
    if (mprotect((void *)start, (uintptr_t)(table + 1) - start, PROT_READ | PROT_WRITE)) abort();
    real = *table;
#define INSTALL(name) table->cl##name = name;
    REPLACED(INSTALL)
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *out, cl_uint *n) {
    if (n) *n = platform != NULL;
    if (out && room) *out = platform;
    return platform ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}
