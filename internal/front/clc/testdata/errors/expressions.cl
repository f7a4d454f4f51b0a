struct point { int x; };
int twice(int x) { return 2 * x; }

kernel void k(constant int *table, global float2 *out, local int *tile, const int n) {
	table[0] = /* ERROR "read-only location" */ 1;
	n += /* ERROR "read-only variable 'n'" */ 1;
	out[0].z /* ERROR "'float2' has no component 'z'" */ = 0.0f;
	out[1] = scale /* ERROR "undeclared identifier 'scale'" */ * out[0];
	out->xx = /* ERROR "repeats a component" */ 1;
	float4 v = (float4 /* ERROR "needs 4 components, but 3" */ )(out[0], 1);
	v + /* ERROR "invalid operands to binary '+' ('float4' and 'float2')" */ *out;
	v % /* ERROR "invalid operands" */ v;
	(int4 /* ERROR "use convert_int4 or as_int4" */ )v;
	& /* ERROR "address of a vector's component" */ v.x;
	if (v /* ERROR "must have scalar type" */ ) {}
	global int *g = tile /* ERROR "changes the address space" */ ;
	g = 5 /* ERROR "assigning to 'global int *' from 'int'" */ ;
	struct point p;
	p.y /* ERROR "no member named 'y' in 'struct point'" */ = 1;
	p-> /* ERROR "did you mean to use '.'" */ x = 1;
	twice /* ERROR "takes 1 arguments, but 2" */ (1, 2);
	twice(p /* ERROR "passing 'struct point'" */ );
	clz /* ERROR "no matching function" */ (v);
	as_int /* ERROR "sizes differ" */ (v);
}
