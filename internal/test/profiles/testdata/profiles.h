// What each profile says of itself, and how it misbehaves. Names and limits are from
// the drivers' sources, or from what clinfo prints on such hardware.
typedef struct {
    const char *key;
    const char *platform, *vendor, *name, *version, *language, *extensions;
    cl_bool unified, denormals;        // the second is only claimed: PoCL keeps them
    cl_uint address_bits, align;       // of a sub-buffer, in bytes
    size_t device_group, kernel_group; // the limits on a group
    cl_ulong local_memory;
    cl_int group_status;               // for a group over the kernel's limit
    unsigned faults;
} Profile;

enum {
    // AMD. ROCm/clr: parseAllOptions in options.cpp, Program::build in program.cpp, and
    // clEnqueueNDRangeKernel in cl_execute.cpp.
    UNIFORM_FLAG_NEEDS_2 = 1 << 0,
    GRID_OF_32_BITS = 1 << 1,
    // Apple. GROMACS merge request 3817; OpenMM issue 2489.
    FILL_NEEDS_EVENT = 1 << 2,
    TIMES_IN_TICKS = 1 << 3,
    // Intel. compute-runtime: getErrorCodeFromTaskCount in command_queue.cpp, and
    // Event::waitForEvents in event.cpp.
    FULL_AT_FIRST_USE = 1 << 4,
    RESET_SHOWS_IN_WAIT = 1 << 5,
    // Mali. The specification of cl_arm_printf.
    PRINTF_BY_CALLBACK = 1 << 6,
    // Mesa 25.0. rusticl/core: create_buffer in context.rs, copy_to_buffer in memory.rs,
    // and Event::call in event.rs.
    FULL_AT_CREATION = 1 << 7,
    OFFSET_IN_PIXELS = 1 << 8,
    QUERY_WAITS_FOR_KERNEL = 1 << 9,
    NO_WARNINGS = 1 << 10, // seen in 25.0 and 26.1
};

#define BASE "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics " \
             "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_3d_image_writes"
#define WIDE " cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"

static const Profile profiles[] = {
    {"amd", "AMD Accelerated Parallel Processing", "Advanced Micro Devices, Inc.", "gfx1030", "OpenCL 2.0 ", "OpenCL C 2.0 ", BASE WIDE,
     .unified = 0, .denormals = 1, .address_bits = 64, .align = 256, .device_group = 256, .kernel_group = 256, .local_memory = 64 << 10,
     .group_status = CL_INVALID_WORK_GROUP_SIZE, .faults = UNIFORM_FLAG_NEEDS_2 | GRID_OF_32_BITS},
    {"apple", "Apple", "Apple", "Apple M1", "OpenCL 1.2 ", "OpenCL C 1.2 ", BASE,
     .unified = 1, .denormals = 0, .address_bits = 64, .align = 4096, .device_group = 256, .kernel_group = 256, .local_memory = 32 << 10,
     .group_status = CL_INVALID_WORK_GROUP_SIZE, .faults = FILL_NEEDS_EVENT | TIMES_IN_TICKS},
    {"intel", "Intel(R) OpenCL Graphics", "Intel(R) Corporation", "Intel(R) UHD Graphics 630", "OpenCL 3.0 NEO ", "OpenCL C 1.2 ", BASE WIDE,
     .unified = 1, .denormals = 1, .address_bits = 64, .align = 128, .device_group = 256, .kernel_group = 256, .local_memory = 64 << 10,
     .group_status = CL_INVALID_WORK_GROUP_SIZE, .faults = FULL_AT_FIRST_USE | RESET_SHOWS_IN_WAIT},
    // A kernel's limit depends on its registers, and a group over it is refused as if
    // the device were full (OpenCV issue 13108). Here all kernels have the low limit.
    {"mali", "ARM Platform", "ARM", "Mali-G52 r1p0", "OpenCL 3.0 v1.r32p1", "OpenCL C 3.0 v1.r32p1", BASE " cl_arm_printf",
     .unified = 1, .denormals = 1, .address_bits = 64, .align = 128, .device_group = 384, .kernel_group = 128, .local_memory = 32 << 10,
     .group_status = CL_OUT_OF_RESOURCES, .faults = PRINTF_BY_CALLBACK},
    // Its kernels' limit is a choice of this fixture's, which the specification allows.
    {"adreno", "QUALCOMM Snapdragon(TM)", "QUALCOMM", "QUALCOMM Adreno(TM)", "OpenCL 2.0 Adreno(TM) 640", "OpenCL C 2.0 Adreno(TM) 640", BASE,
     .unified = 1, .denormals = 0, .address_bits = 64, .align = 128, .device_group = 1024, .kernel_group = 64, .local_memory = 32 << 10,
     .group_status = CL_INVALID_WORK_GROUP_SIZE},
    {"mesa", "rusticl", "AMD", "AMD Radeon RX 6800 (radeonsi, navi21)", "OpenCL 3.0 ", "OpenCL C 1.2 ", BASE,
     .unified = 0, .denormals = 0, .address_bits = 64, .align = 512, .device_group = 1024, .kernel_group = 1024, .local_memory = 64 << 10,
     .group_status = CL_INVALID_WORK_GROUP_SIZE, .faults = FULL_AT_CREATION | OFFSET_IN_PIXELS | QUERY_WAITS_FOR_KERNEL | NO_WARNINGS},
    // Only its size_t is narrow. It serves the tests of layouts, and no suite.
    {"clvk", "clvk", "clvk", "Vulkan device", "OpenCL 3.0 CLVK", "OpenCL C 1.2 ", BASE,
     .unified = 0, .denormals = 0, .address_bits = 32, .align = 128, .device_group = 256, .kernel_group = 256, .local_memory = 32 << 10,
     .group_status = CL_INVALID_WORK_GROUP_SIZE},
};
