// Times FFTW on the cases of algo/fft_bench_test.go, with measured plans.
//
//     cc -O2 fftw.c -o fftw -lfftw3f_threads -lfftw3_threads -lfftw3f -lfftw3
//     ./fftw THREADS [PART OF A CASE'S NAME]
//
// A line has the median and the least time of a transform, in microseconds.
// Plans are kept in the files that FFTW_WISDOM and FFTWF_WISDOM name, if any.

#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { RUNS = 41 };

static const struct shape {
	const char *name;
	int batch, rank, sizes[2];
} shapes[] = {
	{"1048576", 1, 1, {1 << 20}},
	{"4096_of_1024", 4096, 1, {1024}},
	{"1024_of_4096", 1024, 1, {4096}},
	{"1000x1000", 1, 2, {1000, 1000}},
};

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static int rising(const void *a, const void *b) {
	double x = *(const double *)a, y = *(const double *)b;
	return (x > y) - (x < y);
}

// allocate asks for huge pages, as the built-in device does for its buffers.
static void *allocate(size_t bytes) {
	void *p;
	if (posix_memalign(&p, 2 << 20, bytes) != 0) abort();
#ifdef MADV_HUGEPAGE
	madvise(p, bytes, MADV_HUGEPAGE);
#endif
	return p;
}

// FFTW has a set of functions for each precision, which differ in their prefix.
#define MEASURE(fftw, real, wisdom)                                                              \
	static void measure_##real(const char *name, const struct shape *s, int threads) {           \
		int each = s->sizes[0] * (s->rank > 1 ? s->sizes[1] : 1), n = each * s->batch;           \
		fftw##_init_threads();                                                                   \
		fftw##_plan_with_nthreads(threads);                                                      \
		fftw##_complex *src = allocate(n * sizeof *src), *dst = allocate(n * sizeof *dst);       \
		if (getenv(wisdom)) fftw##_import_wisdom_from_filename(getenv(wisdom));                  \
		fftw##_plan plan = fftw##_plan_many_dft(s->rank, s->sizes, s->batch, src, NULL, 1, each, \
		                                        dst, NULL, 1, each, FFTW_FORWARD, FFTW_MEASURE); \
		if (getenv(wisdom)) fftw##_export_wisdom_to_filename(getenv(wisdom));                    \
		for (int i = 0; i < n; i++) src[i][0] = drand48(), src[i][1] = drand48();                \
		double times[RUNS];                                                                      \
		for (int i = 0; i < RUNS; i++) {                                                         \
			double start = now();                                                                \
			fftw##_execute(plan);                                                                \
			times[i] = now() - start;                                                            \
		}                                                                                        \
		qsort(times, RUNS, sizeof *times, rising);                                               \
		printf("%s/fftw %.1f %.1f\n", name, times[RUNS / 2], times[0]);                          \
		fftw##_destroy_plan(plan);                                                               \
		free(src);                                                                               \
		free(dst);                                                                               \
	}

MEASURE(fftwf, float, "FFTWF_WISDOM")
MEASURE(fftw, double, "FFTW_WISDOM")

int main(int argc, char **argv) {
	int threads = argc > 1 ? atoi(argv[1]) : 0;
	if (threads < 1) {
		fprintf(stderr, "usage: fftw THREADS [PART OF A CASE'S NAME]\n");
		return 2;
	}
	for (int bits = 64; bits <= 128; bits *= 2)
		for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
			char name[64];
			snprintf(name, sizeof name, "FFTComplex%d/%s", bits, shapes[i].name);
			if (argc > 2 && !strstr(name, argv[2])) continue;
			(bits == 64 ? measure_float : measure_double)(name, &shapes[i], threads);
		}
	return 0;
}
