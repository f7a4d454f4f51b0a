// Makes rows.cl add up products.

T combine(T a, T b) { return a + b; }

T multiply_add(T sum, T a, T x) { return fma(a, x, sum); }
