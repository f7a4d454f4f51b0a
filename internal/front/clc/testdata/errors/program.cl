int declared(int);
int unused(int);
int odd(int);
extern constant int elsewhere;
int even(int n) { return n ? odd(n - 1) : 1; }
int odd(int n) { return n ? even /* ERROR "even calls odd calls even" */ (n - 1) : 0; }
int never_called(void) { return unused(1); }

kernel void k(global int *p) {
	*p = even(*p) + sizeof(unused(1));
	*p += declared /* ERROR "never defined" */ (1);
	*p += elsewhere /* ERROR "never defined" */ ;
	__asm__ /* ERROR "assembly" */ volatile("nop");
}
