"""A 2D game's frame on SDL2's OpenGL renderer: turning, blended sprites over a scrolling background."""

import importlib
import itertools
import math
import os

WIDTH, HEIGHT, SPRITES = 1280, 720, 400

os.environ.setdefault("SDL_RENDER_DRIVER", "opengl")
os.environ["SDL_RENDER_SCALE_QUALITY"] = "linear"
# By name, because pygame is installed only for those who run this.
pygame, video = map(importlib.import_module, ["pygame", "pygame._sdl2.video"])

pygame.display.init()
renderer = video.Renderer(video.Window("Sprites", (WIDTH, HEIGHT)), accelerated=1)
icon = pygame.image.load(os.path.join(pygame.__path__[0], "pygame_icon_mac.bmp"))
background, sprite = (video.Texture.from_surface(renderer, icon) for _ in range(2))
background.color = (60, 80, 120)
sprite.blend_mode, sprite.alpha = 1, 220  # SDL_BLENDMODE_BLEND

for frame in itertools.count():
    pygame.event.pump()
    renderer.clear()
    for x in range(-(frame % 160), WIDTH, 160):
        background.draw(dstrect=(x, 0, 160, HEIGHT))
    for i in range(SPRITES):
        place = (600 + 600 * math.sin(1.7 * i + frame / 200), 325 + 325 * math.cos(2.3 * i + frame / 300))
        sprite.draw(dstrect=(*place, 72, 72), angle=7 * i + frame)
    renderer.present()
