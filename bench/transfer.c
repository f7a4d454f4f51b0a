// transfer measures from plain C how fast 256 MiB move to and from the first
// OpenCL device, from ordinary and from pinned memory, and from pinned memory
// both ways at once.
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

// measure_both gives the rate of each direction.
static void measure_both(cl_command_queue queues[2], cl_mem buffers[2], char *host) {
    double best = 1e9;
    for (int i = 0; i < RUNS; i++) {
        double start = now();
        CHECK(clEnqueueWriteBuffer(queues[0], buffers[0], CL_FALSE, 0, SIZE, host, 0, NULL, NULL));
        CHECK(clEnqueueReadBuffer(queues[1], buffers[1], CL_FALSE, 0, SIZE, host + SIZE, 0, NULL, NULL));
        for (int q = 0; q < 2; q++) CHECK(clFlush(queues[q]));
        for (int q = 0; q < 2; q++) CHECK(clFinish(queues[q]));
        double took = now() - start;
        if (took < best) best = took;
    }
    printf("pinned/both %.1f GB/s\n", SIZE / best / 1e9);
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
    cl_command_queue queues[2];
    cl_mem buffers[2];
    for (int i = 0; i < 2; i++) {
        queues[i] = clCreateCommandQueue(context, device, 0, &status);
        CHECK(status);
        buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, SIZE, NULL, &status);
        CHECK(status);
    }
    cl_mem locked = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, 2 * SIZE, NULL, &status);
    CHECK(status);
    void *pinned = clEnqueueMapBuffer(queues[0], locked, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 2 * SIZE, 0, NULL, NULL, &status);
    CHECK(status);
    void *ordinary = malloc(SIZE);
    CHECK(!ordinary);
    measure("ordinary", queues[0], buffers[0], ordinary);
    measure("pinned", queues[0], buffers[0], pinned);
    measure_both(queues, buffers, pinned);
    return 0;
}
