local int shared /* ERROR "global or constant address space" */ ;
constant int unset /* ERROR "must be initialized" */ ;
int f(int);
float f /* ERROR "conflicting types" */ (int);
constant int late = get_work_dim /* ERROR "not a compile-time constant" */ ();
struct bits { int b : /* ERROR "bit-fields" */ 3; int c, c /* ERROR "duplicate member" */ ; };
int (* /* ERROR "pointers to functions" */ callback)(int);
kernel int value /* ERROR "return type void" */ (void) { return 0; }
kernel void args(int *p /* ERROR "must point to" */ , bool b /* ERROR "kernel parameter" */ ) {}

void helper(int n) {
	local int tile /* ERROR "only be declared in a kernel" */ [4];
	int vla[n /* ERROR "variable length" */ ];
	int n /* ERROR "redefinition of 'n'" */ ;
	flaot /* ERROR "unknown type name 'flaot'" */ x = 1;
	x += 1;
	struct missing m /* ERROR "incomplete type" */ ;
	image2d_t image /* ERROR "function parameter" */ ;
	int a[2] = {[ /* ERROR "outside the array" */ 2] = 1};
	_Static_assert /* ERROR "static assertion failed: no" */ (0, "no");
}
