// What no kernel may reach.
typedef struct { int a[3]; } Triple;
int missing(int);
Triple missingTriple(Triple, global int *);
extern constant int elsewhere, rows[];
extern constant struct Opaque opaque;
constant int *constant indirect = &elsewhere;
constant int *constant *constant twice[] = {&indirect, 0};

int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
int odd(int);
int even(int n) { return n ? odd(n - 1) : 1; }
int odd(int n) { return n ? even(n - 1) : 0; }
int pick(int mode, int x) { if (mode == 2) return missing(x); return x; }
int lane(void) { int n; __asm__ volatile("mov.u32 %0, %%laneid;" : "=r"(n)); return n; }
int unused(void) { return missing(elsewhere) + gcd(4, 2); }
