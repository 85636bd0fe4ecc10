// Reads an operand whether it lies in an image or not. A struct cannot hold an image, so a function
// takes `Operand from IMAGE_PARAMETER`, and is given WITH_IMAGE(operand, image).
//
// Layout      pixel (x, y) holds rows 4x to 4x + 3, with zeros past the last. y is the step of K,
//             and the matrices of a batch lie one below another
// Parameters  A_IN_IMAGE, B_IN_IMAGE

#if A_IN_IMAGE || B_IN_IMAGE
#define IMAGE_PARAMETER , read_only image2d_t image
#define WITH_IMAGE(operand, image) operand, image

// An operand that has no image is given the other's, and does not read it.
#if !A_IN_IMAGE
#define a_image b_image
#elif !B_IN_IMAGE
#define b_image a_image
#endif

// As load_across_rows().
INLINE in4 read_across_rows(Operand from IMAGE_PARAMETER, int row, int k) {
  if (!from.in_image) return load_across_rows(from, row, k);
  const int2 at = (int2)((uint)nearest_row(from, row) / 4, from.first + k);
#if INPUT == F16 || INPUT == BF16
  return convert_ushort4(read_imageui(image, at));
#else
  return read_imagef(image, at);
#endif
}

INLINE in_t read_stored(Operand from IMAGE_PARAMETER, int row, int k) {
  if (!from.in_image) return load_stored(from, row, k);
  const in4 pixel = read_across_rows(from, image, row, k);
  return ELEMENT(pixel, row & 3);
}

INLINE in4 read_along_k(Operand from IMAGE_PARAMETER, int row, int k) {
  if (!from.in_image) return load_along_k(from, row, k);
  return (in4)(read_stored(from, image, row, k), read_stored(from, image, row, k + 1),
               read_stored(from, image, row, k + 2), read_stored(from, image, row, k + 3));
}
#else
#define IMAGE_PARAMETER
#define WITH_IMAGE(operand, image) operand
#define read_across_rows load_across_rows
#define read_stored load_stored
#define read_along_k load_along_k
#endif
