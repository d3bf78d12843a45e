extends Node2D

const WIDTH := 256

var noise := FastNoiseLite.new()
var land := 0


func shade(height: float) -> Color:
	if height < 0.0:
		return Color.NAVY_BLUE.lerp(Color.SKY_BLUE, height + 1.0)
	land += 1
	return Color(height, 0.6, 0.2)


func run(n: int) -> int:
	noise.seed = 7
	noise.frequency = 0.02
	var image := Image.create_empty(WIDTH, n, false, Image.FORMAT_RGBA8)
	for y in image.get_height():
		for x in image.get_width():
			image.set_pixel(x, y, shade(noise.get_noise_2d(x, y)))
	return land + image.get_pixel(9, 9).to_rgba32()
