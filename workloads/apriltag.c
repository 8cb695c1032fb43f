// Finds AprilTag markers in generated camera frames, with the detector's
// default settings, and on every other frame with the blur that it offers
// against noise.

#include <apriltag.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <tag36h11.h>

enum { FRAMES = 24 };

static int width = 1920, height = 1080, tags = 6, scale = 14;

// Sheared tags on a shaded wall.
static void draw(uint8_t *pixels, int stride, apriltag_family_t *family,
                 int frame) {
  for (int y = 0; y < height; y++)
    memset(pixels + y * stride, 150 + y / 16, width);
  for (int number = 0; number < tags; number++) {
    image_u8_t *image = apriltag_to_image(family, frame * tags + number);
    const image_u8_t tag = *image;
    uint8_t *corner =
        pixels + (60 + number * 130) * stride + 40 + number * 280 + frame;
    for (int y = 0; y < tag.height * scale; y++)
      for (int x = 0; x < tag.width; x++)
        memset(corner + y * stride + y / 5 + x * scale,
               tag.buf[y / scale * tag.stride + x] ? 230 : 30, scale);
    image_u8_destroy(image);
  }
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "small") == 0)
    width = 128, height = 120, tags = 1, scale = 4;
  apriltag_family_t *family = tag36h11_create();
  apriltag_detector_t *detector = apriltag_detector_create();
  apriltag_detector_add_family_bits(detector, family, 1);
  image_u8_t *image = image_u8_create(width, height);
  for (int frame = 0; frame < FRAMES; frame++) {
    draw(image->buf, image->stride, family, frame);
    detector->quad_sigma = frame % 2 ? 0.8 : 0;
    zarray_t *detections = apriltag_detector_detect(detector, image);
    for (int index = 0; index < zarray_size(detections); index++) {
      apriltag_detection_t *found;
      zarray_get(detections, index, &found);
      printf("tag %d at %.4f, %.4f\n", found->id, found->c[0], found->c[1]);
    }
    apriltag_detections_destroy(detections);
  }
}
