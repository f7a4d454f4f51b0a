// transfer measures from plain C how fast 256 MiB move to and from the first
// OpenCL device, from ordinary and from pinned memory.
//
//   cc -O2 transfer.c -lOpenCL -o transfer
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(call) do { cl_int e_ = (call); if (e_) { fprintf(stderr, "line %d: error %d\n", __LINE__, e_); exit(1); } } while (0)

enum { SIZE = 256 << 20, RUNS = 8 };

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec / 1e9;
}

static void measure(const char *name, cl_command_queue queue, cl_mem buffer, void *host) {
    memset(host, 1, SIZE);
    for (int down = 0; down < 2; down++) {
        double best = 1e9;
        for (int i = 0; i < RUNS; i++) {
            double start = now();
            if (down) CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, host, 0, NULL, NULL));
            else CHECK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, SIZE, host, 0, NULL, NULL));
            CHECK(clFinish(queue));
            double took = now() - start;
            if (took < best) best = took;
        }
        printf("%s/%s %.1f GB/s\n", name, down ? "down" : "up", SIZE / best / 1e9);
    }
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    char name[256];
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    puts(name);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    CHECK(status);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, SIZE, NULL, &status);
    CHECK(status);
    cl_mem locked = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, SIZE, NULL, &status);
    CHECK(status);
    void *pinned = clEnqueueMapBuffer(queue, locked, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, SIZE, 0, NULL, NULL, &status);
    CHECK(status);
    void *ordinary = malloc(SIZE);
    CHECK(!ordinary);
    measure("ordinary", queue, buffer, ordinary);
    measure("pinned", queue, buffer, pinned);
    return 0;
}
