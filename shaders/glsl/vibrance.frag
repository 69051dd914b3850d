// Livelier colours: vibrance.pss, in GLSL
#version 120
uniform sampler2D picture;
uniform float amount = 0.6;
varying vec2 place;

void main()
{
    vec3 color = texture2D(picture, place).rgb;
    float grey = dot(color, vec3(0.2126, 0.7152, 0.0722));
    float spread = min(min(color.r, color.g), color.b) - max(max(color.r, color.g), color.b);
    gl_FragColor = vec4((color - grey) * (spread * amount + amount) + color, 1);
}
