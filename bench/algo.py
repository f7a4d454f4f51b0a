"""Times PyTorch and CuPy on the cases of algo's benchmarks.

A time is the median, in microseconds on the host's clock, of a call and the
wait for its result. Outputs are allocated beforehand where a library allows it.
"""

import statistics
import time

import cupy
import cupyx.scipy.sparse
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


def matvec(name, dtype):
    for rows, cols in (4096, 4096), (8192, 8192), (100_000, 384), (1_000_000, 16), (16, 1_000_000):
        a, x, y = (torch.rand(size, dtype=dtype, device="cuda") for size in ((rows, cols), (cols,), (rows,)))
        ca, cx, cy = (cupy.from_dlpack(t) for t in (a, x, y))
        measure(f"{name}/{rows}x{cols}", "torch", lambda: torch.mv(a, x, out=y))
        measure(f"{name}/{rows}x{cols}", "cupy", lambda: cupy.dot(ca, cx, out=cy))


def each_row():
    def cases(name, step, *sizes):
        for rows, cols in sizes:
            x = torch.rand(rows, cols, device="cuda")
            measure(f"{name}/{rows}x{cols}", "torch", lambda: step(x))

    cases("ReduceRows", lambda x: x.sum(1), (4096, 4096), (100_000, 384), (1, LENGTH))
    cases("Softmax", lambda x: x.softmax(1), (4096, 4096), (131_072, 128), (16_384, 1001), (256, 50_257), (1_000_000, 10))
    cases("Top10", lambda x: x.topk(10), (1, 100_000), (1, LENGTH), (16, 100_000), (4096, 4096), (100_000, 64))
    cases("Top1000", lambda x: x.topk(1000), (1, LENGTH))
    x, y = (torch.rand(LENGTH, device="cuda") for _ in range(2))
    measure("Distance", "torch", lambda: torch.dist(x, y).item())
    stored = torch.rand(100_000, 384, device="cuda")
    for count in 1, 16:
        queries = torch.rand(count, 384, device="cuda")
        measure(f"Search/{count}", "torch", lambda: (queries @ stored.T).topk(10))


def sparse(name, rows, n, column_of):
    start = torch.arange(0, rows * n + 1, n, dtype=torch.int32, device="cuda")
    column = (column_of(torch.arange(rows * n, device="cuda")) % rows).int()
    value, x = torch.rand(rows * n, device="cuda"), torch.rand(rows, device="cuda")
    a = torch.sparse_csr_tensor(start, column, value, (rows, rows))
    measure(f"SparseMatVec/{name}/{rows}x{n}", "torch", lambda: torch.mv(a, x))
    ca = cupyx.scipy.sparse.csr_matrix(tuple(cupy.from_dlpack(t) for t in (value, column, start)), shape=(rows, rows))
    cx = cupy.from_dlpack(x)
    measure(f"SparseMatVec/{name}/{rows}x{n}", "cupy", lambda: ca @ cx)


def transforms():
    """The cases of algo/fft_bench_test.go. Both libraries call cuFFT, with a cached plan."""
    cases = {
        "1048576": (1, 1 << 20),
        "4096_of_1024": (4096, 1024),
        "1024_of_4096": (1024, 4096),
        "1000x1000": (1, 1000, 1000),
        "256x256x256": (1, 256, 256, 256),
        "1000003": (1, 1000003),
    }
    kinds = [
        ("FFTComplex64", torch.complex64, torch.fft.fftn, cupy.fft.fftn),
        ("FFTComplex128", torch.complex128, torch.fft.fftn, cupy.fft.fftn),
        ("RealFFTFloat32", torch.float32, torch.fft.rfftn, cupy.fft.rfftn),
    ]
    for kind, dtype, by_torch, by_cupy in kinds:
        for name, shape in cases.items():
            x = torch.rand(shape, dtype=dtype, device="cuda")
            cx, axes = cupy.from_dlpack(x), tuple(range(1, len(shape)))
            # Given an output, PyTorch would add a copy. Both reuse the last result's memory.
            measure(f"{kind}/{name}", "torch", lambda: by_torch(x, dim=axes))
            measure(f"{kind}/{name}", "cupy", lambda: by_cupy(cx, axes=axes))


vectors()
transforms()
matvec("MatVecFloat32", torch.float32)
matvec("MatVecFloat64", torch.float64)
each_row()
for height in 90_000, 4_000_000:
    sparse("banded", height, 5, lambda i: i // 5 + (i % 5 - 2) * 300)
for height, entries in (500_000, 32), (32_768, 500):
    sparse("scattered", height, entries, lambda i: (i * 2654435761) >> 8)
matrices("MatMulFloat32", torch.float32)
matrices("MatMulFloat64", torch.float64)
