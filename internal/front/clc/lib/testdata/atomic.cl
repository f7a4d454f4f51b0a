local int count, least;
local ulong wide;
local float number;
local atomic_uint shared;
local atomic_flag flag;
if (id == 0) {
	count = least = wide = 0;
	number = 1.5f;
	atomic_init(&shared, 0);
	atomic_flag_clear(&flag);
}
barrier(CLK_LOCAL_MEM_FENCE);
atomic_inc(&count);
atomic_sub(&count, 3);
atomic_min(&least, 4 - id);
atom_add(&wide, 1ul << 40);
atomic_fetch_max_explicit(&shared, 4 - id, memory_order_relaxed, memory_scope_work_group);
CHECK(work_group_reduce_add(atomic_flag_test_and_set(&flag) ? 0 : 1) == 1);
CHECK(work_group_reduce_add(atomic_xchg(&number, 2.0f)) == 29.5f);
CHECK(count == -30 && least == -10 && wide == 15ul << 40 && atomic_load(&shared) == UINT_MAX);

global int *mine = memory + 2 * get_global_linear_id();
CHECK(atomic_or(mine, 12) == 0 && atomic_and(mine, 6) == 12 && atomic_xor(mine, 7) == 4 && atomic_dec(mine) == 3);
CHECK(atomic_cmpxchg(mine, 1, 9) == 2 && atomic_cmpxchg(mine, 2, 9) == 2 && atomic_max(mine, -1) == 9 && *mine == 9);

global atomic_double *real = (global atomic_double *)mine;
double expected = 1;
atomic_store(real, 2.5);
CHECK(!atomic_compare_exchange_strong(real, &expected, 4.0) && expected == 2.5);
CHECK(atomic_compare_exchange_weak_explicit(real, &expected, 4.0, memory_order_acq_rel, memory_order_relaxed));
CHECK(atomic_exchange(real, 0.0) == 4.0);
atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
