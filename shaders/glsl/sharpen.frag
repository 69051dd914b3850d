// Crisper detail: sharpen.pss, in GLSL
#version 120
uniform sampler2D picture;
uniform vec2 resolution;
uniform float amount = 1.0;
uniform float limit = 0.1;

vec3 beside(float x, float y)
{
    return texture2D(picture, (gl_FragCoord.xy + vec2(x, y)) / resolution).rgb;
}

void main()
{
    vec3 color = beside(0, 0);
    vec3 detail = 4.0 * color - beside(-1, 0) - beside(1, 0) - beside(0, 1) - beside(0, -1);
    float change = dot(detail, vec3(0.2126, 0.7152, 0.0722) * (amount / 2.0));
    gl_FragColor = vec4(color + clamp(change, -limit, limit), 1);
}
