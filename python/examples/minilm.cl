// BERT's operators other than products. WIDTH, the size of a token's vector, is a multiple of 8.

float sum_of(float8 values) { return dot(values.lo + values.hi, (float4)(1)); }

// One element for each work-item. `positions` includes the embedding of the token's type.
kernel void embed(global float* hidden, global const int* tokens, global const float* words,
                  global const float* positions) {
  const size_t i = get_global_id(0), row = get_global_id(1);
  hidden[row * WIDTH + i] = words[tokens[row] * WIDTH + i] + positions[row * WIDTH + i];
}

// One token for each work-item. `affine` holds the weights and then the biases.
kernel void layer_norm(global float8* hidden, global const float8* affine) {
  const int length = WIDTH / 8;
  global float8* row = hidden + get_global_id(0) * length;
  float8 sums = 0, squares = 0;
  for (int i = 0; i < length; ++i) sums += row[i];
  const float mean = sum_of(sums) / WIDTH;
  for (int i = 0; i < length; ++i) squares += (row[i] - mean) * (row[i] - mean);
  const float factor = rsqrt(sum_of(squares) / WIDTH + EPSILON);
  for (int i = 0; i < length; ++i)
    row[i] = (row[i] - mean) * factor * affine[i] + affine[length + i];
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
kernel void pool(global float8* embedding, global const float8* hidden, int rows) {
  const int length = WIDTH / 8;
  float8 squares = 0;
  for (int i = 0; i < length; ++i) {
    float8 sums = 0;
    for (int row = 0; row < rows; ++row) sums += hidden[row * length + i];
    embedding[i] = sums;
    squares += sums * sums;
  }
  for (int i = 0; i < length; ++i) embedding[i] *= rsqrt(sum_of(squares));
}
