// A driver that is PoCL with faults. It replaces entries of the dispatch table
// that all of PoCL's objects share. The replacements count calls, objects and
// bytes, and fail when they are told to.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Every parameter in OpenCL is an integer or a pointer, so one C type stands
// for all functions. What a caller did not pass is read and ignored.
typedef intptr_t word;
#define PARAMS word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9, word a10, word a11
#define ARGS(a) a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]
typedef word (*Function)(PARAMS);

// What a function does to the count of objects, and the parameter concerned.
enum { PLAIN, MAKES, MAPS, EVENT, RETAINS, RELEASES };
#define FUNCTIONS(X) \
    X(clCreateContext, MAKES, 5) X(clCreateCommandQueue, MAKES, 3) X(clCreateBuffer, MAKES, 4) \
    X(clCreateSubBuffer, MAKES, 4) X(clCreateImage, MAKES, 5) X(clCreateSampler, MAKES, 4) \
    X(clCreateProgramWithSource, MAKES, 4) X(clCreateProgramWithBinary, MAKES, 6) X(clCreateKernel, MAKES, 2) \
    X(clReleaseContext, RELEASES, 0) X(clReleaseCommandQueue, RELEASES, 0) X(clReleaseMemObject, RELEASES, 0) \
    X(clReleaseSampler, RELEASES, 0) X(clReleaseProgram, RELEASES, 0) X(clReleaseKernel, RELEASES, 0) \
    X(clReleaseEvent, RELEASES, 0) X(clRetainEvent, RETAINS, 0) \
    X(clBuildProgram, PLAIN, 0) X(clGetProgramInfo, PLAIN, 0) X(clGetProgramBuildInfo, PLAIN, 0) \
    X(clGetKernelInfo, PLAIN, 0) X(clGetKernelArgInfo, PLAIN, 0) X(clGetKernelWorkGroupInfo, PLAIN, 0) \
    X(clGetSupportedImageFormats, PLAIN, 0) X(clSetKernelArg, PLAIN, 0) X(clFlush, PLAIN, 0) X(clFinish, PLAIN, 0) \
    X(clWaitForEvents, PLAIN, 0) X(clGetEventInfo, PLAIN, 0) X(clGetEventProfilingInfo, PLAIN, 0) \
    X(clEnqueueReadBuffer, EVENT, 8) X(clEnqueueWriteBuffer, EVENT, 8) X(clEnqueueCopyBuffer, EVENT, 8) \
    X(clEnqueueFillBuffer, EVENT, 8) X(clEnqueueReadImage, EVENT, 10) X(clEnqueueWriteImage, EVENT, 10) \
    X(clEnqueueCopyImage, EVENT, 8) X(clEnqueueCopyBufferToImage, EVENT, 8) X(clEnqueueCopyImageToBuffer, EVENT, 8) \
    X(clEnqueueMapBuffer, MAPS, 9) X(clEnqueueUnmapMemObject, EVENT, 5) X(clEnqueueNDRangeKernel, EVENT, 8) \
    X(clEnqueueMarkerWithWaitList, EVENT, 3) X(clEnqueueBarrierWithWaitList, EVENT, 3)

static cl_icd_dispatch real;
static cl_platform_id platform;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static word calls, failing, failure, lasting, objects, bytes, peak, capacity, blocked, made;
static const char *failed;

// faulty_fail makes call number at, counted from now, return status; and if
// forever, every call after it too.
void faulty_fail(word at, word status, word forever) {
    pthread_mutex_lock(&lock);
    calls = 0, failing = at, failure = status, lasting = forever, failed = NULL;
    pthread_mutex_unlock(&lock);
}

// faulty_limit gives the device n bytes, or no limit for 0, and resets the peak.
void faulty_limit(word n) {
    pthread_mutex_lock(&lock);
    capacity = n, peak = bytes;
    pthread_mutex_unlock(&lock);
}

static word read_locked(const word *counter) {
    pthread_mutex_lock(&lock);
    word n = *counter;
    pthread_mutex_unlock(&lock);
    return n;
}

word faulty_failed(void) { return read_locked((const word *)&failed); }
word faulty_objects(void) { return read_locked(&objects); }
word faulty_malloced(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }
word faulty_trim(void) { return malloc_trim(0); }
word faulty_peak(void) { return read_locked(&peak); }
word faulty_blocked(void) { return read_locked(&blocked); }
word faulty_made(void) { return read_locked(&made); }

// count adds to the objects and bytes, unless the bytes do not fit.
static int count(word more_objects, word more_bytes) {
    pthread_mutex_lock(&lock);
    int fits = more_bytes <= 0 || !capacity || bytes + more_bytes <= capacity;
    if (fits) objects += more_objects, bytes += more_bytes, made += more_bytes > 0;
    if (bytes > peak) peak = bytes;
    pthread_mutex_unlock(&lock);
    return fits;
}

static cl_int fault(const char *name) {
    // How often an event is polled is chance, so only its first poll counts.
    static __thread const char *last;
    int repeated = name == last && !strcmp(name, "clGetEventInfo");
    last = name;
    pthread_mutex_lock(&lock);
    calls += !repeated;
    int fails = failing && ((calls == failing && !failed) || (lasting && calls >= failing));
    if (fails && !failed) failed = name;
    cl_int status = fails ? failure : 0;
    pthread_mutex_unlock(&lock);
    return status;
}

// device_bytes returns the device memory that an object has to itself.
static word device_bytes(cl_mem mem) {
    size_t size = 0;
    cl_mem parent = NULL;
    cl_mem_flags flags = 0;
    real.clGetMemObjectInfo(mem, CL_MEM_SIZE, sizeof size, &size, NULL);
    real.clGetMemObjectInfo(mem, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    real.clGetMemObjectInfo(mem, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent, &parent, NULL);
    return parent || flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR) ? 0 : size;
}

static word make(Function f, word *a, cl_int *status) {
    word object = f(ARGS(a));
    int memory = f == (Function)real.clCreateBuffer || f == (Function)real.clCreateImage;
    if (!object || count(1, memory ? device_bytes((cl_mem)object) : 0)) return object;
    real.clReleaseMemObject((cl_mem)object);
    if (status) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return 0;
}

// note_blocking keeps the size of the longest blocking read or write.
static void note_blocking(Function f, word *a) {
    int buffer = f == (Function)real.clEnqueueReadBuffer || f == (Function)real.clEnqueueWriteBuffer;
    int image = f == (Function)real.clEnqueueReadImage || f == (Function)real.clEnqueueWriteImage;
    if (!(buffer || image) || !(cl_bool)a[2]) return;
    word size = buffer ? a[4] : device_bytes((cl_mem)a[1]);
    pthread_mutex_lock(&lock);
    if (size > blocked) blocked = size;
    pthread_mutex_unlock(&lock);
}

static word call(const char *name, Function f, int role, int param, word *a) {
    cl_int status = fault(name);
    note_blocking(f, a);
    if (status && (role == MAKES || role == MAPS)) {
        if (a[param]) *(cl_int *)a[param] = status;
        return 0;
    }
    if (role == MAKES) return make(f, a, (cl_int *)a[param]);
    if (role == MAPS) {
        word mapped = f(ARGS(a));
        if (mapped && a[param - 1]) count(1, 0);
        return mapped;
    }
    // Nobody could make up for a change of count that was left undone, and a
    // wait that fails has no running command left to wait for.
    int done_anyway = role == RETAINS || role == RELEASES || f == (Function)real.clFinish || f == (Function)real.clWaitForEvents;
    if (status && !done_anyway) return status;
    if (role == RELEASES) count(-1, f == (Function)real.clReleaseMemObject ? -device_bytes((cl_mem)a[0]) : 0);
    cl_int result = f(ARGS(a));
    if (!result && (role == RETAINS || (role == EVENT && a[param]))) count(1, 0);
    return status ? status : result;
}

#define WRAP(name, role, param) \
    static word wrap_##name(PARAMS) { \
        return call(#name, (Function)real.name, role, param, (word[]){a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11}); \
    }
FUNCTIONS(WRAP)

// With FAULTY_DISCRETE, a device claims to be a GPU with memory of its own.
static cl_int pose(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_ret) {
    cl_int status = real.clGetDeviceInfo(device, name, size, value, size_ret);
    if (!status && value && name == CL_DEVICE_TYPE) *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (!status && value && name == CL_DEVICE_HOST_UNIFIED_MEMORY) *(cl_bool *)value = CL_FALSE;
    return status;
}

__attribute__((constructor)) static void patch(void) {
    void *pocl = dlopen("libpocl.so.2", RTLD_NOW);
    void *(*find)(const char *) = pocl ? dlsym(pocl, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    if (!list || list(1, &platform, NULL)) return;
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    uintptr_t start = (uintptr_t)table & -(uintptr_t)getpagesize();
    if (mprotect((void *)start, (uintptr_t)(table + 1) - start, PROT_READ | PROT_WRITE)) abort();
    real = *table;
#define INSTALL(name, role, param) table->name = (void *)wrap_##name;
    FUNCTIONS(INSTALL)
    if (getenv("FAULTY_DISCRETE")) table->clGetDeviceInfo = pose;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *out, cl_uint *n) {
    if (n) *n = platform != NULL;
    if (out && room) *out = platform;
    return platform ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}
