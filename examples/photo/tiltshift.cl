constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// One direction of a Gaussian blur that grows with the distance from the row
// in focus. focus and blur are fractions of the picture's height.
kernel void defocus(read_only image2d_t in, write_only image2d_t out, int2 direction, float focus, float blur) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float height = get_image_height(in);
    float sigma = 0.01f + blur * height * smoothstep(0.1f, 0.5f, fabs(at.y / height - focus));

    float4 sum = 0;
    float total = 0;
    int radius = 3 * sigma;
    for (int i = -radius; i <= radius; i++) {
        float weight = exp(-0.5f * i * i / (sigma * sigma));
        sum += weight * read_imagef(in, edge, at + i * direction);
        total += weight;
    }
    write_imagef(out, at, sum / total);
}

// Moves each color away from its gray.
kernel void saturate(read_only image2d_t in, write_only image2d_t out, float amount) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 pixel = read_imagef(in, edge, at);
    float gray = dot(pixel.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
    write_imagef(out, at, (float4)(gray + amount * (pixel.xyz - gray), pixel.w));
}
