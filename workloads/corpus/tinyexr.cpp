// Writes a picture as OpenEXR with each kind of compression, and reads it
// again.

#include "inputs.h"

#define TINYEXR_IMPLEMENTATION
#include <tinyexr.h>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 400, 4, 4, 200);
  int side = scale.size, width, height;
  unsigned char *bytes = make_picture(side, side, 3);
  std::vector<float> planes(bytes, bytes + 3 * side * side);
  float *starts[] = {&planes[0], &planes[side * side],
                     &planes[2 * side * side]};
  EXRChannelInfo channels[3] = {{"B"}, {"G"}, {"R"}};
  int given[3], stored[3];
  std::fill_n(given, 3, TINYEXR_PIXELTYPE_FLOAT);
  std::fill_n(stored, 3, TINYEXR_PIXELTYPE_HALF);
  const int kinds[] = {TINYEXR_COMPRESSIONTYPE_NONE,
                       TINYEXR_COMPRESSIONTYPE_RLE, TINYEXR_COMPRESSIONTYPE_ZIP,
                       TINYEXR_COMPRESSIONTYPE_PIZ};
  for (int round = 0; round < scale.rounds; round++) {
    EXRImage image;
    InitEXRImage(&image);
    image.num_channels = 3, image.width = image.height = side;
    image.images = reinterpret_cast<unsigned char **>(starts);
    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = 3, header.channels = channels;
    header.pixel_types = given, header.requested_pixel_types = stored;
    header.compression_type = kinds[round % 4];
    unsigned char *file;
    float *read;
    size_t length = SaveEXRImageToMemory(&image, &header, &file, nullptr);
    require(LoadEXRFromMemory(&read, &width, &height, file, length, nullptr) ==
            TINYEXR_SUCCESS);
    mix_bytes(read, 4 * sizeof(float) * width * height);
    free(file), free(read);
  }
  return report();
}
