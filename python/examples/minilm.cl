// BERT's operators other than products. WIDTH, the size of a token's vector, is a multiple of 16.

#define LENGTH (WIDTH / 16)

float sum_of(float8 values) { return dot(values.lo + values.hi, (float4)(1)); }

// `affine` holds the weights and then the biases.
void normalise(global float16* row, global const float16* affine) {
  float16 sums = 0, squares = 0;
  for (int i = 0; i < LENGTH; ++i) sums += row[i];
  const float mean = sum_of(sums.lo + sums.hi) / WIDTH;
  for (int i = 0; i < LENGTH; ++i) squares += (row[i] - mean) * (row[i] - mean);
  const float factor = rsqrt(sum_of(squares.lo + squares.hi) / WIDTH + EPSILON);
  for (int i = 0; i < LENGTH; ++i)
    row[i] = (row[i] - mean) * factor * affine[i] + affine[LENGTH + i];
}

// One token for each work-item. `positions` includes the embedding of the token's type.
kernel void embed(global float16* hidden, global const int* tokens, global const float16* words,
                  global const float16* positions, global const float16* affine) {
  const size_t at = get_global_id(0) * LENGTH, word = tokens[get_global_id(0)] * LENGTH;
  for (int i = 0; i < LENGTH; ++i) hidden[at + i] = words[word + i] + positions[at + i];
  normalise(hidden + at, affine);
}

// One token for each work-item.
kernel void layer_norm(global float16* hidden, global const float16* affine) {
  normalise(hidden + get_global_id(0) * LENGTH, affine);
}

// One row for each work-item. Rows are padded to a multiple of 8.
kernel void softmax(global float8* scores, int columns) {
  const int length = (columns + 7) / 8;
  global float8* row = scores + get_global_id(0) * length;
  const int8 last_columns = 8 * (length - 1) + (int8)(0, 1, 2, 3, 4, 5, 6, 7);
  row[length - 1] = select(row[length - 1], (float8)(-INFINITY), last_columns >= columns);
  float8 tops = row[0], sums = 0;
  for (int i = 1; i < length; ++i) tops = max(tops, row[i]);
  const float4 four = max(tops.lo, tops.hi);
  const float top = max(max(four.x, four.y), max(four.z, four.w));
  for (int i = 0; i < length; ++i) sums += row[i] = exp(row[i] - top);
  const float factor = 1 / sum_of(sums);
  for (int i = 0; i < length; ++i) row[i] *= factor;
}

// The tokens' mean, scaled to a length of 1, by a single work-item.
kernel void pool(global float16* embedding, global const float16* hidden, int rows) {
  float16 squares = 0;
  for (int i = 0; i < LENGTH; ++i) {
    float16 sums = 0;
    for (int row = 0; row < rows; ++row) sums += hidden[row * LENGTH + i];
    embedding[i] = sums;
    squares += sums * sums;
  }
  for (int i = 0; i < LENGTH; ++i) embedding[i] *= rsqrt(sum_of(squares.lo + squares.hi));
}
