// Moves the particles that are alive, which are structs of floats and an int.
// global: 32768
// args: f32[262144]=rand f32[262144]=0 f32=0.01
typedef struct { float x, y, z, mass, vx, vy, vz; int age; } Particle;
kernel void particles(global const Particle *from, global Particle *to, float dt) {
    int i = get_global_id(0);
    Particle p = from[i];
    if (p.mass < 0.1f) return;
    p.vy -= 9.8f * dt;
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    p.age++;
    to[i] = p;
}
