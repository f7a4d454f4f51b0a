// Makes prefix.cl add counts of the type A.

A combine(A a, A b) { return a + b; }
