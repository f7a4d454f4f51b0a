// Multiplies each node's 4 by 4 matrix, a struct of rows, by its parent's.
// global: 32768
// args: f32[524288]=rand f32[16384]=rand u32[32768]=rand f32[524288]=0
typedef struct { float4 row[4]; } Matrix;
kernel void mat4_chain(global const Matrix *own, global const Matrix *parents, global const uint *parent, global Matrix *world) {
    int id = get_global_id(0);
    Matrix a = own[id], b = parents[parent[id] % 1024], c;
    for (int i = 0; i < 4; i++)
        c.row[i] = a.row[i].x * b.row[0] + a.row[i].y * b.row[1] + a.row[i].z * b.row[2] + a.row[i].w * b.row[3];
    world[id] = c;
}
