CHECK(get_work_dim() == 2 && get_global_offset(1) == 200 && get_num_groups(0) == 2);
CHECK(get_global_size(zero) == 10 && get_local_size(zero + 1) == 3 && get_enqueued_local_size(zero + 2) == 1);
CHECK(get_global_size(3) == 1 && get_global_id(3) == 0 && get_num_groups(zero - 1) == 1 && get_local_id(zero + 7) == 0);
CHECK(id == get_local_id(1) * 5 + get_local_id(0));
CHECK(get_global_linear_id() == (get_global_id(1) - 200) * 10 + get_global_id(0) - 100);

CHECK(work_group_reduce_add(id) == 105);
CHECK(work_group_reduce_min(3 - id) == -11);
CHECK(work_group_reduce_max((uint)(3 - id)) == UINT_MAX);
CHECK(work_group_scan_inclusive_add((long)id << 40) == (long)(id * (id + 1) / 2) << 40);
CHECK(work_group_scan_exclusive_add(0.5f) == 0.5f * id);
CHECK(work_group_scan_exclusive_min(-1.0 * id) == (id ? 1.0 - id : INFINITY));
CHECK(work_group_scan_exclusive_max(id) == (id ? id - 1 : INT_MIN));
CHECK(work_group_scan_inclusive_max((half)(id % 4)) == min(id, 3));
CHECK(work_group_broadcast(id * 2, 3) == 6);
CHECK(work_group_broadcast((float)id, 4, 2) == 14);
CHECK(work_group_all(id - 20));
CHECK(!work_group_all(id - 14));
CHECK(work_group_any(-(id == 7)));
CHECK(!work_group_any(zero));

CHECK(get_sub_group_size() == 15 && get_num_sub_groups() == 1 && get_sub_group_id() == 0 && get_sub_group_local_id() == id);
CHECK(sub_group_reduce_add(id) == 105 && sub_group_scan_exclusive_min((uint)id) == (id ? 0 : UINT_MAX) && sub_group_any(id));
CHECK(sub_group_reduce_add((half)(id ? 1 : 2048)) == 2062 && sub_group_reduce_min(id ? (float)id : NAN) == 1);
CHECK(sub_group_reduce_add(id ? 1 : 0x1p24f) == 0x1p24f + 12);
CHECK(sub_group_clustered_reduce_add(1, 4) == (id < 12 ? 4 : 3) && sub_group_non_uniform_reduce_logical_xor(id) == 0);

local int3 tile[40];
global int *mine = memory + 512 * get_group_id(0);
for (int i = id; i < 512; i += 15) mine[i] = i;
barrier(CLK_GLOBAL_MEM_FENCE);
event_t done = async_work_group_strided_copy(tile, (global int3 *)mine, 40, 2, 0);
wait_group_events(1, &done);
CHECK(all(tile[39 - id] == (int3)(0, 1, 2) + 8 * (39 - id)));
done = async_work_group_strided_copy((global int3 *)mine, tile, 20, 3, 0);
done = async_work_group_copy((global int3 *)mine + 100, tile, 17, done);
wait_group_events(1, &done);
CHECK(mine[12 * id + 1] == 8 * id + 1 && mine[12 * id + 4] == 12 * id + 4 && mine[464] == 128 && mine[468] == 468);
prefetch(memory, 1 << 30);
