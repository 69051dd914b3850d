-- A 2D game's frame: a tile map, sprites, lights that are added in a canvas, a shader that joins the two, and text.
local WIDTH, HEIGHT, TILE, CRITTERS, LANTERNS = 1280, 720, 32, 1200, 40
local graphics = love.graphics
local frame = 0
local map, critter, glow, world, light, compose

local function picture(size, color_at)
  local data = love.image.newImageData(size, size)
  data:mapPixel(function(x, y) return color_at(2 * (x + 0.5) / size - 1, 2 * (y + 0.5) / size - 1) end)
  return graphics.newImage(data)
end

local function load()
  map = graphics.newSpriteBatch(picture(TILE, function(x, y)
    local shade = math.max(math.abs(x), math.abs(y)) > 0.9 and 0.4 or 0.7 + 0.3 * love.math.noise(3 * x, 3 * y)
    return shade, shade, shade, 1
  end), 1024, "static")
  for row = 0, HEIGHT / TILE do
    for column = 0, WIDTH / TILE + 1 do
      map:setColor(0.5 + 0.4 * love.math.noise(column / 6, row / 6), 0.7, 0.5)
      map:add(column * TILE, row * TILE)
    end
  end
  critter = picture(32, function(x, y)
    return 1, 0.6 + 0.4 * x, 0.6 + 0.4 * y, math.min(1, 8 * (1 - x * x - 2 * y * y))
  end)
  glow = picture(128, function(x, y) return 1, 1, 1, math.max(0, 1 - x * x - y * y) ^ 2 end)
  world, light = graphics.newCanvas(), graphics.newCanvas(WIDTH / 2, HEIGHT / 2)
  compose = graphics.newShader [[
    uniform Image light;
    uniform float time;
    vec4 effect(vec4 color, Image world, vec2 at, vec2 pixel) {
      vec2 shimmer = vec2(0.002 * sin(at.y * 60.0 + time), 0.0);
      vec3 lit = Texel(world, at + shimmer).rgb * Texel(light, at).rgb * 1.6;
      return vec4(lit * (1.0 - dot(at - 0.5, at - 0.5)), 1.0);
    }]]
end

local function wander(index, speed)
  return WIDTH * (0.5 + 0.5 * math.sin(4.7431 * index + frame * speed)),
         HEIGHT * (0.5 + 0.5 * math.cos(3.5804 * index + frame * speed * 0.7))
end

local function draw()
  graphics.setCanvas(world)
  graphics.draw(map, -(frame / 2 % TILE), 0)
  for index = 1, CRITTERS do
    local x, y = wander(index, 0.004)
    graphics.draw(critter, x, y, index + frame / 30, 0.8, 0.8, 16, 16)
  end

  graphics.setCanvas(light)
  graphics.clear(0.2, 0.2, 0.3)
  graphics.setBlendMode("add")
  for index = 1, LANTERNS do
    local x, y = wander(index, 0.002)
    graphics.setColor(1, 0.5 + index % 4 / 8, 0.3 + index % 3 / 4, 0.6)
    graphics.draw(glow, x / 2, y / 2, 0, 1.2, 1.2, 64, 64)
  end
  graphics.setColor(1, 1, 1)
  graphics.setBlendMode("alpha")

  graphics.setCanvas()
  graphics.setShader(compose)
  compose:send("light", light)
  compose:send("time", frame / 20)
  graphics.draw(world)
  graphics.setShader()
  for line = 1, 8 do
    graphics.print(("Lantern %d has burnt for %d frames"):format(line, frame), 16, 18 * line)
  end
end

-- LÖVE's own loop sleeps for a millisecond in each frame.
function love.run()
  load()
  return function()
    love.event.pump()
    for name in love.event.poll() do
      if name == "quit" then return 0 end
    end
    frame = frame + 1
    draw()
    graphics.present()
  end
end
