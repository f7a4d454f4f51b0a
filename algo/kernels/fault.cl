// A kernel that can find a mistake in its data ends its parameters with FAULT_PARAMS,
// whose arguments come from call.faults. FAULT(k, a, b, c) reports the k'th of the
// formats given there, with three numbers for it. Only the first report is kept.

typedef struct {
	int code;
	long values[3];
} Fault;

#define FAULT_PARAMS global Fault *fault, int first_code
#define FAULT(k, a, b, c) keep_fault(fault, first_code + (k), a, b, c)

// FAULTED() is for a kernel that reports nothing itself. It tells whether an earlier
// one has, in this call or in its queue.
#define FAULTED() (fault->code != 0)

void keep_fault(global Fault *fault, int code, long a, long b, long c) {
	if (atomic_cmpxchg(&fault->code, 0, code) != 0) return;
	fault->values[0] = a;
	fault->values[1] = b;
	fault->values[2] = c;
}
