// Each kernel runs as 4 groups of 8 items over 64 zeroed ints. A comment names
// the fault that its line must raise, or marks the other line of a race.

#define ID ((int)get_global_id(0))
#define LID ((int)get_local_id(0))

kernel void write_past_end(global int *a) {
  a[ID + 33] = 1; // out of bounds
}

kernel void read_before_start(global int *a) {
  a[ID + 32] = a[ID - 1]; // out of bounds
}

kernel void private_overrun(global int *a) {
  int p[4] = {1, 2, 3, 4};
  a[ID] = p[LID]; // out of bounds
}

kernel void local_overrun(global int *a) {
  local int tile[8];
  tile[LID + 1] = ID; // out of bounds
  barrier(CLK_LOCAL_MEM_FENCE);
  a[ID] = tile[1];
}

kernel void vector_straddles_end(global int *a) {
  if (ID == 0) vstore4((int4)(1, 2, 3, 4), 0, a + 62); // out of bounds
}

kernel void atomic_past_end(global int *a) {
  atomic_inc(a + 2 * ID + 2); // out of bounds
}

kernel void barrier_in_branch(global int *a) {
  if (LID < 4)
    barrier(CLK_LOCAL_MEM_FENCE); // divergent barrier
  a[ID] = 1;
}

kernel void barrier_in_uneven_loop(global int *a) {
  for (int i = 0; i <= LID; i++)
    barrier(CLK_LOCAL_MEM_FENCE); // divergent barrier
  a[ID] = 1;
}

kernel void missing_barrier(global int *a) {
  local int tile[8];
  tile[LID] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[LID] = ID + 1;     // data race
  a[ID] = tile[7 - LID];  // other
}

kernel void missing_second_barrier(global int *a) {
  local int tile[8];
  int sum = 0;
  for (int i = 1; i < 3; i++) {
    tile[LID] = ID * i;      // other
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += tile[LID / 2];    // data race
  }
  a[ID] = sum;
}

kernel void race_between_groups(global int *a) {
  a[ID] = ID + 1;                // data race
  barrier(CLK_GLOBAL_MEM_FENCE);
  a[32 + ID] = a[(ID + 8) % 32]; // other
}

kernel void lost_update(global int *a) {
  a[0] += ID + 1; // data race
}

kernel void atomic_and_plain(global int *a) {
  atomic_inc(a);        // data race
  if (ID == 0) a[1] = a[0]; // other
}

kernel void race_on_one_byte(global int *a) {
  if (ID == 0) a[0] = -1;                    // other
  if (ID == 9) ((global char *)a)[2] = 5;    // data race
}

kernel void uninitialised_local(global int *a) {
  local int tile[8];
  if (LID < 7) tile[LID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  a[ID] = tile[7 - LID]; // uninitialised memory
}

kernel void uninitialised_array(global int *a) {
  int p[4];
  p[ID & 3] = 1;
  a[ID] = p[(ID + a[63] + 1) & 3]; // uninitialised memory
}

kernel void uninitialised_scalar(global int *a) {
  int x;
  if (ID != 5) x = ID;
  a[ID] = x; // uninitialised memory
}

kernel void sound_reduction(global int *a) {
  local int tile[8];
  tile[LID] = ID;
  for (int step = 4; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LID < step) tile[LID] += tile[LID + step];
  }
  if (LID == 0) atomic_add(a, tile[0]);
}

kernel void sound_flag(global int *a) {
  if (ID & 1) a[0] = 1;
}

kernel void sound_bytes(global int *a) {
  ((global char *)a)[ID] = ID;
}

typedef struct { char c; int set, unset; } Padded;

kernel void sound_copy(global int *a) {
  Padded p[2];
  p[ID & 1].set = ID;
  Padded q = p[ID & 1];
  a[ID] = q.set;
}

kernel void sound_vector(global int *a) {
  int4 v;
  v.xy = (int2)(ID, 1);
  v.z = 2;
  a[ID] = v.x + v.y + v.z;
}
