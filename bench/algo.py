"""Times PyTorch and CuPy on the cases of algo/bench_test.go.

A time is the median, in microseconds on the host's clock, of a call and the
wait for its result. Outputs are allocated beforehand where a library allows it.
"""

import statistics
import time

import cupy
import torch

LENGTH, SIDE = 1 << 26, 4096
torch.backends.cuda.matmul.allow_tf32 = False  # off by default in CuPy


def measure(case, library, step, prepare=lambda: None):
    wait = torch.cuda.synchronize if library == "torch" else cupy.cuda.runtime.deviceSynchronize
    times = []
    for _ in range(32):
        prepare()
        wait()
        start = time.perf_counter()
        if not isinstance(step(), (int, float)):  # a number has been waited for
            wait()
        times.append(time.perf_counter() - start)
    print(f"{case}/{library} {statistics.median(times[2:]) * 1e6:.1f}", flush=True)


def vectors():
    x, y, z = (torch.rand(LENGTH, device="cuda") for _ in range(3))
    cx, cy, cz = (cupy.from_dlpack(t) for t in (x, y, z))
    saxpy = cupy.ElementwiseKernel("T a, T x, T y", "T z", "z = a*x + y")
    measure("Map", "torch", lambda: torch.add(y, x, alpha=2.5, out=z))
    measure("Map", "cupy", lambda: saxpy(2.5, cx, cy, cz))
    measure("Sum", "torch", lambda: x.sum().item())
    measure("Sum", "cupy", lambda: cx.sum().item())
    measure("ArgMax", "torch", lambda: x.argmax().item())
    measure("ArgMax", "cupy", lambda: cx.argmax().item())
    measure("Scan", "torch", lambda: torch.cumsum(x, 0, out=z))
    measure("Scan", "cupy", lambda: cupy.cumsum(cx, out=cz))
    measure("Filter", "torch", lambda: x[x < 0.5])
    measure("Filter", "cupy", lambda: cx[cx < 0.5])
    measure("Histogram", "torch", lambda: torch.histc(x, 256, 0, 1))
    measure("Histogram", "cupy", lambda: cupy.histogram(cx, 256, (0, 1)))
    measure("Normal", "torch", z.normal_)
    measure("SortFloat32", "torch", lambda: torch.sort(x))
    measure("SortFloat32", "cupy", cz.sort, lambda: z.copy_(x))
    # Signed keys, which both libraries take, cost a radix sort the same.
    keys = torch.randint(-(1 << 31), 1 << 31, (LENGTH,), dtype=torch.int32, device="cuda")
    work = keys.clone()
    measure("SortUint32", "torch", lambda: torch.sort(keys))
    measure("SortUint32", "cupy", cupy.from_dlpack(work).sort, lambda: work.copy_(keys))


def matrices(name, dtype):
    a, b, c = (torch.rand(SIDE, SIDE, dtype=dtype, device="cuda") for _ in range(3))
    ca, cb, cc = (cupy.from_dlpack(t) for t in (a, b, c))
    if dtype == torch.float32:
        measure("Transpose", "torch", lambda: c.copy_(a.t()))
        measure("Transpose", "cupy", lambda: cupy.copyto(cc, ca.T))
    measure(name, "torch", lambda: torch.mm(a, b, out=c))
    measure(name, "cupy", lambda: cupy.matmul(ca, cb, out=cc))


vectors()
matrices("MatMulFloat32", torch.float32)
matrices("MatMulFloat64", torch.float64)
