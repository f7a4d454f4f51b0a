// A stand-in for a photograph: a town of boxes on a grid, seen from a hill.

float noise(float2 cell, uint salt) {
    uint h = (uint)(int)cell.x * 0x9e3779b1u ^ (uint)(int)cell.y * 0x85ebca77u ^ salt * 0xc2b2ae3du;
    h = (h ^ h >> 15) * 0x2c1b3c6du;
    return ((h ^ h >> 13) * 0x297a2d39u >> 8) * 0x1p-24f;
}

bool is_street(float2 cell) { return ((int)cell.x & 3) == 0 || ((int)cell.y & 3) == 0; }

// Walks a ray from cell to cell. Returns the distance to the first house, or
// limit, and sets the normal of what it met.
float trace(float3 from, float3 ray, float limit, float3 *normal) {
    float2 cell = floor(from.xy), ahead = step(0.0f, ray.xy);
    for (int i = 0; i < 96; i++) {
        if (!is_street(cell) && noise(cell, 1) > 0.25f) {
            float3 a = ((float3)(cell + 0.12f, 0) - from) / ray;
            float3 b = ((float3)(cell + 0.88f, 0.4f + 2 * pown(noise(cell, 2), 5)) - from) / ray;
            float3 in = fmin(a, b), out = fmax(a, b);
            float t = fmax(in.x, fmax(in.y, in.z));
            if (t > 0 && t < limit && t < fmin(out.x, fmin(out.y, out.z))) {
                *normal = -sign(ray) * step(t, in);
                return t;
            }
        }
        float2 edge = (cell + ahead - from.xy) / ray.xy;
        if (fmin(edge.x, edge.y) > limit) break;
        cell += sign(ray.xy) * step(edge, edge.yx);
    }
    return limit;
}

float3 look(float2 at) {
    const float3 eye = (float3)(0.3f, 0.6f, 13), sun = normalize((float3)(-0.75f, 0.3f, 0.8f));
    float3 ahead = normalize((float3)(0.6f, 0.8f, -0.68f)), right = (float3)(0.8f, -0.6f, 0);
    float3 ray = normalize(1.5f * ahead + at.x * right + at.y * cross(ahead, right));
    float3 normal = (float3)(0, 0, 1), unused;
    float3 p = eye + ray * trace(eye, ray, -eye.z / ray.z, &normal);
    float2 cell = floor(p.xy);

    float3 color = is_street(cell) ? (float3)(0.42f, 0.42f, 0.44f) : (float3)(0.4f, 0.55f, 0.3f);
    if (p.z > 0.001f && normal.z > 0) {
        color = mix((float3)(0.75f, 0.38f, 0.28f), (float3)(0.5f, 0.55f, 0.62f), noise(cell, 3) > 0.7f ? 1.0f : 0.0f);
    } else if (p.z > 0.001f) {
        color = 0.84f + 0.1f * cos(6.3f * noise(cell, 4) + (float3)(0, 1, 2));
        float across = normal.x != 0 ? p.y : p.x;
        if (cos(25.1f * across) < -0.3f && cos(25.1f * p.z) < -0.2f) color *= 0.45f;
    }
    float light = trace(p + 0.001f * normal, sun, 4, &unused) < 4 ? 0 : fmax(dot(normal, sun), 0.0f);
    return color * ((float3)(0.5f, 0.53f, 0.62f) + light * (float3)(0.85f, 0.78f, 0.6f));
}

// Draws the town, with four rays a pixel.
kernel void draw(write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 size = convert_float2(get_image_dim(out));
    float3 sum = 0;
    for (int i = 0; i < 4; i++)
        sum += look((convert_float2(at) + (float2)(i & 1, i >> 1) * 0.5f + 0.25f - 0.5f * size) / size.y);
    write_imagef(out, at, (float4)(sum / 4, 1));
}
